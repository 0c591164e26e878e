package profile

import "github.com/tidemark/tidemark/eventtime"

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
	// times follows every row, and beats those that can move the watermark.
	times, beats climb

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

func newClock(f *feed) *clock {
	none := climb{highest: eventtime.None}
	return &clock{feed: f, lowest: eventtime.End, times: none, beats: none, previous: eventtime.None, runnerUp: eventtime.None}
}

// take returns how far a row is behind the highest time before it.
func (c *clock) take(at, line int64) (lag Span) {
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
	c.rows, c.previous, c.lowest = c.rows+1, at, min(c.lowest, at)
	if at >= earliestLikely {
		c.likely++
		return lag
	}
	for i, scale := range [...]int64{1e3, 1e6} {
		if m := &c.misread[i]; at >= earliestLikely/scale && at <= latestLikely/scale {
			if m.rows++; m.rows == 1 {
				m.time, m.line = at, line
			}
		}
	}
	return lag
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
