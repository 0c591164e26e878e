package profile

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
)

const batchRows = 4096

// pipeline is one instance of each operator that can affect lateness, all on one
// goroutine: what a stage emits is dealt with before Emit returns.
type pipeline struct {
	graph   *graph.Graph
	options Options
	job     string
	account *memory.Account
	// stages is by position in the graph, and has nil for operators that are left out.
	stages []*stage
	// path is how the rows under way have come.
	path path
	err  error

	// work is for what operators do beside the pipeline, and finished takes its outcome.
	work     context.Context
	stopWork context.CancelFunc
	finished chan outcome
}

// path starts at an assigner, and goes through the late outputs of the operators with these rules.
type path struct {
	from   *timeline
	missed []*lateness.Rule
}

func newPipeline(ctx context.Context, g *graph.Graph, registry *catalog.Registry, options Options) *pipeline {
	p := &pipeline{
		graph: g, options: options, job: "profile-" + strings.ToLower(rand.Text()[:8]),
		stages: make([]*stage, len(g.Nodes)), finished: make(chan outcome), account: options.Memory.Open(0, func() {}),
	}
	p.work, p.stopWork = context.WithCancel(context.WithoutCancel(ctx))
	own, readers := builtin.Registry(), make([][]link, len(g.Nodes))
	for position, node := range slices.Backward(g.Nodes) {
		isBuiltin := settingsType(own, node.Type) == settingsType(registry, node.Type)
		isSink := len(node.Plan.Outputs) == 0
		if isSink || len(readers[position]) == 0 && node.Plan.Assigner == nil && (!isBuiltin || !node.Plan.NeedsTime) {
			continue
		}
		s := &stage{
			pipeline: p, node: node, position: position, builtin: isBuiltin, feedsTable: g.FeedsTable(position), readers: readers[position],
			progress: eventtime.Start, watermark: eventtime.None, warnings: map[string]string{},
		}
		p.stages[position] = s
		for _, edge := range node.Inputs {
			readers[edge.From] = append(readers[edge.From], link{edge, s})
		}
	}
	return p
}

func settingsType(registry *catalog.Registry, name string) reflect.Type {
	if definition, known := catalog.Operator(registry, name); known {
		return reflect.TypeOf(definition.Settings())
	}
	return nil
}

func (p *pipeline) each(yield func(*stage) bool) {
	for _, s := range p.stages {
		if s != nil && !yield(s) {
			return
		}
	}
}

func (p *pipeline) start() error {
	for s := range p.each {
		if s.node.Plan.Source != nil {
			continue
		}
		s.openStore()
		instance, err := s.node.Plan.New(s)
		if s.fail(err); err != nil {
			return p.err
		}
		s.instance = instance
		if judge, ok := instance.(lateness.Judge); ok {
			s.rule = new(judge.LateRule())
		}
	}
	for s := range p.each {
		if s.node.Plan.Assigner != nil {
			s.timeline = newTimeline(s)
		}
	}
	return p.err
}

// reached lists the stages that an assigner's rows can reach with their marks.
func (p *pipeline) reached(assigner *stage) []*stage {
	var stages []*stage
	for _, position := range p.graph.Downstream(assigner.position, func(reader *graph.Node, edge graph.Edge) bool {
		from := p.stages[edge.From]
		return from != nil && (from.rule == nil || isLate(edge, from)) && !reader.Route(edge).Table && p.graph.Output(edge).Timed
	}) {
		if s := p.stages[position]; s != nil {
			stages = append(stages, s)
		}
	}
	return stages
}

// isLate reports whether an edge has a judge's late rows, rather than its results.
func isLate(edge graph.Edge, judge *stage) bool {
	return 0 < edge.Output && edge.Output <= len(judge.node.Plan.Routes)
}

// deliver hands rows to a stage. One that judges lateness is only asked its rule,
// unless its results are needed for a table.
func (s *stage) deliver(input int, rows *batch.Batch) {
	if s.rule != nil {
		s.judge(input, rows)
		if !s.feedsTable {
			return
		}
		rows = new(*rows)
		rows.Marks = nil
	}
	s.fail(s.instance.Process(input, rows))
	if flusher, ok := s.instance.(operator.Flusher); ok && s.err == nil {
		s.fail(flusher.Flush())
	}
}

func (s *stage) judge(input int, rows *batch.Batch) {
	came := s.path
	if came.from == nil {
		return
	}
	if s.fail(s.rule.Begin(input, rows)); s.err != nil {
		return
	}
	late := came.from.lossesAt(s).count(rows, came.missed)
	if output := 1 + input; len(late) > 0 && slices.ContainsFunc(s.readers, func(l link) bool { return l.Output == output }) {
		s.send(output, rows.Take(late), path{came.from, append(slices.Clip(came.missed), s.rule)})
	}
}

// settle passes progress down the graph, and wakes the stages that asked to be.
func (p *pipeline) settle(now time.Time) {
	var inputs []eventtime.Progress
	for s := range p.each {
		if s.instance == nil || s.progress.State == eventtime.Finished {
			continue
		}
		p.path = path{from: s.upstream}
		s.wakeIfDue(now)
		inputs = inputs[:0]
		for _, edge := range s.node.Inputs {
			if !s.node.Route(edge).Table {
				inputs = append(inputs, p.stages[edge.From].progress)
			}
		}
		s.advance(eventtime.Combine(inputs))
		s.tendStore()
	}
	p.path = path{}
}

func (s *stage) wakeIfDue(now time.Time) {
	due := s.workReturned
	if s.workReturned = false; !s.wakeAt.IsZero() && !now.Before(s.wakeAt) {
		due, s.wakeAt = true, time.Time{}
	}
	if waker, ok := s.instance.(operator.Waker); ok && due && s.err == nil {
		s.fail(waker.Wake(now))
	}
}

func (s *stage) advance(input eventtime.Progress) {
	advancer, advances := s.instance.(operator.Advancer)
	finished := input.State == eventtime.Finished
	switch {
	case s.timeline != nil || s.node.OnWallClock() || s.err != nil:
	case !advances:
		s.progress = input
	// A table is made as if no row were late.
	case input.Watermark > s.watermark && (s.rule == nil || finished):
		s.watermark = input.Watermark
		passed, err := advancer.Advance(s.watermark)
		s.fail(err)
		s.Pass(passed)
	}
	if finished {
		s.progress = input
	}
}

func (s *stage) fail(err error) {
	if err != nil && s.err == nil {
		s.err = s.node.Blame(err)
	}
}

func (p *pipeline) close() (err error) {
	p.stopWork()
	for s := range p.each {
		if closer, ok := s.instance.(io.Closer); ok {
			err = errors.Join(err, guard(closer.Close))
		}
		if s.store != nil {
			err = errors.Join(err, s.store.Close())
		}
	}
	p.account.Close()
	return err
}
