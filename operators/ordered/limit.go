package ordered

import (
	"math"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

type limitSettings struct {
	N       int  `setting:"n,required" doc:"How many rows to pass on."`
	Skip    int  `setting:"skip" doc:"How many rows to drop before those."`
	InOrder bool `setting:"in_order" doc:"Takes rows as they arrive even from an input that ends, rather than by their position."`
}

const (
	// seenTable has one row, with how many have been skipped or passed on.
	seenTable = "seen"
	// takenSetting is where a limit's Shape says which rows are its first.
	takenSetting = "the order in which rows are taken"
)

func (s *limitSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	switch {
	case s.N < 0:
		return nil, operator.At("n").Errorf("n is %d, which is no number of rows; use 0 or more", s.N)
	case s.Skip < 0:
		return nil, operator.At("skip").Errorf("skip is %d, which is no number of rows; use 0 or more", s.Skip)
	}
	input, end := p.Inputs[0], s.Skip+min(s.N, math.MaxInt-s.Skip)
	plan := &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: input.Schema, Bounded: input.Bounded, Sorted: true}}},
		Single:  true,
		Shape:   map[string]string{takenSetting: "arrival", "skip": strconv.Itoa(s.Skip), "n": strconv.Itoa(s.N)},
	}
	if s.InOrder || input.Sorted || !input.Bounded || s.N == 0 {
		plan.New = func(ctx operator.Context) (operator.Operator, error) {
			l := &arrivalLimit{ctx: ctx, skip: s.Skip, end: end}
			for _, part := range ctx.Restored(seenTable) {
				l.seen = int(part.Columns[0].Ints[0])
			}
			l.endIfFull()
			return l, nil
		}
		return plan, nil
	}
	r := ranking{schema: input.Schema, n: end, skip: s.Skip, ties: firstWins}
	plan.NeedsPositions, plan.Holding = true, &operator.Holding{Tables: []string{waitingTable}}
	plan.Shape[takenSetting], plan.Shape[inputSetting] = "position", input.Schema.String()
	plan.Adapt = map[string]func(string) (string, bool){"n": s.adaptN, inputSetting: state.AdaptColumns(input.Schema)}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		first, err := r.start(ctx)
		return positionLimit{first}, err
	}
	return plan, nil
}

func (s *limitSettings) adaptN(saved string) (outcome string, allowed bool) {
	if before, err := strconv.Atoi(saved); err != nil || s.N > before {
		return "it has already dropped rows after the first " + saved, false
	}
	return "it gives the new number of rows", true
}

// arrivalLimit passes on the rows whose turn is from skip up to end.
type arrivalLimit struct {
	ctx             operator.Context
	skip, end, seen int
}

func (l *arrivalLimit) Process(_ int, rows *batch.Batch) error {
	to := min(max(l.end-l.seen, 0), rows.Len)
	passed := rows.Slice(min(max(l.skip-l.seen, 0), to), to)
	passed.Times, passed.Marks = nil, nil
	l.seen += to
	l.ctx.Count(operator.Filtered, rows.Len-passed.Len)
	l.ctx.Emit(mainOutput, passed)
	l.endIfFull()
	return nil
}

// endIfFull ends the output ahead of the input. A job whose sinks have all ended stops reading.
func (l *arrivalLimit) endIfFull() {
	if l.seen >= l.end {
		l.ctx.Announce(eventtime.Progress{Watermark: eventtime.End, State: eventtime.Finished})
	}
}

func (l *arrivalLimit) Snapshot() ([]operator.Table, error) {
	rows := &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{int64(l.seen)}}}}
	return []operator.Table{{Name: seenTable, Rows: rows}}, nil
}

// positionLimit ranks all rows as one window's, which closes at the end of the input.
type positionLimit struct{ first *top }

func (l positionLimit) Process(input int, rows *batch.Batch) error {
	together := *rows
	together.Times, together.Marks = make([]int64, rows.Len), nil
	return l.first.Process(input, &together)
}

func (l positionLimit) Advance(watermark int64) (int64, error) {
	if watermark != eventtime.End {
		return eventtime.None, nil
	}
	return l.first.Advance(watermark)
}

func (l positionLimit) Snapshot() ([]operator.Table, error) { return l.first.Snapshot() }

func (l positionLimit) StateBytes() int64 { return l.first.StateBytes() }
