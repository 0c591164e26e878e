package graph

import (
	"slices"

	"github.com/tidemark/tidemark/operator"
)

// Instance names one instance of one node.
type Instance struct {
	Node, Index int
}

// Routing is how an edge shares rows among the instances that read it.
type Routing uint8

const (
	// Spread deals batches to the few instances nearest the sender.
	Spread Routing = iota
	// ByPartition keeps each source partition whole.
	ByPartition
	// ByKey sends a row to the owner of its key group.
	ByKey
	// ToAll sends every row to every instance.
	ToAll
)

// Instances lists every instance of every node.
func (g *Graph) Instances() []Instance {
	var instances []Instance
	for position, node := range g.Nodes {
		for index := range node.Parallelism {
			instances = append(instances, Instance{position, index})
		}
	}
	return instances
}

// Output returns the output that an edge carries.
func (g *Graph) Output(edge Edge) operator.Output {
	return g.Nodes[edge.From].Plan.Outputs[edge.Output]
}

// Route returns what the node asks of one of its edges.
func (n *Node) Route(edge Edge) operator.Route {
	if n.Plan.Routes == nil {
		return operator.Route{}
	}
	return n.Plan.Routes[edge.Input]
}

// Keyed reports whether the node's instances share its rows out by key.
func (n *Node) Keyed() bool {
	return slices.ContainsFunc(n.Plan.Routes, func(route operator.Route) bool { return len(route.Key) > 0 })
}

// OnWallClock reports whether the node gives its rows the wall clock's time, whatever they had.
func (n *Node) OnWallClock() bool { return n.Plan.Retiming != nil && n.Plan.Retiming.WallClock }

// Routing returns how one of a reader's edges shares rows out.
func (g *Graph) Routing(reader *Node, edge Edge) Routing {
	switch route := reader.Route(edge); {
	case route.Table:
		return ToAll
	case len(route.Key) > 0:
		return ByKey
	case g.Output(edge).Partitioned:
		return ByPartition
	}
	return Spread
}

// Reads returns the only columns that an edge into a node need carry, or nil for all.
func (g *Graph) Reads(reader int, edge Edge) []int {
	sideOutput := func(other Edge) bool { return other.From == reader && other.Output > 0 }
	reads := g.Nodes[reader].Route(edge).Reads
	if len(reads) == len(g.Output(edge).Schema) || slices.ContainsFunc(g.Nodes, func(n *Node) bool { return slices.ContainsFunc(n.Inputs, sideOutput) }) {
		return nil
	}
	return reads
}

// Connected reports whether an edge has a channel between these two instances.
func (g *Graph) Connected(reader *Node, edge Edge, from, to int) bool {
	senders, readers := g.Nodes[edge.From].Parallelism, reader.Parallelism
	switch g.Routing(reader, edge) {
	case Spread:
		if senders >= readers {
			return from%readers == to
		}
		return from == to%senders
	case ByPartition:
		return senders != readers || from == to
	default:
		return true
	}
}

// Lockstep reports whether all of a node's instances hear the same watermarks,
// as they do after a shuffle by key.
func (g *Graph) Lockstep(position int) bool {
	lockstep := make([]bool, position+1)
	for i, node := range g.Nodes[:position+1] {
		lockstep[i] = node.Keyed() || len(node.Inputs) > 0 && !slices.ContainsFunc(node.Inputs, func(edge Edge) bool {
			return !lockstep[edge.From] && !node.Route(edge).Table
		})
	}
	return lockstep[position]
}

// Downstream lists, in order, the nodes that a node's rows can reach along edges that follow allows.
func (g *Graph) Downstream(position int, follow func(reader *Node, edge Edge) bool) []int {
	reached := make([]bool, len(g.Nodes))
	reached[position] = true
	var downstream []int
	for i := position + 1; i < len(g.Nodes); i++ {
		reader := g.Nodes[i]
		if slices.ContainsFunc(reader.Inputs, func(edge Edge) bool { return reached[edge.From] && follow(reader, edge) }) {
			reached[i] = true
			downstream = append(downstream, i)
		}
	}
	return downstream
}

func anyEdge(*Node, Edge) bool { return true }

func carriesTime(reader *Node, _ Edge) bool { return !reader.OnWallClock() }

// Assigners lists the watermark assigners that a node's partitions reach.
func (g *Graph) Assigners(position int) []int {
	reached := g.Downstream(position, func(reader *Node, edge Edge) bool { return g.Routing(reader, edge) == ByPartition })
	return slices.DeleteFunc(reached, func(i int) bool { return g.Nodes[i].Plan.Assigner == nil })
}

// FeedsTable reports whether a node's rows reach an input that is read in full first.
func (g *Graph) FeedsTable(position int) bool {
	reached := append(g.Downstream(position, anyEdge), position)
	return slices.ContainsFunc(g.Nodes, func(reader *Node) bool {
		return slices.ContainsFunc(reader.Inputs, func(edge Edge) bool {
			return reader.Route(edge).Table && slices.Contains(reached, edge.From)
		})
	})
}

// ExactWatermarks reports whether any operator has Plan.ExactWatermarks.
func (g *Graph) ExactWatermarks() bool {
	return slices.ContainsFunc(g.Nodes, func(node *Node) bool { return node.Plan.ExactWatermarks })
}

// NeedsPositions reports, for each node, whether it or one that its rows reach has Plan.NeedsPositions.
func (g *Graph) NeedsPositions() []bool {
	needs, kept := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for position, node := range g.Nodes {
		kept[position] = node.Plan.KeepsPositions || slices.ContainsFunc(node.Inputs, func(edge Edge) bool { return kept[edge.From] })
	}
	for position, node := range slices.Backward(g.Nodes) {
		needs[position] = needs[position] || node.Plan.NeedsPositions
		for _, edge := range node.Inputs {
			// A window's results have none, whatever its input had.
			if needs[position] && (kept[edge.From] || !g.Output(edge).Windowed) && !node.Route(edge).Table {
				needs[edge.From] = true
			}
		}
	}
	return needs
}

// NeedsExtent reports whether any operator has Plan.NeedsExtent.
func (g *Graph) NeedsExtent() bool {
	return slices.ContainsFunc(g.Nodes, func(node *Node) bool { return node.Plan.NeedsExtent })
}
