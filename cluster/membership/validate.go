package membership

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"

	"github.com/hashicorp/go-msgpack/v2/codec"
)

// Memberlist trusts the lengths in some of its messages, and panics or runs out
// of memory on wrong ones. Only the kinds that nodes really send get through to it.

// The first bytes of its messages.
const (
	pingKind     = 0
	ackKind      = 2
	deadKind     = 5
	stateKind    = 6
	compoundKind = 7
	nackKind     = 11
	checksumKind = 12
	errorKind    = 13
)

const (
	mostNodes     = 10_000
	longestStream = 16 << 20
	versionBytes  = 6
)

var errMalformed = errors.New("this is not a gossip message")

func isValidPacket(packet []byte) bool {
	if len(packet) >= 5 && packet[0] == checksumKind {
		packet = packet[5:]
	}
	if len(packet) < 2 || packet[0] != compoundKind {
		return isSimple(packet)
	}
	start := 2 + 2*int(packet[1])
	if start > len(packet) {
		return false
	}
	for lengths := packet[2:start]; len(lengths) > 0; lengths = lengths[2:] {
		end := start + int(binary.BigEndian.Uint16(lengths))
		if end > len(packet) || !isSimple(packet[start:end]) {
			return false
		}
		start = end
	}
	return true
}

func isSimple(message []byte) bool {
	return len(message) > 0 && (message[0] <= deadKind || message[0] == nackKind)
}

// validatingStream checks the one message that a connection brings before any of it is read.
type validatingStream struct {
	net.Conn
	unchecked, checked io.Reader
	err                error
}

func (s *validatingStream) Read(into []byte) (int, error) {
	if s.checked == nil {
		var seen bytes.Buffer
		rest := bufio.NewReader(io.LimitReader(s.unchecked, longestStream))
		s.err, s.checked = checkStream(io.TeeReader(rest, &seen)), io.MultiReader(&seen, rest)
	}
	if s.err != nil {
		return 0, s.err
	}
	return s.checked.Read(into)
}

func checkStream(stream io.Reader) error {
	var kind [1]byte
	if _, err := io.ReadFull(stream, kind[:]); err != nil {
		return err
	}
	switch kind[0] {
	case pingKind, ackKind, errorKind:
		return nil
	case stateKind:
		return checkState(codec.NewDecoder(stream, &codec.MsgpackHandle{}))
	}
	return errMalformed
}

func checkState(decoder *codec.Decoder) error {
	// Structs may also be sent as lists, so these have all of memberlist's fields, in order.
	var header struct {
		Nodes, UserStateLen int
		Join                bool
	}
	if err := decoder.Decode(&header); err != nil {
		return err
	}
	if header.Nodes > mostNodes || header.UserStateLen != 0 {
		return errMalformed
	}
	for range header.Nodes {
		var node struct {
			Name        string
			Addr        []byte
			Port        uint16
			Meta        []byte
			Incarnation uint32
			State       int
			Vsn         []uint8
		}
		if err := decoder.Decode(&node); err != nil {
			return err
		}
		if len(node.Vsn) != versionBytes {
			return errMalformed
		}
	}
	return nil
}
