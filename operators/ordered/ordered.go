// Package ordered has the operators that put rows in order once the watermark
// has passed them, and keep some: top-n and dedupe.
package ordered

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

const (
	mainOutput = iota
	lateOutput
)

const lateName = "late"

// Definitions returns top-n and dedupe.
func Definitions() []operator.Definition {
	return []operator.Definition{
		{
			Type: "top-n", Summary: "Ranks the results of each window and keeps the first few.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &topSettings{Order: "desc", Ties: "break"} },
		},
		{
			Type: "dedupe", Summary: "Drops rows that follow a kept row of their key too closely.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &dedupeSettings{} },
		},
	}
}

// keyedPlan returns what the two operators' plans share, and the key's columns.
func keyedPlan(input operator.Stream, names []string, output batch.Schema) (*operator.Plan, []int, error) {
	var key []int
	for i, name := range names {
		position, err := input.Column(name, "key", strconv.Itoa(i))
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(key, position) {
			return nil, nil, operator.At("key", strconv.Itoa(i)).Errorf("%q is listed twice; remove one", name)
		}
		key = append(key, position)
	}
	return &operator.Plan{
		Outputs: []operator.Output{
			{Stream: operator.Stream{Schema: output, Timed: true, Windowed: input.Windowed, Bounded: input.Bounded}},
			held.LateOutput(lateName, input, input.Bounded),
		},
		Routes:    []operator.Route{{Key: key}},
		Single:    len(key) == 0,
		NeedsTime: true,
		Shape:     map[string]string{"input": input.Schema.String(), "key": input.Schema.Pick(key).String()},
	}, key, nil
}

// waiting holds rows until the watermark passes their time.
type waiting struct {
	rows *batch.Batch
	// groups has, for each row, the id of the rows that it competes with.
	groups []int32
	queue  held.Queue
}

// add holds some rows of a batch, each in the group at the same position.
func (w *waiting) add(from *batch.Batch, rows, groups []int32) {
	for i, row := range rows {
		w.queue.Push(from.Times[row], int32(w.rows.Len+i))
		w.rows.Origin.AppendPosition(w.rows.Len+i, from.Position(int(row)))
	}
	held.Append(w.rows, from, rows)
	w.groups = append(w.groups, groups...)
}

// next removes the rows that have the earliest time, and lists them in dst's memory.
func (w *waiting) next(dst []int32) []int32 {
	first := w.queue.Pop()
	dst = append(dst[:0], first.ID)
	for w.queue.Due(first.Time + 1) {
		dst = append(dst, w.queue.Pop().ID)
	}
	return dst
}

func (w *waiting) breakTie(a, b int32) int { return batch.BreakTie(w.rows, int(a), w.rows, int(b)) }

const waitingTable = "waiting"

func (w *waiting) table(key []int) operator.Table {
	return operator.Table{Name: waitingTable, Rows: w.rows.Take(w.queue.IDs()), Key: key}
}
