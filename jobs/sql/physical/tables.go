package physical

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func (p *planner) scan(n *logical.Node, op logical.Scan) stream {
	reading := connector.Read(op.Session, op.Table, op.Wanted)
	o := p.addNamed(reading.Operator, idOf(op.Table.Name, ""))
	o.Does, o.Keeps, o.FreedBy = "reads "+strings.Join(n.ColumnNames(), ", "), "how far it has read", "one position for each partition"
	if o.Table = op.Table.Name; len(n.Columns) == 0 {
		o.Does = "counts rows"
	}
	s := stream{outputs: []string{o.ID}, fields: scalar.Each(reading.Fields, func(f sqltype.Field) int { return p.newField(f.Name, f.Type) })}
	for _, value := range reading.Values {
		s.columns = append(s.columns, column{value: value.Move(func(position int) int { return s.fields[position] })})
	}
	if reading.Filters {
		s.source = o
	}
	if reading.SetsAside {
		p.setsAside[o.ID] = true
	}
	return s
}

func (p *planner) badRows(n *logical.Node, scan stream) stream {
	if !p.setsAside[scan.outputs[0]] {
		syntax.Fail(n.At, "this table's connector sets no rows aside; remove this")
	}
	s := stream{outputs: []string{scan.outputs[0] + ".errors"}, fields: scalar.Each(n.Columns, func(c logical.Column) int { return p.newField(c.Name, c.Type) })}
	s.columns = scalar.Each(s.fields, func(field int) column { return p.columnOf(n.At, field) })
	return s
}

func (p *planner) watermark(n *logical.Node, op logical.Watermark, s stream) stream {
	width := len(s.columns)
	// A time that takes work to read is read once.
	if value := s.compute(op.Time); slices.ContainsFunc(value.Args, func(arg *scalar.Expr) bool {
		return arg.Type.IsText() && arg.Kind != scalar.Constant || arg.Bare().Args != nil
	}) {
		s = p.materialize(n, s.with(op.Time), width, false)
		s.columns[op.Time.Position] = s.columns[width]
		s.columns = s.columns[:width]
	}
	if p.keepsLate[n] {
		row, fields := s.compute(scalar.Row(n.At, n.ColumnNames(), n.AllColumns())), s.needs()
		s.riders = []rider{{n, p.addField("whole row", row.Type, fields)}}
		s = p.mapTo(n, s, append(fields, s.riders[0].field), []*scalar.Expr{row})
	}
	o, s := p.after(n, s, "watermark")
	o.Settings.Add("time", p.expression(s.compute(op.Time)))
	if base, shift := logical.Shifted(op.Value); base.Key() == op.Time.Key() && shift <= 0 {
		o.setDuration("delay", time.Duration(-shift)*time.Microsecond)
	} else {
		o.Settings.Add("follows", p.expression(s.compute(op.Value)))
	}
	o.setDuration("idle_after", op.IdleAfter)
	if o.setDuration("max_drift", op.MaxDrift); op.Emit != "" {
		o.Settings.AddText("emit", op.Emit)
	}
	if p.readsWatermark {
		s.fields = append(slices.Clip(s.fields), p.addField("CURRENT_WATERMARK()", op.Time.Type.WithNotNull(false), s.fields))
		s.riders = append(slices.Clip(s.riders), rider{field: s.fields[len(s.fields)-1]})
		o.Settings.AddText("as", p.name(s.fields[len(s.fields)-1]))
	}
	o.Does, o.Keeps, o.FreedBy = "times rows by "+n.Show(op.Time)+", with the watermark at "+n.Show(op.Value), "the watermark", "one for each partition"
	s.columns = slices.Clone(s.columns)
	s.columns[op.Time.Position].offset = &offset{}
	return s
}

// lateOutput is a side output in which a table's late rows ride.
type lateOutput struct {
	operator string
	stream
	field int
}

// judged notes that an operator sends the late rows of one input to a side output. No row that it passes on is late again.
func (p *planner) judged(o *Operator, side string, input stream) {
	for _, r := range input.riders {
		if r.of != nil {
			p.late[r.of] = append(p.late[r.of], lateOutput{o.ID, stream{outputs: []string{o.ID + "." + side}, fields: input.fields}, r.field})
		}
	}
}

func (p *planner) lateRows(n *logical.Node, table stream) stream {
	outputs := p.late[n.Inputs[0]]
	if outputs == nil {
		syntax.Fail(n.At, "nothing in this script acts on the table's event time, so none of its rows can be late; remove this")
	}
	return p.union(n, scalar.Each(outputs, func(late lateOutput) stream {
		row := p.read(n.At, late.field)
		s := late.stream
		// A union upstream may have brought other tables' rows too.
		if !row.Type.NotNull {
			s = p.filter(n, s, scalar.IsNotNull(row))
		}
		for i := range table.columns {
			s.columns = append(s.columns, column{value: scalar.Field(n.At, row, i)})
		}
		s.columns = append(s.columns, column{value: scalar.NewText(n.At, sqltype.String, late.operator)})
		return s
	}))
}

func (p *planner) sink(n *logical.Node, op logical.Sink, s stream) {
	write := connector.Write
	if op.Table.Options == nil {
		write = connector.Print
	}
	writing := write(op.Session, op.Table)
	s = p.assigned(s)
	values, fields := scalar.Each(writing.Values, s.compute), make([]int, len(writing.Names))
	for i, name := range writing.Names {
		fields[i] = p.newField(name, values[i].Type)
	}
	s = p.conform(n, s, fields, values)
	o := p.addNamed(writing.Operator, idOf(op.Table.Name, "sink"))
	o.reads("input", s)
	o.Table, o.Does = op.Table.Name, "writes "+p.showFields(fields)
}
