package source

import (
	"encoding/binary"

	"github.com/tidemark/tidemark/operators/format"
)

// bits lists the flags from the lowest bit up.
func (f *cursorFlags) bits() []*bool {
	return []*bool{&f.copied, &f.rotated, &f.missed, &f.dormant, &f.sumsArchive, &f.departed, &f.midRow, &f.excerpt}
}

// stored returns the log's position, which docs/files.md lays out.
func (l *log) stored() []byte {
	stored := appendNumbers([]byte{provenFollowedPosition}, uint64(l.vacantSince))
	if l.vacantSince != 0 {
		stored = appendNumbers(stored, l.empty.id.device, l.empty.id.inode, uint64(l.empty.born))
	}
	stored = appendField(stored, l.latest.Append(nil))
	for _, c := range l.cursors {
		stored = c.appendTo(stored)
	}
	if l.departed != nil {
		stored = l.departed.appendTo(stored)
	}
	return stored
}

func (c *cursor) appendTo(stored []byte) []byte {
	var flags uint64
	for bit, flag := range c.bits() {
		if *flag {
			flags |= 1 << bit
		}
	}
	stored = appendNumbers(stored, c.id.device, c.id.inode, uint64(c.size), uint64(c.mark.length), c.mark.head, c.mark.tail, uint64(c.state), flags)
	stored = appendField(appendField(stored, c.lead), c.at.Append(nil))
	stored = c.proof.appendTo(appendNumbers(stored, uint64(c.born), uint64(c.written), uint64(c.hole), uint64(c.arrivedWith)))
	for _, keys := range [][]lineKey{c.lines.first, c.lines.last} {
		stored = binary.AppendUvarint(stored, uint64(len(keys)))
		for _, key := range keys {
			stored = binary.AppendUvarint(stored, uint64(key))
		}
	}
	return stored
}

func parseLog(stored []byte) (*log, error) {
	if err := checkKind(stored, followedPosition, provenFollowedPosition); err != nil {
		return nil, err
	}
	l, v, isProven := &log{}, &varints{rest: stored[1:]}, stored[0] == provenFollowedPosition
	if isProven {
		if l.vacantSince = v.time(); l.vacantSince != 0 {
			l.empty = emptyFile{v.id(), v.time()}
		}
		l.latest = v.textPosition()
	}
	for len(v.rest) > 0 && !v.damaged {
		c := v.cursor()
		if isProven {
			c.born, c.written, c.hole, c.arrivedWith, c.proof = v.time(), v.time(), v.size(), v.size(), v.proof()
			c.lines = lineSample{v.lineKeys(), v.lineKeys()}
		}
		if c.departed {
			l.departed = c
		} else {
			l.cursors = append(l.cursors, c)
		}
	}
	if v.damaged {
		return nil, errUnknownPosition
	}
	return l, nil
}

func (v *varints) cursor() *cursor {
	c := &cursor{id: v.id(), size: v.size(), mark: mark{v.size(), v.number(anyNumber), v.number(anyNumber)}, state: cursorState(v.number(uint64(ignored)))}
	flags := v.number(1<<len(c.bits()) - 1)
	for bit, flag := range c.bits() {
		*flag = flags>>bit&1 == 1
	}
	c.lead, c.at = v.field(), v.textPosition()
	return c
}

func (v *varints) textPosition() format.Position {
	at, err := format.ParsePosition(v.field())
	v.damaged = v.damaged || err != nil
	return at
}

func (v *varints) lineKeys() (keys []lineKey) {
	for range v.number(sampledLines) {
		keys = append(keys, lineKey(v.number(anyNumber)))
	}
	return keys
}
