package held

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// ChunkBytes is about the most that rows take when they are copied in passing, unless one alone is larger.
const ChunkBytes = 1 << 20

// Fit returns how many of some rows, from the first, make a chunk. It is at least one if there are any.
func Fit(columns []batch.Column, rows []int32) int {
	varying, total := make([]*batch.Column, 0, 8), 0
	for i := range columns {
		if column := &columns[i]; column.Offsets != nil || column.Fields != nil {
			varying, total = append(varying, column), total+column.Size()
		}
	}
	if total <= ChunkBytes {
		return len(rows)
	}
	room := ChunkBytes
	for i, row := range rows {
		if room <= 0 {
			return i
		}
		for _, column := range varying {
			if column.Type.Layout() == batch.InBytes {
				room -= int(column.Offsets[row+1] - column.Offsets[row])
			} else {
				value := column.Slice(int(row), int(row)+1)
				room -= value.Size()
			}
		}
	}
	return len(rows)
}

// Chunks cuts a list of rows into parts that Fit, and that have up to most each.
func Chunks(columns []batch.Column, rows []int32, most int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for left := rows; len(left) > 0; {
			count := Fit(columns, left[:min(most, len(left))])
			if !yield(left[:count]) {
				return
			}
			left = left[count:]
		}
	}
}

// Freeze returns columns as they are now, for another goroutine to read while rows are appended to them. It copies no row.
func Freeze(columns []batch.Column) []batch.Column {
	frozen := slices.Clone(columns)
	for i := range frozen {
		column := &frozen[i]
		if column.Fields = Freeze(column.Fields); column.Items != nil {
			column.Items = &Freeze([]batch.Column{*column.Items})[0]
		}
	}
	return frozen
}
