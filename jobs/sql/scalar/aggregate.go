package scalar

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// aggregation is one call of an aggregate that is being bound.
type aggregation struct {
	*Binder
	call *syntax.Call
	// args has nothing for COUNT(*). filter may be nil.
	args   []*Expr
	filter *Expr
	// place puts an Aggregate where the query computes it.
	place func(*Expr) *Expr
}

// aggregates makes each of SQL's aggregates of those that job files have.
var aggregates = map[string]func(a aggregation) *Expr{
	"COUNT": func(a aggregation) *Expr {
		name := "count"
		if a.call.Distinct {
			name = "count_distinct"
		}
		return a.compute(name, sqltype.Of(sqltype.BigInt).WithNotNull(true), a.args...)
	},
	"SUM": func(a aggregation) *Expr { return a.compute("sum", sqltype.Type{}, a.args...) },
	"MIN": func(a aggregation) *Expr { return a.compute("min", a.args[0].Type, a.args...) },
	"MAX": func(a aggregation) *Expr { return a.compute("max", a.args[0].Type, a.args...) },
}

// AggregateNames lists the aggregates that scripts can call.
func (s *Session) AggregateNames() []string {
	return append(slices.Sorted(maps.Keys(aggregates)), s.Aggregates.Names()...)
}

// IsAggregate reports whether a call is of an aggregate: one of SQL's, or else of job files, which users' own are.
func (s *Session) IsAggregate(c *syntax.Call) bool {
	return slices.ContainsFunc(s.AggregateNames(), func(name string) bool { return strings.EqualFold(name, c.Name) })
}

// Aggregate binds such a call as an expression over one or more of the kind Aggregate, each as place returns it.
func (b *Binder) Aggregate(c *syntax.Call, place func(*Expr) *Expr) *Expr {
	a := aggregation{Binder: b, call: c, place: place}
	if len(c.Args) != 1 || !isStar(c.Args[0]) {
		a.args = Each(c.Args, b.Bind)
	}
	if c.Filter != nil {
		a.filter = b.Condition(c.Filter)
	}
	if bind := aggregates[c.Name]; bind != nil {
		return bind(a)
	}
	return a.compute(strings.ToLower(c.Name), sqltype.Type{}, a.args...)
}

func isStar(e syntax.Expr) bool {
	_, star := e.(*syntax.Star)
	return star
}

// compute calls an aggregate of job files on the rows that pass the filter. If the result is of the kind Null, that aggregate decides it.
func (a aggregation) compute(name string, result sqltype.Type, args ...*Expr) *Expr {
	at := a.call.At
	if a.filter != nil {
		if args = slices.Clone(args); len(args) == 0 {
			args = []*Expr{NewBool(at, true)}
		}
		args[0] = a.Operation(at, "CASE", a.filter, args[0], NewNull(at, args[0].Type))
	}
	e := Expr{Kind: Aggregate, Name: name, Type: result, At: at, Args: args}
	computed, err := a.Aggregates.Result(standAlone(e))
	syntax.Check(at, err)
	if result.Kind == sqltype.Null {
		e.Type = sqltype.OfColumn(computed, timestampsLike(args))
	}
	return a.place(New(e))
}
