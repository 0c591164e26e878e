package profile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/watermark"
)

// forever is longer than the distance between any two times.
const forever Span = math.MaxInt64 / 4

// doubts follows the rows of a partition that are too far ahead to move its watermark by themselves.
type doubts struct {
	front watermark.Front
	delay Span
	// latest is the last row, and leapt how far it was ahead of those before it.
	latest reach
	leapt  int64
	// refuted counts the rows that the next was far behind, and worst leads from that next row to the furthest.
	refuted int64
	worst   step
	// The delay is part of what counts as too far. From sameFrom to below sameBelow, the same rows are believed.
	sameFrom, sameBelow Span
}

func (d *doubts) inDoubt() bool { return d.front.Doubted != eventtime.None }

// weigh takes the next row, and returns the one before it if that was in doubt and is now believed.
func (d *doubts) weigh(row reach) (before reach, borneOut bool) {
	before, borneOut = d.latest, d.inDoubt()
	back := step{row.at, before.at, before.line}
	if trusting := Span(watermark.DelayToTrust(d.leapt)); trusting > 0 && back.length() > 0 {
		d.changesAt(trusting)
		d.changesAt(min(trusting, Span(watermark.DelayToTrust(int64(back.length())))))
	}
	earlier := d.front
	if d.front.Take(row.at) {
		if d.refuted, borneOut = d.refuted+1, false; back.length() > d.worst.length() {
			d.worst = back
		}
	} else {
		earlier.Highest = max(earlier.Highest, earlier.Doubted)
	}
	d.latest, d.leapt = row, earlier.Leap(row.at)
	return before, borneOut
}

func (d *doubts) changesAt(delay Span) {
	if delay <= d.delay {
		d.sameFrom = max(d.sameFrom, delay)
	} else {
		d.sameBelow = min(d.sameBelow, delay)
	}
}

// doubtCaveats speaks of the delays in the report at which a run would believe other rows than the job's does.
func (t *timeline) doubtCaveats(w Watermark) []string {
	from, below := Span(0), forever
	for _, c := range t.clocks {
		from, below = max(from, c.sameFrom), min(below, c.sameBelow)
	}
	var caveats []string
	for side, isOutside := range map[string]func(Candidate) bool{
		"below " + from.String():            func(c Candidate) bool { return c.Delay < from },
		"of " + below.String() + " or more": func(c Candidate) bool { return c.Delay >= below },
	} {
		if t.probed && slices.ContainsFunc(w.Candidates, isOutside) {
			caveats = append(caveats, fmt.Sprintf("%s has rows over a day ahead, and a delay %s changes which of them move the watermark; set such a delay in the job, and profile it again", w.ID, side))
		}
	}
	slices.Sort(caveats)
	return caveats
}
