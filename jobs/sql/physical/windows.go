package physical

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// boundNames are those that a window operator gives its own columns.
var boundNames = []string{"window_start", "window_end"}

// pendingWindows stands for fields that the stream does not have yet.
type pendingWindows struct {
	node   *logical.Node
	shape  logical.Shape
	bounds []int
	// partition has a session's keys, over fields.
	partition []*scalar.Expr
}

func (p *planner) windows(n *logical.Node, op logical.Windows, s stream) stream {
	s = p.assigned(s)
	// A fixed window holds another's last millisecond just if it holds its last microsecond.
	if own := s.columns[op.Time.Position].offset; op.Shape.Kind == "SESSION" || s.zone != op.Shape.Zone || op.Shape.Clock != logical.EventTime ||
		own == nil || *own != (offset{least: windowTime, most: windowTime}) {
		if s = p.timedBy(n, n.Inputs[0], s, op.Time); op.Shape.Zone != "" {
			var o *Operator
			o, s = p.retime(n, s, "the clocks of "+op.Shape.Zone)
			o.Settings.AddText("to_local", op.Shape.Zone)
			s.zone = op.Shape.Zone
		}
	}
	w := &pendingWindows{n, op.Shape, scalar.Each(boundNames, func(name string) int { return p.newField(name, logical.BoundType) }), scalar.Each(op.PartitionBy, s.compute)}
	if s.columns = retimed(s.columns, offset{least: -op.Shape.Size}); op.Shape.Kind == "SESSION" || s.zone != "" {
		s.columns = s.untimed().columns
	}
	last := op.Session.Operation(n.At, "-", p.read(n.At, w.bounds[1]), scalar.NewInt(n.At, sqltype.Of(sqltype.DayInterval), time.Millisecond.Microseconds()))
	s.columns = append(s.columns, p.columnOf(n.At, w.bounds[0]), p.columnOf(n.At, w.bounds[1]),
		column{op.Session.Convert(last, n.Columns[len(n.Columns)-1].Type), &offset{least: windowTime, most: windowTime}})
	s.windows, s.source = w, nil
	return s
}

func (w *pendingWindows) boundIn(e *scalar.Expr) bool {
	return slices.ContainsFunc(scalar.Columns(e), func(field int) bool { return slices.Contains(w.bounds, field) })
}

// assignedFor is assigned, unless an expression that drops or repeats rows can as well come before the windows. It may replace that.
func (p *planner) assignedFor(s stream, e **scalar.Expr) stream {
	w := s.windows
	if w == nil || !w.boundIn(*e) && !(*e).Volatile && (w.shape.Kind != "SESSION" || w.keepsSessionsWhole(*e)) {
		return s
	}
	s.columns = append(slices.Clip(s.columns), column{value: *e})
	s = p.assigned(s)
	*e, s.columns = s.columns[len(s.columns)-1].value, s.columns[:len(s.columns)-1]
	return s
}

// keepsSessionsWhole reports whether an expression is the same for all the rows of a key.
func (w *pendingWindows) keepsSessionsWhole(e *scalar.Expr) bool {
	return scalar.Columns(e.Replace(func(part *scalar.Expr) *scalar.Expr {
		if slices.ContainsFunc(w.partition, func(key *scalar.Expr) bool { return key.Key() == part.Key() }) {
			return scalar.NewNull(part.At, part.Type)
		}
		return nil
	})) == nil
}

func replaceFields(columns []column, values map[int]*scalar.Expr) []column {
	return scalar.Each(columns, func(c column) column {
		c.value = c.value.Replace(func(part *scalar.Expr) *scalar.Expr {
			if part.Kind != scalar.Column {
				return nil
			}
			return values[part.Position]
		})
		return c
	})
}

// assigned returns the stream with each row once for each of its windows, whose last microsecond is its event time.
func (p *planner) assigned(s stream) stream {
	w := s.windows
	if s.windows = nil; w == nil {
		return s
	}
	if w.shape.Kind == "SESSION" {
		return p.assignSessions(w, s)
	}
	o, s := p.after(w.node, s, "window-rows")
	setShape(o, w.shape)
	values := map[int]*scalar.Expr{}
	for _, bound := range w.bounds {
		s.fields = append(slices.Clip(s.fields), p.addField(p.name(bound), logical.BoundType, s.fields))
		values[bound] = p.read(w.node.At, s.fields[len(s.fields)-1])
	}
	o.setList("as", p.namesOf(s.fields[len(s.fields)-2:]))
	o.Does, s.columns = "gives each row once for each "+w.shape.String()+" that holds it", replaceFields(s.columns, values)
	return s
}

// assignSessions collects each session's rows, since its bounds are known only once it has ended.
func (p *planner) assignSessions(w *pendingWindows, s stream) stream {
	at, fields := w.node.At, s.needs()
	if len(fields) == 0 {
		fields = s.fields[:1]
	}
	row := scalar.Row(at, p.namesOf(fields), scalar.Each(fields, func(field int) *scalar.Expr { return p.read(at, field) }))
	rows := scalar.New(scalar.Expr{Kind: scalar.Aggregate, Name: "collect", Type: sqltype.ArrayOf(row.Type), At: at, Args: []*scalar.Expr{row}})
	keys := scalar.Each(w.partition, func(key *scalar.Expr) column { return column{value: key} })
	sessions := p.window(w.node, "sessions", s, w.shape, keys, []*scalar.Expr{rows})
	collected := sessions.columns[len(keys)+2].value
	sessions.columns = sessions.columns[len(keys):][:2]
	items := p.unnest(w.node, sessions, collected, false)
	values := map[int]*scalar.Expr{w.bounds[0]: items.columns[0].value, w.bounds[1]: items.columns[1].value}
	for i, field := range fields {
		values[field] = scalar.Field(at, items.columns[2].value, i)
	}
	items.columns = replaceFields(s.columns, values)
	return items
}

func setShape(o *Operator, shape logical.Shape) {
	if shape.Kind == "SESSION" {
		o.setDuration("session", shape.Size)
		return
	}
	names := map[string][2]string{"TUMBLE": {"tumbling"}, "HOP": {"sliding", "slide"}, "CUMULATE": {"cumulating", "step"}}[shape.Kind]
	lengths := document.NewMapping(o.Settings.Offset).AddText("size", eventtime.FormatDuration(shape.Size))
	if shape.Step != 0 {
		lengths.AddText(names[1], eventtime.FormatDuration(shape.Step))
	}
	if shape.Offset != 0 {
		lengths.AddText("offset", eventtime.FormatDuration(shape.Offset))
	}
	o.Settings.Add(names[0], lengths)
}
