package scalar

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// arithmetic takes one argument or two.
func (s *Session) arithmetic(at int, name string, args []*Expr) *Expr {
	if slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Type.IsTime() || arg.Type.IsInterval() }) {
		return s.timeArithmetic(at, name, args)
	}
	t := CommonType(at, "the sides of "+name, Each(args, func(e *Expr) sqltype.Type { return e.Type })...)
	switch {
	case !t.IsNumber():
		syntax.Fail(at, "%s cannot take a %s; CAST it to a number, or join text with ||", name, t.Name())
	case t.Kind == sqltype.Decimal:
		return s.operator(at, name, sqltype.Type{}, args...)
	}
	args, _ = s.Unify(at, "", args...)
	return s.operator(at, name, t, args...)
}

func (s *Session) concatenation(at int, args []*Expr) *Expr {
	return s.operator(at, "||", sqltype.String, Each(args, func(arg *Expr) *Expr { return s.Convert(arg, sqltype.String) })...)
}
