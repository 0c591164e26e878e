package physical

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// lastMillisecond groups rows that already have their window's last microsecond as their time.
var lastMillisecond = logical.Shape{Kind: "TUMBLE", Size: time.Millisecond}

func (p *planner) aggregate(n *logical.Node, op logical.Aggregate, s stream) stream {
	if logical.ByWindow(op.Keys, n.Inputs[0].Columns) == nil {
		return p.distinct(n, op, s)
	}
	if result, ok := p.aggregateIntoWindows(n, op, s); ok {
		return result
	}
	s = p.assigned(s)
	keys := s.columnsFor(op.Keys...)
	result := p.window(n, "window", s, lastMillisecond, keys, scalar.Each(op.Calls, s.compute))
	for i, key := range keys {
		if n.Columns[i].IsTime() {
			result.columns[i].offset = key.offset
		}
	}
	result.columns = slices.Delete(result.columns, len(keys), len(keys)+2)
	return result
}

// aggregateIntoWindows has the operator find each row's windows itself. It can if only keys read their bounds, and those read nothing else.
func (p *planner) aggregateIntoWindows(n *logical.Node, op logical.Aggregate, s stream) (_ stream, ok bool) {
	w := s.windows
	if w == nil {
		return s, false
	}
	all, calls := s.columnsFor(op.Keys...), scalar.Each(op.Calls, s.compute)
	keys := slices.DeleteFunc(slices.Clone(all), func(key column) bool {
		return !key.value.Volatile && w.boundIn(key.value) && !slices.ContainsFunc(scalar.Columns(key.value), func(field int) bool { return !slices.Contains(w.bounds, field) })
	})
	values := scalar.Each(keys, func(key column) *scalar.Expr { return key.value })
	if slices.ContainsFunc(slices.Concat(values, calls), w.boundIn) || w.shape.Kind == "SESSION" && !w.isPartitionedBy(values) {
		return s, false
	}
	result := p.window(n, "window", s, w.shape, keys, calls)
	// What goes wrong with the operator as a whole is shown at the window's function.
	p.operators[len(p.operators)-1].Settings.Offset = w.node.At
	own := result.columns
	result.columns = replaceFields(all, map[int]*scalar.Expr{w.bounds[0]: own[len(keys)].value, w.bounds[1]: own[len(keys)+1].value})
	for i, key := range all {
		if position := slices.Index(values, key.value); position >= 0 {
			result.columns[i] = own[position]
		}
	}
	result.columns = append(result.columns, own[len(keys)+2:]...)
	return result, true
}

// isPartitionedBy reports whether grouping by some keys makes the same sessions.
func (w *pendingWindows) isPartitionedBy(keys []*scalar.Expr) bool {
	for _, key := range w.partition {
		if !slices.ContainsFunc(keys, func(other *scalar.Expr) bool { return other.Key() == key.Key() }) {
			return false
		}
	}
	return !slices.ContainsFunc(keys, func(key *scalar.Expr) bool { return !w.keepsSessionsWhole(key) })
}

// window gives the keys, the window's start and end, and the calls.
func (p *planner) window(n *logical.Node, word string, s stream, shape logical.Shape, keys []column, calls []*scalar.Expr) stream {
	s.windows, s.columns = nil, slices.Concat(scalar.Each(calls, func(call *scalar.Expr) column { return column{value: call} }), keys)
	s = p.materialize(n, s, len(calls), false, boundNames...)
	o := p.add(n, "window", word)
	o.reads("input", s)
	p.judged(o, "late", s)
	result := stream{outputs: []string{o.ID}, zone: s.zone, fields: fieldsOf(s.columns[len(calls):])}
	o.setList("key", p.namesOf(result.fields))
	setShape(o, shape)
	o.Does = "groups by " + strings.Join(append(scalar.Each(result.fields, p.showField), shape.String()), ", ")
	o.Keeps, o.FreedBy = "the aggregates of each key's open windows", "until the watermark passes their end"
	result.columns = stream{columns: s.columns[len(calls):]}.untimed().columns
	for _, name := range boundNames {
		result.fields = append(result.fields, p.newField(name, logical.BoundType))
		result.columns = append(result.columns, p.columnOf(n.At, result.fields[len(result.fields)-1]))
	}
	return p.addCalls(o, "aggregate", result, calls)
}

// addCalls gives an operator one entry for each call, named by its text, and the stream a column for each.
func (p *planner) addCalls(o *Operator, setting string, s stream, calls []*scalar.Expr) stream {
	if len(calls) == 0 {
		return s
	}
	entries := document.NewMapping(o.Settings.Offset)
	for _, call := range calls {
		field := p.addField(p.nameFor(call), call.Type, s.fields)
		entries.Add(p.name(field), p.expression(call))
		s.fields, s.columns = append(slices.Clip(s.fields), field), append(slices.Clip(s.columns), p.columnOf(call.At, field))
	}
	o.Settings.Add(setting, entries)
	o.Does += ", and computes " + strings.Join(scalar.Each(calls, p.show), ", ")
	return s
}

// distinct passes on the first row of each key.
func (p *planner) distinct(n *logical.Node, op logical.Aggregate, s stream) stream {
	s = p.assigned(s)
	s.columns, s.riders = s.columnsFor(op.Keys...), nil
	s = p.settle(n, s).untimed()
	return p.dedupe(n, keyed{stream: s, key: fieldsOf(s.columns), byArrival: true}, op.Forget)
}
