package logical

import (
	"math"
	"slices"
	"time"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// mostShift keeps bounds within what an interval join takes. A longer one is just a further condition.
const mostShift = 49 * 365 * 24 * int64(time.Hour/time.Microsecond)

// Shifted reads an expression as a timestamp plus some microseconds.
func Shifted(e *scalar.Expr) (base *scalar.Expr, shift int64) {
	for e.Kind == scalar.Retype && e.Args[0].Type.Kind == e.Type.Kind {
		e = e.Args[0]
	}
	if (e.Is("+") || e.Is("-")) && e.Type.IsTimestamp() && e.Args[1].Type.Kind == sqltype.DayInterval {
		if length, known := e.Args[1].Int(); known {
			if e.Is("-") {
				length = -length
			}
			if base, shift = Shifted(e.Args[0]); max(length, -length, shift+length, -shift-length) <= mostShift {
				return base, shift + length
			}
		}
	}
	return e, 0
}

// boundOf reads a comparison of a left and a right time attribute. A side that it leaves open is at the limit of an int64.
func boundOf(e *scalar.Expr, columns []Column, leftWidth int) (b Bounds, ok bool) {
	if e.Kind != scalar.Operator || !slices.Contains([]string{"=", "<", "<=", ">", ">="}, e.Name) {
		return b, false
	}
	first, firstShift := Shifted(e.Args[0])
	second, secondShift := Shifted(e.Args[1])
	one, other := ColumnOf("", first, columns), ColumnOf("", second, columns)
	if first.Kind != scalar.Column || second.Kind != scalar.Column || !one.IsTime() || one.Role != other.Role || first.Position < leftWidth == (second.Position < leftWidth) {
		return b, false
	}
	// The comparison is of first - second with this.
	edge := secondShift - firstShift
	b = Bounds{[2]*scalar.Expr{second, first}, -math.MaxInt64, math.MaxInt64}
	switch e.Name {
	case "=":
		b.Lower, b.Upper = edge, edge
	case "<":
		b.Upper = edge - 1
	case "<=":
		b.Upper = edge
	case ">":
		b.Lower = edge + 1
	case ">=":
		b.Lower = edge
	}
	if first.Position < leftWidth {
		b = Bounds{[2]*scalar.Expr{first, second}, -b.Upper, -b.Lower}
	}
	return b, true
}

// findBounds looks for two time attributes that the conditions hold together from both sides, and returns the other conditions.
func findBounds(conditions []*scalar.Expr, columns []Column, leftWidth int) (*Bounds, []*scalar.Expr) {
	var pairs []Bounds
	owners := make([]int, len(conditions))
	for i, e := range conditions {
		b, ok := boundOf(e, columns, leftWidth)
		if owners[i] = -1; !ok {
			continue
		}
		owner := slices.IndexFunc(pairs, func(known Bounds) bool {
			return known.Times[0].Position == b.Times[0].Position && known.Times[1].Position == b.Times[1].Position
		})
		if owner < 0 {
			owner, pairs = len(pairs), append(pairs, b)
		}
		owners[i], pairs[owner].Lower, pairs[owner].Upper = owner, max(pairs[owner].Lower, b.Lower), min(pairs[owner].Upper, b.Upper)
	}
	chosen := slices.IndexFunc(pairs, func(b Bounds) bool { return b.Lower > -math.MaxInt64 && b.Upper < math.MaxInt64 })
	if chosen < 0 {
		return nil, conditions
	}
	b := &pairs[chosen]
	if b.Lower > b.Upper {
		// No pair fits, as the conditions themselves will find.
		b.Lower, b.Upper = 0, 0
		return b, conditions
	}
	var rest []*scalar.Expr
	for i, e := range conditions {
		if owners[i] != chosen {
			rest = append(rest, e)
		}
	}
	return b, rest
}
