package where

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
)

// mostTerms bounds the work on a condition whose parts are shared, and so may stand for very many.
const mostTerms = 64

// term is one of the conditions that are joined by and.
type term struct {
	*expression.Program
	// isOrdering is set if it is a column's <, <=, > or >= with a constant, and equals if it is an == with that.
	isOrdering bool
	equals     *batch.Column
}

func termsOf(p *operator.Planner, text operator.Expression, schema batch.Schema) (terms []term, _ error) {
	root, _, err := exprlang.Read(text, exprlang.Scope{Planner: p, Columns: schema})
	if err != nil {
		return nil, err
	}
	for i, parts := 0, []*tree.Node{root}; i < min(len(parts), 2*mostTerms); i++ {
		if applies(parts[i], "and") {
			parts = append(parts, parts[i].Args...)
		} else if t, usable := newTerm(parts[i], schema); usable {
			terms = append(terms, t)
		}
	}
	return terms, nil
}

func applies(n *tree.Node, operators ...string) bool {
	return n.Kind == tree.Call && slices.ContainsFunc(operators, func(name string) bool { return n.Function.Entry == kernel.Find(kernel.Operator, name) })
}

func newTerm(n *tree.Node, schema batch.Schema) (t term, usable bool) {
	for part := range n.All() {
		if entry := part.Function.Entry; entry != nil && entry.Volatile {
			return t, false
		}
	}
	if len(n.Args) == 2 {
		column, constant := n.Args[0], n.Args[1]
		if column.Kind == tree.Literal {
			column, constant = constant, column
		}
		if column.Kind == tree.Column && constant.Kind == tree.Literal {
			if t.isOrdering = applies(n, "<", "<=", ">", ">="); applies(n, "==") && constant.Type == column.Type && !constant.Value.IsNull(0) {
				t.equals = constant.Value
			}
		}
	}
	var err error
	t.Program, err = eval.Compile(n, "", schema)
	return t, err == nil
}

// Known gives what is known of a column in some rows: one value if all have that, or
// else the least and the greatest of those that are not null, or else nil.
type Known func(column string) *batch.Column

// RulesOut reports whether none of some rows can meet the condition.
func (c *Condition) RulesOut(known Known) bool {
	return c != nil && slices.ContainsFunc(c.terms, func(t term) bool { return t.rulesOut(c.schema, known) })
}

func (t term) rulesOut(schema batch.Schema, known Known) bool {
	rows := batch.New(schema)
	rows.Len = 1
	for _, position := range t.Reads() {
		values := known(schema[position].Name)
		switch {
		case values == nil:
			return false
		case values.Len() == 1:
		case t.equals != nil:
			return batch.Compare(t.equals, 0, values, 0) < 0 || batch.Compare(t.equals, 0, values, 1) > 0
		case !t.isOrdering:
			return false
		}
		rows.Columns[position], rows.Len = *values, values.Len()
	}
	for i := range rows.Columns {
		for rows.Columns[i].Len() < rows.Len {
			rows.Columns[i].AppendNull()
		}
	}
	verdicts, failed := t.Eval(rows)
	for row := range rows.Len {
		if !verdicts.IsNull(row) && verdicts.Ints[row] != 0 {
			return false
		}
	}
	return len(failed) == 0
}
