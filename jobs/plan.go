package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// planSteps plans every operator after its inputs, and otherwise in file order.
func (c *compiler) planSteps() {
	for _, s := range c.steps {
		c.visit(s, nil)
	}
}

// visit plans s. The operators in waiting each read from the next, and the last from s.
func (c *compiler) visit(s *step, waiting []*step) {
	if s.visited {
		return
	}
	s.visited = true
	waiting = append(waiting, s)
	for _, l := range s.links {
		if !c.resolve(l, waiting) {
			s.broken = true
		}
	}
	if s.broken {
		return
	}
	planner := &operator.Planner{ID: s.id, Dir: c.Dir, Trace: c.Trace, Extensions: c.registry, Guard: c.registry.Allowed}
	for input := range s.definition.Inputs {
		planner.Inputs = append(planner.Inputs, c.union(s, input))
	}
	if s.broken {
		return
	}
	plan, err := safePlan(s.settings, planner)
	if !c.report(s, place(s.node, err)...) {
		return
	}
	s.plan = plan
	if c.checkNeeds(s); !s.broken {
		s.position = len(c.planned)
		c.planned = append(c.planned, s)
	}
}

func safePlan(settings operator.Settings, planner *operator.Planner) (plan *operator.Plan, err error) {
	err = panics.Blame("checking its settings", func() (err error) {
		plan, err = settings.Plan(planner)
		return err
	})
	if plan == nil && err == nil {
		err = errors.New("checking its settings gave no plan; this is a bug in the operator")
	}
	return plan, err
}

// resolve finds and plans what a link names, and reports whether it can be read.
func (c *compiler) resolve(l *link, waiting []*step) bool {
	id, side, hasSide := strings.Cut(l.name, ".")
	from := c.byID[id]
	if from == nil {
		// An operator whose own id is at fault may be the one that is meant.
		if !slices.ContainsFunc(c.steps, func(s *step) bool { return s.id == "" }) {
			c.report(l.to, l.node.Errorf("no operator has the id %q; %s", id, suggest.Remedy(id, c.idsOtherThan(l.to))))
		}
		c.miswired = true
		return false
	}
	if start := slices.Index(waiting, from); start >= 0 {
		path := []string{from.id}
		for _, s := range slices.Backward(waiting[start:]) {
			path = append(path, s.id)
		}
		c.miswired = true
		return c.report(l.to, l.node.Errorf("rows would go round in a cycle, %s; read from an operator outside it", strings.Join(path, " -> ")))
	}
	c.visit(from, waiting)
	l.from, from.readers = from, append(from.readers, l)
	if from.broken {
		return false
	}
	if from.isSink() {
		c.miswired = true
		return c.report(l.to, l.node.Errorf("%q is a sink and has no output; read from the operator that feeds it", id))
	}
	return !hasSide || c.resolveSide(l, side)
}

func (c *compiler) resolveSide(l *link, side string) bool {
	var known []string
	for i, output := range l.from.plan.Outputs {
		if i == 0 || output.Name == operator.TraceOutput.Name {
			continue
		}
		if output.Name == side {
			l.output = i
			return true
		}
		known = append(known, output.Name)
	}
	remedy := suggest.Remedy(side, known)
	if len(known) == 0 {
		remedy = fmt.Sprintf("it has only its main output, so write %s", l.from.id)
	}
	return c.report(l.to, l.node.Errorf("%q has no side output %q; %s", l.from.id, side, remedy))
}

func (c *compiler) idsOtherThan(reader *step) []string {
	var ids []string
	for _, s := range c.steps {
		if s != reader {
			ids = append(ids, s.id)
		}
	}
	return ids
}

// union returns the stream that one input of s sees.
func (c *compiler) union(s *step, input int) operator.Stream {
	links := slices.DeleteFunc(slices.Clone(s.links), func(l *link) bool { return l.input != input })
	first, union := links[0], links[0].stream()
	seen := map[string]bool{first.name: true}
	for _, l := range links[1:] {
		stream := l.stream()
		if seen[l.name] {
			c.report(s, l.node.Errorf("%q is listed twice, so each of its rows would count twice; remove one", l.name))
		} else if !slices.Equal(stream.Schema, union.Schema) {
			c.report(s, l.node.Errorf("the inputs of a union need equal columns, but %s; make them equal with a map", difference(first, l)))
		}
		seen[l.name] = true
		union.Partitioned = union.Partitioned && stream.Partitioned
		union.Timed = union.Timed && stream.Timed
		union.Windowed = union.Windowed && stream.Windowed
		union.Sorted = false
		union.Bounded = union.Bounded && stream.Bounded
		union.Revised = union.Revised || stream.Revised
	}
	return union
}

func difference(a, b *link) string {
	left, right := a.stream().Schema, b.stream().Schema
	var differences []string
	only := func(owner string, own, other batch.Schema) {
		missing := slices.DeleteFunc(own.Names(), func(name string) bool { return other.Index(name) >= 0 })
		if len(missing) > 0 {
			differences = append(differences, fmt.Sprintf("only %q has %s", owner, strings.Join(missing, ", ")))
		}
	}
	only(a.name, left, right)
	only(b.name, right, left)
	for _, field := range left {
		if i := right.Index(field.Name); i >= 0 && right[i].Type != field.Type {
			differences = append(differences, fmt.Sprintf("%s is %v in %q and %v in %q", field.Name, field.Type, a.name, right[i].Type, b.name))
		}
	}
	if len(differences) == 0 {
		return fmt.Sprintf("their order is %s in %q and %s in %q", strings.Join(left.Names(), ", "), a.name, strings.Join(right.Names(), ", "), b.name)
	}
	return strings.Join(differences, ", and ")
}
