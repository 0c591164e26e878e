package scalar

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// leftOut has the remedy for each of Flink's functions that is not supported.
var leftOut = map[string]string{
	"PARSE_JSON":     "it gives a VARIANT, so keep the text and read it with JSON_VALUE",
	"TRY_PARSE_JSON": "it gives a VARIANT, so keep the text and read it with JSON_VALUE",
	"ML_PREDICT":     "call the service from a function of your own in Go",
	"ML_EVALUATE":    "call the service from a function of your own in Go",
}

// CheckPlain refuses the clauses that only aggregates and window functions take.
func CheckPlain(c *syntax.Call) {
	switch {
	case c.Distinct, c.Filter != nil, c.Nulls != "", c.Order != nil, c.Over != nil:
		syntax.Fail(c.At, "%s is not an aggregate; remove its DISTINCT, FILTER, NULLS, ORDER BY or OVER", c.Written)
	case c.ArgNames != nil:
		syntax.Unsupported(c.At, "naming the arguments of "+c.Written, "give them in order")
	}
}

func (b *Binder) scalarCall(c *syntax.Call) *Expr {
	added, isAdded := b.Added(operator.FunctionKind, c.Written)
	entry := kernel.Find(kernel.Function, c.Name)
	if isAdded || entry == nil || entry.SQL == nil {
		entry = nil
		if !isAdded {
			added = b.jobFunction(c)
		}
	}
	CheckPlain(c)
	args := Each(c.Args, b.Bind)
	if entry == nil {
		return b.CallByColumns(c.At, added, args...)
	}
	if e := b.timeCall(c.At, c.Name, args); e != nil {
		return e
	}
	return b.Call(c.At, c.Name, args...)
}

// Added finds an extension by its name in any case.
func (s *Session) Added(kind operator.Kind, written string) (name string, found bool) {
	names := s.Planner.ExtensionNames(kind)
	i := slices.Index(names, written)
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, written) })
	}
	if i < 0 {
		return "", false
	}
	return names[i], true
}

// FunctionNames lists the functions that scripts can call, but for aggregates.
func (s *Session) FunctionNames() []string {
	names := slices.DeleteFunc(kernel.Names(kernel.Function), func(name string) bool { return kernel.Find(kernel.Function, name).SQL == nil })
	return append(names, s.Planner.ExtensionNames(operator.FunctionKind)...)
}

// jobFunction finds a function that Flink does not have, by its name in job files.
func (s *Session) jobFunction(c *syntax.Call) string {
	if remedy, known := leftOut[c.Name]; known {
		syntax.Unsupported(c.At, c.Name, remedy)
	}
	for _, name := range kernel.Names(kernel.Function) {
		if strings.EqualFold(name, c.Name) && name != c.Name && !kernel.Find(kernel.Function, name).Predicate {
			return name
		}
	}
	remedy := "see the manual's list of functions, or add one of your own in Go"
	if known := slices.Concat(s.FunctionNames(), s.AggregateNames()); len(c.Name) > 2 {
		if _, near := suggest.Closest(c.Name, known); near {
			remedy = suggest.Remedy(c.Name, known)
		}
	}
	syntax.Fail(c.At, "there is no function %s; %s", c.Written, remedy)
	return ""
}

// CallByColumns applies a function that knows only the types of columns, as a user's does.
func (s *Session) CallByColumns(at int, name string, args ...*Expr) *Expr {
	added, isAdded := s.Planner.Extension(operator.FunctionKind, name).(kernel.UserFunction)
	args = s.argumentsFor(added, args)
	// One with no arguments may read the whole row.
	result := s.compile(Expr{Kind: Call, Name: name, At: at, Args: args, Volatile: isAdded && len(args) == 0})
	if result.Type.Kind != sqltype.Null {
		return result
	}
	typed := *result
	typed.Type = sqltype.Of(sqltype.BigInt)
	return New(typed)
}

// argumentsFor converts those that a user's function does not take as they are, such as NULL, or 1.5 for a float.
func (s *Session) argumentsFor(f kernel.UserFunction, args []*Expr) []*Expr {
	args = slices.Clone(args)
	for i, arg := range args[:min(len(args), len(f.Params))] {
		param := sqltype.OfColumn(f.Params[i], timestampsLike(args))
		takes := arg.Type.Column() == f.Params[i] || f.Takes != nil && f.Takes(i, arg.Type.Column())
		if arg.Type.Kind == sqltype.Null || !takes && converts(arg, param) && (arg.Type.IsExact() || param.Kind != sqltype.Decimal) {
			args[i] = s.Convert(arg, param)
		}
	}
	return args
}

// Call applies a function of the table that has a rule for SQL.
func (s *Session) Call(at int, name string, args ...*Expr) *Expr {
	entry := kernel.Find(kernel.Function, name)
	if entry == nil || entry.SQL == nil {
		syntax.Fail(at, "there is no function %s; see the manual's list of functions", name)
	}
	call := kernel.SQLCall{Name: name, Zone: s.Zone, Args: Each(args, operandOf)}
	typing, err := entry.SQL(call)
	syntax.Check(at, err)
	e := Expr{Kind: Call, Name: name, Type: typing.Result, At: at, Settings: typing.Settings, Volatile: entry.Volatile}
	for i, param := range typing.Params {
		if !converts(args[i], param) {
			syntax.Fail(at, "%w", call.Mismatch(entry.Usage))
		}
		e.Args = append(e.Args, s.Convert(args[i], param))
	}
	if typing.Computed == nil {
		return s.compile(e)
	}
	e.Type = typing.Computed.WithNotNull(typing.Result.NotNull)
	return s.Convert(s.compile(e), typing.Result)
}

func operandOf(e *Expr) kernel.Operand {
	return kernel.Operand{Type: e.Type, Constant: e.Value, IsJSON: e.MakesJSON()}
}

// MakesJSON reports whether an expression is a call such as JSON_OBJECT, or the column of one. As a constant it would pass for plain text.
func (e *Expr) MakesJSON() bool {
	e = e.Bare()
	entry := kernel.Find(kernel.Function, e.Name)
	return e.IsJSON || e.Kind == Call && entry != nil && entry.MakesJSON
}
