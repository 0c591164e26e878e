package scalar

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// aggregation is one call of an aggregate that is being bound.
type aggregation struct {
	*Binder
	call *syntax.Call
	at   int
	// usage is set for one of SQL's own aggregates.
	usage string
	// args has nothing for COUNT(*). filter may be nil.
	args     []*Expr
	filter   *Expr
	distinct bool
	// place puts an Aggregate where the query computes it.
	place func(*Expr) *Expr
}

// AggregateNames lists the aggregates that scripts can call.
func (s *Session) AggregateNames() []string {
	return append(slices.Sorted(maps.Keys(aggregates())), s.Aggregates.Names()...)
}

// IsAggregate reports whether a call is of an aggregate: a user's, or else SQL's or job files', unless a user's function has its name.
func (s *Session) IsAggregate(c *syntax.Call) bool {
	if _, isAdded := s.Added(operator.AggregateKind, c.Written); isAdded {
		return true
	}
	_, isFunction := s.Added(operator.FunctionKind, c.Written)
	return !isFunction && slices.ContainsFunc(s.AggregateNames(), func(name string) bool { return strings.EqualFold(name, c.Name) })
}

// Aggregate binds such a call as an expression over one or more of the kind Aggregate, each as place returns it.
func (b *Binder) Aggregate(c *syntax.Call, place func(*Expr) *Expr) *Expr {
	a := aggregation{Binder: b, call: c, at: c.At, distinct: c.Distinct, place: place}
	added, isAdded := b.Added(operator.AggregateKind, c.Written)
	entry := aggregates()[c.Name]
	if isAdded || entry == nil {
		entry = &aggregateEntry{}
	}
	a.usage = entry.usage
	a.checkClauses(entry)
	if c.Filter != nil {
		a.filter = b.Condition(c.Filter)
	}
	if !entry.bindsArgs && (len(c.Args) != 1 || !isStar(c.Args[0]) || c.Name != "COUNT" || c.Distinct) {
		a.args = Each(c.Args, b.Bind)
	}
	switch {
	case isAdded:
		return a.ofUser(added)
	case entry.bind == nil:
		return a.ofJobFiles()
	}
	return entry.bind(a)
}

func isStar(e syntax.Expr) bool {
	star, ok := e.(*syntax.Star)
	return ok && star.Qualifier == nil
}

func (a aggregation) checkClauses(entry *aggregateEntry) {
	switch c := a.call; {
	case c.ArgNames != nil:
		syntax.Unsupported(a.at, "naming the arguments of "+c.Written, "give them in order")
	case c.Order != nil && !entry.takesOrder:
		syntax.Unsupported(a.at, "ORDER BY or WITHIN GROUP in "+c.Written, "only ARRAY_AGG, LISTAGG and JSON_ARRAYAGG take an order, so remove it, or use MIN_BY or MAX_BY")
	case c.Nulls != "" && !entry.takesNulls:
		syntax.Fail(a.at, "%s takes no %s NULLS; remove that", c.Written, c.Nulls)
	}
}

// require refuses the arguments of one of SQL's aggregates, unless they fit.
func (a aggregation) require(fit bool) {
	if !fit {
		call := kernel.SQLCall{Name: a.call.Name, Args: Each(a.args, func(arg *Expr) kernel.Operand { return kernel.Operand{Type: arg.Type} })}
		syntax.Fail(a.at, "%w", call.Mismatch(a.usage))
	}
}

// value returns the only argument.
func (a aggregation) value() *Expr {
	a.require(len(a.args) == 1 && a.args[0].Type.Kind != sqltype.Null)
	return a.args[0]
}

func (a aggregation) number() *Expr {
	a.require(a.value().Type.IsNumber())
	return a.value()
}

// where is null for a row that fails a condition, which may be nil. So that row cannot make the value fail.
func (a aggregation) where(condition, value *Expr) *Expr {
	if condition == nil {
		return value
	}
	return a.Operation(a.at, "CASE", condition, value, NewNull(a.at, value.Type))
}

// compute calls a built-in aggregate of job files, which all pass over a row whose first argument is null.
// If the result is of the kind Null, that aggregate decides it.
func (a aggregation) compute(name string, result sqltype.Type, args ...*Expr) *Expr {
	if args = slices.Clone(args); a.filter != nil {
		for i, arg := range args {
			if i == 0 || !isFixed(arg) {
				args[i] = a.where(a.filter, arg)
			}
		}
	}
	for _, needed := range []string{name, a.named(name)} {
		if a.Planner.Extension(operator.AggregateKind, needed) != nil || !slices.Contains(a.Aggregates.Names(), name) {
			syntax.Fail(a.at, "%s needs the built-in aggregate %s, which this program has replaced; give yours another name", a.call.Written, needed)
		}
	}
	return a.place(a.typed(a.named(name), result, args))
}

// isFixed reports whether an expression is the same for every row, even if it is too large to be a Constant.
func isFixed(e *Expr) bool {
	return !e.Volatile && e.Find(Column) == nil && e.Find(Aggregate) == nil && e.Find(Pending) == nil
}

// named gives the name of an aggregate's form for DISTINCT, if the call has that.
func (a aggregation) named(name string) string {
	if !a.distinct {
		return name
	}
	if !slices.Contains(a.Aggregates.Names(), name+"_distinct") {
		syntax.Unsupported(a.at, a.call.Written+" with DISTINCT", "remove the DISTINCT")
	}
	return name + "_distinct"
}

// typed checks a call as the job will.
func (a aggregation) typed(name string, result sqltype.Type, args []*Expr) *Expr {
	e := Expr{Kind: Aggregate, Name: name, Type: result, At: a.at, Args: args}
	computed, err := a.Aggregates.Result(standAloneBut(e, isFixed))
	syntax.Check(a.at, err)
	if result.Kind == sqltype.Null {
		e.Type = sqltype.OfColumn(computed, timestampsLike(args))
	}
	return New(e)
}

// ofJobFiles binds a built-in aggregate that SQL does not have.
func (a aggregation) ofJobFiles() *Expr {
	names := a.Aggregates.Names()
	name := names[slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, a.call.Name) })]
	if base, isDistinct := strings.CutSuffix(name, "_distinct"); isDistinct && a.Planner.Extension(operator.AggregateKind, base) != nil {
		a.distinct = true
		return a.ofUser(base)
	}
	// Columns know fewer types than SQL does.
	var result sqltype.Type
	if len(a.args) > 0 && slices.Contains(givesItsValue, name) {
		result = a.args[0].Type.WithNotNull(false)
	}
	return a.compute(name, result, a.args...)
}

var givesItsValue = strings.Fields("min_by max_by first last first_by_position last_by_position")

// ofUser binds a user's aggregate. It may take nulls, and so is given the filter as a last argument.
func (a aggregation) ofUser(name string) *Expr {
	if added, ok := a.Planner.Extension(operator.AggregateKind, name).(interface{ Signature() kernel.UserFunction }); ok {
		a.args = a.argumentsFor(added.Signature(), a.args)
	}
	call := a.typed(a.named(name), sqltype.Type{}, a.args)
	// A script's own last argument is never that condition.
	filtered := append(slices.Clone(a.args), NewBool(a.at, true))
	if a.filter != nil {
		filtered = append(Each(a.args, func(arg *Expr) *Expr { return a.where(a.filter, arg) }), a.filter)
		return a.place(a.typed(call.Name, call.Type, filtered))
	}
	a.typed(call.Name, call.Type, filtered)
	return a.place(call)
}
