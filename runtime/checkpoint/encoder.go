package checkpoint

import (
	"encoding/binary"
	"io"
	"runtime"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// fileEncoder is the Content of a file: a header, each message after its length, and a checksum.
// It encodes one message at a time, since a second copy of a large state would stall the rows.
type fileEncoder struct {
	messages []proto.Message
	size     int64
	sum      xxh3.Hasher
	// unread is the end of buffer.
	buffer, unread []byte
	ended          bool
}

func newFileEncoder(k kind, messages ...proto.Message) *fileEncoder {
	e := &fileEncoder{messages: messages, size: int64(headerSize + checksumSize)}
	for _, message := range messages {
		e.size += int64(protowire.SizeBytes(proto.Size(message)))
	}
	e.offer(binary.LittleEndian.AppendUint32(append([]byte(magic), byte(k)), Version))
	return e
}

func (e *fileEncoder) Size() int64 { return e.size }

// checksum is complete once all has been read.
func (e *fileEncoder) checksum() uint64 { return e.sum.Sum64() }

func (e *fileEncoder) offer(part []byte) {
	_, _ = e.sum.Write(part)
	e.buffer, e.unread = part, part
}

func (e *fileEncoder) Read(into []byte) (int, error) {
	switch {
	case len(e.unread) > 0:
	case len(e.messages) > 0:
		// Writers would otherwise keep every core from the rows for a whole time slice.
		runtime.Gosched()
		next := e.messages[0]
		e.messages[0], e.messages = nil, e.messages[1:]
		part, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(protowire.AppendVarint(e.buffer[:0], uint64(proto.Size(next))), next)
		if err != nil {
			return 0, err
		}
		e.offer(part)
	case e.ended:
		return 0, io.EOF
	default:
		e.unread, e.ended = binary.LittleEndian.AppendUint64(nil, e.checksum()), true
	}
	n := copy(into, e.unread)
	e.unread = e.unread[n:]
	return n, nil
}

func encodeFile(k kind, message proto.Message) ([]byte, error) {
	return io.ReadAll(newFileEncoder(k, message))
}
