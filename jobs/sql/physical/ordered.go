package physical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

const untilWatermark = "until the watermark passes them"

// keyed is the input of an operator that holds rows, with its key and its order as fields.
type keyed struct {
	stream
	key   []int
	order []logical.SortKey
	// byArrival is set if the order is that of a processing time.
	byArrival bool
}

// keyedBy keeps of a node's input what its readers and some expressions need.
func (p *planner) keyedBy(n *logical.Node, s stream, key []*scalar.Expr, order []logical.SortKey, read []logical.Column, used []*scalar.Expr, reserved ...string) keyed {
	s = p.assigned(s)
	width := len(s.columns)
	terms := s.columnsFor(slices.Concat(key, scalar.Each(order, func(term logical.SortKey) *scalar.Expr { return term.Value }))...)
	s = s.only(read, used...)
	s.columns = slices.Concat(terms, s.columns)
	s = p.settle(n, s, reserved...)
	k := keyed{stream: s, key: fieldsOf(s.columns[:len(key)]), order: slices.Clone(order)}
	for i := range order {
		k.order[i].Value = s.columns[len(key)+i].value
	}
	k.columns = s.columns[len(s.columns)-width:]
	return k
}

// settleAround is settle for an operator that passes its input's columns on.
func (p *planner) settleAround(n *logical.Node, s stream) stream {
	return p.keyedBy(n, s, nil, nil, n.Columns, nil).stream
}

// ordering starts an operator that takes rows in order of time.
func (p *planner) ordering(n *logical.Node, k keyed, typ, orderSetting string) (*Operator, stream) {
	o, s := p.after(n, k.stream, typ)
	if k.key != nil {
		o.setList("key", p.namesOf(k.key))
	}
	if k.byArrival {
		o.Settings.AddText("order", "arrival")
		return o, s
	}
	p.judged(o, "late", k.stream)
	s.riders = nil
	terms := &document.Node{Kind: document.List, Offset: n.At}
	for _, term := range k.order {
		terms.Items = append(terms.Items, document.NewMapping(term.Value.At).AddText("column", p.name(term.Value.Bare().Position)).
			AddText("order", map[bool]string{false: "asc", true: "desc"}[term.Descending]).AddText("nulls", map[bool]string{false: "last", true: "first"}[term.NullsFirst]))
	}
	if terms.Items != nil {
		o.Settings.Add(orderSetting, terms)
	}
	return o, s
}

func (p *planner) forEach(key []int) string {
	if key == nil {
		return ""
	}
	return " for each " + p.showFields(key)
}

func (p *planner) inItsOrder(k keyed) string {
	switch {
	case k.byArrival:
		return " in order of arrival"
	case len(k.order) == 0:
		return " in order of time"
	}
	return " in order of time and " + logical.ShowOrder(p.show, k.order)
}

// keeps says what an operator keeps, beside any rows that wait.
func (k keyed) keeps(state string) string {
	if k.byArrival {
		return state
	}
	return "rows " + untilWatermark + ", and " + state
}

func afterQuiet(forget time.Duration) string {
	if forget == 0 {
		return ""
	}
	return "for " + eventtime.FormatDuration(forget)
}

func (p *planner) sort(n *logical.Node, op logical.Sort, s stream) stream {
	s, _ = p.inOrderOf(n, n.Inputs[0], s, op.OrderBy[0].Value)
	k := p.keyedBy(n, s, nil, op.OrderBy[1:], n.Columns, nil)
	o, s := p.ordering(n, k, "sort", "then_by")
	o.Does, o.Keeps, o.FreedBy = "passes rows on"+p.inItsOrder(k), "rows", untilWatermark
	return s
}

func (p *planner) dedupe(n *logical.Node, k keyed, forget time.Duration) stream {
	o, s := p.ordering(n, k, "dedupe", "then_by")
	o.setDuration("within", forget)
	o.Does, o.Keeps, o.FreedBy = "passes on the first row"+p.forEach(k.key)+p.inItsOrder(k), k.keeps("each key"), afterQuiet(forget)
	return s
}

func (p *planner) over(n *logical.Node, op logical.Over, s stream) stream {
	passed := n.Columns[:len(s.columns)]
	if op.RanksWindows(n.Inputs[0].Columns) {
		return p.topN(n, op, p.keyedBy(n, s, op.PartitionBy, op.OrderBy, passed, nil, p.strayBounds(op, s)...))
	}
	byArrival := logical.RoleOf(op.OrderBy[0].Value, n.Inputs[0].Columns) == logical.ProcessingTime
	thenBy := op.OrderBy[1:]
	if byArrival {
		// No two rows come at once.
		thenBy = nil
	} else {
		s, _ = p.inOrderOf(n, n.Inputs[0], s, op.OrderBy[0].Value)
	}
	if op.KeepsOne() {
		k := p.keyedBy(n, s, op.PartitionBy, thenBy, passed, nil)
		k.byArrival = byArrival
		s = p.dedupe(n, k, op.Forget)
		s.columns = append(slices.Clip(s.columns), column{value: scalar.NewInt(n.At, op.Calls[0].Type, 1)})
		return s
	}
	// Calls read fields as they are, so that each is known by all that it computes.
	s = p.assigned(s)
	calls := scalar.Each(op.Calls, s.compute)
	var used []*scalar.Expr
	for _, field := range scalar.Columns(calls...) {
		s.columns = append(slices.Clip(s.columns), p.columnOf(n.At, field))
		used = append(used, scalar.NewColumn(n.At, len(s.columns)-1, p.fields[field].Type))
	}
	k := p.keyedBy(n, s, op.PartitionBy, thenBy, passed, used)
	k.byArrival = byArrival
	o, s := p.ordering(n, k, "over", "then_by")
	s.columns = s.columns[:len(passed)]
	o.Does = "takes " + op.Frame.String() + p.forEach(k.key) + p.inItsOrder(k)
	o.Keeps, o.FreedBy = k.keeps("each key's frame"), afterQuiet(op.Forget)
	switch {
	case op.Frame.Unbounded:
		o.Keeps = k.keeps("each key's aggregates")
		if op.Frame.Rows == 0 && !byArrival {
			o.Settings.AddText("peers", "true")
		}
	case op.Frame.Rows > 0:
		o.Settings.AddText("rows", strconv.FormatInt(op.Frame.Rows, 10))
	default:
		o.Settings.AddText("range", eventtime.FormatDuration(op.Frame.Range))
		o.FreedBy = "until the " + map[bool]string{false: "watermark", true: "wall clock"}[byArrival] + " is " + eventtime.FormatDuration(op.Frame.Range) + " past its rows"
	}
	o.setDuration("forget_after", op.Forget)
	if s = p.addCalls(o, "aggregate", s, calls); op.MostRank == 0 {
		return s
	}
	rank := s.columns[len(passed)].value
	return p.filter(n, s, scalar.AtMost(rank, scalar.NewInt(n.At, rank.Type, op.MostRank)))
}

// strayBounds lists the names by which a top-n would group, if a field with one is not in its key.
func (p *planner) strayBounds(op logical.Over, s stream) (names []string) {
	keys := scalar.Each(op.PartitionBy, s.compute)
	for _, name := range boundNames {
		if !slices.ContainsFunc(keys, func(key *scalar.Expr) bool {
			field, plain := key.Column()
			return plain && p.name(field) == name && (s.windows == nil || !slices.Contains(p.namesOf(s.fields), name))
		}) {
			names = append(names, name)
		}
	}
	return names
}

func (p *planner) topN(n *logical.Node, op logical.Over, k keyed) stream {
	o, s := p.ordering(n, k, "top-n", "by")
	most, call := op.MostRank, op.Calls[0]
	if o.Does = fmt.Sprintf("passes on the first %d rows", most); most == 0 {
		most, o.Does = logical.NoLimit, "ranks rows"
	}
	ties := map[string]string{"row_number": "first", "rank": "keep", "dense_rank": "dense"}[call.Name]
	// As in Flink, the latest row of a window is the last of those with its time.
	if first := op.OrderBy[0]; ties == "first" && len(op.OrderBy) == 1 && first.Descending && logical.ColumnOf("", first.Value, n.Inputs[0].Columns).IsTime() {
		ties = "last"
	}
	s.fields = append(slices.Clip(s.fields), p.addField("rank by "+logical.ShowOrder(p.nameFor, k.order), call.Type, s.fields))
	s.columns = append(slices.Clip(s.columns), p.columnOf(n.At, s.fields[len(s.fields)-1]))
	o.Settings.AddText("n", strconv.FormatInt(most, 10)).AddText("ties", ties).AddText("as", p.name(s.fields[len(s.fields)-1]))
	o.Does += p.forEach(k.key) + " by " + logical.ShowOrder(p.show, k.order)
	o.Keeps, o.FreedBy = "the leading rows of each open window", "until the watermark passes its end"
	return s
}

func (p *planner) match(n *logical.Node, op logical.Match, s stream) stream {
	s = p.timedBy(n, n.Inputs[0], s, op.OrderBy[0].Value)
	k := p.keyedBy(n, s, op.PartitionBy, op.OrderBy[1:], nil, slices.Concat(op.PartitionBy, op.Define.Values, op.Measures.Values), op.Variables...)
	o, s := p.ordering(n, k, "match", "then_by")
	o.Settings.Add("pattern", document.NewScalar(op.PatternAt, op.Pattern)).AddText("after_match", op.AfterMatch)
	o.setDuration("within", op.Within)
	o.Does = "finds " + op.Pattern + p.forEach(k.key) + p.inItsOrder(k)
	o.Keeps, o.FreedBy = "rows "+untilWatermark+", and partial matches", "until they match or fail"
	if op.Within > 0 {
		o.FreedBy += ", for " + eventtime.FormatDuration(op.Within) + " at most"
	}
	define, measures := document.NewMapping(n.At), document.NewMapping(n.At)
	var shown []string
	for i, condition := range scalar.Each(op.Define.Values, k.compute) {
		define.Add(op.Define.Names[i], p.expression(condition))
		shown = append(shown, op.Define.Names[i]+" is "+p.show(condition))
	}
	if shown != nil {
		o.Settings.Add("define", define)
		o.Does += ", where " + strings.Join(shown, " and ")
	}
	result := stream{outputs: s.outputs, fields: slices.Clone(k.key)}
	for _, key := range op.PartitionBy {
		result.columns = append(result.columns, column{value: k.compute(key)})
	}
	if len(op.Measures.Names) == 0 {
		op.Measures = logical.Project{Names: []string{"found"}, Values: []*scalar.Expr{scalar.NewBool(n.At, true)}}
	}
	for i, measure := range scalar.Each(op.Measures.Values, k.compute) {
		field := p.addField(op.Measures.Names[i], measure.Type, result.fields)
		measures.Add(p.name(field), p.expression(measure))
		result.fields, result.columns = append(result.fields, field), append(result.columns, p.columnOf(measure.At, field))
		if measure.Kind == scalar.Aggregate && measure.Name == logical.MatchTime {
			result.columns[len(result.columns)-1].offset = &offset{}
		}
	}
	o.Settings.Add("measures", measures)
	if result.columns = result.columns[:len(n.Columns)]; op.TimedOut {
		result.outputs = []string{o.ID + ".timed_out"}
	}
	return result
}
