package scalar

import (
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var dayInterval, intervalCount = sqltype.Of(sqltype.DayInterval), sqltype.Of(sqltype.BigInt)

// timeArithmetic takes arguments among which is a time or an interval. The planner looks for
// a timestamp plus or minus a constant DayInterval as the Operator + or -, with the timestamp first.
func (s *Session) timeArithmetic(at int, name string, args []*Expr) *Expr {
	a, b := args[0], args[len(args)-1]
	if name == "+" && b.Type.IsTime() || name == "*" && b.Type.IsInterval() {
		a, b = b, a
	}
	switch isSum := name == "+" || name == "-"; {
	case len(args) == 3:
		return s.between(at, args[1], args[0], args[2].Type)
	case isSum && a.Type.IsInterval() && a.Type.Kind == b.Type.Kind:
		return s.operator(at, name, a.Type.WithNotNull(false), args...)
	case isSum && a.Type.IsTime() && b.Type.IsInterval():
		return s.shifted(at, name, a, b)
	case (name == "*" || name == "/") && a.Type.IsInterval() && b.Type.IsNumber():
		return retyped(s.Convert(s.Operation(at, name, retyped(a, intervalCount), b), intervalCount), a.Type)
	}
	syntax.Fail(at, "%s cannot take %s; add an INTERVAL to a time, as in ts + INTERVAL '1' DAY * n, or subtract two times with TIMESTAMPDIFF",
		name, strings.Join(Each(args, func(arg *Expr) string { return arg.Type.Name() }), " and "))
	return nil
}

// retyped keeps a value as it is held, as to turn an interval into its count of months or microseconds.
func retyped(e *Expr, to sqltype.Type) *Expr {
	if e.Kind == Constant {
		return NewConstant(e.At, to, *e.Value)
	}
	return New(Expr{Kind: Retype, Type: to.WithNotNull(e.Type.NotNull), At: e.At, Args: []*Expr{e}})
}

func unitNamed(at int, name string) *Expr { return NewText(at, sqltype.String, name) }

// shifted follows Flink, which moves a date by whole days, and a TIMESTAMP_LTZ as if in UTC.
func (s *Session) shifted(at int, sign string, time, interval *Expr) *Expr {
	unit, count := "MICROSECOND", retyped(interval, intervalCount)
	switch {
	case interval.Type.Kind == sqltype.MonthInterval:
		unit = "MONTH"
	case time.Type.IsTimestamp():
		return s.operator(at, sign, time.Type.WithNotNull(false), time, interval)
	case time.Type.Kind == sqltype.Date:
		unit, count = "DAY", s.Operation(at, "/", count, NewInt(at, intervalCount, eventtime.Day))
	}
	if sign == "-" {
		count = s.Operation(at, "-", count)
	}
	return s.Call(at, "TIMESTAMPADD", unitNamed(at, unit), count, time)
}

// between gives (to - from) DAY and the like.
func (s *Session) between(at int, from, to *Expr, interval sqltype.Type) *Expr {
	ends, t := s.Unify(at, "the sides of -", from, to)
	if !t.IsTime() || t.Kind == sqltype.Time && interval.Kind == sqltype.MonthInterval {
		syntax.Fail(at, "the difference of two values of type %s is not an %s; remove the unit, or put AS before it and backquotes around it if it is a name", t.Name(), interval.Name())
	}
	unit := "MICROSECOND"
	if interval.Kind == sqltype.MonthInterval {
		unit = "MONTH"
	}
	// TIMESTAMPDIFF's own rule would make it an INT.
	return s.compile(Expr{Kind: Call, Name: "TIMESTAMPDIFF", Type: interval.WithNotNull(t.NotNull), At: at, Args: append([]*Expr{unitNamed(at, unit)}, ends...)})
}

// timestampAdd gives a constant shift the form that the planner looks for.
func (s *Session) timestampAdd(at int, args []*Expr) *Expr {
	e := s.Call(at, "TIMESTAMPADD", args...)
	if e.Kind != Call || !e.Type.IsTimestamp() {
		return e
	}
	unit, _ := args[0].Text()
	size := kernel.UnitMicros(unit)
	if n, known := args[1].Int(); known && size > 0 && n*size/size == n {
		return s.operator(at, "+", e.Type, e.Args[2], NewInt(at, dayInterval, n*size))
	}
	return e
}

// timeCall binds the functions of time that are not just a call of their kernel, and returns nil for any other.
func (s *Session) timeCall(at int, name string, args []*Expr) *Expr {
	switch {
	case name == "TIMESTAMPADD":
		return s.timestampAdd(at, args)
	case name == "EXTRACT":
		// A GROUP BY must see both spellings as one.
		unit, _ := args[0].Text()
		if short, found := kernel.PartFunction(unit); found {
			return s.Call(at, short, args[1])
		}
	case name == "UNIX_TIMESTAMP" && len(args) == 0:
		return s.Call(at, "EXTRACT", unitNamed(at, "EPOCH"), retyped(s.Call(at, "NOW"), sqltype.Sized(sqltype.Timestamp, 3)))
	case name == "OVERLAPS" && len(args) == 4:
		end := func(start, end *Expr) *Expr {
			if end.Type.IsInterval() {
				return s.Operation(at, "+", start, end)
			}
			return end
		}
		return s.Call(at, name, args[0], end(args[0], args[1]), args[2], end(args[2], args[3]))
	}
	return nil
}
