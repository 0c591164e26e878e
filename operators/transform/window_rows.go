package transform

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
)

type windowRowsSettings struct {
	shape.Settings
	As []string `setting:"as" doc:"The names of the two columns for a window's bounds; by default, window_start and window_end."`
}

func (s *windowRowsSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	if s.Tumbling != nil && s.Tumbling.TimezoneFrom != "" {
		if _, err := input.Column(s.Tumbling.TimezoneFrom, "tumbling", "timezone_from"); err != nil {
			return nil, err
		}
	}
	windows, err := s.Shape(input.Schema)
	if err != nil {
		return nil, err
	}
	schema, err := s.schema(input.Schema)
	if err != nil {
		return nil, err
	}
	return &operator.Plan{
		Outputs:   []operator.Output{{Stream: operator.Stream{Schema: schema, Timed: true, Windowed: true, Bounded: input.Bounded}}},
		NeedsTime: true, KeepsPositions: true, Span: windows.Size(),
		Holding: &operator.Holding{Reach: shape.Reach(windows)},
		New: func(ctx operator.Context) (operator.Operator, error) {
			return &windowRows{ctx: ctx, assigner: shape.NewAssigner(windows), overlap: windows.Size() > windows.Step(), mostRows: ctx.Instance().BatchRows}, nil
		},
	}, nil
}

func (s *windowRowsSettings) schema(output batch.Schema) (batch.Schema, error) {
	if len(s.As) != 2 {
		return nil, operator.At("as").Errorf("a window's bounds are two columns; give two names, as in [window_start, window_end]")
	}
	for i, name := range s.As {
		switch at := operator.At("as", strconv.Itoa(i)); {
		case name == "":
			return nil, at.Errorf("a column's name is empty; give it one")
		case output.Index(name) >= 0:
			return nil, at.Errorf("the result already has a column %q; give another name with as", name)
		}
		output = append(slices.Clip(output), batch.Field{Name: name, Type: batch.Timestamp})
	}
	return output, nil
}

// windowRows gives a batch's rows in rounds: each with its first window, then each with its
// second, and so on. A round that has all of them shares the input's columns.
type windowRows struct {
	ctx      operator.Context
	assigner *shape.Assigner
	overlap  bool
	mostRows int

	unfinished []windowsLeft
	// The next batch: the input row and the window of each of its rows.
	owners       []int32
	starts, ends []int64
}

// windowsLeft has the ends of the first and the last window that a row has yet to be given with.
type windowsLeft struct {
	row        int32
	next, last int64
}

// Borrows is false where a row has many copies, all of which would be held until the last.
func (w *windowRows) Borrows() bool { return !w.overlap }

func (w *windowRows) Process(_ int, rows *batch.Batch) error {
	if rows.Len > w.mostRows {
		return inHalves(w, rows)
	}
	if err := w.assigner.Assign(rows, rows.Columns); err != nil {
		return err
	}
	for row, at := range rows.Times {
		if slice := w.assigner.OfRow(row).SliceAt(at); !slice.InGap() {
			w.unfinished = append(w.unfinished, windowsLeft{int32(row), slice.FirstEnd, slice.LastEnd})
		}
	}
	w.ctx.Count(operator.Unassigned, rows.Len-len(w.unfinished))
	for size, rounds := rows.Size(), 1; len(w.unfinished) > 0; rounds++ {
		w.addRound()
		if left := len(w.unfinished); left == 0 || len(w.owners)+left > w.mostRows || rounds*size >= mostRepeatedBytes {
			w.flush(rows, rounds == 1 && len(w.owners) == rows.Len)
			rounds = 0
		}
	}
	return nil
}

func (w *windowRows) addRound() {
	round := w.unfinished
	w.starts, w.ends, w.unfinished = slices.Grow(w.starts, len(round)), slices.Grow(w.ends, len(round)), round[:0]
	for _, left := range round {
		windows := w.assigner.OfRow(int(left.row))
		w.owners, w.starts, w.ends = append(w.owners, left.row), append(w.starts, windows.Start(left.next)), append(w.ends, left.next)
		if left.next < left.last {
			w.unfinished = append(w.unfinished, windowsLeft{left.row, windows.EndAfter(left.next), left.last})
		}
	}
}

func (w *windowRows) flush(rows *batch.Batch, eachOnce bool) {
	result := *rows
	if !eachOnce {
		result = *rows.Take(w.owners)
	}
	result.Columns = append(slices.Clip(result.Columns), batch.Column{Type: batch.Timestamp, Ints: w.starts}, batch.Column{Type: batch.Timestamp, Ints: w.ends})
	result.Times = make([]int64, result.Len)
	for row, end := range w.ends {
		result.Times[row] = end - 1
	}
	w.owners, w.starts, w.ends = w.owners[:0], nil, nil
	w.ctx.Emit(mainOutput, &result)
}
