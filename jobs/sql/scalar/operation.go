package scalar

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var boolean = sqltype.Of(sqltype.Boolean)

func neverNull(args []*Expr) bool {
	return !slices.ContainsFunc(args, func(arg *Expr) bool { return !arg.Type.NotNull })
}

// operator makes an operation whose arguments have the types that it needs. It is null only if one of them is.
func (s *Session) operator(at int, name string, t sqltype.Type, args ...*Expr) *Expr {
	return s.compile(Expr{Kind: Operator, Name: name, Type: t.WithNotNull(t.NotNull || neverNull(args)), At: at, Args: args})
}

// Operation applies an operator by its name in syntax.Operation, or COALESCE.
func (s *Session) Operation(at int, name string, args ...*Expr) *Expr {
	switch name {
	case "AND", "OR":
		return Connect(name, Each(args, s.truth)...)
	case "NOT":
		return s.not(at, s.truth(args[0]))
	case "IS NULL":
		return s.operator(at, name, boolean.WithNotNull(true), args...)
	case "IS TRUE":
		return s.Operation(at, "COALESCE", s.truth(args[0]), NewBool(at, false))
	case "IS FALSE":
		return s.Operation(at, "IS TRUE", s.Operation(at, "NOT", args[0]))
	case "=", "<>", "<", "<=", ">", ">=":
		return s.comparison(at, name, args[0], args[1])
	case "IS DISTINCT FROM":
		// Within rows, kernels take a null to equal a null. A join can use that as its key.
		values, _ := s.Unify(at, "the values that are compared", s.comparable(at, args[0], args[1])...)
		return s.operator(at, "<>", boolean, Each(values, func(e *Expr) *Expr { return Row(at, []string{"value"}, []*Expr{e}) })...)
	case "BETWEEN":
		return Connect("AND", s.Operation(at, ">=", args[0], args[1]), s.Operation(at, "<=", args[0], args[2]))
	case "BETWEEN SYMMETRIC":
		return Connect("OR", s.Operation(at, "BETWEEN", args...), s.Operation(at, "BETWEEN", args[0], args[2], args[1]))
	case "IN":
		return s.in(at, args[0], args[1:])
	case "CASE":
		return s.choice(at, args)
	case "ARRAY":
		items, t := s.Unify(at, "the array's items", args...)
		return s.operator(at, name, sqltype.ArrayOf(t).WithNotNull(true), items...)
	case "ROW":
		names := make([]string, len(args))
		for i := range names {
			names[i] = "EXPR$" + strconv.Itoa(i)
		}
		return Row(at, names, args)
	case "MAP", "COALESCE":
		return s.Call(at, name, args...)
	case "[]":
		return s.item(at, args[0], args[1])
	case "||":
		return s.concatenation(at, args)
	}
	return s.arithmetic(at, name, args)
}

// IsNotNull tests a value that is not a constant.
func IsNotNull(e *Expr) *Expr {
	null := New(Expr{Kind: Operator, Name: "IS NULL", Type: boolean.WithNotNull(true), At: e.At, Args: []*Expr{e}})
	return New(Expr{Kind: Operator, Name: "NOT", Type: null.Type, At: e.At, Args: []*Expr{null}})
}

// AtMost compares two values of one type.
func AtMost(e, limit *Expr) *Expr {
	return New(Expr{Kind: Operator, Name: "<=", Type: boolean, At: e.At, Args: []*Expr{e, limit}})
}

// Row makes a row whose fields have these names.
func Row(at int, names []string, values []*Expr) *Expr {
	t := sqltype.Type{Kind: sqltype.Row, NotNull: true}
	for i, value := range values {
		t.Fields = append(t.Fields, sqltype.Field{Name: names[i], Type: value.Type})
	}
	return New(Expr{Kind: Operator, Name: "ROW", Type: t, At: at, Args: values})
}

func (s *Session) truth(e *Expr) *Expr {
	if e.Type.Kind != sqltype.Boolean && e.Type.Kind != sqltype.Null {
		syntax.Fail(e.At, "this is of type %s, not a condition; compare it with something, using =, <> or >", e.Type.Name())
	}
	return s.Convert(e, boolean)
}

func (s *Session) not(at int, e *Expr) *Expr {
	if e.Is("NOT") {
		return e.Args[0]
	}
	if e.Is("<>") {
		return s.operator(at, "=", boolean, e.Args...)
	}
	return s.operator(at, "NOT", boolean, e)
}

// Connect joins conditions with AND or OR. It passes over nil, and gives nil for none.
func Connect(name string, conditions ...*Expr) *Expr {
	var parts []*Expr
	for _, condition := range conditions {
		if condition != nil && condition.Is(name) {
			parts = append(parts, condition.Args...)
		} else if condition != nil {
			parts = append(parts, condition)
		}
	}
	// A part that comes again changes nothing, and would double with each view that repeats a condition.
	seen := map[Key]bool{}
	parts = slices.DeleteFunc(parts, func(part *Expr) bool {
		defer func() { seen[part.key] = true }()
		return seen[part.key]
	})
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return New(Expr{Kind: Operator, Name: name, Type: boolean.WithNotNull(neverNull(parts)), At: parts[0].At, Args: parts})
}

// Conjuncts returns the conditions that must all hold for one to. A nil one has none, and nor has TRUE.
func Conjuncts(condition *Expr) []*Expr {
	if condition == nil {
		return nil
	}
	parts := []*Expr{condition}
	if condition.Is("AND") {
		parts = slices.Clone(condition.Args)
	}
	return slices.DeleteFunc(parts, func(part *Expr) bool { n, _ := part.Int(); return n == 1 })
}

func (s *Session) choice(at int, args []*Expr) *Expr {
	args = slices.Clone(args)
	var results []*Expr
	for i := 1; i < len(args); i += 2 {
		args[i-1], results = s.truth(args[i-1]), append(results, args[i])
	}
	results, t := s.Unify(at, "the results of CASE", append(results, args[len(args)-1])...)
	for i, result := range results {
		args[min(2*i+1, len(args)-1)] = result
	}
	return s.compile(Expr{Kind: Operator, Name: "CASE", Type: t, At: at, Args: args})
}

func (s *Session) item(at int, owner, index *Expr) *Expr {
	if owner.Type.Kind != sqltype.Row {
		return s.Call(at, "ITEM", owner, index)
	}
	if name, isName := index.Text(); isName {
		return s.FieldNamed(at, owner, name)
	}
	n, _ := index.Int()
	if !index.Type.IsInteger() || n < 1 || n > int64(len(owner.Type.Fields)) {
		syntax.Fail(at, "a row's field must be named outright; write r.name, or a number from 1 to %d", len(owner.Type.Fields))
	}
	return Field(at, owner, int(n-1))
}
