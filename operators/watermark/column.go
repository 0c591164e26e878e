package watermark

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// watermarkColumn has its full length from the start, so that the rows that are set can be sent ahead of the rest.
type watermarkColumn batch.Column

func newWatermarkColumn(rows int, first int64) watermarkColumn {
	column := watermarkColumn{Type: batch.Timestamp, Ints: make([]int64, rows)}
	if first == eventtime.None {
		column.Nulls = make([]bool, rows)
	}
	return column
}

func (c *watermarkColumn) set(row int, watermark int64) {
	if watermark == eventtime.None {
		c.Nulls[row] = true
	} else {
		c.Ints[row] = max(watermark, eventtime.Earliest)
	}
}
