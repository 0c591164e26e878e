package physical

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var sideNames = [2]string{"left", "right"}

// pairing is a join that is being planned.
type pairing struct {
	*planner
	node *logical.Node
	logical.Join
	logical.Terms
	sides [2]stream
}

// own moves an expression that reads one side to that side's columns.
func (j *pairing) own(side int, e *scalar.Expr) *scalar.Expr {
	return e.Move(func(position int) int { return position - side*len(j.node.Inputs[0].Columns) })
}

func (p *planner) join(n *logical.Node, op logical.Join, sides [2]stream) stream {
	j := &pairing{p, n, op, op.Terms(n.Inputs), [2]stream{p.assigned(sides[0]), p.assigned(sides[1])}}
	switch {
	case op.VersionTime != nil:
		return j.withVersions()
	case op.AsOf != nil:
		syntax.Unsupported(n.At, "a lookup join, FOR SYSTEM_TIME AS OF a processing time,", "leave that clause out to join a table that ends, or give an event time")
	case j.Window != nil:
		o, s := j.between(0, 0)
		o.Does, o.FreedBy = strings.Replace(o.Does, " at equal times", " in each window", 1), "until the watermark passes their window's end"
		return s
	case j.Bounds != nil:
		var offsets [2]time.Duration
		for side, attribute := range j.Bounds.Times {
			j.sides[side], offsets[side] = p.inOrderOf(n, n.Inputs[side], j.sides[side], j.own(side, attribute))
		}
		_, s := j.between(time.Duration(j.Bounds.Lower)*time.Microsecond+offsets[0]-offsets[1], time.Duration(j.Bounds.Upper)*time.Microsecond+offsets[0]-offsets[1])
		return s
	case op.Forget > 0:
		for side := range j.sides {
			_, j.sides[side] = p.byArrival(n, j.sides[side])
		}
		_, s := j.between(-op.Forget, op.Forget)
		return s
	}
	j.sides = [2]stream{j.sides[0].untimed(), j.sides[1].untimed()}
	o, s := j.emit("join", "")
	o.Keeps = "all rows of both sides"
	return s
}

func (j *pairing) between(lower, upper time.Duration) (*Operator, stream) {
	span := fmt.Sprintf(" where right is %s to %s after left", eventtime.FormatDuration(lower), eventtime.FormatDuration(upper))
	if lower == 0 && upper == 0 {
		span = " at equal times"
	}
	// A pair has the later of its times, and an unmatched row the last at which it could have matched.
	for side, reach := range []time.Duration{upper, -lower} {
		moved := offset{least: -max(reach, 0)}
		if j.Kind.KeepsUnmatched(side) {
			moved.most = max(-reach, 0)
		}
		if j.Kind != logical.Semi {
			j.sides[side].columns = retimed(j.sides[side].columns, moved)
		}
	}
	o, s := j.emit("interval-join", span)
	o.setList("between", []string{eventtime.FormatDuration(lower), eventtime.FormatDuration(upper)})
	o.Keeps, o.FreedBy = "the rows of both sides", "until the watermark shows that no partner can still come"
	return o, s
}

func (j *pairing) withVersions() stream {
	var keys [][2]*scalar.Expr
	others := slices.Clone(j.Keys)
	for _, key := range j.VersionKey {
		i := slices.IndexFunc(j.Keys, func(pair [2]*scalar.Expr) bool { return pair[1].Bare().Key() == key.Bare().Key() })
		if i < 0 {
			syntax.Fail(j.node.At, "versions are looked up by their whole key; add a condition that %s equals a value of the left side", j.node.Show(key))
		}
		keys, others = append(keys, j.Keys[i]), slices.DeleteFunc(others, func(pair [2]*scalar.Expr) bool { return pair == j.Keys[i] })
	}
	// Any other equality is a test of the version that holds.
	for _, pair := range others {
		j.Rest = scalar.Connect("AND", j.Session.Operation(pair[0].At, "=", pair[:]...), j.Rest)
	}
	j.Keys = keys
	for side, attribute := range []*scalar.Expr{j.AsOf, j.VersionTime} {
		j.sides[side] = j.timedBy(j.node, j.node.Inputs[side], j.sides[side], j.own(side, attribute))
	}
	j.sides[1].columns = j.sides[1].untimed().columns
	o, s := j.emit("temporal-join", " as right was at left's time")
	o.Keeps, o.FreedBy = "rows "+untilWatermark+", and each key's latest version", ""
	return s
}

// emit adds the operator with the settings that all joins have.
func (j *pairing) emit(typ, when string) (*Operator, stream) {
	n, keys := j.node, j.settleSides()
	o := j.add(n, typ, typ)
	for side, s := range j.sides {
		o.reads(sideNames[side], s)
		j.judged(o, sideNames[side]+"_late", s)
	}
	key, shown := document.NewMapping(n.At), []string{}
	for i := range j.Keys {
		key.AddText(j.name(keys[0][i]), j.name(keys[1][i]))
		shown = append(shown, fmt.Sprintf("left.%s = right.%s", j.showField(keys[0][i]), j.showField(keys[1][i])))
	}
	if key.Entries != nil {
		o.Settings.Add("key", key)
	}
	both := stream{columns: slices.Concat(j.qualified(0), j.qualified(1))}
	if o.Settings.AddText("kind", string(j.Kind)); j.Rest != nil {
		o.Settings.Add("where", j.expression(both.compute(j.Rest)))
		shown = append(shown, j.show(both.compute(j.Rest)))
	}
	if o.Does = string(j.Kind) + " join" + when; len(shown) > 0 {
		o.Does += ", on " + strings.Join(shown, " AND ")
	}
	return o, j.selection(o, both)
}

// settleSides leaves each side with what the join and its readers need, and returns the fields of their keys.
func (j *pairing) settleSides() (keys [2][]int) {
	read := slices.Concat(j.node.Columns, make([]logical.Column, len(j.node.InputColumns())-len(j.node.Columns)))
	for i := len(j.node.Columns); i < len(read); i++ {
		read[i].Unread = true
	}
	for _, position := range scalar.Columns(j.Rest) {
		read[position].Unread = false
	}
	// A column can be in a key only once, so a further equality of it is a condition.
	var used [2][]scalar.Key
	j.Keys = slices.DeleteFunc(scalar.Each(j.Keys, func(pair [2]*scalar.Expr) [2]*scalar.Expr { return j.ofOneType(pair) }), func(pair [2]*scalar.Expr) (repeated bool) {
		for side, e := range pair {
			digest := j.sides[side].compute(j.own(side, e)).Bare().Key()
			repeated, used[side] = repeated || slices.Contains(used[side], digest), append(used[side], digest)
		}
		if repeated {
			j.Rest = scalar.Connect("AND", j.Session.Operation(pair[0].At, "=", pair[:]...), j.Rest)
			for _, position := range scalar.Columns(pair[:]...) {
				read[position].Unread = false
			}
		}
		return repeated
	})
	for side, s := range j.sides {
		k := j.keyedBy(j.node, s, scalar.Each(j.Keys, func(pair [2]*scalar.Expr) *scalar.Expr { return j.own(side, pair[side]) }), nil, read[:len(s.columns)], nil)
		j.sides[side], keys[side], read = k.stream, k.key, read[len(s.columns):]
	}
	return keys
}

// ofOneType converts exact numbers, which are compared as they are, to the one type that a key needs.
func (j *pairing) ofOneType(pair [2]*scalar.Expr) [2]*scalar.Expr {
	if pair[0].Type.Column() == pair[1].Type.Column() {
		return pair
	}
	values, t := j.Session.Unify(pair[0].At, "the keys", pair[:]...)
	if t.Scale < max(pair[0].Type.Scale, pair[1].Type.Scale) {
		syntax.Fail(pair[0].At, "no DECIMAL holds both %s and %s, so they cannot be a join's key; CAST one to the other's type", pair[0].Type.Name(), pair[1].Type.Name())
	}
	return [2]*scalar.Expr(values)
}

func (j *pairing) qualified(side int) []column {
	return scalar.Each(j.sides[side].columns, func(c column) column {
		if c.value != nil {
			c.value = scalar.New(scalar.Expr{Kind: scalar.Qualified, Name: sideNames[side], Type: c.value.Type, At: c.value.At, Args: []*scalar.Expr{c.value.Bare()}})
		}
		return c
	})
}

// rightPrefix differs from those of the joins that the left side's fields have come through.
func (j *pairing) rightPrefix() string {
	earlier := slices.DeleteFunc(logical.Sorted(j.node.Inputs[0]), func(n *logical.Node) bool { _, isJoin := n.Op.(logical.Join); return !isJoin })
	if len(earlier) == 0 {
		return "right_"
	}
	return fmt.Sprintf("right%d_", len(earlier)+1)
}

func (j *pairing) selection(o *Operator, both stream) stream {
	n := j.node
	result, selected := stream{outputs: []string{o.ID}, zone: j.sides[0].zone, columns: both.columns[:len(n.Columns)]}.only(n.Columns), document.NewMapping(n.At)
	known, prefix := map[scalar.Key]int{}, j.rightPrefix()
	for i, c := range result.columns {
		if c.value == nil {
			continue
		}
		if _, found := known[c.value.Key()]; !found {
			name := j.name(c.value.Args[0].Position)
			if c.value.Name == sideNames[1] {
				name = prefix + name
			}
			field := j.addField(name, n.Columns[i].Type, result.fields)
			selected.Add(j.name(field), j.expression(c.value))
			known[c.value.Key()], result.fields = field, append(result.fields, field)
		}
		result.columns[i].value = scalar.NewColumn(c.value.At, known[c.value.Key()], n.Columns[i].Type)
	}
	if result.fields == nil {
		matched := scalar.NewBool(n.At, true)
		result.fields = []int{j.newField("matched", matched.Type)}
		selected.Add("matched", j.expression(matched))
	}
	o.Settings.Add("select", selected)
	return result
}
