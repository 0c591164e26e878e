package state

import (
	"encoding/binary"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/keys"
)

// The first byte of an entry's key says what it is.
const (
	layoutEntry = 'l'
	rowEntry    = 'r'
	filterEntry = 'z'
)

// A row's value starts with 16 bits, which hold its key group and these flags.
const (
	deletedFlag = 1 << 15
	nullsFlag   = 1 << 14
	headerBytes = 2
)

const (
	hashBytes = 8
	// timeBytes is the size of a sortable int.
	timeBytes = 9
	noFloor   = eventtime.None
	noExpiry  = -1
)

// layout turns a table's rows into entries and back. docs/storage-format.md describes them.
type layout struct {
	schema             batch.Schema
	before, key, after []int
	// values has the columns that follow a row's header and expiry.
	values []int
	expiry int
	// expiryLeads is set if the key starts with the expiry, which the value then leaves out.
	expiryLeads bool
	// inKey is set for the columns that are read from the key. Sortable bytes lose the sign of a zero.
	inKey []bool
}

func newLayout(spec Spec) *layout {
	l := &layout{schema: spec.Schema, before: spec.Before, key: spec.Key, after: spec.After, expiry: noExpiry, inKey: make([]bool, len(spec.Schema))}
	if spec.Expiry != "" {
		l.expiry = spec.Schema.Index(spec.Expiry)
		l.expiryLeads = len(l.before) > 0 && l.before[0] == l.expiry
	}
	for _, column := range l.order() {
		l.inKey[column] = !l.schema[column].Type.Holds(batch.KindFloat)
	}
	for column := range l.schema {
		if !l.inKey[column] && column != l.expiry {
			l.values = append(l.values, column)
		}
	}
	return l
}

func (l *layout) order() []int { return slices.Concat(l.before, l.key, l.after) }

// byHash reports whether the rows are in the order of their keys' hashes.
func (l *layout) byHash() bool { return len(l.before) == 0 && len(l.key) > 0 }

func (l *layout) describe() *pb.RunLayout {
	columns := func(positions []int) (stored []*pb.StoredColumn) {
		for _, field := range l.schema.Pick(positions) {
			stored = append(stored, &pb.StoredColumn{Name: []byte(field.Name), Type: []byte(field.Type.String())})
		}
		return stored
	}
	return &pb.RunLayout{Order: columns(l.order()), Values: columns(l.values)}
}

func (l *layout) hashes(dst []uint64, rows *batch.Batch) []uint64 {
	return keys.Hash(dst, rows.Pick(l.key), rows.Len)
}

func (l *layout) appendKey(dst []byte, columns []batch.Column, row int, hash uint64) []byte {
	dst = append(dst, rowEntry)
	for _, column := range l.before {
		dst = columns[column].AppendSortable(dst, row)
	}
	dst = binary.BigEndian.AppendUint64(dst, hash)
	for _, column := range l.key {
		dst = columns[column].AppendSortable(dst, row)
	}
	for _, column := range l.after {
		dst = columns[column].AppendSortable(dst, row)
	}
	return dst
}

func (l *layout) appendValue(dst []byte, columns []batch.Column, row, group int, deleted bool) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(group))
	if l.expiry != noExpiry && !l.expiryLeads {
		dst = binary.AppendVarint(dst, columns[l.expiry].Ints[row])
	}
	if deleted {
		dst[start+1] |= deletedFlag >> 8
		return dst
	}
	dst, nulls := appendValues(dst, columns, l.values, row)
	if nulls {
		dst[start+1] |= nullsFlag >> 8
	}
	return dst
}

func header(value []byte) uint16  { return binary.LittleEndian.Uint16(value) }
func groupOf(value []byte) int    { return int(header(value)) % keys.Groups }
func isDeleted(value []byte) bool { return header(value)&deletedFlag != 0 }

// hashOf is for a layout that is byHash.
func hashOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[1:]) }

// hashStart returns the lowest key with a hash, for such a layout.
func hashStart(hash uint64) []byte { return binary.BigEndian.AppendUint64([]byte{rowEntry}, hash) }

// split returns a row's expiry, and where its values start.
func (l *layout) split(key, value []byte) (expiry int64, values int) {
	switch {
	case l.expiry == noExpiry:
		return eventtime.End, headerBytes
	case l.expiryLeads:
		return int64(binary.BigEndian.Uint64(key[2:]) ^ 1<<63), headerBytes
	}
	expiry, size := binary.Varint(value[headerBytes:])
	return expiry, headerBytes + size
}

// decoder turns entries into rows.
type decoder struct {
	*layout
	rows *batch.Batch
	// unwanted takes the parts of keys that are read from values.
	unwanted []batch.Column
}

func (l *layout) newDecoder() *decoder {
	return &decoder{l, batch.New(l.schema), batch.New(l.schema).Columns}
}

func (d *decoder) add(key, value []byte) {
	expiry, values := d.split(key, value)
	d.readKey(d.readKey(d.readKey(key[1:], d.before)[hashBytes:], d.key), d.after)
	if d.expiry != noExpiry && !d.inKey[d.expiry] {
		d.rows.Columns[d.expiry].AppendInt(expiry)
	}
	readValues(value[values:], d.rows.Columns, d.values, header(value)&nullsFlag != 0)
	d.rows.Len++
}

func (d *decoder) readKey(text []byte, columns []int) []byte {
	for i, column := range columns {
		// A key may name a column twice.
		if d.inKey[column] && !slices.Contains(columns[:i], column) {
			text = d.rows.Columns[column].ReadSortable(text)
		} else {
			text = d.unwanted[column].ReadSortable(text)
		}
	}
	return text
}
