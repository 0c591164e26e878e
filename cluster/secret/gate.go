package secret

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/tidemark/tidemark/cluster/owner"
)

// Gate decides who may be at the other end of a connection. Its zero value
// stays on loopback, and deals only with this process's user and with root.
type Gate struct {
	// Secret, if set, lets in whoever has it and nobody else.
	Secret *Secret
	// Insecure lets in everyone, if there is no Secret.
	Insecure bool
}

// ByUser reports whether it is the kernel's word on users that keeps strangers out.
func (g Gate) ByUser() bool { return g.Secret == nil && !g.Insecure }

// Exposure is the error of an address that would let strangers in. Its text names that address.
type Exposure string

func (e Exposure) Error() string {
	return string(e) + " can be reached from other machines, and anyone there could run jobs as this user; " +
		"make a secret with tidemark secret FILE and give every node --secret-file FILE, or accept the risk with --insecure"
}

// CheckExposure refuses an address beyond loopback, where there are no users to go by.
func (g Gate) CheckExposure(name string, ip net.IP) error {
	if g.ByUser() && !ip.IsLoopback() {
		return Exposure(name)
	}
	return nil
}

// CheckKernel refuses to listen where Admit would turn even this user away.
func (g Gate) CheckKernel() error {
	if !g.ByUser() {
		return nil
	}
	if err := owner.Probe(); err != nil {
		return fmt.Errorf("this system does not say which user makes a connection (%w), so other users cannot be kept out; "+
			"make a secret with tidemark secret FILE and give it with --secret-file", err)
	}
	return nil
}

func isTrusted(user owner.User) bool { return user == owner.User(os.Geteuid()) || user == owner.Root }

// Admit reports whether an accepted connection may go on, to TLS if there is a secret.
func (g Gate) Admit(conn net.Conn) bool {
	if !g.ByUser() {
		return true
	}
	user, err := owner.OfCaller(conn)
	return err == nil && isTrusted(user)
}

// Dial connects over TCP, and never through a proxy. It hangs up on a loopback
// port that another user has taken, with a Mismatch, before anything is sent there.
func (g Gate) Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil || !g.ByUser() || !conn.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		return conn, err
	}
	switch user, lookupErr := owner.OfListener(conn); {
	case errors.Is(lookupErr, owner.ErrNoSocket):
		// Most likely it has just exited, and is tried again as any other that is down.
		err = &net.OpError{Op: "dial", Net: "tcp", Addr: conn.RemoteAddr(), Err: fmt.Errorf("%w; if the port is forwarded elsewhere, use --secret-file or --insecure", lookupErr)}
	case lookupErr != nil:
		err = Mismatch(fmt.Sprintf("belongs to an unknown user (%v); use --secret-file at both ends, or trust it with --insecure", lookupErr))
	case !isTrusted(user):
		err = otherUser(user)
	default:
		return conn, nil
	}
	_ = conn.Close() // Nothing was sent.
	return nil, err
}

func otherUser(user owner.User) Mismatch {
	return Mismatch(fmt.Sprintf("belongs to another user, %s; run this as that user, choose another port, or use --secret-file at both ends", user))
}
