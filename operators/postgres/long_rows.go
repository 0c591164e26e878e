package postgres

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

// safeIndexBytes is well below the 2,704 bytes that an entry in a stock index may have. Longer values may yet fit, compressed.
const safeIndexBytes = 1000

// longRow is the row with the most bytes in indexed columns.
type longRow struct {
	bytes int
	where string
}

func (l *longRow) note(t *table, rows *batch.Batch) {
	for row := 0; len(t.indexed) > 0 && row < rows.Len; row++ {
		size := 0
		for _, position := range t.indexed {
			size += storedBytes(&rows.Columns[position], row, t.columns[position].isJSON())
		}
		if size > max(l.bytes, safeIndexBytes) {
			*l = longRow{size, fmt.Sprintf("%s (%d bytes)", t.place(rows, row), size)}
		}
	}
}

// storedBytes is no less than a value takes. As jsonb, each byte of a document may take eight.
func storedBytes(column *batch.Column, row int, asJSON bool) int {
	const header = 32
	switch {
	case asJSON || column.Type.IsNested():
		return header + 8*len(column.AppendJSON(nil, row))
	case column.Type.Layout() == batch.InBytes:
		return header + len(column.Text(row))
	}
	return header
}
