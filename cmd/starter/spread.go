package starter

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

const (
	mostWindows = 40
	mostSamples = 4096
)

// spread is how an input's rows lie in time.
type spread struct {
	rows int
	// untimed counts the rows that lack a part of their time, and mistimed those whose parts give none.
	untimed, mistimed int
	bad               skipped
	disorders         disorders
	// span leaves out the earliest and latest hundredth of the times, which may be strays.
	span time.Duration
}

func (s *spread) timed() int { return s.rows - s.untimed - s.mistimed }

// measure reads the input as the job will. While a question is open, the job must hold for each answer.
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
		for j, t := range d.timings {
			found, err := in.spreadOf(d, s, t)
			switch {
			case err != nil:
				return err
			case i+j == 0:
				d.spread = found
			case len(t.fields) > 0:
				d.spread.disorders.include(&found.disorders)
				d.spread.span, d.spread.untimed, d.spread.mistimed = min(found.span, d.spread.span), max(found.untimed, d.spread.untimed), max(found.mistimed, d.spread.mistimed)
			}
		}
	}
	return nil
}

// findLeapYear sets the year of a log that has none, if an earlier one reads rows that the latest does not.
func (in *input) findLeapYear(d *draft) error {
	const leapYearsApart = 4
	for back := 1; back <= leapYearsApart && d.lacksYear && d.year == 0 && d.spread.bad.count > 0; back++ {
		earlier := *d
		earlier.year = time.Now().Year() - back
		if err := in.measure(&earlier); err != nil {
			return err
		}
		if earlier.spread.bad.count < d.spread.bad.count {
			*d = earlier
		}
	}
	return nil
}

func (in *input) spreadOf(d *draft, s source, t timing) (found spread, err error) {
	clock, err := in.compileTiming(d, s, t)
	if err != nil {
		return found, err
	}
	samples, partition := sampler{every: 1}, ""
	found.bad, err = in.scan(s, d.columns(), func(b *batch.Batch) bool {
		if found.rows += b.Len; clock == nil {
			return true
		}
		if partition != b.Origin.Partition.Name {
			partition = b.Origin.Partition.Name
			found.disorders.startPartition()
		}
		times, faults := clock.Eval(b)
		found.mistimed, found.untimed = found.mistimed+len(faults), found.untimed-len(faults)
		for row := range b.Len {
			if times.IsNull(row) {
				found.untimed++
				continue
			}
			if found.disorders.take(times.Ints[row]) {
				samples.retract()
			}
			samples.add(times.Ints[row])
		}
		return true
	})
	if err == nil && found.rows == 0 {
		err = in.errNoRows(found.bad)
	}
	// A line that is too long may have hidden the text from the first check.
	if err == nil && found.bad.count > 0 {
		err = in.checkText(s, d.columns())
	}
	found.span = samples.span()
	return found, err
}

// compileTiming returns nil for ingestion time.
func (in *input) compileTiming(d *draft, s source, t timing) (*expression.Program, error) {
	if len(t.fields) == 0 {
		return nil, nil
	}
	plan, err := in.plan(s, d.columns())
	if err != nil {
		return nil, err
	}
	program, err := expression.Compile(nil, operator.Expression(t.expression), plan.Outputs[0].Schema)
	if err != nil {
		return nil, fmt.Errorf("the time %s: %w", t.expression, err)
	}
	return program, nil
}

// sampler keeps times that are evenly spread over any number of rows.
type sampler struct {
	times       []int64
	seen, every int
	keptLast    bool
}

func (s *sampler) add(at int64) {
	if len(s.times) == mostSamples {
		for i := range mostSamples / 2 {
			s.times[i] = s.times[2*i]
		}
		s.times, s.every = s.times[:mostSamples/2], 2*s.every
	}
	if s.keptLast = s.seen%s.every == 0; s.keptLast {
		s.times = append(s.times, at)
	}
	s.seen++
}

// retract forgets the latest time.
func (s *sampler) retract() {
	if s.keptLast {
		s.times = s.times[:len(s.times)-1]
	}
}

func (s *sampler) span() time.Duration {
	if len(s.times) == 0 {
		return 0
	}
	slices.Sort(s.times)
	strays := len(s.times) / 100
	return between(s.times[strays], s.times[len(s.times)-1-strays])
}

// window returns a size that gives a screenful of windows, with several rows in each, and no finer than the times.
func (d *draft) window() time.Duration {
	wanted := d.spread.span / time.Duration(max(2, min(mostWindows, d.spread.timed()/5)))
	switch {
	case d.timings[0].precision == dayOnly:
		wanted = max(wanted, day)
	case wanted == 0:
		return time.Minute
	}
	for _, size := range []time.Duration{
		10 * time.Millisecond, 100 * time.Millisecond, time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
		time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 30 * day,
	} {
		if size >= wanted {
			return size
		}
	}
	return 365 * day
}
