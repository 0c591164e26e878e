package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

const (
	// leaderWait is how long a request is held for an election to end.
	leaderWait = 3 * time.Second
	leaderPoll = 10 * time.Millisecond
)

// router has the leader answer every request, whichever coordinator it comes to.
type router struct {
	coordinator *coordinator.Coordinator
	local       http.Handler
	// toLeader is nil for requests that have been forwarded once already.
	toLeader *http.Transport
}

func newRouter(c *coordinator.Coordinator, local http.Handler, forwards bool) *router {
	r := &router{coordinator: c, local: local}
	if forwards {
		// Its URLs have a coordinator's id for a host, and the replica secures the connection.
		r.toLeader = newHTTPTransport(nil, func(ctx context.Context, _, address string) (net.Conn, error) {
			id, _, err := net.SplitHostPort(address)
			if err != nil {
				return nil, err
			}
			return c.Replica.Dial(ctx, id)
		})
	}
	return r
}

func (r *router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	replica := r.coordinator.Replica
	var body []byte
	for deadline := time.Now().Add(leaderWait); time.Now().Before(deadline) && request.Context().Err() == nil; time.Sleep(leaderPoll) {
		leader := replica.Leader()
		if r.coordinator.Leading() {
			r.serveLocally(w, request, body)
			return
		}
		if leader == "" && replica.Removed() {
			unavailable(w, replica.WhyLeaderless())
			return
		}
		if leader == "" || leader == replica.ID() {
			continue
		}
		if r.toLeader == nil {
			unavailable(w, consensus.ErrNotLeader)
			return
		}
		if body == nil {
			var err error
			body, err = io.ReadAll(http.MaxBytesReader(w, request.Body, maxRequestBytes))
			if _, large := errors.AsType[*http.MaxBytesError](err); large {
				tooLarge(w)
				return
			} else if err != nil {
				unavailable(w, err)
				return
			}
		}
		if r.forward(w, request, body, leader) {
			return
		}
	}
	switch {
	case request.URL.Path == pbconnect.CoordinatorListCoordinatorsProcedure:
		w.Header().Set(ownViewHeader, "1")
		r.serveLocally(w, request, body)
	case replica.Leader() != "" && replica.WhyStuck() == nil:
		unavailable(w, errors.New("this coordinator cannot reach the leader; try another, or mend the network between them"))
	default:
		unavailable(w, replica.WhyLeaderless())
	}
}

func (r *router) serveLocally(w http.ResponseWriter, request *http.Request, body []byte) {
	if body != nil {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	r.local.ServeHTTP(w, request)
}

// forward reports false if the request never left, and can be sent elsewhere.
func (r *router) forward(w http.ResponseWriter, request *http.Request, body []byte, leader string) (sent bool) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	go func() {
		defer cancel()
		// While there is no leader, the old one may still be answering, as after its own removal.
		for ctx.Err() == nil && (r.coordinator.Replica.Leader() == leader || r.coordinator.Replica.Leader() == "") {
			time.Sleep(10 * leaderPoll)
		}
	}()
	sent = true
	proxy := httputil.ReverseProxy{
		Transport: r.toLeader, FlushInterval: -1, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "http", leader
			p.Out.Body, p.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if sent = !errors.Is(err, consensus.ErrUnreachable); sent {
				unavailable(w, consensus.ErrNotLeader)
			}
		},
	}
	proxy.ServeHTTP(w, request.WithContext(ctx))
	return sent
}

// wireError is the body of Connect's errors.
type wireError struct {
	Code    connect.Code `json:"code"`
	Message string       `json:"message"`
}

// unavailable answers a streaming call as it would any other, so that a client can try elsewhere by the status alone.
func unavailable(w http.ResponseWriter, cause error) {
	refuse(w, http.StatusServiceUnavailable, connect.CodeUnavailable, cause.Error())
}

func refuse(w http.ResponseWriter, status int, code connect.Code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// It can only fail for a client that has gone.
	_ = json.NewEncoder(w).Encode(wireError{code, message})
}
