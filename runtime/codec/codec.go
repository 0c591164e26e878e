// Package codec turns batches into protobuf and back.
package codec

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/proto/pb"
)

var errMalformed = errors.New("a batch's columns do not fit its number of rows")

// Encode returns the batch as protobuf. The result may share the batch's memory.
func Encode(b *batch.Batch) *pb.Batch {
	encoded := &pb.Batch{
		Len:       uint32(b.Len),
		Columns:   make([]*pb.Column, len(b.Columns)),
		Times:     packNumbers(b.Times),
		Marks:     packNumbers(b.Marks),
		FirstLine: b.Origin.FirstLine,
		Lines:     packNumbers(b.Origin.Lines),
		Positions: encodePositions(b.Origin.Positions),
	}
	if b.Origin.Partition != (batch.Partition{}) {
		encoded.Partition = EncodePartition(b.Origin.Partition)
	}
	for i := range b.Columns {
		encoded.Columns[i] = encodeColumn(&b.Columns[i])
	}
	return encoded
}

// Decode reverses Encode, and refuses a batch that would be unsafe to index.
func Decode(encoded *pb.Batch) (*batch.Batch, error) {
	b := &batch.Batch{
		Len:     int(encoded.GetLen()),
		Columns: make([]batch.Column, len(encoded.GetColumns())),
		Times:   unpackNumbers[int64](encoded.GetTimes()),
		Marks:   unpackNumbers[int64](encoded.GetMarks()),
		Origin: batch.Origin{
			Partition: DecodePartition(encoded.GetPartition()),
			FirstLine: encoded.GetFirstLine(),
			Lines:     unpackNumbers[int64](encoded.GetLines()),
		},
	}
	for _, perRow := range [][]int64{b.Times, b.Marks, b.Origin.Lines} {
		if perRow != nil && len(perRow) != b.Len {
			return nil, errMalformed
		}
	}
	for i, column := range encoded.GetColumns() {
		var ok bool
		if b.Columns[i], ok = decodeColumn(column); !ok || b.Columns[i].Len() != b.Len {
			return nil, errMalformed
		}
	}
	var err error
	if b.Origin.Positions, err = decodePositions(encoded.GetPositions(), b.Len); err != nil {
		return nil, err
	}
	return b, nil
}

// EncodePartition returns the partition as protobuf.
func EncodePartition(p batch.Partition) *pb.Partition {
	return &pb.Partition{Source: []byte(p.Source), Name: []byte(p.Name), Slot: uint32(p.Slot)}
}

// DecodePartition reverses EncodePartition.
func DecodePartition(p *pb.Partition) batch.Partition {
	return batch.Partition{Source: string(p.GetSource()), Name: string(p.GetName()), Slot: int(p.GetSlot())}
}

func encodeColumn(c *batch.Column) *pb.Column {
	encoded := &pb.Column{Type: uint32(c.Type)}
	if c.Len() == 0 {
		return encoded
	}
	if c.Nulls != nil {
		encoded.Nulls = make([]byte, len(c.Nulls))
		for i, null := range c.Nulls {
			if null {
				encoded.Nulls[i] = 1
			}
		}
	}
	switch {
	case c.Type == batch.Float:
		encoded.Values = packNumbers(c.Floats)
	case hasOffsets(c.Type):
		offsets, first, last := c.Offsets, c.Offsets[0], c.Offsets[len(c.Offsets)-1]
		if first != 0 {
			offsets = slices.Clone(offsets)
			for i := range offsets {
				offsets[i] -= first
			}
		}
		encoded.Offsets = packNumbers(offsets)
		if c.Type == batch.String {
			encoded.Values = c.Bytes[first:last]
		} else {
			items := c.Items.Slice(int(first), int(last))
			encoded.Items = encodeColumn(&items)
		}
	default:
		encoded.Values = packNumbers(c.Ints)
	}
	return encoded
}

func decodeColumn(encoded *pb.Column) (batch.Column, bool) {
	c := batch.Column{Type: batch.Type(encoded.GetType())}
	if c.Type.Item() < batch.String || c.Type.Item() > batch.Timestamp || uint32(c.Type) != encoded.GetType() {
		return c, false
	}
	switch {
	case c.Type == batch.Float:
		c.Floats = unpackNumbers[float64](encoded.GetValues())
	case !hasOffsets(c.Type):
		c.Ints = unpackNumbers[int64](encoded.GetValues())
	case len(encoded.GetOffsets()) >= 8:
		c.Offsets, c.Bytes = unpackNumbers[uint32](encoded.GetOffsets()), encoded.GetValues()
		limit := len(c.Bytes)
		if c.Type.IsList() {
			items, ok := decodeColumn(encoded.GetItems())
			if !ok || items.Type != c.Type.Item() {
				return c, false
			}
			c.Items, limit = &items, items.Len()
		}
		if !slices.IsSorted(c.Offsets) || int(c.Offsets[len(c.Offsets)-1]) != limit {
			return c, false
		}
	}
	if nulls := encoded.GetNulls(); len(nulls) > 0 {
		c.Nulls = make([]bool, len(nulls))
		for i, null := range nulls {
			c.Nulls[i] = null != 0
		}
	}
	return c, c.Nulls == nil || len(c.Nulls) == c.Len()
}

func hasOffsets(t batch.Type) bool { return t == batch.String || t.IsList() }

type number interface{ int64 | float64 | uint32 }

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

func memoryOf[T number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

func packNumbers[T number](values []T) []byte {
	if littleEndian {
		return memoryOf(values)
	}
	return swapBytes[T](slices.Clone(memoryOf(values)))
}

func unpackNumbers[T number](packed []byte) []T {
	if len(packed) == 0 {
		return nil
	}
	values := make([]T, len(packed)/int(unsafe.Sizeof(T(0))))
	copy(memoryOf(values), packed)
	if !littleEndian {
		swapBytes[T](memoryOf(values))
	}
	return values
}

func swapBytes[T number](memory []byte) []byte {
	for value := range slices.Chunk(memory, int(unsafe.Sizeof(T(0)))) {
		slices.Reverse(value)
	}
	return memory
}
