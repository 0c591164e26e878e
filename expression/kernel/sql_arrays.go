package kernel

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errSeveralItems = errors.New("the array has more than one item; take the first with a[1]")

func sqlArrayFunctions() []*Entry {
	one, two, withItem := takes(listT), takes(listT, listT), takes(listT, typeT)
	truth, bigint := sqltype.Of(sqltype.Boolean), sqltype.Of(sqltype.BigInt)
	item := func(call SQLCall) (Typing, error) {
		typing, err := ofCollection(sqltype.Type.Item, sqltype.Array)(call)
		typing.Result.NotNull = false
		return typing, err
	}
	sorted := arranging(sortForSQL)
	joined := buildText(join)
	return []*Entry{
		sqlFunction("ELEMENT", "ELEMENT(array)", "The only item, or null if there is none. More than one is an error.", item, one.gives(typeT, perRow(onlyItem))),
		sqlFunction("ARRAY_CONTAINS", "ARRAY_CONTAINS(array, x)", "Whether an item is `x`. Here and below, a null equals a null.", withItemRule(&truth, false),
			withItem.handles(batch.Bool, takingNullItem(perRow(func(c *call, row int) { c.out.AppendBool(positionOfItem(c, row) > 0) })))),
		sqlFunction("ARRAY_POSITION", "ARRAY_POSITION(array, x)", "Where `x` first is, counting from 1, or 0. Null if `x` is.", withItemRule(new(sqltype.Of(sqltype.Int)), true),
			withItem.gives(batch.Int, perRow(func(c *call, row int) { c.out.AppendInt(int64(positionOfItem(c, row))) }))),
		sqlFunction("ARRAY_APPEND", "ARRAY_APPEND(array, x)", "With `x` at the end.", withItemRule(nil, false), withItem.handles(listT, addingItem(false))),
		sqlFunction("ARRAY_PREPEND", "ARRAY_PREPEND(array, x)", "With `x` at the start.", withItemRule(nil, false), withItem.handles(listT, addingItem(true))),
		sqlFunction("ARRAY_REMOVE", "ARRAY_REMOVE(array, x)", "Without the items that are `x`.", withItemRule(nil, false),
			withItem.handles(listT, takingNullItem(arranging(func(c *call, row int, order []int) []int {
				return slices.DeleteFunc(order, func(position int) bool { return isItem(c, row, position) })
			})))),
		sqlFunction("ARRAY_CONCAT", "ARRAY_CONCAT(array, ...)", "The items of all the arrays.", ofCollections(sqltype.Array, 0),
			takes(listT, more{listT}).gives(listT, perRow(concatenate))),
		sqlFunction("ARRAY_DISTINCT", "ARRAY_DISTINCT(array)", "The first of each set of equal items, in their order.", ofCollections(sqltype.Array, 1),
			one.gives(listT, arranging(firstOfEach))),
		sqlFunction("ARRAY_UNION", "ARRAY_UNION(a, b)", "The distinct items of `a` and then `b`.", ofCollections(sqltype.Array, 2), two.handles(listT, uniteArrays)),
		sqlFunction("ARRAY_INTERSECT", "ARRAY_INTERSECT(a, b)", "The distinct items of `a` that are in `b`.", ofCollections(sqltype.Array, 2), two.gives(listT, keepingShared(true))),
		sqlFunction("ARRAY_EXCEPT", "ARRAY_EXCEPT(a, b)", "The distinct items of `a` that are not in `b`.", ofCollections(sqltype.Array, 2), two.gives(listT, keepingShared(false))),
		sqlFunction("ARRAY_REVERSE", "ARRAY_REVERSE(array)", "The items, last first.", ofCollections(sqltype.Array, 1), one.gives(listT, reversed)),
		sqlFunction("ARRAY_SLICE", "ARRAY_SLICE(array, from); ARRAY_SLICE(array, from, to)", "The items from one position to another, both included. -1 is the last, and 0 is the same as 1.",
			arrayAndRule(1, bigint, bigint),
			takes(listT, batch.Int).gives(listT, perRow(sliceForSQL)), takes(listT, batch.Int, batch.Int).gives(listT, perRow(sliceForSQL))),
		sqlFunction("ARRAY_SORT", "ARRAY_SORT(array); ARRAY_SORT(array, rising); ARRAY_SORT(array, rising, nulls_first)", "The items in order. A null is the lowest, unless the third argument says where it goes.",
			arrayAndRule(0, truth, truth),
			one.gives(listT, sorted), takes(listT, batch.Bool).gives(listT, sorted), takes(listT, batch.Bool, batch.Bool).gives(listT, sorted)),
		sqlFunction("ARRAY_MAX", "ARRAY_MAX(array)", "The greatest item that is not null, or null.", item, one.gives(typeT, extremeItem(greater))),
		sqlFunction("ARRAY_MIN", "ARRAY_MIN(array)", "The least, likewise.", item, one.gives(typeT, extremeItem(less))),
		sqlFunction("ARRAY_JOIN", "ARRAY_JOIN(array, separator); ARRAY_JOIN(array, separator, s)", "An array of text as one text. Null items are left out, or written as `s`.",
			sqlTakes(sqltype.String, 2, sqltype.ArrayOf(sqltype.String), sqltype.String, sqltype.String),
			takes(stringList, batch.String).gives(batch.String, joined), takes(stringList, batch.String, batch.String).gives(batch.String, joined)),
	}
}

// withItemRule types a function of an array and an item. A nil result is the array's type.
func withItemRule(result *sqltype.Type, nullIfItemIs bool) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) != 2 || call.Args[0].Type.Kind != sqltype.Array {
			return Typing{}, call.mismatch()
		}
		item, ok := sqltype.Widest(call.Args[0].Type.Item(), call.Args[1].Type)
		if !ok {
			return Typing{}, call.mismatch()
		}
		typing := Typing{Params: []sqltype.Type{sqltype.ArrayOf(item), item}, Result: sqltype.ArrayOf(item)}
		if result != nil {
			typing.Result = *result
		}
		typing.Result.NotNull = call.Args[0].Type.NotNull && (!nullIfItemIs || call.NeverNull())
		return typing, nil
	}
}

// arrayAndRule is sqlTakes for a function that gives an array like its first argument.
func arrayAndRule(required int, others ...sqltype.Type) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) == 0 || call.Args[0].Type.Kind != sqltype.Array {
			return Typing{}, call.mismatch()
		}
		array := call.Args[0].Type
		return sqlTakes(array, 1+required, append([]sqltype.Type{array}, others...)...)(call)
	}
}

// takingNullItem is strict, but for a null second argument.
func takingNullItem(run kernel) kernel {
	return func(c *call) {
		for _, arg := range c.args {
			c.inherit(arg, nil)
		}
		for row := range c.rows {
			if c.args[0].null(row) {
				c.setNull(row)
			}
		}
		run(c)
	}
}

func onlyItem(c *call, row int) {
	if c.args[0].count(row) > 1 {
		c.fail(row, errSeveralItems)
	} else {
		appendItem(c, row, 0)
	}
}

func isItem(c *call, row, position int) bool {
	first, _ := c.args[0].items(row)
	return batch.Compare(c.args[0].Items, first+position, &c.args[1].Column, row&c.args[1].mask) == 0
}

func positionOfItem(c *call, row int) int {
	for position := range c.args[0].count(row) {
		if isItem(c, row, position) {
			return position + 1
		}
	}
	return 0
}

func addingItem(atStart bool) kernel {
	return takingNullItem(perRow(func(c *call, row int) {
		array, item, items := c.args[0], c.args[1], c.out.OpenItems()
		if atStart {
			items.AppendFrom(&item.Column, row&item.mask)
		}
		for at, to := array.items(row); at < to; at++ {
			items.AppendFrom(array.Items, at)
		}
		if !atStart {
			items.AppendFrom(&item.Column, row&item.mask)
		}
		c.out.EndList()
	}))
}

func uniteArrays(c *call) {
	both := c.frame.newCall(c.text, c.out.Type, c.args)
	strict(perRow(concatenate))(both)
	c.args = []*Vector{both.result()}
	strict(arranging(firstOfEach))(c)
}

// keepingShared keeps the distinct items of the first array that are in the second, or those that are not.
func keepingShared(wanted bool) kernel {
	return func(c *call) {
		a, b := c.args[0], c.args[1]
		var sorted []int
		arranging(func(c *call, row int, order []int) []int {
			sorted = sorted[:0]
			for at, to := b.items(row); at < to; at++ {
				sorted = append(sorted, at)
			}
			slices.SortFunc(sorted, func(i, j int) int { return batch.Compare(b.Items, i, b.Items, j) })
			first, _ := a.items(row)
			return slices.DeleteFunc(firstOfEach(c, row, order), func(position int) bool {
				_, found := slices.BinarySearchFunc(sorted, first+position, func(i, j int) int { return batch.Compare(b.Items, i, a.Items, j) })
				return found != wanted
			})
		})(c)
	}
}

func sliceForSQL(c *call, row int) {
	count := int64(c.args[0].count(row))
	position := func(n int64) int64 {
		if n < 0 {
			n += count + 1
		}
		return n + bit(n == 0)
	}
	from, to := max(position(c.args[1].int(row)), 1)-1, count
	if len(c.args) > 2 {
		to = min(position(c.args[2].int(row)), count)
	}
	if from >= to {
		c.out.EndList()
	} else {
		appendSlice(c, row, int(from), int(to))
	}
}

func sortForSQL(c *call, row int, order []int) []int {
	rising := len(c.args) < 2 || c.args[1].is(row, true)
	slices.SortStableFunc(order, byItems(c.args[0], row, int(2*bit(rising)-1)))
	if len(c.args) < 3 && rising || len(c.args) == 3 && c.args[2].is(row, true) {
		first, _ := c.args[0].items(row)
		if values := slices.IndexFunc(order, func(position int) bool { return c.args[0].Items.IsNull(first + position) }); values > 0 {
			slices.Reverse(order[:values])
			slices.Reverse(order)
		}
	}
	return order
}
