package watermark

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
)

// screenJumps passes rows on, holding back each that jumps ahead until the next
// one shows whether time really moved.
func (a *assigner) screenJumps(c *clock, timed timedRows) error {
	from, highest := 0, c.highestPassed()
	for row, at := range timed.rows.Times {
		if c.held != nil {
			if jumped := c.held.rows; at < jumped.Times[0]-a.maxJump {
				a.setAside(jumped, 0, fmt.Errorf("its time, %s, is more than max_jump (%s) ahead of the rows around it",
					eventtime.Format(jumped.Times[0]), formatSpan(a.maxJump)))
				c.held = nil
			}
			if err := a.release(c); err != nil {
				return err
			}
			highest = c.highestPassed()
		}
		if highest >= at-a.maxJump {
			highest = max(highest, at)
			continue
		}
		if err := a.pass(c, timed.slice(from, row)); err != nil {
			return err
		}
		c.held, from = new(timed.slice(row, row+1)), row+1
	}
	return a.pass(c, timed.slice(from, timed.rows.Len))
}

// highestPassed counts a row in doubt, which max_jump has already let through.
func (c *clock) highestPassed() int64 {
	if c.doubt != nil {
		return c.doubt.at
	}
	return c.highest
}

// release lets the held row count, if there is one.
func (a *assigner) release(c *clock) error {
	held := c.held
	if held == nil {
		return nil
	}
	c.held = nil
	return a.pass(c, *held)
}

// leap is a row that took its partition's highest time far ahead in one step.
type leap struct {
	at, from, line int64
	suspect        bool
}

// leapSize is far more than the disorder that the job expects.
func (a *assigner) leapSize() int64 { return 10*a.delay + 10*time.Minute.Microseconds() }

// suspectLeap warns if a row that is behind the watermark belongs with the rows
// before the latest leap, which suggests that the leaping row's clock was wrong.
func (a *assigner) suspectLeap(c *clock, at int64) {
	l := c.leap
	if !l.suspect || c.highest != l.at || at > l.at-a.leapSize() || l.from != eventtime.None && at > l.from+(l.at-l.from)/2 {
		return
	}
	c.leap = leap{}
	a.ctx.Warn("jump", fmt.Sprintf(
		"the row at %s:%d jumped to %s, %s ahead of a row that follows it, and such rows are now behind the watermark; if its clock was wrong, %s",
		c.partition.Name, l.line, eventtime.Format(l.at), formatSpan(l.at-at), advice.For(a.ctx, "").Say(advice.SetMaxJump)))
}
