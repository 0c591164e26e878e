package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/remote"
	"github.com/hashicorp/go-msgpack/v2/codec"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// lone is a coordinator and worker in one process, whose ports a test talks to by hand.
type lone struct {
	*cluster
	data, raft string
	identity   *pb.CoordinatorIdentity
}

func startLone(w *workspace) *lone {
	data, raft := freePort(), freePort()
	p := w.start(strings.Fields(fmt.Sprint("node --coordinator --name lone --address 127.0.0.1:0 --gossip-port 0 --data-port ", data, " --raft-port ", raft))...)
	l := &lone{clusterAround(w, p, 0), fmt.Sprint("127.0.0.1:", data), fmt.Sprint("127.0.0.1:", raft), &pb.CoordinatorIdentity{}}
	eventually(w.t, "a cluster to form", func() bool {
		must(w.t, checkpoint.DecodeLogRecord("identity", []byte(w.read(".tidemark/coordinator/identity")), l.identity))
		return l.identity.GetCluster() != ""
	})
	return l
}

// dialer makes connections as some kind of peer would.
type dialer func(net.Conn) net.Conn

func plain(conn net.Conn) net.Conn { return conn }

// exchange sends a message, and returns the first of the answer. It hangs up if none comes in the time.
func (d dialer) exchange(t testing.TB, network, address string, message []byte, wait time.Duration) []byte {
	raw, err := net.Dial(network, address)
	must(t, err)
	conn := d(raw)
	must(t, conn.SetDeadline(time.Now().Add(wait)))
	// A node may hang up at any point.
	_, _ = conn.Write(message)
	answer := make([]byte, 4096)
	n, _ := conn.Read(answer)
	_ = conn.Close()
	return answer[:n]
}

// converse is exchange for a node that answers or hangs up once it has been told all.
func converse(t testing.TB, address string, message []byte) []byte {
	conn, err := net.Dial("tcp", address)
	must(t, err)
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	_, _ = conn.Write(message)
	_ = conn.(*net.TCPConn).CloseWrite()
	answer, err := io.ReadAll(conn)
	if _ = conn.Close(); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("%s never hung up on %.40q", address, message)
	}
	return answer
}

// stream opens the data port's only stream.
func (d dialer) stream(t testing.TB, address string) (remote.Remoting_ReceiveClient, error) {
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return nil, err
			}
			return d(conn), nil
		}))
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	return remote.NewRemotingClient(conn).Receive(t.Context())
}

// packed is a message of gossip or Raft: its kind, and then values as MessagePack.
func packed(kind byte, values ...any) []byte {
	message := bytes.NewBuffer([]byte{kind})
	for _, value := range values {
		codec.NewEncoder(message, &codec.MsgpackHandle{}).MustEncode(value)
	}
	return message.Bytes()
}

type fields = map[string]any

func (l *lone) hello() []byte {
	message, err := proto.Marshal(&pb.PeerHello{From: "peer", To: l.identity.GetId(), Cluster: l.identity.GetCluster()})
	must(l.t, err)
	return append([]byte{0, byte(len(message))}, message...)
}

// answering lists the ports between nodes that give a peer what it asks for.
func (l *lone) answering(d dialer, seal func([]byte) []byte, wait time.Duration) (ports []string) {
	if bytes.Contains(d.exchange(l.t, "tcp", l.gossip, packed(6, fields{"Nodes": 0}), patience), []byte("lone/")) {
		ports = append(ports, "gossip stream")
	}
	if len(dialer(plain).exchange(l.t, "udp", l.gossip, seal(packed(0, fields{"SeqNo": 1})), wait)) > 0 {
		ports = append(ports, "gossip packet")
	}
	if bytes.Equal(d.exchange(l.t, "tcp", l.raft, l.hello(), patience), []byte{1}) {
		ports = append(ports, "raft")
	}
	connect := &remote.ConnectRequest{ConnectionType: &remote.ConnectRequest_ServerConnection{ServerConnection: &remote.ServerConnection{}}}
	if stream, err := d.stream(l.t, l.data); err == nil && stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_ConnectRequest{ConnectRequest: connect}}) == nil {
		if _, err := stream.Recv(); err == nil {
			ports = append(ports, "data")
		}
	}
	return ports
}

func TestStrangersGetNothingFromThePortsBetweenNodes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.run(0, "secret", "right")
	l := startLone(w.with("TIDEMARK_SECRET_FILE=right"))
	right, err := secret.Read(w.path("right"))
	must(t, err)
	wrong, err := secret.Parse(secret.Generate())
	must(t, err)
	sealedBy := func(s *secret.Secret) func([]byte) []byte {
		return func(packet []byte) []byte { return s.Packets().Seal(nil, nil, packet, nil) }
	}
	// A stranger would not stop to check the node's certificate.
	showing := func(certificates []tls.Certificate) dialer {
		return func(conn net.Conn) net.Conn {
			return tls.Client(conn, &tls.Config{InsecureSkipVerify: true, Certificates: certificates, NextProtos: []string{"h2"}})
		}
	}
	if ports := l.answering(showing(right.PeerTLS().Certificates), sealedBy(right), patience); len(ports) != 4 {
		t.Fatalf("a member is answered only by %q", ports)
	}
	for who, ports := range map[string][]string{
		"no TLS":           l.answering(plain, bytes.Clone, 200*time.Millisecond),
		"no certificate":   l.answering(showing(nil), bytes.Clone, 200*time.Millisecond),
		"the wrong secret": l.answering(showing(wrong.PeerTLS().Certificates), sealedBy(wrong), 200*time.Millisecond),
	} {
		if len(ports) > 0 {
			t.Errorf("a stranger with %s is answered by %q", who, ports)
		}
	}
	l.throwGarbage()
	var listed struct{ Nodes []nodeStatus }
	must(t, json.Unmarshal([]byte(l.run(0, "nodes", "--json").stdout.String()), &listed))
	if len(listed.Nodes) != 1 {
		t.Errorf("the nodes are %+v", listed.Nodes)
	}
}
