package exprlang

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// function takes a name that is both an aggregate and a function, such as max, as the
// aggregate if its arguments allow: so in max(x), but not in max(sum(x), 0).
func (c *compiler) function(syntax ast.Node, name string, arguments []ast.Node) (*tree.Node, error) {
	if c.Aggregates == nil || !slices.Contains(c.Aggregates.Names(), name) {
		return c.scalar(syntax, name, arguments)
	}
	aggregate, err := c.aggregate(syntax, arguments)
	if err == nil || kernel.Find(kernel.Function, name) == nil && c.Planner.Extension(operator.FunctionKind, name) == nil {
		return aggregate, err
	}
	value, scalarErr := c.scalar(syntax, name, arguments)
	if scalarErr != nil && findPart(arguments, c.callsAggregate) == nil {
		return nil, err
	}
	return value, scalarErr
}

func (c *compiler) callsAggregate(syntax ast.Node) bool {
	name, _, isCall := functionCall(syntax)
	return isCall && slices.Contains(c.Aggregates.Names(), name)
}

func (c *compiler) aggregate(syntax ast.Node, arguments []ast.Node) (*tree.Node, error) {
	outside := findPart(arguments, func(part ast.Node) bool {
		name, isName := part.(*ast.IdentifierNode)
		return isName && c.variable(name.Value) != nil
	})
	if outside != nil {
		return nil, fmt.Errorf("%s works on rows, and so cannot use %s, which is named outside it; move the let inside its brackets", c.canonical(syntax), outside)
	}
	return c.Aggregates.Compile(operator.Expression(c.canonical(syntax)))
}

func calling(text string, entry *kernel.Entry) builder {
	return func(args []*tree.Node) (*tree.Node, error) { return tree.NewCall(text, entry, args...) }
}

func (c *compiler) scalar(syntax ast.Node, name string, arguments []ast.Node) (*tree.Node, error) {
	text := c.canonical(syntax)
	if added, ok := c.Planner.Extension(operator.FunctionKind, name).(kernel.UserFunction); ok {
		return c.userCall(text, added, arguments)
	}
	entry := kernel.Find(kernel.Function, name)
	misplaced := fmt.Errorf("%s is an aggregate; use it under the aggregate of a window or an over, and not within another", name)
	switch {
	case name == "now":
		return nil, errors.New("now() reads the wall clock, so a replay would give another answer; use a timestamp column, or a watermark with time: ingestion")
	case name == "count" || name == "avg":
		return nil, misplaced
	case entry == nil:
		return nil, c.unknownFunction(name)
	case entry.Predicate:
		return c.predicateCall(text, entry, arguments)
	}
	return c.build(func(args []*tree.Node) (*tree.Node, error) {
		if name == "sum" && len(args) == 1 && !args[0].Type.IsList() {
			return nil, misplaced
		}
		return tree.NewCall(text, entry, args...)
	}, arguments...)
}

func (c *compiler) unknownFunction(name string) error {
	names := kernel.Names(kernel.Function)
	if name != strings.ToUpper(name) {
		// A slip in lower() is not meant for SQL's LOWER.
		names = slices.DeleteFunc(names, func(known string) bool { return known == strings.ToUpper(known) })
	}
	what, known := "function", slices.Concat(names, c.Planner.ExtensionNames(operator.FunctionKind))
	if c.Aggregates != nil {
		what, known = "aggregate", slices.Concat(c.Aggregates.Names(), known)
	}
	return fmt.Errorf("there is no %s %q; %s", what, name, suggest.Remedy(name, known))
}

func (c *compiler) userCall(text string, added kernel.UserFunction, arguments []ast.Node) (*tree.Node, error) {
	args, err := c.compileAll(arguments...)
	if err != nil {
		return nil, err
	}
	args, used := c.twins.replace(args, func(i int) bool { return i < len(added.Params) && added.Params[i].Holds(batch.KindDecimal) })
	c.twins.used = c.twins.used || used
	overload, err := kernel.ResolveUser(added, tree.Arguments(args))
	if err != nil {
		return nil, fmt.Errorf("in %s, %w", text, err)
	}
	return tree.NewResolvedCall(text, overload, args...)
}

// predicateCall relies on the parser, which gives these calls a list and then a predicate.
func (c *compiler) predicateCall(text string, entry *kernel.Entry, arguments []ast.Node) (*tree.Node, error) {
	args, err := c.compileAll(slices.Delete(slices.Clone(arguments), 1, 2)...)
	if err != nil {
		return nil, err
	}
	values, err := tree.NewEach(text, args[0], c.levels, func(item, index *tree.Node) (*tree.Node, error) {
		c.levels++
		defer func() { c.levels-- }()
		return c.compileWith(arguments[1].(*ast.PredicateNode).Node, variable{"#", item}, variable{"#index", index})
	})
	if err != nil {
		return nil, err
	}
	return tree.NewCall(text, entry, slices.Insert(args, 1, values)...)
}

func (c *compiler) method(n *ast.CallNode, name string, receiver ast.Node) (*tree.Node, error) {
	if name == "In" {
		return nil, errors.New(`a timestamp holds no time zone, so In() must be followed by a method; write ts.Hour("Europe/Berlin")`)
	}
	entry := kernel.Find(kernel.Method, name)
	if entry == nil {
		return nil, fmt.Errorf("there is no method %q; %s", name, suggest.Remedy(name, kernel.Names(kernel.Method)))
	}
	arguments := append([]ast.Node{receiver}, n.Arguments...)
	// expr's t.In(timezone(z)).Hour() is t.Hour(z).
	if inner, instant, _ := methodCall(receiver); inner == "In" {
		arguments[0] = instant
		arguments = append(arguments, receiver.(*ast.CallNode).Arguments...)
	}
	return c.build(calling(c.canonical(n), entry), arguments...)
}
