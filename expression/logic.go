package expression

import "github.com/tidemark/tidemark/batch"

func defineLogic() {
	operators.add("not", params{batch.Bool}, batch.Bool, func(c *call) {
		out, value := c.makeInts(), c.args[0]
		for row := range out {
			out[row] = bit(value.int(row) == 0)
		}
	})
	for name, decisive := range map[string]bool{"and": false, "or": true} {
		operators.addBound(name, params{batch.Bool, batch.Bool}, batch.Bool, func([]node) (kernel, error) {
			return connective(decisive), nil
		})
	}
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
	merge(c, c.args[1], c.args[2], func(row int) bool { return condition.is(row, true) })
}

func coalesce(c *call) {
	value := c.args[0]
	c.inherit(value, nil)
	merge(c, value, c.args[1], func(row int) bool { return !value.null(row) })
}

func merge(c *call, first, second *vector, takesFirst func(row int) bool) {
	c.inherit(first, takesFirst)
	c.inherit(second, func(row int) bool { return !takesFirst(row) })
	perRow(func(c *call, row int) {
		taken := second
		if takesFirst(row) {
			taken = first
		}
		c.appendFrom(row, &taken.Column, row&taken.mask)
	})(c)
}
