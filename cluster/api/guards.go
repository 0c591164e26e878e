package api

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

const callPrefix = "/" + pbconnect.CoordinatorName + "/"

// withoutStrangers keeps out the web pages that a user visits, since a job reads and writes files.
func (s *Site) withoutStrangers(next http.Handler) http.Handler {
	// A page can point its own name at loopback. With a secret, it fails at TLS instead.
	checksHost := s.config.Gate.Secret == nil && s.bound().IP.IsLoopback()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		switch {
		case checksHost && !s.isOwnHost(r.Host):
			refuse(w, http.StatusForbidden, connect.CodePermissionDenied, fmt.Sprintf("this node does not answer to the host %q; use localhost, or start it with --http-name", r.Host))
		case isFromAnotherOrigin(r):
			refuse(w, http.StatusForbidden, connect.CodePermissionDenied, "a page from another origin may not call this node; use its own dashboard, or a client that sends no Origin")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Site) isOwnHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	same := func(name string) bool { return strings.EqualFold(name, host) }
	return same("localhost") || net.ParseIP(host).IsLoopback() || slices.ContainsFunc(s.config.Names, same)
}

func isFromAnotherOrigin(r *http.Request) bool {
	// The browser's own word still holds behind a proxy that rewrites Host.
	if r.Header.Get("Origin") == "" || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return false
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err != nil || origin.Host != r.Host
}

// admittedKey holds, in a connection's context, whether the gate has let it in.
type admittedKey struct{}

func (s *Site) noteCaller(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, admittedKey{}, s.config.Gate.Admit(conn))
}

func isAdmitted(r *http.Request) bool { return r.Context().Value(admittedKey{}) == true }

func withoutOtherUsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isAdmitted(r) {
			next.ServeHTTP(w, r)
			return
		}
		refuse(w, http.StatusForbidden, connect.CodePermissionDenied,
			"this node belongs to another user, and answers only that one; run this as that user, or start the node with --secret-file and share the secret")
	})
}

func (s *Site) withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hasToken(r) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="tidemark: any name, and the token as the password"`)
		refuse(w, http.StatusUnauthorized, connect.CodeUnauthenticated,
			"the token is missing or wrong; send what tidemark secret token prints, as Authorization: Bearer TOKEN or as the password of any user")
	})
}

func (s *Site) hasToken(r *http.Request) bool {
	if s.config.Gate.Secret == nil {
		return true
	}
	_, token, _ := r.BasicAuth()
	if kind, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(kind, "Bearer") {
		token = bearer
	}
	return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(s.config.Gate.Secret.Token())) == 1
}

func tooLarge(w http.ResponseWriter) {
	refuse(w, http.StatusRequestEntityTooLarge, connect.CodeResourceExhausted,
		fmt.Sprintf("the request is larger than %d MiB; send the job file, and leave its data where the nodes can read it", maxRequestBytes>>20))
}

// withLimit refuses before reading, where Connect would read a large request to its end.
func withLimit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > maxRequestBytes {
			tooLarge(w)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		next.ServeHTTP(w, r)
	})
}
