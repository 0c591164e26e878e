package source

import "encoding/binary"

const (
	anyNumber = 1<<64 - 1
	mostBytes = 1 << 62
)

func appendNumbers(stored []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		stored = binary.AppendUvarint(stored, number)
	}
	return stored
}

func appendField(stored, field []byte) []byte {
	return append(binary.AppendUvarint(stored, uint64(len(field))), field...)
}

func (p proof) appendTo(stored []byte) []byte {
	s := p.stamp
	return appendNumbers(stored, uint64(p.length), p.blocks, p.rest, s.id.device, s.id.inode, uint64(s.size), uint64(s.modified), uint64(s.changed))
}

// varints reads a stored position. Once it is damaged, all that it gives is zero.
type varints struct {
	rest    []byte
	damaged bool
}

func (v *varints) number(most uint64) uint64 {
	value, size := binary.Uvarint(v.rest)
	if v.damaged = v.damaged || size <= 0 || value > most; v.damaged {
		return 0
	}
	v.rest = v.rest[size:]
	return value
}

func (v *varints) size() int64 { return int64(v.number(mostBytes)) }

func (v *varints) time() int64 { return int64(v.number(anyNumber)) }

func (v *varints) id() fileID { return fileID{v.number(anyNumber), v.number(anyNumber)} }

func (v *varints) field() (value []byte) {
	size := v.size()
	if v.damaged = v.damaged || size > int64(len(v.rest)); !v.damaged {
		value, v.rest = v.rest[:size:size], v.rest[size:]
	}
	return value
}

func (v *varints) proof() proof {
	return proof{digest{v.size(), v.number(anyNumber), v.number(anyNumber)}, stamp{v.id(), v.size(), v.time(), v.time()}}
}
