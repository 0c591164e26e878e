package source

import (
	"encoding/binary"

	"github.com/tidemark/tidemark/internal/operators/format"
)

// storeCursors writes, for each cursor, varints of its device, inode, size, mark
// (length, head, tail), state and copied flag, then its lead and its
// format.Position, each after a varint of its length.
func storeCursors(cursors []*cursor) []byte {
	stored := []byte{followedPosition}
	for _, c := range cursors {
		var copied uint64
		if c.copied {
			copied = 1
		}
		for _, number := range []uint64{c.id.device, c.id.inode, uint64(c.size), uint64(c.mark.length), c.mark.head, c.mark.tail, uint64(c.state), copied} {
			stored = binary.AppendUvarint(stored, number)
		}
		for _, field := range [][]byte{c.lead, c.at.Append(nil)} {
			stored = append(binary.AppendUvarint(stored, uint64(len(field))), field...)
		}
	}
	return stored
}

func parseCursors(stored []byte) (cursors []*cursor, _ error) {
	if err := checkKind(stored, followedPosition); err != nil {
		return nil, err
	}
	rest, sound := stored[1:], true
	number := func(most uint64) uint64 {
		value, size := binary.Uvarint(rest)
		if size <= 0 || value > most {
			sound = false
			return 0
		}
		rest = rest[size:]
		return value
	}
	field := func() (value []byte) {
		size := number(mostBytes)
		if sound = sound && size <= uint64(len(rest)); sound {
			value, rest = rest[:size:size], rest[size:]
		}
		return value
	}
	for len(rest) > 0 {
		c := &cursor{
			id:     fileID{number(anyNumber), number(anyNumber)},
			size:   int64(number(mostBytes)),
			mark:   mark{int64(number(mostBytes)), number(anyNumber), number(anyNumber)},
			state:  cursorState(number(uint64(ignored))),
			copied: number(1) == 1,
			lead:   field(),
		}
		var err error
		if c.at, err = format.ParsePosition(field()); err != nil || !sound {
			return nil, errUnknownPosition
		}
		cursors = append(cursors, c)
	}
	return cursors, nil
}

const (
	anyNumber = 1<<64 - 1
	mostBytes = 1 << 62
)
