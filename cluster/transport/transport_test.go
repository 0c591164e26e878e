package transport

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

func TestMessagesGoByNoProxy(t *testing.T) {
	reached := make(chan string, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached <- "the proxy" }))
	defer proxy.Close()
	t.Setenv("HTTPS_PROXY", proxy.URL)
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
	// The library's start sets gRPC's logger for the whole process, so the peer is only a socket.
	peer, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = peer.Close() }()
	go func() {
		if connection, err := peer.Accept(); err == nil {
			reached <- "the node"
			_ = connection.Close()
		}
	}()
	sender, err := Listen("127.0.0.1", 0, "", secret.Gate{})
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	// Proxy rules pass over loopback, but not over this other name for it.
	sender.Ref(fmt.Sprint("0.0.0.0:", peer.Addr().(*net.TCPAddr).Port), "ear").Send(&pb.Ping{})
	select {
	case who := <-reached:
		if who != "the node" {
			t.Errorf("the message went to %s", who)
		}
	case <-time.After(time.Minute):
		t.Error("the message was lost")
	}
}
