package transform

import "github.com/tidemark/tidemark/batch"

// stretch is a run of rows, [from, to).
type stretch struct{ from, to int32 }

// shortestRuns is the mean length from which copying runs beats copying rows.
const shortestRuns = 8

// takeRising is Batch.Take for rising positions, which a filter that keeps most rows leaves in long runs.
func takeRising(rows *batch.Batch, kept []int32) *batch.Batch {
	if (rows.Len-len(kept))*shortestRuns > len(kept) {
		return rows.Take(kept)
	}
	runs, from := make([]stretch, 0, rows.Len-len(kept)+1), kept[0]
	for i, row := range kept[1:] {
		if row != kept[i]+1 {
			runs, from = append(runs, stretch{from, kept[i] + 1}), row
		}
	}
	runs = append(runs, stretch{from, kept[len(kept)-1] + 1})

	count := len(kept)
	taken := &batch.Batch{Len: count, Columns: make([]batch.Column, len(rows.Columns)), Times: copyRuns(rows.Times, runs, count), Marks: copyRuns(rows.Marks, runs, count)}
	for i := range rows.Columns {
		switch column := &rows.Columns[i]; {
		case column.Nulls != nil || column.Type.IsList():
			taken.Columns[i] = column.Take(kept)
		case column.Type == batch.String:
			taken.Columns[i] = copyTextRuns(column, runs, count)
		default:
			taken.Columns[i] = batch.Column{Type: column.Type, Ints: copyRuns(column.Ints, runs, count), Floats: copyRuns(column.Floats, runs, count)}
		}
	}
	if origin := rows.Origin; origin.Partition.Name != "" {
		taken.Origin = batch.Origin{Partition: origin.Partition, Lines: copyRuns(origin.Lines, runs, count)}
		if origin.Lines == nil {
			taken.Origin.Lines = make([]int64, count)
			for i, row := range kept {
				taken.Origin.Lines[i] = origin.FirstLine + int64(row)
			}
		}
	}
	return taken
}

func copyRuns[T int64 | float64](values []T, runs []stretch, count int) []T {
	if len(values) == 0 {
		return nil
	}
	copied := make([]T, 0, count)
	for _, r := range runs {
		copied = append(copied, values[r.from:r.to]...)
	}
	return copied
}

func copyTextRuns(column *batch.Column, runs []stretch, count int) batch.Column {
	size := column.Offsets[runs[len(runs)-1].to] - column.Offsets[runs[0].from]
	text, offsets, filled := make([]byte, 0, size), make([]uint32, count+1), 1
	for _, r := range runs {
		start, ends := column.Offsets[r.from], column.Offsets[r.from+1:r.to+1]
		shift, shifted := uint32(len(text))-start, offsets[filled:][:len(ends)]
		for i, end := range ends {
			shifted[i] = end + shift
		}
		text, filled = append(text, column.Bytes[start:ends[len(ends)-1]]...), filled+len(ends)
	}
	return batch.Column{Type: batch.String, Offsets: offsets, Bytes: text}
}
