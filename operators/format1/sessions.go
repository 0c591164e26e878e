package format1

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// Sessions is some whole sessions. Row i's aggregates are in cell i.
type Sessions struct {
	Cells
	Key          []batch.Column
	Starts, Ends []int64
	// Histories has the three columns that a piece has with revisions, or none.
	Histories []batch.Column
}

// Sessions gives those of a session window.
func (w Window) Sessions(key batch.Schema, revised bool, stored *aggregate.Stored, use func(Sessions) error) error {
	leading := append(typesOf(batch.New(key).Columns), batch.Int, batch.Int)
	if revised {
		leading = append(leading, batch.Bool, batch.Bool, batch.ListOf(batch.Int))
	}
	return w.Read("sessions", leading, stored, func(cells Cells) error {
		own := cells.Columns[len(key):]
		return use(Sessions{cells, cells.Columns[:len(key)], own[0].Ints, own[1].Ints, own[2:]})
	})
}
