package aggregate

import (
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// onDistinct keeps the set of a function's arguments, and gives that to it for each result. The function must not mind their order.
func (f Function) onDistinct(name string) Function {
	return Function{strings.ReplaceAll(f.Usage, name+"(", name+distinctSuffix+"("), max(f.MinArgs, 1), f.MaxArgs, func(args []*expression.Program, input batch.Schema) (Binding, error) {
		inner, err := f.Bind(args, input)
		kind := &bagKind{keepsNulls: true, itemsOf: func(in *Input, rows []int32) []batch.Column { return take(in.Args, rows) }, summarize: inner.fold}
		for i, arg := range args {
			kind.item, kind.listed = append(kind.item, batch.Field{Type: arg.Type()}), append(kind.listed, i)
		}
		return Binding{Result: inner.Result, New: func() Accumulator { return newBags(kind) }}, err
	}}
}

// fold gives a result for each stretch of rows between two offsets.
func (b Binding) fold(args []batch.Column, offsets []uint32) (batch.Column, error) {
	state, cells := b.New(), upTo(len(offsets)-1)
	state.Grow(len(cells))
	rows := upTo(int(offsets[len(cells)]))
	into, in := make([]int32, len(rows)), &Input{Rows: &batch.Batch{Len: len(rows)}, Args: args}
	for _, cell := range cells {
		for row := offsets[cell]; row < offsets[cell+1]; row++ {
			into[row] = cell
		}
	}
	if err := state.Add(into, in, rows); err != nil {
		return batch.Column{}, err
	}
	return state.Finish(cells)
}
