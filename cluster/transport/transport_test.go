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
	listen := func() *Transport {
		free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil || free.Close() != nil {
			t.Fatal("found no free port:", err)
		}
		port := free.Addr().(*net.TCPAddr).Port
		// Proxy rules pass over loopback, but not over this other name for it.
		transport, err := Listen("127.0.0.1", port, fmt.Sprint("0.0.0.0:", port), secret.Gate{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(transport.Close)
		return transport
	}
	sender, receiver := listen(), listen()
	if err := receiver.Spawn("ear", func(any) { reached <- "the node" }); err != nil {
		t.Fatal(err)
	}
	sender.Ref(receiver.Address(), "ear").Send(&pb.Ping{})
	select {
	case who := <-reached:
		if who != "the node" {
			t.Errorf("the message went to %s", who)
		}
	case <-time.After(time.Minute):
		t.Error("the message was lost")
	}
}
