package expression

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// Types that exist only inside an expression. Both are held in Column.Ints.
const (
	durationType batch.Type = 0x40 // microseconds
	nilType      batch.Type = 0x41 // the literal nil, until its use gives it a type
)

func typeName(typ batch.Type) string {
	switch typ {
	case durationType:
		return "duration"
	case nilType:
		return "nil"
	}
	return typ.String()
}

// Row i of a vector is at i&mask, so one kernel serves columns and constants.
const (
	constantMask = 0
	columnMask   = -1
)

// vector is the value of part of an expression for every row of a batch.
type vector struct {
	batch.Column
	mask int
	// failures is in row order, and its rows are null. They travel with the
	// value so that a branch that is not taken can leave them behind.
	failures []failure
}

func (v *vector) null(row int) bool     { return v.IsNull(row & v.mask) }
func (v *vector) int(row int) int64     { return v.Ints[row&v.mask] }
func (v *vector) float(row int) float64 { return v.Floats[row&v.mask] }

// is reports whether a bool is known to have this value.
func (v *vector) is(row int, value bool) bool { return !v.null(row) && (v.int(row) != 0) == value }

// text does not copy, which is safe as long as the string does not outlast the Eval.
func (v *vector) text(row int) string { return view(v.Text(row & v.mask)) }

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// items returns where a list's items are in v.Items.
func (v *vector) items(row int) (from, to int) {
	return int(v.Offsets[row&v.mask]), int(v.Offsets[row&v.mask+1])
}

// failure is put into words only if it reaches the result.
type failure struct {
	row    int
	reason error
	call   *call
}

func (f failure) explain() error {
	values := make([]string, len(f.call.args))
	for i, arg := range f.call.args {
		if arg.Type == durationType {
			values[i] = fmt.Sprintf("%gs", float64(arg.int(f.row))/1e6)
		} else {
			values[i] = fmt.Sprintf("%.100s", arg.AppendJSON(nil, f.row&arg.mask))
		}
	}
	if len(values) == 0 {
		return fmt.Errorf("%s: %w", f.call.text, f.reason)
	}
	return fmt.Errorf("%s, given %s: %w", f.call.text, strings.Join(values, " and "), f.reason)
}

// call is one run of a kernel over a batch.
type call struct {
	text    string
	rows    int
	args    []*vector
	scratch *arena.Arena
	budget  *Budget
	// out takes a value for every row; what it holds for a null one does not matter.
	out      batch.Column
	nulls    []bool
	failures []failure
}

// kernel fills in a call's result. The makers of hot ones are marked noinline:
// once a maker is inlined, the compiler stops inlining the calls in its closure.
type kernel func(c *call)

func (c *call) isNull(row int) bool { return c.nulls != nil && c.nulls[row] }

func (c *call) setNull(row int) {
	if c.nulls == nil {
		c.nulls = make([]bool, c.rows)
	}
	c.nulls[row] = true
}

// fail ignores a row that is null already, since its arguments mean nothing.
// Rows must be failed in order.
func (c *call) fail(row int, reason error) {
	if !c.isNull(row) {
		c.setNull(row)
		c.failures = append(c.failures, failure{row, reason, c})
	}
}

// inherit takes on an argument's failures, in the rows that need its value or
// in all if needed is nil. A row keeps the first failure that it gets.
func (c *call) inherit(arg *vector, needed func(row int) bool) {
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
	c.out.Ints = arena.Make[int64](c.scratch, c.rows)
	return c.out.Ints
}

func (c *call) makeFloats() []float64 {
	c.out.Floats = arena.Make[float64](c.scratch, c.rows)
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
// It either appends one value to c.out, or calls setNull or fail.
//
//go:noinline
func perRow(step func(c *call, row int)) kernel {
	return func(c *call) {
		builds := c.out.Type == batch.String || c.out.Type.IsList()
		switch {
		case builds:
			c.out.Offsets = make([]uint32, 1, c.rows+1)
		case c.out.Type == batch.Float:
			c.out.Floats = make([]float64, 0, c.rows)
		default:
			c.out.Ints = make([]int64, 0, c.rows)
		}
		for row := range c.rows {
			if c.budget.tooSmall {
				c.setNull(row)
			}
			if !c.isNull(row) {
				step(c, row)
			}
			if builds && !c.isNull(row) && !c.affords(0) {
				c.overspend(row)
			}
			if c.isNull(row) {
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
