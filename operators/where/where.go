// Package where gives a source a condition, which drops rows before they are sent and spares reading what cannot match.
package where

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/transform"
)

// Setting is embedded in a source's settings.
type Setting struct {
	Where operator.Expression `setting:"where" doc:"A condition that a row must meet to be passed on; every row is by default."`
}

// Condition is safe to share. A nil one keeps every row.
type Condition struct {
	schema  batch.Schema
	program *expression.Program
	terms   []term
}

// Condition checks the setting against the source's columns.
func (s Setting) Condition(p *operator.Planner, schema batch.Schema) (*Condition, error) {
	if s.Where == "" {
		return nil, nil
	}
	c := &Condition{schema: schema}
	var err error
	if c.program, err = expression.CompileCondition(p, s.Where, schema); err == nil {
		c.terms, err = termsOf(p, s.Where, schema)
	}
	if err != nil {
		return nil, operator.At("where").Wrap(err)
	}
	return c, nil
}

// Apply drops the rows of a partition's chunk that do not meet the condition, and counts them.
func (c *Condition) Apply(chunk *operator.Chunk, partition string) error {
	rows := chunk.Rows
	if c == nil || rows == nil {
		return nil
	}
	// With a name, the rows that are kept take their lines with them.
	rows.Origin.Partition.Name = partition
	verdicts, failed := c.program.Eval(rows)
	if len(failed) > 0 {
		return fmt.Errorf("%s: %w", rows.Place(failed[0].Row), operator.At("where").Wrap(failed[0].Err))
	}
	kept := new(transform.Sieve).Keep(rows, &verdicts)
	if chunk.Rows, chunk.Filtered = kept, chunk.Filtered+rows.Len; kept != nil {
		chunk.Filtered -= kept.Len
	}
	if kept != rows {
		rows.Arena.Hold()
		rows.Arena.Release()
	}
	return nil
}
