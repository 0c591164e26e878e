package aggregate

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func bindCount([]*expression.Program, batch.Schema) (Binding, error) {
	return Binding{Result: batch.Int, New: func() Accumulator { return &counter{} }}, nil
}

func bindCountIf(args []*expression.Program, _ batch.Schema) (Binding, error) {
	if args[0].Type() != batch.Bool {
		return Binding{}, fmt.Errorf("needs a condition, but %s has the type %s; compare it with something, or use count", args[0], args[0].Type())
	}
	return Binding{Result: batch.Int, New: func() Accumulator { return &counter{onlyTrue: true} }}, nil
}

type counter struct {
	flat[int64]
	onlyTrue bool
}

func (c *counter) Add(cells []int32, in *Input, rows []int32) error {
	counts := c.cells
	if len(in.Args) == 0 {
		for _, cell := range cells {
			counts[cell]++
		}
		return nil
	}
	values := &in.Args[0]
	for i, row := range rows {
		if !values.IsNull(int(row)) && (!c.onlyTrue || values.Ints[row] != 0) {
			counts[cells[i]]++
		}
	}
	return nil
}

func (c *counter) Combine(cells []int32, from Accumulator, fromCells []int32) {
	c.addCounts(cells, from.(*counter).cells, fromCells)
}

func (c *counter) addCounts(cells []int32, counts []int64, rows []int32) {
	for i, row := range rows {
		c.cells[cells[i]] += counts[row]
	}
}

func (c *counter) Finish(cells []int32) (batch.Column, error) { return c.Save(cells)[0], nil }

func (c *counter) Save(cells []int32) []batch.Column {
	counts := batch.Column{Type: batch.Int, Ints: c.cells}
	return []batch.Column{counts.Take(cells)}
}

func (c *counter) Load(cells []int32, saved []batch.Column, rows []int32) error {
	c.addCounts(cells, saved[0].Ints, rows)
	return nil
}
