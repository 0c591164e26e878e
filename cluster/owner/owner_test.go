package owner

import (
	"errors"
	"net"
	"os"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBothEndsAreKnownUntilTheyClose(t *testing.T) {
	must(t, Probe())
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
			if err != nil {
				t.Skipf("cannot listen there: %v", err)
			}
			defer func() { must(t, listener.Close()) }()
			isOurs := func(when string, of func(net.Conn) (User, error), conn net.Conn) {
				if user, err := of(conn); err != nil || user != User(os.Geteuid()) {
					t.Errorf("%s, the other end is %v's: %v", when, user, err)
				}
			}
			dialed, err := net.Dial("tcp", listener.Addr().String())
			must(t, err)
			isOurs("before it is accepted", OfListener, dialed)
			accepted, err := listener.Accept()
			must(t, err)
			defer func() { must(t, accepted.Close()) }()
			isOurs("once it is accepted", OfListener, dialed)
			isOurs("to the listener", OfCaller, accepted)

			must(t, dialed.Close())
			if user, err := OfCaller(accepted); !errors.Is(err, ErrNoSocket) {
				t.Errorf("a closed socket is %v's: %v", user, err)
			}
		})
	}
}

func TestAListenerDoesNotStandInForACallerThatHasGone(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	end := unmapped(listener.Addr().(*net.TCPAddr).AddrPort())
	if user, err := socketOwner(end, end); !errors.Is(err, ErrNoSocket) {
		t.Errorf("a connection that was never made is %v's: %v", user, err)
	}
}
