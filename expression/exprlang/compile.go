// Package exprlang reads expr-lang's syntax into a typed tree. It is not part of the stable API.
package exprlang

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser/utils"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// Scope is what an expression may name.
type Scope struct {
	// Planner, which may be nil, supplies users' functions.
	Planner *operator.Planner
	Columns batch.Schema
	// Aggregates is nil where there are none.
	Aggregates Aggregates
}

// Aggregates gives values to calls such as sum(price), whose arguments are over other rows.
type Aggregates interface {
	Names() []string
	Compile(call operator.Expression) (*tree.Node, error)
}

// UnknownColumnError is a name that nothing in the Scope has.
type UnknownColumnError struct{ Name, Remedy string }

func (e *UnknownColumnError) Error() string {
	return fmt.Sprintf("the input has no column %q; %s", e.Name, e.Remedy)
}

// Read returns an expression's tree, and its text in a form that does not depend on its spacing.
func Read(text operator.Expression, scope Scope) (root *tree.Node, canonical string, err error) {
	syntax, err := parse(text)
	if err != nil {
		return nil, "", err
	}
	c := &compiler{Scope: scope, printer: newPrinter([]rune(string(text))), twins: twins{exact: map[*tree.Node]*tree.Node{}}}
	if root, err = c.compile(syntax); err != nil {
		return nil, "", err
	}
	if !c.twins.used {
		c.printer = newPrinter(nil)
	}
	return root, c.canonical(syntax), nil
}

type compiler struct {
	Scope
	printer
	twins     twins
	variables []variable
	// levels counts the predicates around the node that is being compiled.
	levels int
}

// variable is a name from let, or a predicate's # or #index.
type variable struct {
	name  string
	value *tree.Node
}

func (c *compiler) compile(syntax ast.Node) (*tree.Node, error) {
	if name, arguments, ok := functionCall(syntax); ok {
		return c.function(syntax, name, arguments)
	}
	switch n := syntax.(type) {
	case *ast.NilNode:
		return tree.NewNull(kernel.Null), nil
	case *ast.BoolNode:
		value := batch.Column{Type: batch.Bool}
		value.AppendBool(n.Value)
		return tree.NewLiteral(value), nil
	case *ast.IntegerNode:
		return tree.NewInt(batch.Int, int64(n.Value)), nil
	case *ast.FloatNode:
		return c.twins.literal(n.Value, c.written(n)), nil
	case *ast.StringNode:
		return tree.NewText(batch.String, n.Value), nil
	case *ast.BytesNode:
		return tree.NewText(batch.Bytes, string(n.Value)), nil
	case *ast.IdentifierNode:
		if value := c.variable(n.Value); value != nil {
			return value, nil
		}
		return c.column(n.Value)
	case *ast.PointerNode:
		if value := c.variable(n.String()); value != nil {
			return value, nil
		}
	case *ast.VariableDeclaratorNode:
		value, err := c.compile(n.Value)
		if err != nil {
			return nil, err
		}
		return c.compileWith(n.Expr, variable{n.Name, value})
	case *ast.ChainNode:
		// Nulls propagate anyway, so ?. is the same as a plain dot.
		return c.compile(n.Node)
	case *ast.UnaryNode:
		return c.operation(n, spelling(n.Operator), n.Node)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.build(func(args []*tree.Node) (*tree.Node, error) {
			return tree.NewConditional(c.canonical(n), args[0], args[1], args[2])
		}, n.Cond, n.Exp1, n.Exp2)
	case *ast.ArrayNode:
		if len(n.Nodes) == 0 {
			return tree.NewInt(kernel.EmptyList, 0), nil
		}
		return c.operation(n, "list", n.Nodes...)
	case *ast.MapNode:
		return c.fields(n)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.SliceNode:
		var from, to ast.Node = &ast.IntegerNode{}, &ast.IntegerNode{Value: math.MaxInt}
		if n.From != nil {
			from = n.From
		}
		if n.To != nil {
			to = n.To
		}
		return c.operation(n, "[:]", n.Node, from, to)
	case *ast.CallNode:
		if method, receiver, ok := methodCall(n); ok {
			return c.method(n, method, receiver)
		}
	}
	return nil, fmt.Errorf("%s is not supported; an expression gives one value, from columns, literals, operators and functions", c.canonical(syntax))
}

func (c *compiler) compileAll(all ...ast.Node) ([]*tree.Node, error) {
	nodes := make([]*tree.Node, len(all))
	for i, syntax := range all {
		var err error
		if nodes[i], err = c.compile(syntax); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) build(from builder, operands ...ast.Node) (*tree.Node, error) {
	args, err := c.compileAll(operands...)
	if err != nil {
		return nil, err
	}
	return c.twins.build(from, args...)
}

func (c *compiler) compileWith(syntax ast.Node, named ...variable) (*tree.Node, error) {
	c.variables = append(c.variables, named...)
	defer func() { c.variables = c.variables[:len(c.variables)-len(named)] }()
	return c.compile(syntax)
}

func (c *compiler) variable(name string) *tree.Node {
	for _, v := range slices.Backward(c.variables) {
		if v.name == name {
			return v.value
		}
	}
	return nil
}

func (c *compiler) column(name string) (*tree.Node, error) {
	position := c.Columns.Index(name)
	if position < 0 {
		return nil, &UnknownColumnError{name, c.columnRemedy(name)}
	}
	return tree.NewColumn(position, c.Columns[position].Type), nil
}

func (c *compiler) columnRemedy(name string) string {
	if strings.EqualFold(name, "null") {
		return "write nil for null"
	}
	known := c.Columns.Names()
	for _, column := range known {
		if !utils.IsValidIdentifier(column) && strings.Contains(column, name) && strings.Contains(string(c.source), column) {
			return fmt.Sprintf("write the column %s as $env[%q]", column, column)
		}
	}
	for _, v := range c.variables {
		known = append(known, v.name)
	}
	return suggest.Remedy(name, known)
}

// fields compiles {a: 1}, which is a struct.
func (c *compiler) fields(n *ast.MapNode) (*tree.Node, error) {
	if len(n.Pairs) == 0 {
		return tree.NewInt(kernel.EmptyMap, 0), nil
	}
	names, values := make([]string, len(n.Pairs)), make([]ast.Node, len(n.Pairs))
	for i, pair := range n.Pairs {
		name, isName := pair.(*ast.PairNode).Key.(*ast.StringNode)
		if !isName {
			return nil, errors.New("the names of a struct's fields cannot be computed; make a map, as in toMap([key], [value])")
		}
		names[i], values[i] = name.Value, pair.(*ast.PairNode).Value
	}
	args, err := c.compileAll(values...)
	if err != nil {
		return nil, err
	}
	return c.twins.buildApart(func(args []*tree.Node) (*tree.Node, error) { return tree.NewStruct(c.canonical(n), names, args) }, args)
}

func (c *compiler) member(n *ast.MemberNode) (*tree.Node, error) {
	if name, ok := columnName(n); ok {
		return c.column(name)
	}
	return c.build(func(args []*tree.Node) (*tree.Node, error) {
		owner := args[0]
		field, isName := n.Property.(*ast.StringNode)
		if !isName || owner.Type.Kind() == batch.KindMap {
			return tree.NewOperation(c.canonical(n), "[]", args...)
		}
		fields, remedy := owner.Type.Fields(), "only a struct or a map has them"
		switch {
		case fields.Index(field.Value) >= 0:
			return tree.NewField(c.canonical(n), owner, fields.Index(field.Value))
		case fields != nil:
			remedy = suggest.Remedy(field.Value, fields.Names())
		case kernel.Find(kernel.Method, field.Value) != nil:
			return nil, fmt.Errorf("%s is a method; call it, as in %s.%[1]s()", field.Value, c.operand(n.Node))
		case owner.Type == batch.String:
			remedy = fmt.Sprintf("if it is JSON text, write jsonValue(%s, %q)", c.canonical(n.Node), field.Value)
		}
		return nil, fmt.Errorf("%s is of type %s and has no field %q; %s", c.canonical(n.Node), kernel.TypeName(owner.Type), field.Value, remedy)
	}, n.Node, n.Property)
}
