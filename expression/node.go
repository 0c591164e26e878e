package expression

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// node is a compiled part of an expression.
type node struct {
	typ  batch.Type
	eval func(*frame) *vector
	// constant is set if the value is known without any row.
	constant *vector
}

// frame is the state of one Eval.
type frame struct {
	rows   *batch.Batch
	shared []*vector
	// scratch holds the numbers on the way to the result.
	scratch *arena.Arena
	budget  *Budget
}

func constant(value batch.Column) node {
	v := &vector{Column: value, mask: constantMask}
	return node{typ: value.Type, eval: func(*frame) *vector { return v }, constant: v}
}

func intConstant(typ batch.Type, value int64) node {
	return constant(batch.Column{Type: typ, Ints: []int64{value}})
}

func nullConstant(typ batch.Type) node {
	value := batch.Column{Type: typ}
	value.AppendNull()
	return constant(value)
}

// literalText returns the value of a string that is known without any row.
func (n node) literalText() (string, bool) {
	if n.constant == nil || n.constant.null(0) {
		return "", false
	}
	return n.constant.text(0), true
}

// apply runs a kernel on arguments: at once, if they are all constant. Failures
// name it by text.
func apply(text string, result batch.Type, run kernel, args ...node) node {
	eval := func(f *frame) *vector {
		c := &call{text: text, rows: f.rows.Len, scratch: f.scratch, budget: f.budget, args: make([]*vector, len(args)), out: batch.Column{Type: result}}
		for i, arg := range args {
			c.args[i] = arg.eval(f)
		}
		run(c)
		c.out.Nulls = c.nulls
		return &vector{Column: c.out, mask: columnMask, failures: c.failures}
	}
	applied := node{typ: result, eval: eval}
	if allConstant(args) {
		if folded := applied.evalConstant(); len(folded.failures) == 0 {
			return constant(folded.Column)
		}
	}
	return applied
}

func allConstant(nodes []node) bool {
	return !slices.ContainsFunc(nodes, func(n node) bool { return n.constant == nil })
}

// evalConstant computes a node that reads no column.
func (n node) evalConstant() *vector {
	return n.eval(&frame{rows: &batch.Batch{Len: 1}, budget: &Budget{spent: budgetBytes - foldedBytes}})
}

func widens(from, to batch.Type) bool {
	return from == to || from == nilType || from == batch.Int && to == batch.Float
}

// widen converts a node to a type that its own widens to.
func widen(n node, to batch.Type) node {
	switch n.typ {
	case to:
		return n
	case nilType:
		return nullConstant(to)
	}
	return apply("", to, strict(intToFloat), n)
}

// unify widens nodes, in place, to the one type that fits them all.
func unify(text string, nodes []node) (batch.Type, error) {
	common := nilType
	for _, n := range nodes {
		if widens(common, n.typ) {
			common = n.typ
		} else if !widens(n.typ, common) {
			return 0, fmt.Errorf("%s mixes %s and %s; convert one with string(), int() or float()", text, typeName(common), typeName(n.typ))
		}
	}
	for i := range nodes {
		nodes[i] = widen(nodes[i], common)
	}
	return common, nil
}
