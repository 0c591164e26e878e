package watermark

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// assigner keeps a clock for each of its partitions, and announces the slowest.
type assigner struct {
	*rules
	ctx     operator.Context
	now     func() time.Time
	exact   bool
	bad     operator.BadRows
	writer  batch.JSONWriter
	clocks  []*clock
	byName  map[partitionName]*clock
	saved   map[partitionName]*clock
	known   bool
	sent    eventtime.Progress
	scratch []eventtime.Progress
	// nextPeriod is when periodic generators are next called.
	nextPeriod time.Time
}

// partitionName is what identifies a partition across attempts, as its slot does not.
type partitionName struct{ source, name string }

func nameOf(p batch.Partition) partitionName { return partitionName{p.Source, p.Name} }

// clock is one partition's event time.
type clock struct {
	partition          batch.Partition
	highest, watermark int64
	// held is the row that max_jump holds back, if any.
	held *timedRows
	// doubt is set while the latest row is too far ahead to be believed.
	doubt *doubt
	// leap is the latest big step in highest, kept in case later rows show it to be wrong.
	leap leap
	// quietSince is when its last row came, and is set only while it is idle.
	quietSince time.Time
	lastRow    time.Time
	// generator is set for a Strategy.
	generator Generator
}

func (c *clock) isAwaited() bool { return c.partition.Name == operator.AwaitedPartition }

func newAssigner(ctx operator.Context, r *rules) (*assigner, error) {
	a := &assigner{
		rules: r, ctx: ctx, now: ctx.Now, exact: ctx.Instance().ExactWatermarks,
		bad: r.onError.BadRows(), writer: batch.NewJSONWriter(r.schema),
		byName: map[partitionName]*clock{}, saved: restoreClocks(ctx, r.schema), sent: eventtime.Start,
	}
	return a, errors.Join(a.restoreGenerators(), a.restoreDoubts())
}

func (a *assigner) Notice(event operator.PartitionEvent) error {
	name := nameOf(event.Partition)
	c := a.byName[name]
	switch event.Kind {
	case operator.AllKnown:
		a.known, a.saved = true, nil
		a.runPeriodic()
	case operator.Opened:
		if c = a.saved[name]; c == nil {
			c = &clock{highest: eventtime.None, watermark: eventtime.None}
		}
		if a.generators != nil && c.generator == nil {
			c.generator = a.generators.New()
		}
		c.partition = event.Partition
		a.clocks, a.byName[name] = append(a.clocks, c), c
		if c.isAwaited() {
			a.ctx.Pace(c.partition, eventtime.End)
		} else {
			a.ctx.Pace(c.partition, c.watermark)
		}
	case operator.Ended:
		if err := a.expectNoNext(c); err != nil {
			return err
		}
		if next := a.byName[partitionName{name.source, operator.AwaitedPartition}]; next != nil {
			next.highest, next.watermark = max(next.highest, c.highest), max(next.watermark, c.watermark)
		} else if a.endless {
			// Partitions that each last less than a period would otherwise never move time on.
			a.announce()
		}
		delete(a.byName, name)
		a.clocks = slices.DeleteFunc(a.clocks, func(other *clock) bool { return other == c })
		a.ctx.Pace(c.partition, eventtime.End)
	case operator.Silent:
		// Another assigner on the same source may have asked to hear of a shorter silence.
		if a.idleAfter > 0 && event.Silence >= a.idleAfter && c.quietSince.IsZero() {
			if err := a.expectNoNext(c); err != nil {
				return err
			}
			// Otherwise the last rows' watermark would never be sent by itself.
			a.announce()
			c.quietSince = a.ctx.Now().Add(-event.Silence)
			a.ctx.Pace(c.partition, eventtime.End)
		}
	case operator.Woke:
		c.quietSince = time.Time{}
		a.ctx.Pace(c.partition, c.watermark)
	}
	a.announce()
	return nil
}

// expectNoNext lets a partition's latest row count in full, with no next row to go by.
func (a *assigner) expectNoNext(c *clock) error {
	err := a.release(c)
	a.endDoubt(c)
	return err
}

func (a *assigner) Process(_ int, rows *batch.Batch) error {
	c := a.byName[nameOf(rows.Origin.Partition)]
	if c == nil {
		return fmt.Errorf("got rows that are not from an open partition (%q)", rows.Origin.Partition.Name)
	}
	c.lastRow = a.ctx.Now()
	timed, err := a.readTimes(c, rows)
	if err != nil {
		return err
	}
	if a.maxJump > 0 {
		err = a.screenJumps(c, timed)
	} else {
		err = a.pass(c, timed)
	}
	if err != nil {
		return err
	}
	a.ctx.Emit(errorsOutput, a.bad.Take())
	a.ctx.Pace(c.partition, c.watermark)
	if a.atOnce {
		a.announce()
	} else {
		a.ctx.WakeAt(a.ctx.Now().Add(a.period))
	}
	return nil
}

// Borrows is false where a row may be held back, or shown to a user's generator.
func (a *assigner) Borrows() bool { return a.maxJump == 0 && a.generators == nil }

func (a *assigner) Wake(time.Time) error {
	a.runPeriodic()
	a.announce()
	return nil
}

// pass marks rows against their partition's watermark, moves it, and emits them.
func (a *assigner) pass(c *clock, timed timedRows) error {
	if timed.rows.Len == 0 {
		return nil
	}
	rows, from := *timed.rows, 0
	var shown watermarkColumn
	if a.addsColumn {
		shown = newWatermarkColumn(rows.Len, c.watermark)
		rows.Columns = append(slices.Clip(rows.Columns), batch.Column(shown))
	}
	// Announcing moves a wall clock's watermark, which would overtake the rest of the batch.
	stepwise := a.exact && a.atOnce && !a.followsWallClock()
	// Most rows of a bounded watermark only raise it a little.
	plain, smallStep := c.generator == nil && timed.reaches == nil && !stepwise && !a.addsColumn, min(a.leapSize(), int64(a.trust))
	for row := 0; row < rows.Len; row++ {
		if plain && c.doubt == nil {
			if row += c.followSmallSteps(rows.Times[row:], smallStep, a.delay); row == rows.Len {
				break
			}
		}
		at, before := rows.Times[row], c.watermark
		if a.addsColumn {
			shown.set(row, before)
		}
		if at < before {
			if rows.Marks == nil {
				rows.Marks = slices.Repeat([]int64{eventtime.None}, rows.Len)
			}
			rows.Marks[row] = before
			// A row that gives follows no value says nothing of the clock, as when its time only stands in for a null.
			if a.follows == nil || timed.reaches[row] != eventtime.None {
				a.suspectLeap(c, at)
			}
		}
		if err := a.follow(c, timed, row); err != nil {
			return err
		}
		// Unless someone can tell, one watermark after the batch stands for all within it.
		if stepwise && c.watermark > before {
			a.ctx.Emit(mainOutput, rows.Slice(from, row+1))
			a.announce()
			from = row + 1
		}
	}
	a.ctx.Emit(mainOutput, rows.Slice(from, rows.Len))
	return nil
}

// followSmallSteps moves a clock by rows for as long as they are neither late nor far ahead, and returns how many those were.
func (c *clock) followSmallSteps(times []int64, step, delay int64) (rows int) {
	highest, watermark := c.highest, c.watermark
	for ; rows < len(times) && times[rows] >= watermark && times[rows]-step <= highest; rows++ {
		highest, watermark = max(highest, times[rows]), max(watermark, times[rows]-delay)
	}
	c.highest, c.watermark = highest, watermark
	return rows
}

// follow moves a partition's clock by one row.
func (a *assigner) follow(c *clock, timed timedRows, row int) error {
	at := timed.rows.Times[row]
	if c.doubt != nil {
		a.weighDoubt(c, at)
	}
	if a.time != nil && a.trust.doubts(at, c.highest, a.now) {
		return a.beginDoubt(c, timed, row)
	}
	if c.highest < at-a.leapSize() {
		c.leap = leap{at: at, from: c.highest, line: timed.rows.Line(row), suspect: true}
	}
	reached, err := timed.reached(c.generator, row)
	if err != nil {
		return err
	}
	c.highest, c.watermark = max(c.highest, at), max(c.watermark, eventtime.Add(reached, -a.delay))
	return nil
}

func (a *assigner) announce() {
	if !a.known {
		return
	}
	now := a.ctx.Now()
	// With no partition, the instance must hold nothing back.
	a.scratch = append(a.scratch[:0], eventtime.Progress{State: eventtime.Vacant})
	moving := false
	for _, c := range a.clocks {
		if c.isAwaited() && slices.ContainsFunc(a.clocks, func(other *clock) bool { return other != c && other.partition.Source == c.partition.Source }) {
			continue
		}
		progress, moves := a.progressOf(c, now)
		a.scratch, moving = append(a.scratch, progress), moving || moves
	}
	if progress := eventtime.Combine(a.scratch); progress != a.sent {
		a.sent = progress
		a.ctx.Announce(progress)
	}
	if moving {
		a.ctx.WakeAt(now.Add(a.period))
	}
}

func (a *assigner) followsWallClock() bool {
	return a.time == nil && a.when == nil && a.generators == nil
}

// progressOf also reports whether the progress will move with no further rows.
func (a *assigner) progressOf(c *clock, now time.Time) (progress eventtime.Progress, moving bool) {
	idle := !c.quietSince.IsZero()
	if moving = a.followsWallClock(); moving {
		c.highest = max(c.highest, now.UnixMicro())
		c.watermark = max(c.watermark, c.highest-a.delay)
		if !idle && !c.isAwaited() {
			a.ctx.Pace(c.partition, c.watermark)
		}
	}
	progress.Watermark = c.watermark
	if !idle {
		return progress, moving
	}
	progress.State = eventtime.Idle
	if a.advanceWhenIdle && !moving && c.highest != eventtime.None {
		from := c.highest - a.delay
		if a.follows != nil {
			from = c.watermark
		}
		progress.Watermark = max(c.watermark, eventtime.Add(from, now.Sub(c.quietSince).Microseconds()))
		return progress, true
	}
	return progress, moving
}
