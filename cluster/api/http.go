package api

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/tidemark/tidemark/cluster/secret"
)

// Every HTTP server and client of the API is made here.

const (
	idleTimeout   = 2 * time.Minute
	dialTimeout   = 3 * time.Second
	headerTimeout = 10 * time.Second
)

func schemeOf(s *secret.Secret) string {
	if s == nil {
		return "http"
	}
	return "https"
}

// A request may rightly take minutes, so only HTTP/2's pings tell a peer that is slow from one that is stalled or cut off.
func pinging() *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: time.Second, PingTimeout: 3 * time.Second}
}

func newHTTPServer() *http.Server {
	server := &http.Server{
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10, Protocols: &http.Protocols{}, HTTP2: pinging(),
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
	}
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	return server
}

// newHTTPTransport uses no proxy: a job's definition holds the values of its variables.
func newHTTPTransport(s *secret.Secret, dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Transport {
	transport := &http.Transport{DialContext: dial, Protocols: &http.Protocols{}, HTTP2: pinging(), IdleConnTimeout: time.Minute}
	if s == nil {
		transport.Protocols.SetUnencryptedHTTP2(true)
	} else {
		transport.Protocols.SetHTTP2(true)
		transport.TLSClientConfig, transport.TLSHandshakeTimeout = s.ClientTLS(), dialTimeout
	}
	return transport
}
