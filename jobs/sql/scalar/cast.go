package scalar

import (
	"slices"

	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Cast converts as CAST does.
func (s *Session) Cast(at int, e *Expr, to sqltype.Type) *Expr {
	return s.cast(Expr{Name: "CAST", At: at}, e, asWritten(to))
}

func (s *Session) tryCast(at int, e *Expr, to sqltype.Type) *Expr {
	return s.cast(Expr{Name: "TRY_CAST", At: at}, e, asWritten(to))
}

// Convert is Cast for a conversion that the script does not spell out.
func (s *Session) Convert(e *Expr, to sqltype.Type) *Expr {
	return s.cast(Expr{Name: "CAST", At: e.At, Implicit: true}, e, to)
}

// asWritten gives the type that Flink makes of one in a CAST. It calls every TIME a TIME(0), whatever that holds.
func asWritten(t sqltype.Type) sqltype.Type {
	if t.Kind == sqltype.Time {
		t.Precision = 0
	}
	return t
}

// cast completes a call that has its name and place.
func (s *Session) cast(call Expr, e *Expr, to sqltype.Type) *Expr {
	from, tries := e.Type, call.Name == "TRY_CAST"
	to = notNullOnlyIf(to, from).WithNotNull(from.NotNull && !tries)
	// A time attribute that is cast outright is a plain timestamp, even of the same type.
	if from.Same(to) && from.NotNull == to.NotNull && (call.Implicit || !from.IsTimestamp()) {
		return e
	}
	syntax.Check(call.At, kernel.CheckSQLCast(from, to))
	switch {
	case e.IsNull():
		return NewNull(call.At, to)
	case holdsAsItIs(from, to) && e.Kind == Constant:
		return NewConstant(call.At, to, *e.Value)
	case holdsAsItIs(from, to):
		return New(Expr{Kind: Retype, Type: to, At: call.At, Args: []*Expr{e}, Implicit: call.Implicit})
	case e.Kind == Call && e.Name == "FROM_BASE64" && to.IsBytes() && !tries:
		// Flink's text can hold bytes that are not UTF-8, and this is how scripts get at them.
		decoded := s.CallByColumns(call.At, "bytes", s.Convert(e.Args[0], sqltype.String), NewText(call.At, sqltype.String, "base64"))
		return s.cast(call, decoded, to)
	case e.Is("ROW") && to.Kind == sqltype.Row && !tries:
		fields := slices.Clone(e.Args)
		for i, field := range to.Fields {
			fields[i] = s.cast(call, fields[i], field.Type)
		}
		return New(Expr{Kind: Operator, Name: "ROW", Type: to, At: call.At, Args: fields})
	}
	call.Kind, call.Type, call.Args, call.Settings = Call, to, []*Expr{e}, []string{from.Name(), to.Name()}
	if from.Holds(sqltype.TimestampLTZ) || to.Holds(sqltype.TimestampLTZ) {
		call.Settings = append(call.Settings, s.Zone)
	}
	return s.compile(call)
}

// notNullOnlyIf keeps a cast from claiming NOT NULL for a part of a value that may be null.
func notNullOnlyIf(to, from sqltype.Type) sqltype.Type {
	to.NotNull = to.NotNull && from.NotNull
	if len(from.Fields) == len(to.Fields) {
		to.Fields = slices.Clone(to.Fields)
		for i, field := range to.Fields {
			to.Fields[i].Type = notNullOnlyIf(field.Type, from.Fields[i].Type)
		}
	}
	return to
}

// holdsAsItIs reports whether a cast changes no value. As in Flink, a cast to CHAR or VARCHAR does pad and trim.
func holdsAsItIs(from, to sqltype.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger(), from.Kind == sqltype.Float && to.Kind == sqltype.Double:
		return from.Kind <= to.Kind
	case from.Kind == sqltype.Time && to.Kind == sqltype.Time:
		return true
	case from.IsText() && to.Kind == sqltype.VarChar, from.IsBytes() && to.Kind == sqltype.VarBinary, from.IsTime() && from.Kind == to.Kind:
		return from.Precision <= to.Precision
	case from.IsNested() && from.Kind == to.Kind:
		return slices.EqualFunc(from.Fields, to.Fields, func(a, b sqltype.Field) bool { return a.Name == b.Name && holdsAsItIs(a.Type, b.Type) })
	}
	return from.Same(to)
}

// converts reports whether a value may be given to a function where another type is wanted, with no CAST.
func converts(e *Expr, to sqltype.Type) bool {
	return Assignable(e.Type, to) || e.Type.IsText() && to.IsTime()
}

// Assignable reports whether a column of one type can be inserted into one of another. Besides
// what Flink allows, an integer goes into a narrower one, text into a CHAR, and a date into a timestamp.
func Assignable(from, to sqltype.Type) bool {
	switch {
	case from.Kind == sqltype.Null, from.IsText() && to.IsText(), from.IsBytes() && to.IsBytes():
		return true
	case from.IsNumber() && to.IsNumber():
		return !to.IsInteger() || from.IsInteger()
	case to.IsTimestamp():
		return from.IsTimestamp() || from.Kind == sqltype.Date
	case to.IsTime():
		return from.Kind == to.Kind || from.Kind == sqltype.Timestamp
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
// As in Flink, the conversion trims and pads whatever that is. It is for values that their own type does not fit, as a source's may be.
func (s *Session) Assign(e *Expr, to sqltype.Type, enforcer string) *Expr {
	unlimited := sqltype.String
	if e = s.Convert(e, to); to.IsBytes() {
		unlimited = sqltype.Bytes
	}
	switch {
	case !to.IsText() && !to.IsBytes(), to.Same(unlimited):
	case enforcer == "TRIM_PAD":
		return s.Convert(s.Convert(e, unlimited), to)
	case enforcer == "ERROR":
		return s.Call(e.At, "WITHIN_LENGTH", e, NewText(e.At, sqltype.String, to.Name()))
	}
	return e
}
