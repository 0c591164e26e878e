package starter

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/watermark"
)

// longest keeps the distance to a stray time within a Duration.
const day, longest = 24 * time.Hour, 100 * 365 * 24 * time.Hour

var roundDelays = [...]time.Duration{
	0, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day, 30 * day, 90 * day, 365 * day, longest,
}

// disorder is what a watermark operator with one delay would see. The delay
// matters, since it decides which rows are too far ahead to move the watermark.
type disorder struct {
	delay time.Duration
	front watermark.Front
	// lag is the furthest that a row is behind the highest time believed before it.
	lag time.Duration
	// lone counts the rows that the next one showed to be too far ahead.
	behind, lone int
}

// disorders has an entry for each of roundDelays.
type disorders [len(roundDelays)]disorder

func (all *disorders) startPartition() {
	for i, delay := range roundDelays {
		all[i].delay, all[i].front = delay, watermark.NewFront(delay.Microseconds(), time.Now())
	}
}

// take reports whether a row shows the one before it to be too far ahead, with no delay.
func (all *disorders) take(at int64) bool {
	before := all[0].lone
	for i := range all {
		d := &all[i]
		if d.front.Take(at) {
			d.lone++
		}
		if highest := d.front.Highest; at < highest {
			d.behind, d.lag = d.behind+1, max(d.lag, between(at, highest))
		}
	}
	return all[0].lone > before
}

// include makes each entry hold for another reading of the input too.
func (all *disorders) include(other *disorders) {
	for i, d := range other {
		all[i].lag, all[i].behind, all[i].lone = max(all[i].lag, d.lag), max(all[i].behind, d.behind), max(all[i].lone, d.lone)
	}
}

// lossless returns the entry with the shortest delay that makes no row late.
func (all *disorders) lossless() disorder {
	for _, d := range all[:len(all)-1] {
		if d.lag <= d.delay {
			return d
		}
	}
	d := all[len(all)-1]
	d.delay = (d.lag + day - 1) / day * day
	return d
}

func (d disorder) setting() string {
	if d.delay == 0 {
		return "0s"
	}
	return eventtime.FormatDuration(d.delay)
}

func between(from, to int64) time.Duration {
	return time.Duration(min(to-from, longest.Microseconds())) * time.Microsecond
}

func (d disorder) describe() string {
	if d.behind == 0 {
		return "The rows are in order. If later input is not, raise the delay."
	}
	return fmt.Sprintf("Out of order: %s, by up to %s. With this delay none is late; a shorter one gives results sooner.", counted(d.behind, "row"), eventtime.FormatDuration(d.lag))
}
