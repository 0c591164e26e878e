// Package owner asks the kernel which user holds the other end of a TCP
// connection within this machine.
package owner

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/user"
	"strconv"
)

// User is a Unix user's id.
type User uint32

// Root can read all that any other user can.
const Root User = 0

func (u User) String() string {
	id := strconv.FormatUint(uint64(u), 10)
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return id
}

// ErrNoSocket means that no process here holds the socket. It may have been
// closed, after which the kernel shows it as root's.
var ErrNoSocket = errors.New("no process on this machine holds the other end")

// OfCaller returns who made a connection that this process has accepted.
func OfCaller(conn net.Conn) (User, error) {
	near, far, err := endsOf(conn)
	if err != nil {
		return 0, err
	}
	return socketOwner(far, near)
}

// OfListener returns who has accepted, or will accept, a connection that this process has made.
func OfListener(conn net.Conn) (User, error) {
	near, far, err := endsOf(conn)
	if err != nil {
		return 0, err
	}
	// Nobody holds a connection that waits to be accepted. It dies with its
	// listener, so if it still waits after this, the listener is the right one.
	listener, listenerErr := socketOwner(far, netip.AddrPort{})
	if accepter, err := socketOwner(far, near); !errors.Is(err, ErrNoSocket) {
		return accepter, err
	}
	return listener, listenerErr
}

func endsOf(conn net.Conn) (near, far netip.AddrPort, _ error) {
	local, isTCP := conn.LocalAddr().(*net.TCPAddr)
	remote, _ := conn.RemoteAddr().(*net.TCPAddr)
	if !isTCP || remote == nil {
		return near, far, fmt.Errorf("%s is not TCP", conn.LocalAddr().Network())
	}
	return unmapped(local.AddrPort()), unmapped(remote.AddrPort()), nil
}

func unmapped(end netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(end.Addr().Unmap(), end.Port())
}

// Probe reports whether the kernel answers rightly, by asking it about a listener of this process's own.
func Probe() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	owner, err := socketOwner(unmapped(listener.Addr().(*net.TCPAddr).AddrPort()), netip.AddrPort{})
	if err == nil && owner != User(os.Geteuid()) {
		err = fmt.Errorf("it takes this process for one of the user %s", owner)
	}
	return errors.Join(err, listener.Close())
}
