package transform

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// stretch is a run of rows, [from, to).
type stretch struct{ from, to int32 }

// shortestRuns is the mean length from which copying runs beats copying rows.
const shortestRuns = 8

// findRuns lists the stretches of rows whose verdict is 1, and counts those rows.
// It gives up, with a count of 0, once they prove short.
func findRuns(runs []stretch, verdicts []int64) (_ []stretch, kept int) {
	const trial = 16
	for from, dropped := 0, 0; from < len(verdicts); dropped++ {
		if (dropped-trial)*shortestRuns > kept {
			return runs, 0
		}
		length := leadingOnes(verdicts[from:])
		if length > 0 {
			runs = append(runs, stretch{int32(from), int32(from + length)})
		}
		from, kept = from+length+1, kept+length
	}
	return runs, kept
}

func leadingOnes(verdicts []int64) int {
	rest := verdicts
	for len(rest) >= 4 && rest[0]&rest[1]&rest[2]&rest[3] != 0 {
		rest = rest[4:]
	}
	for len(rest) > 0 && rest[0] != 0 {
		rest = rest[1:]
	}
	return len(verdicts) - len(rest)
}

// takeRuns is Batch.Take for the count rows of some stretches.
func takeRuns(rows *batch.Batch, runs []stretch, count int) *batch.Batch {
	if count == rows.Len {
		return rows
	}
	memory := rows.Arena.ForCopy()
	taken := &batch.Batch{Len: count, Columns: make([]batch.Column, len(rows.Columns)), Marks: copyRuns(memory, rows.Marks, runs, count), Arena: memory}
	for i := range rows.Columns {
		column := &rows.Columns[i]
		taken.Columns[i] = copyColumnRuns(memory, column, runs, count)
		if len(rows.Times) > 0 && len(column.Ints) > 0 && &rows.Times[0] == &column.Ints[0] {
			taken.Times = taken.Columns[i].Ints
		}
	}
	if taken.Times == nil {
		taken.Times = copyRuns(memory, rows.Times, runs, count)
	}
	if origin := rows.Origin; origin.Partition.Name != "" {
		taken.Origin = batch.Origin{Partition: origin.Partition, Lines: copyRuns(memory, origin.Lines, runs, count)}
		if origin.Lines == nil {
			taken.Origin.Lines = numberRuns(arena.Make[int64](memory, count), origin.FirstLine, runs)
		}
	}
	if positions := rows.Origin.Positions; positions != nil {
		taken.Origin.Positions = appendRuns(make([]batch.Position, 0, count), positions, runs)
	}
	return taken
}

// numberRuns fills numbers with first plus the position of each row.
func numberRuns[T int32 | int64](numbers []T, first T, runs []stretch) []T {
	rest := numbers
	for _, r := range runs {
		run, from := rest[:r.to-r.from], first+T(r.from)
		for i := range run {
			run[i] = from + T(i)
		}
		rest = rest[len(run):]
	}
	return numbers
}

func copyColumnRuns(memory *arena.Arena, column *batch.Column, runs []stretch, count int) batch.Column {
	if column.Nulls == nil {
		switch column.Type.Layout() {
		case batch.InInts, batch.InFloats:
			return batch.Column{Type: column.Type, Ints: copyRuns(memory, column.Ints, runs, count), Floats: copyRuns(memory, column.Floats, runs, count)}
		case batch.InBytes:
			return copyTextRuns(memory, column, runs, count)
		case batch.InWides, batch.InItems, batch.InFields:
		}
	}
	return column.Take(numberRuns(make([]int32, count), 0, runs))
}

func copyRuns[T int64 | float64](memory *arena.Arena, values []T, runs []stretch, count int) []T {
	if len(values) == 0 {
		return nil
	}
	return appendRuns(arena.Make[T](memory, count)[:0], values, runs)
}

func appendRuns[T any](copied, values []T, runs []stretch) []T {
	for _, r := range runs {
		copied = append(copied, values[r.from:r.to]...)
	}
	return copied
}

func copyTextRuns(memory *arena.Arena, column *batch.Column, runs []stretch, count int) batch.Column {
	size := column.Offsets[runs[len(runs)-1].to] - column.Offsets[runs[0].from]
	text, offsets, filled := arena.Make[byte](memory, int(size))[:0], arena.Make[uint32](memory, count+1), 1
	offsets[0] = 0
	for _, r := range runs {
		start, ends := column.Offsets[r.from], column.Offsets[r.from+1:r.to+1]
		shiftOffsets(offsets[filled:], ends, uint32(len(text))-start)
		text, filled = append(text, column.Bytes[start:ends[len(ends)-1]]...), filled+len(ends)
	}
	return batch.Column{Type: column.Type, Offsets: offsets, Bytes: text}
}

// shiftOffsets stands apart so that its loop has the registers to itself.
//
//go:noinline
func shiftOffsets(shifted, offsets []uint32, by uint32) {
	shifted = shifted[:len(offsets)]
	for i, offset := range offsets {
		shifted[i] = offset + by
	}
}
