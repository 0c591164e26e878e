package scalar

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// arithmetic takes one argument or two. An Operator that has its result's type as a setting is written as a function.
func (s *Session) arithmetic(at int, name string, args []*Expr) *Expr {
	if slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Type.IsTime() || arg.Type.IsInterval() }) {
		return s.timeArithmetic(at, name, args)
	}
	if len(args) == 1 {
		return s.signed(at, name, args[0])
	}
	t, ok := sqltype.Arithmetic(name, args[0].Type, args[1].Type)
	if !ok {
		remedy := "CAST each side to a number, or join text with ||"
		if args[0].Type.IsNumber() && args[1].Type.IsNumber() {
			remedy = "CAST each side to a DECIMAL or an integer"
		}
		syntax.Fail(at, "%s cannot take %s and %s; %s", name, args[0].Type.Name(), args[1].Type.Name(), remedy)
	}
	args = Each(args, func(arg *Expr) *Expr {
		switch {
		case t.IsApproximate():
			return s.Convert(arg, t)
		case t.Kind == sqltype.Decimal && arg.Type.IsInteger() && arg.Type.Kind != sqltype.BigInt:
			// The kernels check nothing if the types show that the result fits.
			return s.Convert(arg, arg.Type.AsDecimal())
		}
		return arg
	})
	if t.Kind == sqltype.Double && name != "/" {
		return s.operator(at, name, t, args...)
	}
	return s.compile(Expr{Kind: Operator, Name: name, Type: t, At: at, Args: args, Settings: []string{t.Name()}})
}

func (s *Session) signed(at int, sign string, e *Expr) *Expr {
	switch {
	case !e.Type.IsNumber() && e.Type.Kind != sqltype.Null:
		syntax.Fail(at, "%s cannot take a %s; CAST it to a number", sign, e.Type.Name())
	case sign == "+":
		return e
	case e.Type.IsInteger():
		return s.arithmetic(at, "*", []*Expr{e, NewInt(at, e.Type, -1)})
	}
	return s.operator(at, sign, e.Type, e)
}

func (s *Session) concatenation(at int, args []*Expr) *Expr {
	a, b := args[0].Type, args[1].Type
	t, _ := sqltype.Common(a, b)
	if !t.IsText() && !t.IsBytes() {
		syntax.Fail(at, "|| cannot take %s and %s; CAST each side to a STRING, or join arrays with ARRAY_CONCAT", a.Name(), b.Name())
	}
	args = Each(args, func(arg *Expr) *Expr {
		if arg.Type.Kind == sqltype.Null {
			return s.Convert(arg, t)
		}
		return arg
	})
	if t.Precision = min(a.Precision+b.Precision, sqltype.Unlimited); a.Kind == b.Kind && t.Precision < sqltype.Unlimited {
		t.Kind = a.Kind
	}
	return s.operator(at, "||", t, args...)
}
