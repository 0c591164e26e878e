package objects

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, location string) Bucket {
	bucket, _, err := Open(location)
	must(t, err)
	return bucket
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func refusing(t *testing.T, status int, code string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { s3test.Refuse(w, status, code) })
}

func TestOnlyWhatTimeCanMendIsRetried(t *testing.T) {
	unit := minio.DefaultRetryUnit
	defer func() { minio.DefaultRetryUnit = unit }()
	minio.DefaultRetryUnit = 1
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	busy := refusing(t, http.StatusServiceUnavailable, "SlowDown")
	for name, test := range map[string]struct {
		endpoint, bucket, token string
		retried                 bool
	}{
		"a stopped server":   {endpoint: stopped.URL, retried: true},
		"a busy server":      {endpoint: busy, retried: true},
		"a slow upload":      {endpoint: refusing(t, http.StatusBadRequest, "RequestTimeout"), retried: true},
		"a conflict":         {endpoint: refusing(t, http.StatusConflict, "OperationAborted"), retried: true},
		"a dropped request":  {endpoint: serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), retried: true},
		"a denial":           {endpoint: refusing(t, http.StatusForbidden, "AccessDenied")},
		"a missing feature":  {endpoint: refusing(t, http.StatusNotImplemented, "NotImplemented")},
		"a full server":      {endpoint: refusing(t, http.StatusInsufficientStorage, "XMinioStorageFull")},
		"an untrusted one":   {endpoint: untrusted.URL},
		"https to http":      {endpoint: strings.Replace(busy, "http", "https", 1)},
		"a web page":         {endpoint: serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html><p>Log in</html>") })},
		"plain text":         {endpoint: serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "OK") })},
		"an impossible port": {endpoint: "http://127.0.0.1:99999"},
		"an impossible name": {endpoint: busy, bucket: "a b"},
		"a pasted line end":  {endpoint: busy, token: "token\n"},
	} {
		s3test.Use(t, test.endpoint)
		t.Setenv("AWS_SESSION_TOKEN", test.token)
		for _, region := range []string{"", "us-east-1"} {
			t.Setenv("AWS_REGION", region)
			_, err := open(t, "s3://bucket"+test.bucket).List(t.Context(), "in/", true)
			if err == nil || operator.IsTransient(err) != test.retried || !strings.Contains(err.Error(), "s3://bucket") {
				t.Errorf("%s: got %v, which is retried: %v", name, err, operator.IsTransient(err))
			}
		}
	}
}

type answer struct{ err error }

func (a *answer) RoundTrip(*http.Request) (*http.Response, error) { return nil, a.err }

func TestAnUnknownHostIsAnOutageOnlyIfItHasAnswered(t *testing.T) {
	network := &answer{}
	through := &transport{plain: network}
	isRetried := func(err error) bool {
		network.err = err
		_, err = through.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://s3.invalid/", nil)) //nolint:bodyclose // There is none.
		return isOutage(err)
	}
	unknown := &net.DNSError{IsNotFound: true}
	if isRetried(unknown) || !isRetried(&net.DNSError{IsTemporary: true}) {
		t.Error("a wrong name and a resolver that is down are not told apart")
	}
	if isRetried(nil); !isRetried(unknown) {
		t.Error("a server whose name went with it is not waited for")
	}
}

func TestAnEndpointThatWouldBeMisreadIsRefused(t *testing.T) {
	for endpoint, want := range map[string]string{
		"http://127.0.0.1:1/storage/s3": "has a path", "http://127.0.0.1:1?a=b": "has a path", "htp://127.0.0.1:1": "not an http", "http://127.0.0.1:1/": "<nil>",
	} {
		s3test.Use(t, endpoint)
		if _, _, err := Open("s3://bucket"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", endpoint, err, want)
		}
	}
}

func TestADenialIsToldFromAMissingObject(t *testing.T) {
	b := s3test.New(t)
	b.Put("mine/ab", "")
	b.UseOnly("mine/")
	bucket := open(t, b.URL(""))
	for key, want := range map[string]error{"mine/ab": nil, "mine/a": fs.ErrNotExist, "theirs/a": fs.ErrPermission} {
		_, statErr := bucket.Stat(t.Context(), key)
		if _, err := bucket.Get(t.Context(), key); !errors.Is(err, want) || !errors.Is(statErr, want) {
			t.Errorf("%s: got %v and %v, want %v", key, err, statErr, want)
		}
	}
}

func never(string) bool { return false }

func TestOfTwoThatSawAPrefixFreeOneTakesIt(t *testing.T) {
	b := s3test.New(t)
	b.UseOnly("out/")
	first, second := Claim{open(t, b.URL("")), "out", "first"}, Claim{open(t, b.URL("")), "out", "second"}
	for _, before := range []string{"", `{"owner": "earlier", "seized": true, "released": true}`} {
		if before != "" {
			b.Put(first.key(), before)
		}
		seen, err := second.read(t.Context())
		must(t, err)
		must(t, first.Take(t.Context(), never, false))
		must(t, second.replace(t.Context(), seen, marker{Owner: second.Owner}))
		must(t, first.Confirm(t.Context()))
		if err := second.Take(t.Context(), never, false); !has[*HeldError](err) {
			t.Errorf("the second got %v", err)
		}
	}
}

func TestClaimsOnServersWithoutConditionalWrites(t *testing.T) {
	for _, rejects := range []bool{true, false} {
		var lock sync.Mutex
		var stored string
		s3test.Use(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			lock.Lock()
			defer lock.Unlock()
			w.Header().Set("ETag", `"1"`)
			w.Header().Set("Last-Modified", "Sun, 01 Mar 2026 10:00:00 GMT")
			switch body, _ := io.ReadAll(r.Body); {
			case r.Method == http.MethodPut && rejects && r.Header.Get("If-None-Match")+r.Header.Get("If-Match") != "":
				s3test.Refuse(w, http.StatusNotImplemented, "NotImplemented")
			case r.Method == http.MethodPut:
				// The client frames what it sends.
				stored = string(body[strings.Index(string(body), "{") : strings.Index(string(body), "}")+1])
			case stored == "":
				s3test.Refuse(w, http.StatusNotFound, minio.NoSuchKey)
			default:
				_, _ = io.WriteString(w, stored)
			}
		}))
		t.Setenv("AWS_REGION", "us-east-1")
		first, second := Claim{open(t, "s3://bucket"), "out", "first"}, Claim{open(t, "s3://bucket"), "out", "second"}
		must(t, first.Take(t.Context(), never, false))
		if err := second.Take(t.Context(), never, false); !has[*HeldError](err) {
			t.Errorf("the second got %v", err)
		}
		must(t, second.Take(t.Context(), func(string) bool { return true }, false))
		if err := first.Confirm(t.Context()); !has[*HeldError](err) {
			t.Errorf("the first got %v", err)
		}
	}
}
