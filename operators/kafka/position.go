package kafka

import (
	"encoding/binary"
	"errors"
)

const (
	positionVersion = 1
	// unknown stands for an offset that has yet to be looked up.
	unknown = -1
)

// position is stored as its version byte, the two offsets as big-endian int64s,
// the topic's id, and then what the decoder has learned.
type position struct {
	// next is the offset to read, and stop the first one not to.
	next, stop int64
	topicID    [16]byte
}

const positionBytes = 1 + 8 + 8 + 16

func (p position) encode() []byte {
	stored := append(make([]byte, 0, positionBytes+8), positionVersion)
	stored = binary.BigEndian.AppendUint64(stored, uint64(p.next))
	stored = binary.BigEndian.AppendUint64(stored, uint64(p.stop))
	return append(stored, p.topicID[:]...)
}

func parsePosition(stored []byte) (p position, learned []byte, err error) {
	switch {
	case len(stored) == 0:
		return position{next: unknown, stop: unknown}, nil, nil
	case stored[0] > positionVersion:
		return p, nil, errors.New("its saved position is from a later release; run that release")
	case stored[0] != positionVersion || len(stored) < positionBytes:
		return p, nil, errors.New("its saved position is damaged")
	}
	p = position{int64(binary.BigEndian.Uint64(stored[1:])), int64(binary.BigEndian.Uint64(stored[9:])), [16]byte(stored[17:])}
	return p, stored[positionBytes:], nil
}
