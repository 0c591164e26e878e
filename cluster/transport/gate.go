package transport

import (
	"errors"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/tidemark/tidemark/cluster/secret"
)

// gated puts the gate in the handshake, since the library makes the listener itself.
type gated struct {
	credentials.TransportCredentials
	gate secret.Gate
}

func credentialsOf(gate secret.Gate) gated {
	if gate.Secret == nil {
		return gated{insecure.NewCredentials(), gate}
	}
	return gated{credentials.NewTLS(gate.Secret.PeerTLS()), gate}
}

func (g gated) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if !g.gate.Admit(conn) {
		return nil, nil, errors.New("the connection is another user's")
	}
	return g.TransportCredentials.ServerHandshake(conn)
}

func (g gated) Clone() credentials.TransportCredentials { return credentialsOf(g.gate) }
