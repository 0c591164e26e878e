package batch

import (
	"bytes"
	"cmp"
	"math"
)

// Compare orders row i of a and row j of b, which have the same type. A null comes after
// every value and equals another null. Lists, maps and structs go by their parts, in order.
func Compare(a *Column, i int, b *Column, j int) int { return compare(a, i, b, j, false) }

// CompareRows orders row i of a and row j of b by their columns in order.
func CompareRows(a []Column, i int, b []Column, j int) int { return compareRows(a, i, b, j, false) }

// BreakTie orders row i of a and row j of b, which have one schema and would
// otherwise come in any order: by position, then by their columns, and last with -0 before 0.
func BreakTie(a *Batch, i int, b *Batch, j int) int {
	if order := a.Position(i).Compare(b.Position(j)); order != 0 {
		return order
	}
	if order := CompareRows(a.Columns, i, b.Columns, j); order != 0 {
		return order
	}
	return compareRows(a.Columns, i, b.Columns, j, true)
}

func compareRows(a []Column, i int, b []Column, j int, signedZeros bool) int {
	for column := range a {
		if order := compare(&a[column], i, &b[column], j, signedZeros); order != 0 {
			return order
		}
	}
	return 0
}

func compare(a *Column, i int, b *Column, j int, signedZeros bool) (order int) {
	switch aNull, bNull := a.IsNull(i), b.IsNull(j); {
	case aNull && bNull:
		return 0
	case aNull:
		return 1
	case bNull:
		return -1
	}
	switch a.Type.Layout() {
	case InInts:
		order = cmp.Compare(a.Ints[i], b.Ints[j])
	case InFloats:
		x, y := a.Floats[i], b.Floats[j]
		if signedZeros && x == 0 && y == 0 {
			x, y = math.Copysign(1, x), math.Copysign(1, y)
		}
		order = cmp.Compare(x, y)
	case InWides:
		order = a.Wides[i].Compare(b.Wides[j])
	case InBytes:
		order = bytes.Compare(a.Text(i), b.Text(j))
	case InItems:
		left, right := a.Offsets[i], b.Offsets[j]
		for ; order == 0 && left < a.Offsets[i+1] && right < b.Offsets[j+1]; left, right = left+1, right+1 {
			order = compare(a.Items, int(left), b.Items, int(right), signedZeros)
		}
		order = cmp.Or(order, cmp.Compare(a.Offsets[i+1]-left, b.Offsets[j+1]-right))
	case InFields:
		order = compareRows(a.Fields, i, b.Fields, j, signedZeros)
	}
	return order
}
