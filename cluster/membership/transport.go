package membership

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"log"
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/tidemark/tidemark/cluster/secret"
)

const (
	// portTries allows for a free TCP port whose UDP twin is taken.
	portTries = 10
	// packetKind starts a connection that carries one packet, after its length. Memberlist has no such kind.
	packetKind    = 200
	packetTimeout = 5 * time.Second
)

// guardedTransport encrypts gossip, and screens all that arrives. Memberlist's
// own encryption hides messages from a screen, and panics on a replayed packet with one byte changed.
//
// Any user can put any loopback address on a datagram. So with no secret, packets
// within the machine go over TCP, where the kernel says whose they are.
type guardedTransport struct {
	*memberlist.NetTransport
	gate    secret.Gate
	packets chan *memberlist.Packet
	streams chan net.Conn
	ctx     context.Context
	close   context.CancelFunc
}

func listen(config Config) (*guardedTransport, error) {
	t := &guardedTransport{gate: config.Gate, packets: make(chan *memberlist.Packet), streams: make(chan net.Conn)}
	settings := &memberlist.NetTransportConfig{BindAddrs: []string{config.Host}, BindPort: config.Port, Logger: log.New(io.Discard, "", 0)}
	for try := 1; t.NetTransport == nil; try++ {
		var err error
		if t.NetTransport, err = memberlist.NewNetTransport(settings); err != nil && (config.Port != 0 || try == portTries) {
			return nil, err
		}
	}
	t.ctx, t.close = context.WithCancel(context.Background())
	go t.relay()
	return t, nil
}

func (t *guardedTransport) relay() {
	for {
		select {
		case <-t.ctx.Done():
			return
		case packet := <-t.NetTransport.PacketCh():
			t.receiveDatagram(packet)
		case conn := <-t.NetTransport.StreamCh():
			go func() {
				if !t.gate.Admit(conn) || !t.receiveStream(conn) {
					_ = conn.Close() // The dialler learns all that it needs from this.
				}
			}()
		}
	}
}

func (t *guardedTransport) receiveDatagram(packet *memberlist.Packet) {
	var err error
	if s := t.gate.Secret; s != nil {
		packet.Buf, err = s.Packets().Open(nil, nil, packet.Buf, nil)
	}
	if err == nil && !t.gate.ByUser() {
		t.deliver(packet)
	}
}

func (t *guardedTransport) deliver(packet *memberlist.Packet) {
	if isValidPacket(packet.Buf) {
		select {
		case <-t.ctx.Done():
		case t.packets <- packet:
		}
	}
}

// receiveStream reports whether it has handed the connection to memberlist.
func (t *guardedTransport) receiveStream(conn net.Conn) bool {
	conn = t.gate.Secret.Accepted(conn)
	incoming := bufio.NewReader(conn)
	if conn.SetDeadline(time.Now().Add(packetTimeout)) != nil {
		return false
	}
	kind, err := incoming.Peek(1)
	if err != nil {
		return false
	}
	if kind[0] == packetKind {
		if packet, err := readPacket(incoming); err == nil {
			t.deliver(&memberlist.Packet{Buf: packet, From: conn.RemoteAddr(), Timestamp: time.Now()})
		}
		return false
	}
	select {
	case <-t.ctx.Done():
		return false
	case t.streams <- &validatingStream{Conn: conn, unchecked: incoming}:
		return true
	}
}

type packetHeader struct {
	Kind uint8
	Size uint16
}

func readPacket(from io.Reader) ([]byte, error) {
	var header packetHeader
	if err := binary.Read(from, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	packet := make([]byte, header.Size)
	_, err := io.ReadFull(from, packet)
	return packet, err
}

func (t *guardedTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t *guardedTransport) StreamCh() <-chan net.Conn { return t.streams }

func (t *guardedTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	if s := t.gate.Secret; s != nil {
		return t.NetTransport.WriteTo(s.Packets().Seal(nil, nil, packet, nil), address)
	}
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
		return t.NetTransport.WriteTo(packet, address)
	}
	message, err := binary.Append(nil, binary.BigEndian, packetHeader{packetKind, uint16(len(packet))})
	go t.sendOverTCP(append(message, packet...), address)
	return time.Now(), err
}

// sendOverTCP drops errors, since any packet may be lost.
func (t *guardedTransport) sendOverTCP(message []byte, address string) {
	ctx, cancel := context.WithTimeout(t.ctx, packetTimeout)
	defer cancel()
	conn, err := t.gate.Dial(ctx, address)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if _, err := conn.Write(message); err == nil {
		// A closed socket is nobody's, so the receiver hangs up first.
		_, _ = conn.Read(make([]byte, 1))
	}
}

func (t *guardedTransport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	return t.WriteTo(packet, to.Addr)
}

func (t *guardedTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	conn, err := t.gate.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	conn = t.gate.Secret.Dialed(conn)
	return &validatingStream{Conn: conn, unchecked: conn}, nil
}

func (t *guardedTransport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	return t.DialTimeout(to.Addr, timeout)
}

// Shutdown relays until the listeners have stopped, since they block on what they have read.
func (t *guardedTransport) Shutdown() error {
	defer t.close()
	return t.NetTransport.Shutdown()
}
