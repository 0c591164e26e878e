package checkpoint

import (
	"encoding/binary"
	"io"
	"runtime"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// sealing is the Content of a file: a header, each message after its length, and a checksum.
// It encodes one message at a time, since a second copy of a large state would stall the rows.
type sealing struct {
	messages []proto.Message
	size     int64
	sum      xxh3.Hasher
	// unread is the end of buffer.
	buffer, unread []byte
	ended          bool
}

func newSealing(k kind, messages ...proto.Message) *sealing {
	s := &sealing{messages: messages, size: int64(headerSize + checksumSize)}
	for _, message := range messages {
		s.size += int64(protowire.SizeBytes(proto.Size(message)))
	}
	s.offer(binary.LittleEndian.AppendUint32(append([]byte(magic), byte(k)), Version))
	return s
}

func (s *sealing) Size() int64 { return s.size }

// checksum is complete once all has been read.
func (s *sealing) checksum() uint64 { return s.sum.Sum64() }

func (s *sealing) offer(part []byte) {
	_, _ = s.sum.Write(part)
	s.buffer, s.unread = part, part
}

func (s *sealing) Read(into []byte) (int, error) {
	switch {
	case len(s.unread) > 0:
	case len(s.messages) > 0:
		// Writers would otherwise keep every core from the rows for a whole time slice.
		runtime.Gosched()
		next := s.messages[0]
		s.messages[0], s.messages = nil, s.messages[1:]
		part, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(protowire.AppendVarint(s.buffer[:0], uint64(proto.Size(next))), next)
		if err != nil {
			return 0, err
		}
		s.offer(part)
	case s.ended:
		return 0, io.EOF
	default:
		s.unread, s.ended = binary.LittleEndian.AppendUint64(nil, s.checksum()), true
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func seal(k kind, message proto.Message) ([]byte, error) { return io.ReadAll(newSealing(k, message)) }
