package typed

import (
	"fmt"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/timeorder"
)

// longestChain bounds the timers that set one another once the input has ended.
const longestChain = 10_000

// runDue hands over the timers that the watermark has reached and the waiting rows that it
// has passed. At one time, timers come first, and then each input's rows in turn.
func (in *instance) runDue() error {
	if in.ordered {
		if err := in.runWaiting(); err != nil {
			return err
		}
	}
	return in.fireEventTimers(in.watermark)
}

func (in *instance) runWaiting() error {
	for run, err := range timeorder.Due(in.watermark, in.waiting...) {
		if err == nil && run.First == 0 {
			in.grown += run.Size()
		}
		for row := run.First; row < run.End && err == nil; row++ {
			if err = in.fireEventTimers(run.Times[row]); err == nil {
				err = in.take(event{run.Input, run.Batch, row, run.Places[row]})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) queueOf(t *Timer) *alarms {
	if t.wall {
		return &in.wallAlarms
	}
	return &in.eventAlarms
}

func (in *instance) dueUntil(t *Timer) int64 {
	if t.wall {
		return in.wallAlarms.roundUntil
	}
	return in.watermark
}

func (in *instance) fireEventTimers(until int64) error {
	for q := &in.eventAlarms; len(q.timers) > 0; {
		a, err := q.next(until)
		if a == nil {
			return err
		}
		// The last wall-clock timers may yet set others for earlier times.
		if in.watermark != eventtime.End || len(in.wallAlarms.timers) == 0 {
			q.dropBefore(a.at)
		}
		if err := in.fire(a, a.at); err != nil {
			return err
		}
	}
	return nil
}

// dropBefore frees the rows of alarms that have fired, with no need to delete each.
func (q *alarms) dropBefore(time int64) {
	if time > q.floor {
		q.floor = time
		for _, t := range q.timers {
			t.state.table.DropBefore(time)
			t.index.DropBefore(time)
		}
	}
}

// fireWallTimers leaves those that it causes for the next time.
func (in *instance) fireWallTimers(until, at int64) error {
	q, spills := &in.wallAlarms, in.spills
	if q.earliest() > min(until, eventtime.Latest) {
		return nil
	}
	q.round, q.roundUntil, q.earliestDeferred = in.store.Serials(1)+1, until, eventtime.End
	for {
		a, err := q.next(until)
		if err == nil && a != nil {
			err = in.fire(a, at)
		}
		if err != nil {
			return err
		} else if a == nil {
			break
		}
	}
	for _, a := range q.deferred {
		q.queue.Push(a.at, a)
	}
	for _, t := range q.timers {
		if in.spills != spills && q.earliestDeferred != eventtime.End {
			t.readFrom(alarmPlace{at: q.earliestDeferred})
		}
	}
	q.round, q.deferred = 0, nil
	return nil
}

// fire runs an alarm that is pending, at this event time.
func (in *instance) fire(a *alarm, at int64) error {
	t := a.timer
	t.cellOf(a.entry).disarm(a)
	c := in.context(at, eventtime.None)
	if at < in.passed {
		c.mark = in.passed
	}
	c.alarm, c.current, c.emptied = a, a.entry, true
	if c.Ended() {
		c.chain = a.chain + 1
	}
	if c.chain > longestChain {
		return bug("the timer %q is still being set long after the input has ended, when it should stop at Context.Ended", t.state.name)
	}
	err := c.run(t.fire)
	if left, _ := a.entry.cells[t.position].(*timerCell); err == nil && !t.wall && left != nil && left.pending(a.at) {
		err = bug("it set itself for its own time or an earlier one, and so would fire for ever")
	}
	if err != nil {
		return fmt.Errorf("timer %q at %s: %w", t.state.name, eventtime.Format(a.at), err)
	}
	return in.makeRoom()
}
