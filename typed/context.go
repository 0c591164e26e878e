package typed

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// Context is the row or timer that is being handled. It is valid only until the
// handler returns, and only in the handler's goroutine.
type Context struct {
	instance   *instance
	time, mark int64
	// position is that of the row, and zero for a timer.
	position batch.Position
	// partition and line are set where the output keeps its input's partitions.
	partition batch.Partition
	line      int64

	// keyText is the current key if hasKey, and current its state once that has been asked for.
	hasKey  bool
	keyText []byte
	current *entry
	// emptied is set if that may have a cell with nothing in it.
	emptied bool
	// The handler is for an alarm, or else for a row of an input.
	alarm      *alarm
	rows       *batch.Batch
	input, row int
	// chain counts the timers that led to this one after the input ended.
	chain int32
	err   error
}

// Time returns the event time of the row or timer. For a wall-clock timer it is
// the watermark, and with no watermark upstream it is the zero time.
func (c *Context) Time() time.Time { return toTime(c.time) }

// Watermark returns the watermark over all inputs: the zero time before the first,
// and the end of the year 9999 once all have finished. It depends on timing, as Time and Late do not.
func (c *Context) Watermark() time.Time { return toTime(c.instance.watermark) }

// Late reports whether the row came behind its partition's watermark.
func (c *Context) Late() bool { return c.time < c.mark }

// Ended reports whether a timer fires only because the input has ended: it is on
// the wall clock, or its time is after that of every row in the job. A timer that
// repeats must stop here, and one that reports a silence may want to.
func (c *Context) Ended() bool {
	return c.instance.watermark == eventtime.End && (c.time > c.instance.lastTime || !c.instance.timed)
}

// Now reads the wall clock, which tests control.
func (c *Context) Now() time.Time { return c.instance.ctx.Now() }

// Instance says which instance of the operator this is.
func (c *Context) Instance() operator.Instance { return c.instance.ctx.Instance() }

// Warn shows a message in the job's status. A later one on the same topic replaces it.
func (c *Context) Warn(topic, message string) { c.instance.ctx.Warn(topic, message) }

// fail makes the handler's call fail once it returns.
func (c *Context) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// must ends the handler and the job, so that it does not go on from state that could not be read.
func (c *Context) must(err error) {
	if err != nil {
		c.instance.fail(err)
		panic(err)
	}
}

func (c *Context) entry() *entry {
	if c.current == nil {
		c.findEntry()
	}
	return c.current
}

func (c *Context) findEntry() {
	if !c.hasKey {
		c.must(bug("OnWatermark has no key, so it cannot use state or timers"))
	}
	if c.current = c.instance.entries[string(c.keyText)]; c.current == nil {
		c.current, c.emptied = c.instance.addEntry(string(c.keyText)), true
	}
}

// run calls a handler, and frees what that leaves empty.
func (c *Context) run(handler func(*Context) error) (err error) {
	in := c.instance
	defer func() {
		if in.failure != nil {
			_ = recover()
			err = in.failure
		}
	}()
	c.fail(handler(c))
	if c.current != nil && c.emptied {
		in.tidy(c.current, true)
	}
	in.turn++
	in.last, c.current, c.alarm = c.current, nil, nil
	return c.err
}
