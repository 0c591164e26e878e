package postgres

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
)

// rankBytes is how much of a rank is kept in order. A hash stands for the rest.
const rankBytes = 128

// appendRank writes bytes that sort as batch.BreakTie sorts the rows of one partition:
// by position, and then by these columns. The table of keys stores them.
func appendRank(dst []byte, rows *batch.Batch, row int, columns []int) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint64(dst, uint64(rows.Position(row).Row))
	for _, position := range columns {
		dst = appendSortable(dst, &rows.Columns[position], row)
	}
	if len(dst)-start > rankBytes {
		return binary.BigEndian.AppendUint64(dst[:start+rankBytes], xxh3.Hash(dst[start:]))
	}
	return dst
}

// appendSortable relies on texts holding no NUL, which PostgreSQL could not store.
func appendSortable(dst []byte, column *batch.Column, row int) []byte {
	const end, present, null, signBit = 0, 1, 2, 1 << 63
	if column.IsNull(row) {
		return append(dst, null)
	}
	switch dst = append(dst, present); {
	case column.Type.IsList():
		items := column.List(row)
		for item := range items.Len() {
			dst = appendSortable(dst, &items, item)
		}
		return append(dst, end)
	case column.Type == batch.String:
		return append(append(dst, column.Text(row)...), end)
	case column.Type != batch.Float:
		return binary.BigEndian.AppendUint64(dst, uint64(column.Ints[row])^signBit)
	case math.IsNaN(column.Floats[row]):
		return binary.BigEndian.AppendUint64(dst, 0)
	case math.Signbit(column.Floats[row]):
		return binary.BigEndian.AppendUint64(dst, ^math.Float64bits(column.Floats[row]))
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(column.Floats[row])|signBit)
}
