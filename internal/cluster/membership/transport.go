package membership

import (
	"io"
	"log"
	"net"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/tidemark/tidemark/internal/cluster/secret"
)

// portTries allows for a free TCP port whose UDP twin is taken.
const portTries = 10

// guardedTransport encrypts gossip, and screens all that arrives. Memberlist's
// own encryption hides messages from a screen, and panics on a replayed packet with one byte changed.
type guardedTransport struct {
	*memberlist.NetTransport
	secret  *secret.Secret
	packets chan *memberlist.Packet
	streams chan net.Conn
	closed  chan struct{}
}

func listen(config Config) (*guardedTransport, error) {
	t := &guardedTransport{secret: config.Secret, packets: make(chan *memberlist.Packet), streams: make(chan net.Conn), closed: make(chan struct{})}
	settings := &memberlist.NetTransportConfig{BindAddrs: []string{config.Host}, BindPort: config.Port, Logger: log.New(io.Discard, "", 0)}
	for try := 1; t.NetTransport == nil; try++ {
		var err error
		if t.NetTransport, err = memberlist.NewNetTransport(settings); err != nil && (config.Port != 0 || try == portTries) {
			return nil, err
		}
	}
	go relay(t.NetTransport.PacketCh(), t.packets, t.closed, t.open)
	go relay(t.NetTransport.StreamCh(), t.streams, t.closed, func(conn net.Conn) (net.Conn, bool) {
		return &screenedStream{Conn: t.secret.Accepted(conn)}, true
	})
	return t, nil
}

func relay[T any](from <-chan T, to chan<- T, closed <-chan struct{}, admit func(T) (T, bool)) {
	for {
		select {
		case <-closed:
			return
		case item := <-from:
			if item, ok := admit(item); ok {
				select {
				case <-closed:
				case to <- item:
				}
			}
		}
	}
}

func (t *guardedTransport) open(packet *memberlist.Packet) (*memberlist.Packet, bool) {
	if t.secret != nil {
		var err error
		if packet.Buf, err = t.secret.Packets().Open(nil, nil, packet.Buf, nil); err != nil {
			return nil, false
		}
	}
	return packet, isSoundPacket(packet.Buf)
}

func (t *guardedTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t *guardedTransport) StreamCh() <-chan net.Conn { return t.streams }

func (t *guardedTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	if t.secret != nil {
		packet = t.secret.Packets().Seal(nil, nil, packet, nil)
	}
	return t.NetTransport.WriteTo(packet, address)
}

func (t *guardedTransport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	return t.WriteTo(packet, to.Addr)
}

func (t *guardedTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	conn, err := t.NetTransport.DialTimeout(address, timeout)
	if err != nil {
		return nil, err
	}
	return &screenedStream{Conn: t.secret.Dialed(conn)}, nil
}

func (t *guardedTransport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	return t.DialTimeout(to.Addr, timeout)
}

// Shutdown relays until the listeners have stopped, since they block on what they have read.
func (t *guardedTransport) Shutdown() error {
	defer close(t.closed)
	return t.NetTransport.Shutdown()
}
