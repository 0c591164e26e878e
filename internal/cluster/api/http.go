package api

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Every HTTP server and client of the API is made here.

const (
	scheme        = "http"
	dialTimeout   = 3 * time.Second
	headerTimeout = 10 * time.Second
)

// A request may rightly take minutes, so only HTTP/2's pings tell a peer that is slow from one that is stalled or cut off.
func pinging() *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: time.Second, PingTimeout: 3 * time.Second}
}

func newHTTPServer() *http.Server {
	server := &http.Server{ReadHeaderTimeout: headerTimeout, Protocols: &http.Protocols{}, HTTP2: pinging()}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	return server
}

// newHTTPTransport uses no proxy: a job's definition holds the values of its variables.
func newHTTPTransport(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Transport {
	transport := &http.Transport{DialContext: dial, Protocols: &http.Protocols{}, HTTP2: pinging(), IdleConnTimeout: time.Minute}
	transport.Protocols.SetUnencryptedHTTP2(true)
	return transport
}
