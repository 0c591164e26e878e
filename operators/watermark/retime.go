package watermark

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
)

// retimer gives rows other times, and moves their marks as it does the watermark.
type retimer struct {
	ctx   operator.Context
	times func(rows *batch.Batch) ([]int64, error)
	// watermark never falls as its argument rises, and takes no time above that which a row there gets.
	watermark func(int64) int64
}

func (r *retimer) Process(_ int, rows *batch.Batch) (err error) {
	retimed := *rows
	if retimed.Times, err = r.times(rows); err != nil {
		return err
	}
	if rows.Marks != nil {
		retimed.Marks = convertAll(rows.Marks, r.watermark)
	}
	r.ctx.Emit(mainOutput, &retimed)
	return nil
}

func (r *retimer) Advance(watermark int64) (int64, error) { return r.watermark(watermark), nil }

func (*retimer) Borrows() bool { return true }

func convertAll(times []int64, convert func(int64) int64) []int64 {
	converted := make([]int64, len(times))
	for row, at := range times {
		converted[row] = convert(at)
	}
	return converted
}

// conversion is a method of zones.Clock.
type conversion func(*zones.Clock, int64) int64

// on binds a conversion to a clock, and leaves eventtime.None and End as they are.
func (c conversion) on(clock *zones.Clock) func(int64) int64 {
	return func(t int64) int64 {
		if t == eventtime.None || t == eventtime.End {
			return t
		}
		return c(clock, t)
	}
}

// in is for a plan, which goroutines share.
func (c conversion) in(zone *time.Location) func(int64) int64 {
	return func(t int64) int64 { return c.on(zones.NewClock(zone))(t) }
}

// timeExpression is the form of a retime that computes each row's time.
type timeExpression struct {
	program   *expression.Program
	delay     int64
	keepNulls bool
	schema    batch.Schema
}

func (e timeExpression) watermark(t int64) int64 { return eventtime.Add(t, -e.delay) }

func (e timeExpression) times(rows *batch.Batch) ([]int64, error) {
	column, faults := e.program.Eval(rows)
	if len(faults) > 0 {
		return nil, e.blame(rows, faults[0].Row, faults[0].Err)
	}
	times := column.Ints
	if column.Nulls != nil {
		times = slices.Clone(times)
	}
	for row, old := range rows.Times {
		switch {
		case column.IsNull(row) && e.keepNulls:
			times[row] = old
		case column.IsNull(row):
			return nil, e.blame(rows, row, fmt.Errorf("its new time, %s, is null; filter such rows out, or set on_null: keep to leave them their old time", shown(e.program)))
		case times[row] < old-e.delay:
			return nil, e.blame(rows, row, fmt.Errorf("its new time, %s, is more than delay (%s) before its old one, %s, so whether it is late would depend on timing; raise delay to %s or more",
				eventtime.Format(times[row]), formatSpan(e.delay), eventtime.Format(old), formatSpan(old-times[row])))
		}
	}
	return times, nil
}

func (e timeExpression) blame(rows *batch.Batch, row int, cause error) error {
	place := rows.Place(row)
	if place == "" {
		writer := batch.NewJSONWriter(e.schema)
		place = fmt.Sprintf("in the row %.200s", writer.AppendRow(nil, rows, row))
	}
	return operator.At("time").Errorf("%s: %w", place, cause)
}
