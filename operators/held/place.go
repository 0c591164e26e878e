package held

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

// Place is where a row was read. It has no partition if that is not known.
type Place struct {
	Partition string
	Line      int64
}

// PlaceOf returns the place of one row of a batch.
func PlaceOf(rows *batch.Batch, row int) Place {
	return Place{rows.Origin.Partition.Name, rows.Line(row)}
}

// String is as Batch.Place: "file:line", or empty.
func (p Place) String() string {
	if p.Partition == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.Partition, p.Line)
}
