package scalar

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func (s *Session) comparison(at int, name string, a, b *Expr) *Expr {
	switch equality := name == "=" || name == "<>"; {
	case equality && a.Is("ROW") && b.Is("ROW") && len(a.Args) == len(b.Args):
		// Rows that are written out go field by field, so that a null in one makes the answer unknown.
		tests := make([]*Expr, len(a.Args))
		for i := range tests {
			tests[i] = s.comparison(at, name, a.Args[i], b.Args[i])
		}
		return Connect(map[string]string{"=": "AND", "<>": "OR"}[name], tests...)
	case equality && (a.Type.IsText() && b.Type.IsNumber() || a.Type.IsNumber() && b.Type.IsText()):
		syntax.Fail(at, "%s cannot compare %s with %s, nor can it in Flink; CAST one to the other's type", name, a.Type.Name(), b.Type.Name())
	case !equality && (a.Type.IsNested() || b.Type.IsNested()):
		syntax.Fail(at, "%s cannot order %s and %s, nor can it in Flink; compare their parts", name, a.Type.Name(), b.Type.Name())
	}
	return s.operator(at, name, boolean, s.comparable(at, a, b)...)
}

// comparable converts two values so that they can be compared. Exact numbers are compared as they are, which loses no digit.
func (s *Session) comparable(at int, a, b *Expr) []*Expr {
	if a, b = s.beside(a, b.Type), s.beside(b, a.Type); a.Type.IsExact() && b.Type.IsExact() {
		return []*Expr{a, b}
	}
	values, _ := s.Unify(at, "the values that are compared", a, b)
	return values
}

// beside reads text as what it is compared with.
func (s *Session) beside(e *Expr, other sqltype.Type) *Expr {
	switch {
	case e.Type.IsText() && other.IsNumber():
		t, _ := sqltype.Common(other, sqltype.Of(sqltype.BigInt))
		return s.Convert(e, t)
	case e.Type.IsText() && (other.IsTime() || other.Kind == sqltype.Boolean):
		return s.Convert(e, other)
	}
	return e
}

func (s *Session) in(at int, value *Expr, items []*Expr) *Expr {
	var constants, tests []*Expr
	for _, item := range items {
		if value.Type.IsText() && item.Type.IsNumber() {
			item = s.Convert(item, sqltype.String)
		}
		item = s.beside(item, value.Type)
		if _, compares := sqltype.Common(value.Type, item.Type); compares && item.Kind == Constant && !item.IsNull() &&
			item.Type.Column() == value.Type.Column() && (!value.Type.IsTimestamp() || value.Type.Kind == item.Type.Kind) {
			constants = append(constants, item)
		} else {
			tests = append(tests, s.comparison(item.At, "=", value, item))
		}
	}
	if len(constants) == 1 {
		tests = append(tests, s.comparison(at, "=", value, constants[0]))
	} else if len(constants) > 1 {
		tests = append(tests, s.operator(at, "IN", boolean, slices.Insert(constants, 0, value)...))
	}
	return Connect("OR", tests...)
}
