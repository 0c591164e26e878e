package over

import (
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/state"
)

// folds are some calls whose accumulators have the same cells.
type folds struct {
	store *state.Store
	calls []call
	// positions has the place of each among the spec's.
	positions []int
	// stored names the columns of a cell, and starts says where each call's begin.
	stored batch.Schema
	starts []int
	grows  bool
	// numbered is set if any goes by the order of rows.
	numbered bool
}

func (o *over) foldsBy(wanted method) folds {
	f := folds{store: o.store}
	for position, c := range o.calls {
		if c.method != wanted {
			continue
		}
		f.calls, f.positions, f.starts = append(f.calls, c), append(f.positions, position), append(f.starts, len(f.stored))
		f.grows, f.numbered = f.grows || c.Grows(), f.numbered || c.BreaksTies
		for i, column := range c.New().Save(nil) {
			f.stored = append(f.stored, batch.Field{Name: o.editions[position].Name + " " + strconv.Itoa(i), Type: column.Type})
		}
	}
	f.starts = append(f.starts, len(f.stored))
	return f
}

// inputs gives each call its arguments. The rows' numbers stand for their times and positions, so that calls follow the operator's order.
func (f *folds) inputs(arguments []batch.Column, numbers []int64) []aggregate.Input {
	rows := &batch.Batch{Len: len(numbers), Times: numbers, Columns: arguments}
	if f.numbered {
		rows.Origin.Positions = make([]batch.Position, len(numbers))
		for row, number := range numbers {
			rows.Origin.Positions[row].Row = number + 1
		}
	}
	inputs, serial := make([]aggregate.Input, len(f.calls)), f.store.Serials(len(numbers))
	for i, c := range f.calls {
		inputs[i] = aggregate.Input{Rows: rows, Args: rows.Pick(c.args), Serial: serial}
	}
	rows.Columns = nil
	return inputs
}

// cells has an accumulator for each of some folds. A cell cannot be emptied, so those that are needed are copied once most are not.
type cells struct {
	*folds
	of    []aggregate.Accumulator
	count int32
}

func newCells(f *folds) cells {
	c := cells{folds: f}
	for _, call := range f.calls {
		c.of = append(c.of, call.New())
	}
	return c
}

// reserve returns the first of some new cells, which can be used after grow.
func (c *cells) reserve(count int) int32 {
	c.count += int32(count)
	return c.count - int32(count)
}

func (c *cells) grow() {
	for _, a := range c.of {
		a.Grow(int(c.count))
	}
}

func (c *cells) reset() {
	for _, a := range c.of {
		a.Reset()
	}
	c.count = 0
}

func (c *cells) add(into []int32, inputs []aggregate.Input, rows []int32) error {
	for i := 0; i < len(c.of) && len(rows) > 0; i++ {
		if err := c.of[i].Add(into, &inputs[i], rows); err != nil {
			return operator.At("aggregate", c.calls[i].user).Errorf("aggregate %s: %w", c.calls[i].user, err)
		}
	}
	return nil
}

func (c *cells) combine(p *pairs, from *cells) {
	for i := 0; i < len(c.of) && len(p.into) > 0; i++ {
		c.of[i].Combine(p.into, from.of[i], p.from)
	}
	p.into, p.from = p.into[:0], p.from[:0]
}

func (c *cells) save(which []int32) (saved []batch.Column) {
	for _, a := range c.of {
		saved = append(saved, a.Save(which)...)
	}
	return saved
}

func (c *cells) load(into []int32, saved []batch.Column, rows []int32) error {
	for i := 0; i < len(c.of) && len(rows) > 0; i++ {
		if err := c.of[i].Load(into, saved[c.starts[i]:c.starts[i+1]], rows); err != nil {
			return err
		}
	}
	return nil
}

// pairs lists cells that are to be combined. Doing so empties it.
type pairs struct{ into, from []int32 }

func (p *pairs) add(into, from int32) { p.into, p.from = append(p.into, into), append(p.from, from) }

// chain is some cells in a row, which may run backwards.
type chain struct{ first, length, direction int32 }

// scan adds to each cell of some chains all that come before it. This is Brent and Kung's method: it
// takes two Combines for a cell, in a few calls, and no call reads a cell that it changes.
func (c *cells) scan(chains []chain, p *pairs) {
	var longest int32
	for _, each := range chains {
		longest = max(longest, each.length)
	}
	round := func(first, distance int32) {
		for _, each := range chains {
			for at := first; at < each.length; at += 2 * distance {
				p.add(each.first+at*each.direction, each.first+(at-distance)*each.direction)
			}
		}
		c.combine(p, c)
	}
	distance := int32(1)
	for ; 2*distance <= longest; distance *= 2 {
		round(2*distance-1, distance)
	}
	for distance /= 2; distance > 0; distance /= 2 {
		round(3*distance-1, distance)
	}
}
