package profile

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/watermark"
)

// A time from 2001 to 2100 is likely. One that would be so in a larger unit was probably misread.
const earliestLikely, latestLikely = 1e15, 4.1e15

// shortestLeap is the least step that a wrong clock is suspected of.
const shortestLeap = minute

// clock follows the times of one partition, in constant memory.
type clock struct {
	*feed
	rows, outOfOrder int64
	maxLag           Span
	lowest           int64
	// times follows every row that is believed, and beats those of them that can move the watermark.
	times, beats climb
	doubts

	previous, descents int64
	// rose is the step that the previous row took, if it set the highest time.
	rose step
	// leap is the longest step that the next row went most of the way back from.
	leap step
	// calmLag is the largest lag behind a highest time that was reached by a short step.
	calmLag Span
	calm    bool
	// runnerUp is the highest time of the rows that did not set the highest.
	runnerUp int64

	likely int64
	// misread has the times that are a thousand times too small, and a million times.
	misread [2]misreading
}

type misreading struct{ rows, time, line int64 }

// climb follows the highest of some times.
type climb struct {
	first, highest, firstLine, steps int64
	longest                          step
}

// step is a rise in the highest time, to the row at a line.
type step struct{ from, to, line int64 }

func (s step) length() Span { return Span(s.to - s.from) }

func newClock(f *feed, delay Span) *clock {
	none := climb{highest: eventtime.None}
	doubts := doubts{front: watermark.NewFront(int64(delay), time.Now()), delay: delay, sameBelow: forever}
	return &clock{feed: f, doubts: doubts, lowest: eventtime.End, times: none, beats: none, previous: eventtime.None, runnerUp: eventtime.None}
}

// reach is a row's time and place. If beats is set, it can move the watermark.
type reach struct {
	at, line int64
	beats    bool
}

// take returns how far a row is behind the highest time that is believed before it.
func (c *clock) take(row reach) Span {
	c.rows, c.lowest = c.rows+1, min(c.lowest, row.at)
	c.checkUnit(row.at, row.line)
	if before, borneOut := c.weigh(row); borneOut {
		c.follow(before)
	}
	if c.inDoubt() {
		return 0
	}
	return c.follow(row)
}

// end believes a last row that is in doubt, as the end of a partition does.
func (c *clock) end() {
	if c.inDoubt() {
		c.front.Doubted = eventtime.None
		c.follow(c.latest)
	}
}

func (c *clock) follow(row reach) (lag Span) {
	at, line := row.at, row.line
	if row.beats {
		c.beats.take(at, line)
	}
	if at < c.times.highest {
		lag = Span(c.times.highest - at)
		c.outOfOrder, c.maxLag, c.runnerUp = c.outOfOrder+1, max(c.maxLag, lag), max(c.runnerUp, at)
		if c.calm {
			c.calmLag = max(c.calmLag, lag)
		}
		if rose := c.rose.length(); rose > c.leap.length() && lag > rose/2 {
			c.leap = c.rose
		}
	}
	if at < c.previous {
		c.descents++
	}
	if c.rose = c.times.take(at, line); c.rose.length() > 0 {
		c.calm = c.rose.length() < shortestLeap
	}
	c.previous = at
	return lag
}

func (c *clock) checkUnit(at, line int64) {
	if at >= earliestLikely {
		c.likely++
		return
	}
	for i, scale := range [...]int64{1e3, 1e6} {
		if m := &c.misread[i]; at >= earliestLikely/scale && at <= latestLikely/scale {
			if m.rows++; m.rows == 1 {
				m.time, m.line = at, line
			}
		}
	}
}

func (c *climb) take(at, line int64) (rose step) {
	switch {
	case c.highest == eventtime.None:
		c.first, c.highest, c.firstLine = at, at, line
	case at > c.highest:
		rose = step{c.highest, at, line}
		if c.highest, c.steps = at, c.steps+1; rose.length() > c.longest.length() {
			c.longest = rose
		}
	}
	return rose
}

// usual is the mean step. It leaves out the longest, which one wrong clock could make any size.
func (c *climb) usual() Span {
	if c.steps < 2 {
		return c.longest.length()
	}
	return (Span(c.highest-c.first) - c.longest.length()) / Span(c.steps-1)
}
