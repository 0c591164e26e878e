package watermark

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// timedRows have their Times, and no Marks yet.
type timedRows struct {
	rows *batch.Batch
	// reaches has the time to which each row takes its partition, or eventtime.None. It is nil if that is the row's own.
	reaches []int64
}

func (t timedRows) slice(from, to int) timedRows {
	part := timedRows{rows: t.rows.Slice(from, to)}
	if t.reaches != nil {
		part.reaches = t.reaches[from:to]
	}
	return part
}

// readTimes gives rows their times, and sets aside those that cannot have one.
func (a *assigner) readTimes(c *clock, rows *batch.Batch) (timedRows, error) {
	var times batch.Column
	var faults []expression.RowError
	if a.time == nil {
		times.Ints = slices.Repeat([]int64{max(c.highest, a.ctx.Now().UnixMicro())}, rows.Len)
	} else {
		times, faults = a.time.Eval(rows)
	}
	reaches, moreFaults := a.readReaches(rows, times)
	faults = append(faults, moreFaults...)
	stamped := *rows
	stamped.Times, stamped.Marks = times.Ints, nil
	timed := timedRows{&stamped, reaches}
	if len(faults) > 0 || times.Nulls != nil || a.maxFuture > 0 {
		kept, err := a.screenTimes(rows, &times, faults)
		if err != nil {
			return timed, err
		}
		if len(kept) < rows.Len {
			if timed.rows = stamped.Take(kept); reaches != nil {
				timed.reaches = held.AppendPicked(nil, reaches, kept)
			}
		}
	}
	return timed, nil
}

// readReaches gives timedRows.reaches.
func (a *assigner) readReaches(rows *batch.Batch, followed batch.Column) (reaches []int64, faults []expression.RowError) {
	if a.when == nil && a.follows == nil {
		return nil, nil
	}
	if a.follows != nil {
		followed, faults = a.follows.Eval(rows)
	}
	var when batch.Column
	if a.when != nil {
		var whenFaults []expression.RowError
		when, whenFaults = a.when.Eval(rows)
		faults = append(faults, whenFaults...)
	}
	reaches = slices.Clone(followed.Ints)
	for row := range reaches {
		if followed.IsNull(row) || a.when != nil && (when.IsNull(row) || when.Ints[row] == 0) {
			reaches[row] = eventtime.None
		}
	}
	return reaches, faults
}

func (a *assigner) screenTimes(rows *batch.Batch, times *batch.Column, faults []expression.RowError) (kept []int32, err error) {
	causes := make([]error, rows.Len)
	for _, fault := range slices.Backward(faults) {
		causes[fault.Row] = fault.Err
	}
	latest := a.ctx.Now().UnixMicro() + a.maxFuture
	for row, cause := range causes {
		if cause == nil && times.IsNull(row) {
			cause = operator.At("time").Errorf("its event time, %s, is null; %w", shown(a.time), advice.FilterNullTimes)
		}
		switch {
		case cause != nil:
			if err := a.bad.Reject(a.writer.AppendRow(nil, rows, row), rows.Place(row), cause); err != nil {
				return nil, err
			}
		case a.maxFuture > 0 && times.Ints[row] > latest:
			a.setAside(rows, row, fmt.Errorf("its time, %s, is further ahead of the wall clock than max_future (%s) allows",
				eventtime.Format(times.Ints[row]), formatSpan(a.maxFuture)))
		default:
			kept = append(kept, int32(row))
		}
	}
	return kept, nil
}

func (a *assigner) setAside(rows *batch.Batch, row int, cause error) {
	a.bad.SetAside(a.writer.AppendRow(nil, rows, row), rows.Place(row), cause)
}

func formatSpan(micros int64) string {
	const longest = int64(1<<63-1) / int64(time.Microsecond)
	if micros > longest {
		return fmt.Sprintf("%dd", micros/(24*time.Hour).Microseconds())
	}
	return eventtime.FormatDuration(time.Duration(micros) * time.Microsecond)
}
