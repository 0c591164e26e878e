package expression

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Function is an operator.Extension that expressions can call. Package typed
// makes one of a plain Go function.
type Function struct {
	Name, Summary string
	// Params are the types of its arguments. An int may be given for a float.
	Params []batch.Type
	Result batch.Type
	// Bind is called for each use in a job, with the columns that are in reach there.
	Bind func(input batch.Schema) (Kernel, error)
}

// Kernel computes a Function for a batch, from arguments that may hold nulls. It
// returns a value or a null for every row, and the rows that fail, in order. Many
// goroutines call it at once, and equal rows must give equal results.
type Kernel func(rows *batch.Batch, args []batch.Column) (batch.Column, []RowError)

// Describe makes it an operator.Extension.
func (f Function) Describe() operator.Description {
	return operator.Description{Kind: operator.FunctionKind, Name: f.Name, Summary: f.Summary}
}

// apply never folds constants, since the kernel may read the rows.
func (f Function) apply(text string, c *compiler, args []node) (node, error) {
	for position := range c.schema {
		c.reads = append(c.reads, position)
	}
	run, err := f.Bind(c.schema)
	if err != nil {
		return node{}, fmt.Errorf("in %s, %w", text, err)
	}
	_, args, err = fit(text, f.Name, []overload{{params: f.Params}}, args)
	return node{typ: f.Result, eval: func(at *frame) *vector {
		c := &call{text: text, rows: at.rows.Len}
		columns := make([]batch.Column, len(args))
		for i, arg := range args {
			c.args = append(c.args, arg.eval(at))
			columns[i] = at.spread(c.args[i])
			c.inherit(c.args[i], nil)
		}
		if at.budget.tooSmall {
			return &vector{Column: nullConstant(f.Result).constant.Take(make([]int32, c.rows)), mask: columnMask}
		}
		// The kernel may keep what it is given.
		at.scratch.Hold()
		at.rows.Arena.Hold()
		rows := *at.rows
		rows.Arena = nil
		result, failed := run(&rows, columns)
		if result.Type != f.Result || result.Len() != c.rows {
			panic(fmt.Sprintf("the function %s gave %d values of type %s for %d rows", f.Name, result.Len(), result.Type, c.rows))
		}
		own := &vector{}
		for _, fault := range failed {
			own.failures = append(own.failures, failure{fault.Row, fault.Err, c})
		}
		c.inherit(own, nil)
		for row, null := range result.Nulls {
			if null {
				c.setNull(row)
			}
		}
		result.Nulls = c.nulls
		return &vector{Column: result, mask: columnMask, failures: c.failures}
	}}, err
}
