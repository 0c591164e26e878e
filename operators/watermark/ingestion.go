package watermark

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// A stamper sends a watermark soon after rows, and otherwise on each multiple of stampPeriod, where windows end.
const stampLag, stampPeriod = 10 * time.Millisecond, 200 * time.Millisecond

// stampTable has a row from each instance, with the highest time that it has read.
const stampTable = "clock"

func planIngestion(input operator.Stream, column string) (*operator.Plan, error) {
	schema, err := withTimeColumn(input.Schema, column)
	if err != nil {
		return nil, err
	}
	return &operator.Plan{
		Outputs:  []operator.Output{{Stream: operator.Stream{Schema: schema, Timed: true, Bounded: input.Bounded, Sorted: input.Sorted}}},
		Retiming: &operator.Retiming{WallClock: true},
		Holding:  &operator.Holding{},
		New: func(ctx operator.Context) (operator.Operator, error) {
			s := &stamper{ctx: ctx, addsColumn: column != "", highest: eventtime.None}
			for _, part := range ctx.Restored(stampTable) {
				s.highest = max(s.highest, slices.Max(part.Columns[0].Ints))
			}
			ctx.WakeAt(ctx.Now())
			return s, nil
		},
	}, nil
}

// stamper gives rows the time of the wall clock, which its watermark follows too.
type stamper struct {
	ctx        operator.Context
	addsColumn bool
	highest    int64
}

// read never goes back, though the clock may.
func (s *stamper) read(now time.Time) int64 {
	s.highest = max(s.highest, now.Truncate(time.Millisecond).UnixMicro())
	return s.highest
}

func (s *stamper) Process(_ int, rows *batch.Batch) error {
	now, stamped := s.ctx.Now(), *rows
	stamped.Times, stamped.Marks = slices.Repeat([]int64{s.read(now)}, rows.Len), nil
	if s.addsColumn {
		stamped.Columns = append(slices.Clip(rows.Columns), batch.Column{Type: batch.Timestamp, Ints: stamped.Times})
	}
	s.ctx.WakeAt(now.Add(stampLag))
	s.ctx.Emit(mainOutput, &stamped)
	return nil
}

func (s *stamper) Wake(now time.Time) error {
	s.ctx.Announce(eventtime.Progress{Watermark: s.read(now)})
	s.ctx.WakeAt(now.Truncate(stampPeriod).Add(stampPeriod))
	return nil
}

func (s *stamper) Snapshot() ([]operator.Table, error) {
	rows := &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{s.highest}}}}
	return []operator.Table{{Name: stampTable, Rows: rows}}, nil
}

func (*stamper) Borrows() bool { return true }
