package typed

import (
	"reflect"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Output is one of an operator's outputs. Its columns are Row's fields.
type Output[Row any] struct {
	output *output
	// current spares Emit an allocation.
	current Row
}

type output struct {
	name     string
	position int
	layout   *structs.Layout
	// rows have been emitted and not yet sent.
	rows *batch.Batch
}

// NewOutput declares the main output, whose name is "", or a side output, which
// job files read as ID.NAME.
func NewOutput[Row any](b *Builder, name string) *Output[Row] {
	layout, err := rowWriter[Row]()
	b.fail(err)
	o := &output{name: name, layout: layout}
	if name == "" && b.outputs[0] == nil {
		b.outputs[0] = o
	} else {
		o.position, b.outputs = len(b.outputs), append(b.outputs, o)
	}
	return &Output[Row]{output: o}
}

func rowWriter[Row any]() (*structs.Layout, error) {
	layout, err := structs.OfRow(reflect.TypeFor[Row]())
	if err != nil {
		return nil, err
	}
	return layout, layout.CheckEmitted()
}

// Emit sends a row whose event time is c.Time(), in the current row's position. If the current row was late, so is this one.
func (o *Output[Row]) Emit(c *Context, row Row) {
	out, in := o.output, c.instance
	if out.rows != nil && out.rows.Origin.Partition != c.partition {
		out.send(in.ctx)
	}
	if out.rows == nil {
		out.rows = batch.New(out.layout.Schema)
		out.rows.Origin.Partition = c.partition
	}
	rows := out.rows
	o.current = row
	if err := out.layout.Append(rows, &o.current); err != nil {
		c.fail(err)
		return
	}
	if in.timed {
		rows.Times = append(rows.Times, max(c.time, eventtime.Earliest))
		if rows.Marks == nil && c.mark != eventtime.None {
			rows.Marks = slices.Repeat([]int64{eventtime.None}, rows.Len-1)
		}
		if rows.Marks != nil {
			rows.Marks = append(rows.Marks, c.mark)
		}
	}
	rows.Origin.AppendPosition(rows.Len-1, c.position)
	if c.partition.Name != "" {
		rows.Origin.Lines = append(rows.Origin.Lines, c.line)
	}
	if rows.Len >= in.batchRows {
		out.send(in.ctx)
	}
}

func (o *output) send(ctx operator.Context) {
	rows := o.rows
	o.rows = nil
	ctx.Emit(o.position, rows)
}
