package exprlang

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
)

var nullTests = map[string]string{"==": "is null", "!=": "is not null"}

func operating(text, name string) builder {
	return func(args []*tree.Node) (*tree.Node, error) { return tree.NewOperation(text, name, args...) }
}

func isNil(n *tree.Node) bool { return n.Type == kernel.Null }

func (c *compiler) operation(syntax ast.Node, name string, operands ...ast.Node) (*tree.Node, error) {
	return c.build(operating(c.canonical(syntax), name), operands...)
}

func (c *compiler) binary(n *ast.BinaryNode) (*tree.Node, error) {
	symbol, text := spelling(n.Operator), c.canonical(n)
	switch {
	case symbol == "in":
		return c.membership(n)
	case symbol == "..":
		return nil, fmt.Errorf("the range %s can only follow in; write x in %[1]s", text)
	case kernel.Find(kernel.Operator, symbol) == nil:
		return nil, fmt.Errorf("the operator %s is not supported; write %s another way", symbol, text)
	}
	args, err := c.compileAll(n.Left, n.Right)
	if err != nil {
		return nil, err
	}
	switch test := nullTests[symbol]; {
	case test != "" && isNil(args[1]):
		return tree.NewOperation(text, test, args[0])
	case test != "" && isNil(args[0]):
		return tree.NewOperation(text, test, args[1])
	case symbol == "/":
		// A quotient of decimals is rounded, so 1.0 / 3 has no exact twin.
		return operating(text, symbol)(c.twins.besideDecimals(args))
	}
	return c.twins.build(operating(text, symbol), args...)
}

// membership compiles "in", before a range, a list written out, or a value.
func (c *compiler) membership(n *ast.BinaryNode) (*tree.Node, error) {
	text := c.canonical(n)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		return c.build(func(args []*tree.Node) (*tree.Node, error) {
			above, err := tree.NewOperation(text, ">=", args[0], args[1])
			if err != nil {
				return nil, err
			}
			below, err := tree.NewOperation(text, "<=", args[0], args[2])
			if err != nil {
				return nil, err
			}
			return tree.NewOperation(text, "and", above, below)
		}, n.Left, span.Left, span.Right)
	}
	if written, ok := n.Right.(*ast.ArrayNode); ok {
		return c.build(func(args []*tree.Node) (*tree.Node, error) {
			if slices.ContainsFunc(args[1:], isNil) {
				return nil, fmt.Errorf("in %s, nil would never match; test for it apart, with == nil", text)
			}
			return tree.NewIn(text, args[0], args[1:])
		}, append([]ast.Node{n.Left}, written.Nodes...)...)
	}
	return c.operation(n, "in", n.Left, n.Right)
}
