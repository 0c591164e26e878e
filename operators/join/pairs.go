package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// pairs is at most a batch of results, or of candidates for them. Each has a stored
// row of each side, a time and, in a window join, its window's start.
type pairs struct {
	rows          [2][]int32
	times, starts []int64
}

func (p *pairs) len() int { return len(p.times) }

// add takes a row of one side and its partner, which may be absent.
func (p *pairs) add(side int, row, partner int32, time int64) {
	p.rows[side], p.rows[1-side], p.times = append(p.rows[side], row), append(p.rows[1-side], partner), append(p.times, time)
}

func (p *pairs) clear() {
	p.rows[left], p.rows[right], p.times, p.starts = p.rows[left][:0], p.rows[right][:0], p.times[:0], p.starts[:0]
}

// columns returns what fetches the pairs' values from the sides that store their rows.
func (p *pairs) columns(sides *[2]side) func(source) batch.Column {
	return func(from source) batch.Column {
		switch {
		case from.part != boundsPart:
			return sides[from.part].rows.Columns[from.column].Take(p.rows[from.part])
		case from.column == windowStart:
			return batch.Column{Type: batch.Timestamp, Ints: slices.Clone(p.starts)}
		}
		ends := make([]int64, p.len())
		for i, last := range p.times {
			ends[i] = last + 1
		}
		return batch.Column{Type: batch.Timestamp, Ints: ends}
	}
}

// worthTesting reports whether a semi or anti join, which needs only one match for a left row, should
// test the candidates that it has before it lists more. At most half are then listed in vain.
func worthTesting(listed int) bool {
	const fewest = 32
	return listed >= fewest && listed&(listed-1) == 0
}

// mostPairBytes bounds the values in a batch of pairs, in which one large row may be repeated throughout.
const mostPairBytes = 4 << 20

// pairsThatFit returns how many pairs of up to this many bytes make a batch.
func pairsThatFit(width, batchRows int) int {
	return min(batchRows, max(mostPairBytes/max(width, 1), 1))
}

// widthOf returns at least the bytes that any one row has in values of no fixed size.
func widthOf(rows *batch.Batch) (width int) {
	for i := range rows.Columns {
		column, widest := &rows.Columns[i], 0
		switch column.Type.Layout() {
		case batch.InInts, batch.InFloats, batch.InWides:
		case batch.InBytes:
			for row := 1; row < len(column.Offsets); row++ {
				widest = max(widest, int(column.Offsets[row]-column.Offsets[row-1]))
			}
		case batch.InItems, batch.InFields:
			for row := range rows.Len {
				value := column.Slice(row, row+1)
				widest = max(widest, value.Size())
			}
		}
		width += widest
	}
	return width
}
