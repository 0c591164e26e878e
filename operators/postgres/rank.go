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
		dst = rows.Columns[position].AppendSortable(dst, row)
	}
	// Rows that are otherwise equal have -0 before 0.
	for _, position := range columns {
		eachSingle(&rows.Columns[position], row, func(values *batch.Column, at int) {
			if values.Type == batch.Float && values.Floats[at] == 0 {
				dst = append(dst, 1-byte(math.Float64bits(values.Floats[at])>>63))
			}
		})
	}
	if len(dst)-start > rankBytes {
		return binary.BigEndian.AppendUint64(dst[:start+rankBytes], xxh3.Hash(dst[start:]))
	}
	return dst
}

// appendWindowRank orders revised windows that end together. The longest comes last, since
// sessions only grow. It leaves out the values, which a later revision may lower.
func appendWindowRank(dst []byte, rows *batch.Batch, row, start int) []byte {
	if start < 0 || rows.Columns[start].IsNull(row) {
		return dst
	}
	return binary.BigEndian.AppendUint64(dst, uint64(rows.Columns[start].Ints[row])^math.MaxInt64)
}
