package starter

import (
	"math"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/operators/format"
)

const (
	day = 24 * time.Hour
	// longest keeps the distance to a stray time within a Duration.
	longest     = 100 * 365 * day
	mostWindows = 40
	mostSamples = 4096
)

var roundDurations = []time.Duration{
	time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day, 30 * day, 90 * day, 365 * day,
}

// spread is how an input's rows lie in time.
type spread struct {
	rows, timeless, behind int
	bad                    skipped
	// lag is the furthest that a row is behind an earlier one of its file.
	lag time.Duration
	// span leaves out the earliest and latest hundredth of the times, which may be strays.
	span time.Duration
}

// measure reads the input as the job will. While the order of dates is open, the delay must hold for each.
func (in *input) measure(d *draft) error {
	s := d.source
	if d.asksDecimal {
		s.decimal = "point"
	}
	orders := d.orders
	if orders == nil {
		orders = []string{s.dateOrder}
	}
	for i, order := range orders {
		s.dateOrder = order
		found, err := in.spreadOf(d, s)
		if err != nil {
			return err
		}
		if i > 0 {
			found.lag, found.span, found.behind = max(found.lag, d.spread.lag), min(found.span, d.spread.span), max(found.behind, d.spread.behind)
		}
		d.spread = found
	}
	return nil
}

func (in *input) spreadOf(d *draft, s source) (found spread, err error) {
	dayAt, clockAt := slices.Index(d.fields, d.time), slices.Index(d.fields, d.clock)
	var samples []int64
	partition, highest, every := "", int64(0), 1
	found.bad, err = in.scan(s, d.columns(), func(b *batch.Batch) bool {
		if partition != b.Origin.Partition.Name {
			partition, highest = b.Origin.Partition.Name, math.MinInt64
		}
		for row := 0; row < b.Len && dayAt >= 0; row++ {
			at, known := timeOf(b, row, dayAt, clockAt)
			switch {
			case !known:
				found.timeless++
				continue
			case at < highest:
				found.behind, found.lag = found.behind+1, max(found.lag, between(at, highest))
			}
			if highest = max(highest, at); (found.rows+row)%every == 0 || len(samples) == 0 {
				samples = append(samples, at)
			}
			if len(samples) == mostSamples {
				for i := range mostSamples / 2 {
					samples[i] = samples[2*i]
				}
				samples, every = samples[:mostSamples/2], 2*every
			}
		}
		found.rows += b.Len
		return true
	})
	if err == nil && found.rows == 0 {
		err = in.errNoRows(found.bad)
	}
	if slices.Sort(samples); len(samples) > 0 {
		strays := len(samples) / 100
		found.span = between(samples[strays], samples[len(samples)-1-strays])
	}
	return found, err
}

func timeOf(b *batch.Batch, row, dayAt, clockAt int) (int64, bool) {
	if b.Columns[dayAt].IsNull(row) {
		return 0, false
	}
	at := b.Columns[dayAt].Ints[row]
	if clockAt < 0 {
		return at, true
	}
	sinceMidnight, err := format.ParseTimestamp("1970-01-01 " + string(b.Columns[clockAt].Text(row)))
	return at + sinceMidnight, err == nil && !b.Columns[clockAt].IsNull(row)
}

func between(from, to int64) time.Duration {
	return time.Duration(min(to-from, longest.Microseconds())) * time.Microsecond
}

// roundUp returns a round duration that is at least as long.
func roundUp(d time.Duration) time.Duration {
	if at, _ := slices.BinarySearch(roundDurations, d); at < len(roundDurations) {
		return roundDurations[at]
	}
	return (d + day - 1) / day * day
}

func (s spread) delay() string {
	if s.lag == 0 {
		return "0s"
	}
	return eventtime.FormatDuration(roundUp(s.lag))
}

// window returns a size that gives a screenful of windows, with several rows in each.
func (d *draft) window() string {
	if d.time == nil || d.spread.span == 0 {
		return "1m"
	}
	wanted := d.spread.span / time.Duration(max(2, min(mostWindows, d.spread.rows/5)))
	for _, size := range []time.Duration{
		10 * time.Millisecond, 100 * time.Millisecond, time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
		time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 30 * day,
	} {
		if size >= wanted {
			return eventtime.FormatDuration(size)
		}
	}
	return "365d"
}
