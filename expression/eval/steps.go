package eval

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
)

// step computes one node for all the rows of a frame.
type step func(*frame) *kernel.Vector

// frame is the state of one scope during one Eval.
type frame struct {
	*kernel.Frame
	shared []*kernel.Vector
	outer  *frame
}

// scope compiles the nodes that have a value for each row of the batch, or for each item of one Each.
type scope struct {
	*survey
	outer *scope
	// level is the Each's, as a bit.
	level uint64
	steps map[*tree.Node]step
	// slots counts the values that a frame remembers.
	slots int
	// width is what all the steps' values take for one row, at least.
	width int
}

// survey is what all scopes know of the tree.
type survey struct {
	input batch.Schema
	uses  map[*tree.Node]int
	// levels has a bit for each Each around a node whose item it depends on.
	levels map[*tree.Node]uint64
}

func newScope(root *tree.Node, input batch.Schema) *scope {
	s := &survey{input: input, uses: map[*tree.Node]int{}, levels: map[*tree.Node]uint64{}}
	for n := range root.All() {
		if n.Kind == tree.Item || n.Kind == tree.Index {
			s.levels[n] = 1 << n.Position
		}
		for i, arg := range n.Args {
			levels := s.levels[arg]
			if n.Kind == tree.Each && i == 1 {
				levels &^= 1 << n.Position
			}
			s.uses[arg]++
			s.levels[n] |= levels
		}
	}
	return &scope{survey: s, steps: map[*tree.Node]step{}}
}

func (s *scope) compile(n *tree.Node) (step, error) {
	if n.Kind == tree.Literal {
		value := kernel.ConstantVector(*n.Value)
		return func(*frame) *kernel.Vector { return value }, nil
	}
	if run, done := s.steps[n]; done {
		return run, nil
	}
	run, err := s.compileAnew(n)
	s.width += kernel.Width(n.Type)
	if s.uses[n] > 1 && (n.Kind != tree.Column || s.outer != nil) {
		run = s.share(run)
	}
	s.steps[n] = run
	return run, err
}

func (s *scope) share(run step) step {
	slot := s.slots
	s.slots++
	return func(f *frame) *kernel.Vector {
		if f.shared[slot] == nil {
			f.shared[slot] = run(f)
		}
		return f.shared[slot]
	}
}

func (s *scope) compileAnew(n *tree.Node) (step, error) {
	// What is the same for all of a list's items is computed once, outside.
	if s.outer != nil && s.levels[n]&s.level == 0 {
		outside, err := s.outer.compile(n)
		return func(f *frame) *kernel.Vector { return f.Repeat(outside(f.outer)) }, err
	}
	switch n.Kind {
	case tree.Column:
		return func(f *frame) *kernel.Vector { return f.Column(n.Position) }, nil
	case tree.Item:
		return func(f *frame) *kernel.Vector { return f.Item() }, nil
	case tree.Index:
		return func(f *frame) *kernel.Vector { return f.Index() }, nil
	case tree.Each:
		return s.compileEach(n)
	default:
		return s.compileCall(n)
	}
}

func (s *scope) compileCall(n *tree.Node) (step, error) {
	bound, err := n.Function.Bind(n.Text, tree.Arguments(n.Args), s.input)
	if err != nil {
		return nil, fmt.Errorf("in %s, %w", n.Text, err)
	}
	steps := make([]step, len(n.Args))
	for i, arg := range n.Args {
		if steps[i], err = s.compile(arg); err != nil {
			return nil, err
		}
	}
	return func(f *frame) *kernel.Vector {
		args := make([]*kernel.Vector, len(steps))
		for i, run := range steps {
			args[i] = run(f)
		}
		return bound.Run(f.Frame, args)
	}, nil
}

func (s *scope) compileEach(n *tree.Node) (step, error) {
	list, err := s.compile(n.Args[0])
	if err != nil {
		return nil, err
	}
	inner := &scope{survey: s.survey, outer: s, level: 1 << n.Position, steps: map[*tree.Node]step{}}
	body, err := inner.compile(n.Args[1])
	return func(f *frame) *kernel.Vector {
		items := &frame{Frame: f.Items(list(f), inner.width), shared: make([]*kernel.Vector, inner.slots), outer: f}
		var values *kernel.Vector
		if items.Len() > 0 {
			values = body(items)
		}
		return items.Collect(n.Text, n.Type, values)
	}, err
}
