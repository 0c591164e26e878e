package scalar

import (
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// timeArithmetic takes one argument or two, among which is a time or an interval. The planner looks for
// a timestamp plus or minus a constant DayInterval as the Operator + or -, with the timestamp first.
func (s *Session) timeArithmetic(at int, name string, args []*Expr) *Expr {
	if len(args) == 1 && args[0].Type.IsInterval() {
		return s.operator(at, name, args[0].Type, args...)
	}
	if len(args) == 2 && args[0].Type.IsTimestamp() && args[1].Type.Kind == sqltype.DayInterval && (name == "+" || name == "-") {
		return s.operator(at, name, args[0].Type.WithNotNull(false), args...)
	}
	syntax.Fail(at, "%s cannot take these types; add an INTERVAL to a time, or use TIMESTAMPDIFF", name)
	return nil
}
