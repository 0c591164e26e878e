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
		encoded.Columns[i].Type = []byte(b.Columns[i].Type.String())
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
		t, ok := decodeType(column)
		if ok {
			b.Columns[i], ok = decodeColumn(t, column)
		}
		if !ok || b.Columns[i].Len() != b.Len {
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

// An Int128 has its low half first, so it too is little-endian once each half is.
type number interface {
	int64 | float64 | uint32 | batch.Int128
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

func sizeOf[T number]() int { return int(unsafe.Sizeof(*new(T))) }

func memoryOf[T number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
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
	values := make([]T, len(packed)/sizeOf[T]())
	copy(memoryOf(values), packed)
	if !littleEndian {
		swapBytes[T](memoryOf(values))
	}
	return values
}

func swapBytes[T number](memory []byte) []byte {
	for value := range slices.Chunk(memory, min(sizeOf[T](), 8)) {
		slices.Reverse(value)
	}
	return memory
}
