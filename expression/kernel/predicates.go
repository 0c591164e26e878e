package kernel

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// predicateFunctions take a list, and then a list of what a predicate gave for each of its items.
func predicateFunctions() []*Entry {
	tested := takes(listT, batch.ListOf(batch.Bool))
	entries := []*Entry{
		function("map", "map(list, value)", "A list of the [predicate's](#predicates) value for each item.",
			takes(listT, listOf{typeV}).gives(listOf{typeV}, func(c *call) {
				c.args = c.args[1:]
				identity(c)
			})),
		function("filter", "filter(list, condition)", "The items for which it is true.", tested.gives(listT, arranging(func(c *call, row int, order []int) []int {
			return slices.DeleteFunc(order, func(position int) bool { return !verdictIs(c, row, position, true) })
		}))),
		function("all", "all(list, condition)", "False if it is false for an item. Otherwise null if it is null for one, or else true.", tested.gives(batch.Bool, quantifier(false, false))),
		function("any", "any(list, condition)", "True if it is true for an item. Otherwise null if it is null for one, or else false.", tested.gives(batch.Bool, quantifier(true, true))),
		function("none", "none(list, condition)", "The same as `not any(list, condition)`.", tested.gives(batch.Bool, quantifier(true, false))),
		function("find", "find(list, condition)", "The first item for which it is true, or null.", tested.gives(typeT, finding(func(c *call, row, position int) {
			appendItem(c, row, int64(position))
		}))),
		function("findIndex", "findIndex(list, condition)", "That item's position, or null.", tested.gives(batch.Int, finding(func(c *call, _, position int) {
			c.out.AppendInt(int64(position))
		}))),
		function("sortBy", "sortBy(list, value); sortBy(list, value, \"desc\")", "The items in the order of a value. Those that tie keep their order.",
			takes(listT, listOf{typeK}).binds(listT, sorting(1)), takes(listT, listOf{typeK}, batch.String).binds(listT, sorting(1))),
	}
	for _, entry := range entries {
		entry.Predicate = true
	}
	return entries
}

func verdictIs(c *call, row, position int, wanted bool) bool {
	from, _ := c.args[1].items(row)
	verdicts := c.args[1].Items
	return !verdicts.IsNull(from+position) && (verdicts.Ints[from+position] != 0) == wanted
}

// quantifier gives a result as soon as an item has the decisive verdict.
func quantifier(decisive, result bool) kernel {
	return perRow(func(c *call, row int) {
		unknown := false
		for position := range c.args[1].count(row) {
			if verdictIs(c, row, position, decisive) {
				c.out.AppendBool(result)
				return
			}
			unknown = unknown || !verdictIs(c, row, position, !decisive)
		}
		if unknown {
			c.setNull(row)
		} else {
			c.out.AppendBool(!result)
		}
	})
}

func finding(found func(c *call, row, position int)) kernel {
	return perRow(func(c *call, row int) {
		for position := range c.args[1].count(row) {
			if verdictIs(c, row, position, true) {
				found(c, row, position)
				return
			}
		}
		c.setNull(row)
	})
}
