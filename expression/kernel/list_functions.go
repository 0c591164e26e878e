package kernel

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

var errDirection = errors.New(`the order is neither "asc" nor "desc"; write one of them, in quotes`)

func listFunctions() []*Entry {
	one := takes(listT)
	return []*Entry{
		function("first", "first(list)", "The first item, or null.", one.gives(typeT, perRow(func(c *call, row int) { appendItem(c, row, 0) }))),
		function("last", "last(list)", "The last item, or null.", one.gives(typeT, perRow(func(c *call, row int) { appendItem(c, row, -1) }))),
		function("get", "get(x, i)", "The same as `x[i]`.", itemAt...),
		function("take", "take(list, n)", "The first `n` items.", takes(listT, batch.Int).gives(listT, perRow(func(c *call, row int) {
			appendSlice(c, row, 0, int(max(min(c.args[1].int(row), int64(c.args[0].count(row))), 0)))
		}))),
		function("concat", "concat(list, ...)", "The items of all the lists.", takes(listT, more{listT}).gives(listT, perRow(concatenate))),
		function("flatten", "flatten(list)", "The items of lists within lists, at any depth. Null lists are left out.",
			one.gives(rule(flatType), perRow(func(c *call, row int) {
				appendLeaves(c.out.OpenItems(), &c.args[0].Column, row&c.args[0].mask)
				c.out.EndList()
			}))),
		function("reverse", "reverse(list)", "The items, last first.", one.gives(listT, reversed)),
		function("sort", "sort(list); sort(list, \"desc\")", "The items in rising or falling order, with nulls last.",
			one.binds(listT, sorting(0)), takes(listT, batch.String).binds(listT, sorting(0))),
		function("uniq", "uniq(list)", "The first of each set of equal items, in their order. `distinct` is another name for it.", one.gives(listT, arranging(firstOfEach))).alias("distinct"),
		function("sum", "sum(list)", "The total of the numbers that are not null, or 0. Floats are added from first to last.",
			takes(batch.ListOf(batch.Int)).gives(batch.Int, perRow(func(c *call, row int) {
				total, _ := exactTotal(c.args[0], row)
				whole, fits := total.Int64()
				c.check(row, appendInt(&c.out, whole, fits, errOverflow))
			})),
			takes(batch.ListOf(batch.Float)).gives(batch.Float, perRow(addFloats)),
			takes(listOf{anyDecimal}).gives(rule(totalType), perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
				total, added := exactTotal(c.args[0], row)
				total, fits := batch.Decimal{Unscaled: total, Scale: c.args[0].Type.Item().Scale()}.Rescale(scale)
				return total, added && fits
			}))),
	}
}

func concatenate(c *call, row int) {
	for _, list := range c.args {
		for at, to := list.items(row); at < to; at++ {
			c.out.OpenItems().AppendFrom(list.Items, at)
		}
		if !c.reserve(row, 0) {
			return
		}
	}
	c.out.EndList()
}

func flatType(args []Argument) (batch.Type, error) {
	typ := args[0].Type
	for typ.Item().IsList() {
		typ = typ.Item()
	}
	return typ, nil
}

func appendLeaves(leaves, column *batch.Column, row int) {
	if !column.Type.IsList() {
		leaves.AppendFrom(column, row)
		return
	}
	for at := column.Offsets[row]; at < column.Offsets[row+1] && !column.IsNull(row); at++ {
		appendLeaves(leaves, column.Items, int(at))
	}
}

// arranging makes a kernel of a function that picks and orders a list's items, by their positions from 0.
func arranging(arrange func(c *call, row int, order []int) []int) kernel {
	return func(c *call) {
		var order []int
		list := c.args[0]
		perRow(func(c *call, row int) {
			order = order[:0]
			for position := range list.count(row) {
				order = append(order, position)
			}
			from, _ := list.items(row)
			for _, position := range arrange(c, row, order) {
				c.out.OpenItems().AppendFrom(list.Items, from+position)
			}
			c.out.EndList()
		})(c)
	}
}

var reversed = arranging(func(_ *call, _ int, order []int) []int {
	slices.Reverse(order)
	return order
})

// byItems compares positions in a row's list. Nulls come last in either direction.
func byItems(list *Vector, row, direction int) func(a, b int) int {
	from, _ := list.items(row)
	return func(a, b int) int {
		order := batch.Compare(list.Items, from+a, list.Items, from+b)
		if list.Items.IsNull(from+a) || list.Items.IsNull(from+b) {
			return order
		}
		return order * direction
	}
}

// sorting orders a list by the items of the argument at a position. A direction may follow that.
func sorting(by int) binder {
	return func(args []Argument) (kernel, error) {
		direction := 1
		if len(args) > by+1 {
			name, _ := args[by+1].text()
			if direction = map[string]int{"asc": 1, "desc": -1}[name]; direction == 0 {
				return nil, errDirection
			}
		}
		return strict(arranging(func(c *call, row int, order []int) []int {
			slices.SortStableFunc(order, byItems(c.args[by], row, direction))
			return order
		})), nil
	}
}

func firstOfEach(c *call, row int, order []int) []int {
	compare := byItems(c.args[0], row, 1)
	slices.SortStableFunc(order, compare)
	order = slices.CompactFunc(order, func(a, b int) bool { return compare(a, b) == 0 })
	slices.Sort(order)
	return order
}

// exactTotal fits if the whole total does, whatever happens on the way to it.
func exactTotal(list *Vector, row int) (total decimal.Int128, fits bool) {
	wraps := 0
	for at, to := list.items(row); at < to; at++ {
		if list.Items.IsNull(at) {
			continue
		}
		term := list.Items.Decimal(at).Unscaled
		if total, fits = total.Add(term); !fits {
			wraps += term.Sign()
		}
	}
	return total, wraps == 0
}

func addFloats(c *call, row int) {
	list, total := c.args[0], 0.0
	for at, to := list.items(row); at < to; at++ {
		if !list.Items.IsNull(at) {
			total += list.Items.Floats[at]
		}
	}
	c.out.AppendFloat(total)
}

func extremeItem(wins outcomes) kernel {
	return perRow(func(c *call, row int) {
		list, best := c.args[0], -1
		for at, to := list.items(row); at < to; at++ {
			if !list.Items.IsNull(at) && (best < 0 || beats(wins, list.Items, at, list.Items, best)) {
				best = at
			}
		}
		if best < 0 {
			c.setNull(row)
		} else {
			c.out.AppendFrom(list.Items, best)
		}
	})
}
