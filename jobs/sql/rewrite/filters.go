package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// condition is one conjunct on its way down, with the place of its filter.
type condition struct {
	*scalar.Expr
	origin logical.Origin
	// paths counts the ways from the sinks to that filter.
	paths int
}

type pusher struct {
	// paths counts the ways from the sinks to each node.
	paths map[*logical.Node]int
	// done has the nodes that no condition from above has entered.
	done map[*logical.Node]*logical.Node
}

// pushFilters moves conditions towards the sources, and into joins.
//
// None passes a watermark, since the rows that it drops would no longer move time on. None passes an aggregate or
// a rank either: that gains little, and if an edit loosened it, open windows would count only part of their rows.
func pushFilters(sinks []*logical.Node) []*logical.Node {
	p := &pusher{paths: map[*logical.Node]int{}, done: map[*logical.Node]*logical.Node{}}
	for _, n := range slices.Backward(logical.Sorted(sinks...)) {
		for _, input := range n.Inputs {
			p.paths[input] += max(p.paths[n], 1)
		}
	}
	return scalar.Each(sinks, p.whole)
}

func (p *pusher) whole(n *logical.Node) *logical.Node {
	if p.done[n] == nil {
		p.done[n] = p.pushAnew(n, nil)
	}
	return p.done[n]
}

func (p *pusher) push(n *logical.Node, conditions []condition) *logical.Node {
	if len(conditions) == 0 {
		return p.whole(n)
	}
	return p.pushAnew(n, conditions)
}

func (p *pusher) conditionsOf(e *scalar.Expr, n *logical.Node) []condition {
	return scalar.Each(scalar.Conjuncts(e), func(part *scalar.Expr) condition { return condition{part, n.Origin, p.paths[n]} })
}

func filtered(n *logical.Node, conditions []condition) *logical.Node {
	if len(conditions) == 0 {
		return n
	}
	return logical.Filtered(conditions[len(conditions)-1].origin, n, expressions(conditions)...)
}

func expressions(conditions []condition) []*scalar.Expr {
	return scalar.Each(conditions, func(c condition) *scalar.Expr { return c.Expr })
}

func part(conditions []condition, test func(condition) bool) (yes, no []condition) {
	for _, c := range conditions {
		if test(c) {
			yes = append(yes, c)
		} else {
			no = append(no, c)
		}
	}
	return yes, no
}

func changed(conditions []condition, change func(*scalar.Expr) *scalar.Expr) []condition {
	return scalar.Each(conditions, func(c condition) condition { return condition{change(c.Expr), c.origin, c.paths} })
}

func (p *pusher) pushAnew(n *logical.Node, conditions []condition) *logical.Node {
	n = innerIfFiltered(n, expressions(conditions))
	moving, staying := part(conditions, func(c condition) bool { return p.passes(c, n) })
	if len(moving) == 0 && len(staying) > 0 {
		return filtered(p.whole(n), staying)
	}
	switch op := n.Op.(type) {
	case logical.Filter:
		// The inner one comes first, since it may guard the others.
		return p.push(n.Inputs[0], append(p.conditionsOf(op.Condition, n), conditions...))
	case logical.Project:
		moving = changed(moving, func(e *scalar.Expr) *scalar.Expr { return e.Substitute(op.Values) })
	case logical.Join:
		return filtered(p.pushIntoJoin(n, op, moving), staying)
	}
	return filtered(rebuilt(n, scalar.Each(n.Inputs, func(input *logical.Node) *logical.Node { return p.push(input, moving) })), staying)
}

func (p *pusher) passes(c condition, n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Filter:
		return true
	case logical.Project:
		return !slices.ContainsFunc(op.Values, logical.IsVolatile)
	case logical.Union:
		return !c.Volatile
	case logical.Join:
		// A join that others read too, or may after an edit, keeps the same rows for all, unless that is for ever.
		if c.Volatile || op.Condition != nil && (p.paths[n] > c.paths || c.origin.View != n.View) && !mayBound(c.Expr, n, op) {
			return false
		}
		side := logical.Side(c.Expr, n.Inputs)
		return op.Kind == logical.Inner || side >= 0 && !op.Kind.KeepsUnmatched(1-side)
	}
	return false
}

// mayBound reports whether a condition compares the times or the windows of the sides of a join that has no bound in time.
func mayBound(e *scalar.Expr, n *logical.Node, join logical.Join) bool {
	terms, columns, read := join.Terms(n.Inputs), n.InputColumns(), scalar.Columns(e)
	return terms.Bounds == nil && terms.Window == nil && join.AsOf == nil && len(read) == 2 && logical.Side(e, n.Inputs) < 0 &&
		columns[read[0]].Role != logical.Plain && columns[read[1]].Role != logical.Plain
}

// pushIntoJoin takes conditions on the join's result that passes has let through.
func (p *pusher) pushIntoJoin(n *logical.Node, join logical.Join, above []condition) *logical.Node {
	var sides [2][]condition
	sort := func(c condition, allowed func(side int) bool) bool {
		side := logical.Side(c.Expr, n.Inputs)
		// Which version of a row holds is decided before any condition on it.
		if side < 0 || !allowed(side) || side == 1 && join.AsOf != nil {
			return false
		}
		shift := side * len(n.Inputs[0].Columns)
		sides[side] = append(sides[side], condition{c.Move(func(position int) int { return position - shift }), c.origin, c.paths})
		return true
	}
	_, own := part(p.conditionsOf(join.Condition, n), func(c condition) bool {
		return sort(c, func(side int) bool { return !join.Kind.KeepsUnmatched(side) })
	})
	_, above = part(above, func(c condition) bool { return sort(c, func(int) bool { return true }) })
	join.Condition = scalar.Connect("AND", expressions(append(own, above...))...)
	return n.With(join, p.push(n.Inputs[0], sides[0]), p.push(n.Inputs[1], sides[1]))
}
