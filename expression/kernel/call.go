package kernel

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/internal/javaregex"
	"github.com/tidemark/tidemark/internal/jsonpath"
	"github.com/tidemark/tidemark/internal/zones"
)

// call is one run of a kernel over a batch.
type call struct {
	text   string
	rows   int
	args   []*Vector
	frame  *Frame
	budget *Budget
	// out takes a value for every row; what it holds for a null one does not matter.
	out      batch.Column
	nulls    []bool
	failures []failure
	// clocks has one for each zone that a row has needed.
	clocks []*zones.Clock
	// These are made by the first row that needs them.
	json      *jsonReader
	documents *jsonpath.Reader
	matcher   *javaregex.Matcher
}

// kernel fills in a call's result. The makers of hot ones are marked noinline:
// once a maker is inlined, the compiler stops inlining the calls in its closure.
type kernel func(c *call)

func (f *Frame) newCall(text string, result batch.Type, args []*Vector) *call {
	return &call{text: text, rows: f.rows, frame: f, budget: f.budget, args: args, out: batch.Column{Type: result}}
}

func (c *call) result() *Vector {
	c.out.Nulls = c.nulls
	return &Vector{Column: c.out, mask: columnMask, failures: c.failures}
}

func (c *call) isNull(row int) bool { return c.nulls != nil && c.nulls[row] }

func (c *call) setNull(row int) {
	if c.nulls == nil {
		c.nulls = make([]bool, c.rows)
	}
	c.nulls[row] = true
}

// fail ignores a row that is null already, since its arguments mean nothing.
func (c *call) fail(row int, reason error) {
	if !c.isNull(row) {
		c.setNull(row)
		at, _ := slices.BinarySearchFunc(c.failures, row, func(f failure, row int) int { return f.row - row })
		c.failures = slices.Insert(c.failures, at, failure{row, row, reason, c})
	}
}

// failAll is a whole kernel.
func (c *call) failAll(reason error) {
	perRow(func(c *call, row int) { c.fail(row, reason) })(c)
}

// check fails a row if there is an error, and reports whether there is none.
func (c *call) check(row int, err error) bool {
	if err != nil {
		c.fail(row, err)
	}
	return err == nil
}

// adopt makes a whole column the result, with its nulls.
func (c *call) adopt(column batch.Column) {
	c.out = column
	for row, null := range column.Nulls {
		if null {
			c.setNull(row)
		}
	}
}

// inherit takes on an argument's failures, in the rows that need its value or
// in all if needed is nil. A row keeps the first failure that it gets.
func (c *call) inherit(arg *Vector, needed func(row int) bool) {
	if len(arg.failures) == 0 {
		return
	}
	earlier := c.failures
	c.failures = make([]failure, 0, len(earlier)+len(arg.failures))
	for _, next := range arg.failures {
		for len(earlier) > 0 && earlier[0].row < next.row {
			c.failures, earlier = append(c.failures, earlier[0]), earlier[1:]
		}
		if (len(earlier) == 0 || earlier[0].row != next.row) && (needed == nil || needed(next.row)) {
			c.failures = append(c.failures, next)
			c.setNull(next.row)
		}
	}
	c.failures = append(c.failures, earlier...)
}

// makeInts and makeFloats give memory that is not cleared.
func (c *call) makeInts() []int64 {
	c.out.Ints = arena.Make[int64](c.frame.scratch, c.rows)
	return c.out.Ints
}

func (c *call) makeFloats() []float64 {
	c.out.Floats = arena.Make[float64](c.frame.scratch, c.rows)
	return c.out.Floats
}

// appendFrom adds one row of a column to the result.
func (c *call) appendFrom(row int, from *batch.Column, at int) {
	if from.IsNull(at) {
		c.setNull(row)
	} else {
		c.out.AppendFrom(from, at)
	}
}

// strict makes a kernel's result null, or failed, wherever an argument is.
//
//go:noinline
func strict(run kernel) kernel {
	return func(c *call) {
		for _, arg := range c.args {
			if arg.Nulls == nil {
				continue
			}
			for row := range c.rows {
				if arg.Nulls[row&arg.mask] {
					c.setNull(row)
				}
			}
		}
		run(c)
		for _, arg := range c.args {
			c.inherit(arg, nil)
		}
	}
}

// perRow makes a kernel of a step, which sees only rows that are not null yet.
// It either appends one value to c.out, or calls setNull or fail, which drops
// any part of a nested value that it has appended.
//
//go:noinline
func perRow(step func(c *call, row int)) kernel {
	return func(c *call) {
		layout := c.out.Type.Layout()
		builds, nested, room := layout >= batch.InBytes, layout >= batch.InItems, c.room()
		switch layout {
		case batch.InInts:
			c.out.Ints = make([]int64, 0, c.rows)
		case batch.InFloats:
			c.out.Floats = make([]float64, 0, c.rows)
		case batch.InWides:
			c.out.Wides = make([]batch.Int128, 0, c.rows)
		case batch.InBytes, batch.InItems:
			c.out.Offsets = make([]uint32, 1, c.rows+1)
		case batch.InFields:
		}
		for row := range c.rows {
			if c.budget.tooSmall {
				c.setNull(row)
			}
			if !c.isNull(row) {
				step(c, row)
			}
			if builds && !c.isNull(row) && (len(c.out.Bytes) > room || nested && !c.affords(0)) {
				c.overspend(row)
			}
			if c.isNull(row) {
				if builds {
					c.out.Truncate(row)
				}
				c.out.AppendNull()
			}
		}
		c.budget.spent += builtBytes(&c.out)
	}
}

func bit(value bool) int64 {
	if value {
		return 1
	}
	return 0
}
