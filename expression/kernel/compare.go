package kernel

import (
	"math"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// outcomes is a set of the ways in which two values can stand to each other.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered // one is NaN
)

var comparisons = map[string]outcomes{
	"==": equal, "!=": less | greater | unordered,
	"<": less, "<=": less | equal, ">": greater, ">=": greater | equal,
}

func comparisonOperators() []*Entry {
	comparison := func(name, doc string) *Entry {
		run := compare(comparisons[name])
		return operation(name, "a "+name+" b", doc,
			twoInts.gives(batch.Bool, run),
			twoFloats.gives(batch.Bool, run),
			takes(batch.Int, batch.Float).gives(batch.Bool, run),
			takes(batch.Float, batch.Int).gives(batch.Bool, run),
			takes(exactNumber, exactNumber).gives(batch.Bool, compareDecimals(comparisons[name])),
			takes(typeT, typeT).gives(batch.Bool, run))
	}
	return []*Entry{
		comparison("==", "Equal. Lists, maps and structs are equal if all their parts are, and there a null equals a null."),
		comparison("!=", "Not equal."),
		comparison("<", "Less. Strings and bytes go by their bytes, and lists, maps and structs by their parts in order. Two structs must list their fields in one order.").ordering(),
		comparison("<=", "Less or equal.").ordering(),
		comparison(">", "Greater.").ordering(),
		comparison(">=", "Greater or equal.").ordering(),
	}
}

//go:noinline
func compare(accepted outcomes) kernel {
	return func(c *call) {
		out, a, b := c.makeInts(), c.args[0], c.args[1]
		a, b = matchFloat(a, b), matchFloat(b, a)
		switch {
		case a.Type == batch.Float && b.Type == batch.Float:
			compareNumbers(out, a.Floats, a.mask, b.Floats, b.mask, accepted)
		case a.Type == b.Type && len(a.Ints) > 0:
			compareNumbers(out, a.Ints, a.mask, b.Ints, b.mask, accepted)
		case a.Type == batch.String && (accepted&less == 0) == (accepted&greater == 0):
			for row := range out {
				out[row] = bit((a.text(row) == b.text(row)) == (accepted == equal))
			}
		default:
			for row := range out {
				out[row] = bit(orderRows(&a.Column, row&a.mask, &b.Column, row&b.mask)&accepted != 0)
			}
		}
	}
}

// matchFloat turns an int constant beside a float into a float if that loses
// nothing, so that temp > 30 takes the fast loop.
func matchFloat(v, other *Vector) *Vector {
	if other.Type != batch.Float || v.Type != batch.Int || v.mask != constantMask || v.int(0) < -1<<53 || v.int(0) > 1<<53 {
		return v
	}
	return &Vector{Column: batch.Column{Type: batch.Float, Floats: []float64{float64(v.int(0))}}, mask: constantMask}
}

func compareNumbers[T int64 | float64](out []int64, a []T, aMask int, b []T, bMask int, accepted outcomes) {
	if aMask == columnMask && bMask == constantMask && compareWithConstant(out, a[:len(out)], b[0], accepted) {
		return
	}
	for row := range out {
		out[row] = bit(order(a[row&aMask], b[row&bMask])&accepted != 0)
	}
}

// order has no branch for the processor to guess wrong.
func order[T int | int64 | float64](a, b T) outcomes {
	known := bit(a < b) | bit(a == b)<<1 | bit(a > b)<<2
	return outcomes(known | bit(known == 0)<<3)
}

func orderRows(a *batch.Column, i int, b *batch.Column, j int) outcomes {
	switch {
	case a.Type == batch.String:
		return order(strings.Compare(view(a.Text(i)), view(b.Text(j))), 0)
	case a.Type == batch.Float && b.Type == batch.Float:
		return order(a.Floats[i], b.Floats[j])
	case a.Type == batch.Float:
		whole, fraction := exactly(b.Ints[j], a.Floats[i])
		return order(fraction, whole)
	case b.Type == batch.Float:
		return order(exactly(a.Ints[i], b.Floats[j]))
	}
	return order(batch.Compare(a, i, b, j), 0)
}

// exactly returns two floats that stand to each other as whole does to number,
// though a float cannot hold every int.
func exactly(whole int64, number float64) (float64, float64) {
	switch {
	case float64(whole) != number:
		return float64(whole), number
	case number >= math.MaxInt64:
		return 0, 1
	}
	return float64(whole - int64(number)), 0
}
