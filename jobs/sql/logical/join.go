package logical

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// JoinKind is a job file's word for which rows a join gives.
type JoinKind string

// Every kind of join. Semi and Anti have no right columns.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
)

// KeepsUnmatched reports whether a row of one side, 0 or 1, is a result if it has no partner.
func (k JoinKind) KeepsUnmatched(side int) bool {
	return k == Full || side == 0 && (k == Left || k == Anti) || side == 1 && k == Right
}

// Join pairs the rows of two inputs. Its Condition may be nil.
type Join struct {
	Kind      JoinKind
	Condition *scalar.Expr
	// AsOf, if set, is the left column at whose time the right input is looked at. Once the right input is all the
	// versions of its rows, VersionTime and VersionKey are their time and what they are versions of.
	AsOf, VersionTime *scalar.Expr
	VersionKey        []*scalar.Expr
	Forget            time.Duration
	Session           *scalar.Session
}

func (j Join) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	for _, e := range []**scalar.Expr{&j.Condition, &j.AsOf, &j.VersionTime} {
		if *e != nil {
			*e = change(*e)
		}
	}
	j.VersionKey = scalar.Each(j.VersionKey, change)
	return j
}

func (j Join) Describe(show func(*scalar.Expr) string) string {
	text := fmt.Sprintf("Join %s", j.Kind)
	if j.AsOf != nil {
		text += " as of " + show(j.AsOf)
	}
	if j.VersionTime != nil {
		text += fmt.Sprintf(" with versions of %s by %s", showAll(show, j.VersionKey), show(j.VersionTime))
	}
	if j.Condition != nil {
		text += " on " + show(j.Condition)
	}
	return text + showForget(j.Forget)
}

func (j Join) columns(inputs []*Node) (columns []Column) {
	terms := j.Terms(inputs)
	for side, input := range inputs {
		if side == 1 && (j.Kind == Semi || j.Kind == Anti) {
			break
		}
		optional := j.Kind.KeepsUnmatched(1 - side)
		own := withoutRoles(input.Columns, func(c Column) bool {
			switch {
			case j.AsOf != nil:
				return side == 1 || isBound(c)
			case terms.Window != nil:
				return optional || c.Shape == nil
			}
			// Its condition may yet come from a WHERE, and the rewrites then work out the columns anew.
			return isBound(c) || terms.Bounds == nil && j.Kind != Inner
		})
		for i := range own {
			own[i].Type.NotNull = own[i].Type.NotNull && !optional
		}
		columns = append(columns, own...)
	}
	return columns
}

// Terms is a join's condition, taken apart.
type Terms struct {
	// Keys has the pairs of a left and a right value that must be equal.
	Keys [][2]*scalar.Expr
	// Window is set if they include the bounds of equal windows. Otherwise there may be Bounds.
	Window *Shape
	Bounds *Bounds
	// Rest may be nil.
	Rest *scalar.Expr
}

// Bounds are the least and the most microseconds by which a right time attribute may exceed a left one.
type Bounds struct {
	Times        [2]*scalar.Expr
	Lower, Upper int64
}

// Side returns 0 or 1 if an expression reads only that input, and otherwise -1.
func Side(e *scalar.Expr, inputs []*Node) int {
	switch read := scalar.Columns(e); {
	case len(read) == 0 || e.Volatile:
		return -1
	case read[len(read)-1] < len(inputs[0].Columns):
		return 0
	case read[0] >= len(inputs[0].Columns):
		return 1
	}
	return -1
}

// Terms takes the join's condition apart.
func (j Join) Terms(inputs []*Node) (t Terms) {
	columns, rest := columnsOf(inputs), scalar.Conjuncts(j.Condition)
	if t.Window = sharedWindow(rest, inputs); t.Window == nil && j.AsOf == nil {
		t.Bounds, rest = findBounds(rest, columns, len(inputs[0].Columns))
	}
	t.Rest = scalar.Connect("AND", slices.DeleteFunc(rest, func(e *scalar.Expr) bool {
		pair, ok := equality(e, inputs)
		if ok {
			t.Keys = append(t.Keys, pair)
		}
		return ok
	})...)
	return t
}

func equality(e *scalar.Expr, inputs []*Node) (pair [2]*scalar.Expr, ok bool) {
	if !e.Is("=") {
		return pair, false
	}
	first, second := Side(e.Args[0], inputs), Side(e.Args[1], inputs)
	if first < 0 || second != 1-first {
		return pair, false
	}
	return [2]*scalar.Expr{e.Args[first], e.Args[second]}, true
}

func sharedWindow(conditions []*scalar.Expr, inputs []*Node) *Shape {
	var bounds []*scalar.Expr
	columns := columnsOf(inputs)
	for _, e := range conditions {
		if pair, ok := equality(e, inputs); ok {
			if left, right := ColumnOf("", pair[0], columns), ColumnOf("", pair[1], columns); isBound(left) && left.Role == right.Role && *left.Shape == *right.Shape {
				bounds = append(bounds, pair[0])
			}
		}
	}
	return ByWindow(bounds, columns)
}
