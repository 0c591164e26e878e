package scalar

import (
	"strconv"
	"time"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// timeArithmetic takes one argument or two, among which is a time or an interval. The planner looks for
// a timestamp plus or minus a constant DayInterval as the Operator + or -, with the timestamp first.
func (s *Session) timeArithmetic(at int, name string, args []*Expr) *Expr {
	if len(args) == 2 && args[0].Type.IsTimestamp() && args[1].Type.Kind == sqltype.DayInterval && (name == "+" || name == "-") {
		return s.operator(at, name, args[0].Type.WithNotNull(false), args...)
	}
	syntax.Fail(at, "%s cannot take these types; add an INTERVAL to a time, or use TIMESTAMPDIFF", name)
	return nil
}

func (s *Session) timeLiteral(l *syntax.Literal) *Expr {
	if l.Kind == syntax.IntervalLiteral {
		n, err := strconv.ParseInt(l.Text, 10, 32)
		syntax.Check(l.At, err)
		unit := map[string]time.Duration{"SECOND": time.Second, "MINUTE": time.Minute, "HOUR": time.Hour, "DAY": 24 * time.Hour}[l.Span.From]
		return NewInt(l.At, l.Span.Type(), n*unit.Microseconds())
	}
	return s.Cast(l.At, NewText(l.At, sqltype.String, l.Text), sqltype.Sized(sqltype.Timestamp, 3))
}
