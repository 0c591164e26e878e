package graph

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// add appends a node that reads the main output of one other for each of its inputs.
func (g *Graph) add(plan operator.Plan, output operator.Stream, from ...int) int {
	plan.Outputs = []operator.Output{{Stream: output}}
	node := &Node{Parallelism: 2, Plan: &plan}
	for input, position := range from {
		node.Inputs = append(node.Inputs, Edge{From: position, Input: input})
	}
	g.Nodes = append(g.Nodes, node)
	return len(g.Nodes) - 1
}

var partitioned, timed = operator.Stream{Partitioned: true}, operator.Stream{Timed: true}

func (g *Graph) source(stored bool) int {
	return g.add(operator.Plan{Source: &operator.SourcePlan{Stored: stored}}, partitioned)
}

func (g *Graph) assigner(drift time.Duration, from int) int {
	return g.add(operator.Plan{Assigner: &operator.AssignerPlan{MaxDrift: drift}}, timed, from)
}

func (g *Graph) window(span time.Duration, from ...int) int {
	return g.add(operator.Plan{NeedsTime: true, Span: span, Routes: slices.Repeat([]operator.Route{{Key: []int{0}}}, len(from))}, timed, from...)
}

func (g *Graph) lookup(rows, table int) int {
	return g.add(operator.Plan{Routes: []operator.Route{{}, {Table: true}}}, g.Nodes[rows].Plan.Outputs[0].Stream, rows, table)
}

func TestEveryInstanceHasTheChannelsThatItsRoutingNeeds(t *testing.T) {
	g := &Graph{}
	assigner := g.assigner(0, g.source(true))
	window := g.window(0, assigner)
	lookup := g.lookup(window, g.source(true))
	for _, c := range []struct {
		reader, edge int
		routing      Routing
	}{{assigner, 0, ByPartition}, {window, 0, ByKey}, {lookup, 0, Spread}, {lookup, 1, ToAll}} {
		reader := g.Nodes[c.reader]
		edge := reader.Inputs[c.edge]
		if got := g.Routing(reader, edge); got != c.routing {
			t.Fatalf("edge %d of node %d has the routing %d", c.edge, c.reader, got)
		}
		for sizes := range 25 {
			senders, readers := 1+sizes/5, 1+sizes%5
			g.Nodes[edge.From].Parallelism, reader.Parallelism = senders, readers
			channels, sending, reading := 0, map[int]bool{}, map[int]bool{}
			for pair := range senders * readers {
				if from, to := pair/readers, pair%readers; g.Connected(reader, edge, from, to) {
					channels, sending[from], reading[to] = channels+1, true, true
				}
			}
			want := senders * readers
			if c.routing == Spread || c.routing == ByPartition && senders == readers {
				want = max(senders, readers)
			}
			if channels != want || len(sending) != senders || len(reading) != readers {
				t.Errorf("routing %d joins %d of %d senders to %d of %d readers by %d channels", c.routing, len(sending), senders, len(reading), readers, channels)
			}
		}
	}
}

func TestInstancesKeepInStepAfterAShuffle(t *testing.T) {
	g := &Graph{}
	assigner := g.assigner(0, g.source(true))
	window := g.window(0, assigner)
	for node, want := range map[int]bool{
		assigner: false, window: true, g.lookup(window, g.source(true)): true, g.add(operator.Plan{}, timed, window, assigner): false,
	} {
		if g.Lockstep(node) != want {
			t.Errorf("node %d: want %t", node, want)
		}
	}
}

func TestAssignersAlignOnlyWhereTheirWatermarksMeet(t *testing.T) {
	g := &Graph{}
	files, socket, apart := g.source(true), g.source(false), g.source(false)
	ofFiles, ofSocket, ofApart := g.assigner(0, files), g.assigner(0, socket), g.assigner(time.Hour, apart)
	g.window(time.Minute, g.window(time.Hour, ofFiles, ofSocket))
	g.add(operator.Plan{}, timed, ofFiles, g.window(time.Second, ofApart))
	g.window(time.Second, g.assigner(0, g.source(false)))
	want := []Alignment{
		{Assigners: []int{ofSocket, ofFiles}, Sources: []int{files, socket}, Step: 30 * time.Second, Limits: []DriftLimit{{files, ofFiles, time.Minute, true}}},
		{Assigners: []int{ofApart}, Sources: []int{apart}, Step: 30 * time.Minute, Limits: []DriftLimit{{apart, ofApart, time.Hour, false}}},
	}
	if got := g.Alignments(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestASourceThatFeedsATableIsNeverPaused(t *testing.T) {
	g := &Graph{}
	rows, table := g.source(false), g.source(true)
	assigner := g.assigner(0, g.lookup(rows, g.window(time.Hour, g.assigner(time.Second, table))))
	g.window(time.Minute, assigner)
	if !g.FeedsTable(table) || g.FeedsTable(rows) || len(g.Alignments()) > 0 || !slices.Equal(g.Assigners(rows), []int{assigner}) {
		t.Errorf("the alignments are %+v, and the rows reach the assigners %v", g.Alignments(), g.Assigners(rows))
	}
}
