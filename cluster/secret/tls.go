package secret

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/tidemark/tidemark/cluster/owner"
)

const probeTimeout = 2 * time.Second

func trusting(certificate tls.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(certificate.Leaf)
	return pool
}

// PeerTLS is for both ends of a connection between nodes, each of which must know the secret.
func (s *Secret) PeerTLS() *tls.Config {
	pool := trusting(s.peer)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{s.peer}, SessionTicketsDisabled: true,
		ServerName: peerName, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert,
	}
}

// opaque keeps net/http from taking a connection between nodes for HTTPS.
type opaque struct{ net.Conn }

// Accepted secures a connection from another node, if there is a secret. The handshake comes with its first use.
func (s *Secret) Accepted(conn net.Conn) net.Conn {
	if s == nil {
		return conn
	}
	return opaque{tls.Server(conn, s.PeerTLS())}
}

// Dialed is Accepted for the other end.
func (s *Secret) Dialed(conn net.Conn) net.Conn {
	if s == nil {
		return conn
	}
	return opaque{tls.Client(conn, s.PeerTLS())}
}

// ClientTLS lets nothing be sent until the server has shown that it knows the secret.
func (s *Secret) ClientTLS() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS13, ServerName: apiName, RootCAs: trusting(s.authority)}
}

// ServerTLS is for HTTPS under these names and IP addresses. It renews its own certificate.
func (s *Secret) ServerTLS(hosts []string) (*tls.Config, error) {
	var lock sync.Mutex
	var current *tls.Certificate
	get := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		lock.Lock()
		defer lock.Unlock()
		if now := time.Now(); current == nil || now.Add(clockSlack).After(current.Leaf.NotAfter) {
			fresh, err := s.serverCertificate(hosts, now)
			if err != nil {
				return nil, err
			}
			current = &fresh
		}
		return current, nil
	}
	_, err := get(nil)
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: get}, err
}

// Mismatch says how another process's secret or user differs from this one's. Its text follows that process's address.
type Mismatch string

func (m Mismatch) Error() string { return string(m) }

// The ways to differ.
const (
	Missing   Mismatch = "needs the cluster's secret; give its file with --secret-file or TIDEMARK_SECRET_FILE"
	Wrong     Mismatch = "has a different secret; give --secret-file a copy of the file that it was started with"
	Unsecured Mismatch = "has no secret, so it cannot be trusted; start it with the same --secret-file, or leave that out here"
)

// Compare finds out why a node's port has turned a connection away. It sends nothing
// but the start of a handshake, and returns nothing if neither secret nor user is to blame.
func (g Gate) Compare(ctx context.Context, address string) (mismatch Mismatch) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := g.Dial(ctx, address)
	if err != nil {
		mismatch, _ = errors.AsType[Mismatch](err)
		return mismatch
	}
	defer func() { _ = conn.Close() }() // All has been seen by then.
	s := g.Secret
	err = tls.Client(conn, &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		switch shown := state.PeerCertificates[0]; {
		case s == nil:
			mismatch = Missing
		case !shown.Equal(s.peer.Leaf) && shown.CheckSignatureFrom(s.authority.Leaf) != nil:
			mismatch = Wrong
		}
		return errors.New("seen enough")
	}}).HandshakeContext(ctx)
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain && s != nil {
		return Unsecured
	}
	// Others trust root's nodes, but are not trusted by them.
	if mismatch == "" && g.ByUser() && os.Geteuid() != 0 {
		if user, err := owner.OfListener(conn); err == nil && user == owner.Root {
			return otherUser(user)
		}
	}
	return mismatch
}
