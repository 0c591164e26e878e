package scalar

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Cast converts as CAST does.
func (s *Session) Cast(at int, e *Expr, to sqltype.Type) *Expr { return s.cast(at, e, to, false) }

// Convert is Cast for a conversion that the script does not spell out.
func (s *Session) Convert(e *Expr, to sqltype.Type) *Expr { return s.cast(e.At, e, to, true) }

func (s *Session) cast(at int, e *Expr, to sqltype.Type, implicit bool) *Expr {
	from := e.Type
	switch to = to.WithNotNull(from.NotNull); {
	// A time attribute that is cast outright is a plain timestamp, even of the same type.
	case from.Same(to) && (implicit || !from.IsTimestamp()):
		return e
	case e.IsNull():
		return NewNull(at, to)
	case holdsAsItIs(from, to) && e.Kind == Constant:
		return NewConstant(at, to, *e.Value)
	case holdsAsItIs(from, to):
		return New(Expr{Kind: Retype, Type: to, At: at, Args: []*Expr{e}, Implicit: implicit})
	}
	settings := []string{from.Name(), to.Name()}
	if from.Holds(sqltype.TimestampLTZ) || to.Holds(sqltype.TimestampLTZ) {
		settings = append(settings, s.Zone)
	}
	return s.compile(Expr{Kind: Call, Name: "CAST", Type: to, At: at, Args: []*Expr{e}, Settings: settings, Implicit: implicit})
}

func (s *Session) tryCast(at int, e *Expr, to sqltype.Type) *Expr {
	return s.compile(Expr{Kind: Call, Name: "try", Type: to.WithNotNull(false), At: at, Args: []*Expr{s.Cast(at, e, to)}})
}

// holdsAsItIs reports whether a cast changes no value. As in Flink, a cast to CHAR or VARCHAR does pad and trim.
func holdsAsItIs(from, to sqltype.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger(), from.Kind == sqltype.Float && to.Kind == sqltype.Double:
		return from.Kind <= to.Kind
	case from.IsText() && to.Kind == sqltype.VarChar, from.IsBytes() && to.Kind == sqltype.VarBinary, from.IsTime() && from.Kind == to.Kind:
		return from.Precision <= to.Precision
	case from.IsNested() && from.Kind == to.Kind:
		return slices.EqualFunc(from.Fields, to.Fields, func(a, b sqltype.Field) bool { return a.Name == b.Name && holdsAsItIs(a.Type, b.Type) })
	}
	return from.Same(to)
}

// converts reports whether a value may be given where another type is wanted, with no CAST.
func converts(e *Expr, to sqltype.Type) bool {
	return Assignable(e.Type, to) || e.Type.IsText() && to.IsTime()
}

// Assignable reports whether a column of one type can be inserted into one of another.
func Assignable(from, to sqltype.Type) bool {
	switch {
	case from.Kind == sqltype.Null, from.IsText() && to.IsText(), from.IsBytes() && to.IsBytes():
		return true
	case from.IsNumber() && to.IsNumber():
		return !to.IsInteger() || from.IsInteger()
	case to.IsTimestamp():
		return from.IsTimestamp() || from.Kind == sqltype.Date
	}
	return from.Kind == to.Kind && slices.EqualFunc(from.Fields, to.Fields, func(a, b sqltype.Field) bool { return Assignable(a.Type, b.Type) })
}

// Unify converts values to the one type that fits them all. What names them in a message.
func (s *Session) Unify(at int, what string, values ...*Expr) ([]*Expr, sqltype.Type) {
	t := CommonType(at, what, Each(values, func(e *Expr) sqltype.Type { return e.Type })...)
	return Each(values, func(e *Expr) *Expr { return s.Convert(e, t) }), t
}

// CommonType is sqltype.Common, which fails if there is none.
func CommonType(at int, what string, types ...sqltype.Type) sqltype.Type {
	result := types[0]
	for _, t := range types[1:] {
		both, ok := sqltype.Common(result, t)
		if !ok {
			syntax.Fail(at, "%s mix %s and %s; CAST one to the other's type", what, result.Name(), t.Name())
		}
		result = both
	}
	return result
}

// Assign converts a value that is Assignable for a table's column. The enforcer is table.exec.sink.type-length-enforcer.
func (s *Session) Assign(e *Expr, to sqltype.Type, enforcer string) *Expr { return s.Convert(e, to) }
