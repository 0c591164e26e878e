package expression

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser/utils"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

type compiler struct {
	planner   *operator.Planner
	schema    batch.Schema
	source    string
	variables []variable
	// slots counts the values that a frame remembers.
	slots int
	// reads has the positions of the columns named.
	reads []int
}

type variable struct {
	name  string
	value node
}

func (c *compiler) compile(tree ast.Node) (node, error) {
	if name, arguments, ok := functionCall(tree); ok {
		return c.function(tree, name, arguments)
	}
	switch n := tree.(type) {
	case *ast.NilNode:
		return nullConstant(nilType), nil
	case *ast.BoolNode:
		return intConstant(batch.Bool, bit(n.Value)), nil
	case *ast.IntegerNode:
		return intConstant(batch.Int, int64(n.Value)), nil
	case *ast.FloatNode:
		return constant(batch.Column{Type: batch.Float, Floats: []float64{n.Value}}), nil
	case *ast.StringNode:
		value := batch.Column{Type: batch.String}
		value.AppendString(n.Value)
		return constant(value), nil
	case *ast.IdentifierNode:
		for _, v := range slices.Backward(c.variables) {
			if v.name == n.Value {
				return v.value, nil
			}
		}
		return c.column(n.Value)
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.ChainNode:
		// Nulls propagate anyway, so ?. is the same as a plain dot.
		return c.compile(n.Node)
	case *ast.UnaryNode:
		return c.operation(tree, spelling(n.Operator), n.Node)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.ArrayNode:
		return c.list(n)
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
		return c.operation(tree, "[:]", n.Node, from, to)
	case *ast.CallNode:
		if method, receiver, ok := methodCall(n); ok {
			return c.method(n, method, receiver)
		}
	}
	return node{}, fmt.Errorf("%s is not supported; an expression gives one string, number, bool, timestamp or list", canonical(tree))
}

func (c *compiler) compileAll(trees ...ast.Node) ([]node, error) {
	nodes := make([]node, len(trees))
	for i, tree := range trees {
		var err error
		if nodes[i], err = c.compile(tree); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) column(name string) (node, error) {
	position := c.schema.Index(name)
	if position < 0 {
		return node{}, fmt.Errorf("the input has no column %q; %s", name, c.columnRemedy(name))
	}
	c.reads = append(c.reads, position)
	return node{typ: c.schema[position].Type, eval: func(f *frame) *vector {
		return &vector{Column: f.rows.Columns[position], mask: columnMask}
	}}, nil
}

func (c *compiler) columnRemedy(name string) string {
	if strings.EqualFold(name, "null") {
		return "write nil for null"
	}
	known := c.schema.Names()
	for _, column := range known {
		if !utils.IsValidIdentifier(column) && strings.Contains(column, name) && strings.Contains(c.source, column) {
			return fmt.Sprintf("write the column %s as $env[%q]", column, column)
		}
	}
	for _, v := range c.variables {
		known = append(known, v.name)
	}
	return suggest.Remedy(name, known)
}

// share makes a node that is computed once for each batch, however often it is used.
func (c *compiler) share(n node) node {
	if n.constant != nil {
		return n
	}
	slot := c.slots
	c.slots++
	return node{typ: n.typ, eval: func(f *frame) *vector {
		if f.shared[slot] == nil {
			f.shared[slot] = n.eval(f)
		}
		return f.shared[slot]
	}}
}

func (c *compiler) let(n *ast.VariableDeclaratorNode) (node, error) {
	value, err := c.compile(n.Value)
	if err != nil {
		return node{}, err
	}
	c.variables = append(c.variables, variable{n.Name, c.share(value)})
	defer func() { c.variables = c.variables[:len(c.variables)-1] }()
	return c.compile(n.Expr)
}

func (c *compiler) operation(tree ast.Node, name string, operands ...ast.Node) (node, error) {
	args, err := c.compileAll(operands...)
	if err != nil {
		return node{}, err
	}
	return resolve(canonical(tree), name, operators[name], args...)
}

func (c *compiler) binary(n *ast.BinaryNode) (node, error) {
	symbol, text := spelling(n.Operator), canonical(n)
	switch symbol {
	case "in":
		return c.membership(n)
	case "..":
		return node{}, fmt.Errorf("the range %s can only follow in; write x in %[1]s", text)
	}
	args, err := c.compileAll(n.Left, n.Right)
	if err != nil {
		return node{}, err
	}
	switch {
	case symbol == "??":
		typ, err := unify(text, args)
		if err != nil {
			return node{}, err
		}
		return apply(text, typ, coalesce, args...), nil
	case symbol != "==" && symbol != "!=":
	case args[1].typ == nilType:
		return apply(text, batch.Bool, testNull(symbol == "=="), args[0]), nil
	case args[0].typ == nilType:
		return apply(text, batch.Bool, testNull(symbol == "=="), args[1]), nil
	}
	return resolve(text, symbol, operators[symbol], args...)
}

func (c *compiler) conditional(n *ast.ConditionalNode) (node, error) {
	args, err := c.compileAll(n.Cond, n.Exp1, n.Exp2)
	if err != nil {
		return node{}, err
	}
	if !widens(args[0].typ, batch.Bool) {
		return node{}, fmt.Errorf("%s is of type %s, not a condition; compare it with something, or use ?? to replace a null", canonical(n.Cond), typeName(args[0].typ))
	}
	typ, err := unify(canonical(n), args[1:])
	if err != nil {
		return node{}, err
	}
	return apply(canonical(n), typ, choose, args...), nil
}

func (c *compiler) member(n *ast.MemberNode) (node, error) {
	if name, ok := columnName(n); ok {
		return c.column(name)
	}
	field, ok := n.Property.(*ast.StringNode)
	if !ok {
		return c.operation(n, "[]", n.Node, n.Property)
	}
	owner, err := c.compile(n.Node)
	if err != nil {
		return node{}, err
	}
	if methods[field.Value] != nil {
		return node{}, fmt.Errorf("%s is a method; call it, as in %s.%[1]s()", field.Value, operand(n.Node))
	}
	return node{}, fmt.Errorf("%s is of type %s and has no field %q; read a nested field as a column of its own, with from in the source's schema", canonical(n.Node), typeName(owner.typ), field.Value)
}

func (c *compiler) function(tree ast.Node, name string, arguments []ast.Node) (node, error) {
	added, isAdded := c.planner.Extension(operator.FunctionKind, name).(Function)
	switch {
	case isAdded:
	case name == "now":
		return node{}, errors.New("now() reads the wall clock, so a replay would give another answer; use a timestamp column, or a watermark with time: ingestion")
	case name == "count" || name == "sum" || name == "avg":
		return node{}, fmt.Errorf("%s is an aggregate; use it by itself under a window's aggregate", name)
	case functions[name] == nil:
		return node{}, fmt.Errorf("there is no function %q; %s", name, suggest.Remedy(name, append(functions.names(), c.planner.ExtensionNames(operator.FunctionKind)...)))
	}
	args, err := c.compileAll(arguments...)
	if err != nil {
		return node{}, err
	}
	if isAdded {
		return added.apply(canonical(tree), c, args)
	}
	if (name == "min" || name == "max") && len(args) > 1 {
		return reduce(canonical(tree), name, functions[name], args)
	}
	return resolve(canonical(tree), name, functions[name], args...)
}

func methodCall(tree ast.Node) (method string, receiver ast.Node, ok bool) {
	if call, ok := tree.(*ast.CallNode); ok {
		if member, ok := call.Callee.(*ast.MemberNode); ok {
			if name, ok := member.Property.(*ast.StringNode); ok {
				return name.Value, member.Node, true
			}
		}
	}
	return "", nil, false
}

func (c *compiler) method(n *ast.CallNode, name string, receiver ast.Node) (node, error) {
	if name == "In" {
		return node{}, errors.New(`a timestamp holds no time zone, so In() must be followed by a method; write ts.Hour("Europe/Berlin")`)
	}
	if methods[name] == nil {
		return node{}, fmt.Errorf("there is no method %q; %s", name, suggest.Remedy(name, methods.names()))
	}
	arguments := append([]ast.Node{receiver}, n.Arguments...)
	// expr's t.In(timezone(z)).Hour() is t.Hour(z).
	if inner, instant, _ := methodCall(receiver); inner == "In" {
		arguments[0] = instant
		arguments = append(arguments, receiver.(*ast.CallNode).Arguments...)
	}
	args, err := c.compileAll(arguments...)
	if err != nil {
		return node{}, err
	}
	return resolve(canonical(n), name, methods[name], args...)
}
