package kernel

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

func logicOperators() []*Entry {
	two := takes(batch.Bool, batch.Bool)
	return []*Entry{
		operation("not", "not a", "True for false, and false for true.", takes(batch.Bool).gives(batch.Bool, not)),
		operation("and", "a and b", "False if either is, even if the other is null.", two.handles(batch.Bool, connective(false))),
		operation("or", "a or b", "True if either is, even if the other is null.", two.handles(batch.Bool, connective(true))),
		operation("is null", "a == nil", "Whether `a` is null.", takes(anything).handles(batch.Bool, testNull(true))),
		operation("is not null", "a != nil", "Whether `a` has a value.", takes(anything).handles(batch.Bool, testNull(false))),
		operation("??", "a ?? b", "`a`, or `b` if `a` is null.", takes(maybeUntyped, maybeUntyped).handles(maybeUntyped, coalesce)),
	}
}

// Conditional takes a bool and two values of a type.
func Conditional(typ batch.Type) Overload {
	return Overload{Params: []batch.Type{batch.Bool, typ, typ}, Result: typ, bind: always(choose)}
}

func not(c *call) {
	out, value := c.makeInts(), c.args[0]
	for row := range out {
		out[row] = bit(value.int(row) == 0)
	}
}

// forgive leaves failed rows null. The budget is no fault of a value's, so it still counts.
func forgive(c *call) {
	value := c.args[0]
	kept := slices.DeleteFunc(slices.Clone(value.failures), func(f failure) bool { return !errors.Is(f.reason, errOverBudget) })
	c.inherit(&Vector{failures: kept}, nil)
	identity(c)
}

// connective is three-valued "and" or "or": a side with the decisive value
// settles the result, even if the other is null.
//
//go:noinline
func connective(decisive bool) kernel {
	return func(c *call) {
		out, left, right := c.makeInts(), c.args[0], c.args[1]
		settled := bit(decisive)
		if left.Nulls == nil && right.Nulls == nil && left.mask&right.mask == columnMask {
			a, b := left.Ints[:len(out)], right.Ints[:len(out)]
			for row := range out {
				out[row] = (a[row] + b[row] + settled) >> 1
			}
			return
		}
		for row := range out {
			switch {
			case left.is(row, decisive) || right.is(row, decisive):
				out[row] = settled
			case left.null(row) || right.null(row):
				out[row] = 0
				c.setNull(row)
			default:
				out[row] = 1 - settled
			}
		}
		c.inherit(left, nil)
		c.inherit(right, func(row int) bool { return !left.is(row, decisive) })
	}
}

//go:noinline
func testNull(wanted bool) kernel {
	return func(c *call) {
		out, value := c.makeInts(), c.args[0]
		for row := range out {
			out[row] = bit(value.null(row) == wanted)
		}
		c.inherit(value, nil)
	}
}

// choose is the conditional. As in SQL's CASE, a null condition takes the second branch.
func choose(c *call) {
	condition := c.args[0]
	c.inherit(condition, nil)
	merge(c, c.args[1:], func(row int) int { return int(bit(!condition.is(row, true))) })
}

// coalesce takes any number of values. One that has failed is null, but keeps its failure.
func coalesce(c *call) {
	last := len(c.args) - 1
	merge(c, c.args, func(row int) (taken int) {
		for taken < last && c.args[taken].null(row) && !c.args[taken].failed(row) {
			taken++
		}
		return taken
	})
}

// merge gives each row one of some values, and only that one can fail it.
func merge(c *call, values []*Vector, taken func(row int) int) {
	for i, value := range values {
		c.inherit(value, func(row int) bool { return taken(row) == i })
	}
	perRow(func(c *call, row int) {
		value := values[taken(row)]
		c.appendFrom(row, &value.Column, row&value.mask)
	})(c)
}
