package consensus

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/hashicorp/raft"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
)

// Every connection between coordinators, for Raft or for a forwarded request,
// is accepted by listenForPeers and made by dialPeer. It starts with a hello, so
// that a coordinator is never taken for another that once had its address.

const (
	helloTimeout = 2 * time.Second
	redialPeriod = 100 * time.Millisecond
)

// ErrUnreachable is wrapped by the error of a connection that was never made.
var ErrUnreachable = errors.New("the coordinator cannot be reached")

func listenForPeers(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for other coordinators (%w); choose another --raft-port", err)
	}
	return listener, nil
}

func (r *Replica) dialPeer(ctx context.Context, id string, forwarding bool) (net.Conn, error) {
	address := r.memberWithID(id).Meta.GetRaftAddress()
	if address == "" {
		return nil, ErrUnreachable
	}
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	conn, err := r.config.Gate.Dial(ctx, address)
	if err != nil {
		return nil, errors.Join(ErrUnreachable, err)
	}
	conn = r.config.Gate.Secret.Dialed(conn)
	if err := sayHello(conn, &pb.PeerHello{From: r.ID(), To: id, Cluster: r.Cluster(), Forwarding: forwarding}); err != nil {
		return nil, errors.Join(ErrUnreachable, err, conn.Close())
	}
	return conn, nil
}

// sayHello sends the message after its length, and waits for one byte of welcome.
func sayHello(conn net.Conn, hello *pb.PeerHello) error {
	message, err := proto.MarshalOptions{}.MarshalAppend(binary.BigEndian.AppendUint16(nil, uint16(proto.Size(hello))), hello)
	if err != nil {
		return err
	}
	if err := conn.SetDeadline(time.Now().Add(helloTimeout)); err != nil {
		return err
	}
	if _, err := conn.Write(message); err != nil {
		return err
	}
	if _, err := io.ReadFull(conn, make([]byte, 1)); err != nil {
		return err
	}
	return conn.SetDeadline(time.Time{})
}

func (r *Replica) acceptPeers() {
	for r.ctx.Err() == nil {
		conn, err := r.listener.Accept()
		if err != nil {
			r.sleep(redialPeriod)
			continue
		}
		if !r.config.Gate.Admit(conn) {
			_ = conn.Close() // A stranger is told nothing.
			continue
		}
		conn = r.config.Gate.Secret.Accepted(conn)
		go func() {
			if to := r.welcome(conn); to == nil || !to.offer(conn) {
				// The dialler learns all that it needs from this.
				_ = conn.Close()
			}
		}()
	}
}

// welcome returns the queue that a connection belongs in, or nil.
func (r *Replica) welcome(conn net.Conn) *queue {
	var size uint16
	if conn.SetDeadline(time.Now().Add(helloTimeout)) != nil || binary.Read(conn, binary.BigEndian, &size) != nil {
		return nil
	}
	message, hello := make([]byte, size), &pb.PeerHello{}
	if _, err := io.ReadFull(conn, message); err != nil || proto.Unmarshal(message, hello) != nil {
		return nil
	}
	if hello.GetTo() != r.ID() || hello.GetCluster() == "" || !r.belongTo(hello.GetCluster()) {
		return nil
	}
	if _, err := conn.Write([]byte{1}); err != nil || conn.SetDeadline(time.Time{}) != nil {
		return nil
	}
	if hello.GetForwarding() {
		return r.forwarded
	}
	return r.stream.queue
}

// Forwarded accepts the connections that other coordinators make with Dial.
func (r *Replica) Forwarded() net.Listener { return r.forwarded }

// Dial connects to the Forwarded listener of the coordinator with this id.
func (r *Replica) Dial(ctx context.Context, id string) (net.Conn, error) {
	return r.dialPeer(ctx, id, true)
}

// queue is a net.Listener of connections that have said hello.
type queue struct {
	id    peerID
	conns chan net.Conn
	ctx   context.Context
	close context.CancelFunc
}

func (r *Replica) newQueue() *queue {
	q := &queue{id: peerID(r.ID()), conns: make(chan net.Conn)}
	q.ctx, q.close = context.WithCancel(r.ctx)
	return q
}

func (q *queue) offer(conn net.Conn) bool {
	select {
	case q.conns <- conn:
		return true
	case <-q.ctx.Done():
		return false
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (q *queue) Close() error {
	q.close()
	return nil
}

func (q *queue) Addr() net.Addr { return q.id }

// peerID is all that Raft knows of a coordinator's address. Gossip has the real
// one, which may be different after every restart.
type peerID string

func (peerID) Network() string   { return "coordinator" }
func (id peerID) String() string { return string(id) }

// stream is Raft's stream layer.
type stream struct {
	*queue
	replica *Replica
}

// Dial keeps trying, because Raft answers quick failures by backing off for up to 10 s.
func (s stream) Dial(id raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(s.ctx, timeout)
	defer cancel()
	for {
		conn, err := s.replica.dialPeer(ctx, string(id), false)
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		s.replica.sleep(redialPeriod)
	}
}
