package task

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

const (
	// batchOverhead is charged for each batch, so that tiny ones cannot pile up.
	batchOverhead = 1 << 10
	// largestBatch bounds a message, unless one row is larger.
	largestBatch = 4 << 20
	// creditsPerLimit makes small batches share a credit, which costs as much to send as they do.
	creditsPerLimit = 16
)

// outputs holds the sending ends of a task's channels.
type outputs struct {
	task  *Task
	edges []*outEdge
	// senders is in a fixed order, which a map's is not.
	senders []*sender
	byPeer  map[Channel]*sender
	congestion

	hashes []uint64
}

// congestion counts the senders that have items queued for lack of credit.
type congestion struct {
	waiting  int
	pressure meter
}

func (c *congestion) add(senders int) {
	c.waiting += senders
	c.pressure.follow(c.waiting > 0)
}

type outEdge struct {
	// reader is a position in the graph's nodes, and position one in that node's inputs.
	reader, position int
	rows             int64
	congestion

	output  int
	routing graph.Routing
	key     []int
	// parallelism is the reader's. With ByKey, senders has an entry for each instance.
	parallelism int
	senders     []*sender
	// notices is set if an assigner downstream needs partition events.
	notices bool
	// positions is set if the reader, or an operator after it, needs the rows' positions.
	positions bool
	// inOrder is set if rows must not overtake each other, as revisions of one result, and so keep to one channel.
	inOrder bool
	turn    int
	rowsFor [][]int32
	// reads, unless nil, gives the only columns that are sent.
	reads []int
	// preAggregator is nil unless rows may be folded before they are sent.
	preAggregator *preAggregator
}

type sender struct {
	to    graph.Instance
	edge  int
	node  string
	along *outEdge
	limit int

	queued         queue[Envelope]
	sent, consumed uint64
	inFlight       queue[charge]
	inFlightBytes  int
	unanswered     int
	// awaited is the last item that asked for a credit, and deferredBytes what has been sent since.
	awaited       uint64
	deferredBytes int
}

type charge struct {
	seq   uint64
	bytes int
}

func newOutputs(t *Task) *outputs {
	o := &outputs{task: t, byPeer: map[Channel]*sender{}, congestion: congestion{pressure: newMeter()}}
	needsPositions := t.spec.Graph.NeedsPositions()
	for reader, node := range t.spec.Graph.Nodes {
		for position, edge := range node.Inputs {
			if edge.From == t.spec.Self.Node {
				o.addEdge(reader, position, needsPositions[reader])
			}
		}
	}
	return o
}

func (o *outputs) addEdge(readerPosition, edgePosition int, positions bool) {
	spec := o.task.spec
	reader := spec.Graph.Nodes[readerPosition]
	edge := reader.Inputs[edgePosition]
	out := &outEdge{
		reader: readerPosition, position: edgePosition, congestion: congestion{pressure: newMeter()},
		output: edge.Output, routing: spec.Graph.Routing(reader, edge),
		key: reader.Route(edge).Key, parallelism: reader.Parallelism, positions: positions,
		reads: spec.Graph.Reads(readerPosition, edge), preAggregator: newPreAggregator(spec, reader, edge),
	}
	out.inOrder = spec.Graph.Output(edge).Revised || spec.Graph.Output(edge).Sorted || reader.OnWallClock()
	out.notices = out.routing == graph.ByPartition && (reader.Plan.Assigner != nil || len(spec.Graph.Assigners(readerPosition)) > 0)
	for index := range reader.Parallelism {
		if spec.Graph.Connected(reader, edge, spec.Self.Index, index) {
			to := graph.Instance{Node: readerPosition, Index: index}
			out.senders = append(out.senders, &sender{to: to, edge: edgePosition, node: o.task.host.NodeOf(to), along: out})
		}
	}
	for _, s := range out.senders {
		s.limit = spec.CreditBytes / min(len(out.senders), 16)
		o.byPeer[Channel{s.to, s.edge}] = s
	}
	o.edges, o.senders = append(o.edges, out), append(o.senders, out.senders...)
}

func (o *outputs) blocked() bool { return o.waiting > 0 }

func (o *outputs) sendRows(output int, rows *batch.Batch) {
	if rows.Len > 1 && rows.Size() > largestBatch {
		o.sendRows(output, rows.Slice(0, rows.Len/2))
		o.sendRows(output, rows.Slice(rows.Len/2, rows.Len))
		return
	}
	for _, edge := range o.edges {
		if edge.output != output {
			continue
		}
		edge.rows += int64(rows.Len)
		if rest := o.preAggregate(edge, rows); rest != nil {
			o.route(edge, rest)
		}
	}
}

func (o *outputs) route(edge *outEdge, rows *batch.Batch) {
	// A condenser's rest may be a copy, which the first of several readers must not free.
	memory := rows.Arena
	memory.Hold()
	defer memory.Release()
	key := rows.Pick(edge.key)
	if rows.Origin.Positions != nil && !edge.positions {
		rows = withoutPositions(rows)
	}
	if edge.reads != nil {
		rows = narrow(rows, edge.reads)
	}
	switch {
	case len(edge.senders) == 1 || edge.routing == graph.ToAll:
		for _, s := range edge.senders {
			o.send(s, Envelope{Rows: rows})
		}
	case edge.routing == graph.ByKey:
		for s, part := range o.shareByKey(edge, rows, key) {
			o.send(s, Envelope{Rows: part})
		}
	case edge.routing == graph.ByPartition:
		o.send(edge.senderFor(rows.Origin.Partition), Envelope{Rows: rows})
	default:
		if !edge.inOrder {
			edge.turn = (edge.turn + 1) % len(edge.senders)
		}
		o.send(edge.senders[edge.turn], Envelope{Rows: rows})
	}
}

func (e *outEdge) senderFor(partition batch.Partition) *sender {
	return e.senders[partition.Slot%len(e.senders)]
}

func (o *outputs) sendEvent(event operator.PartitionEvent) {
	for _, edge := range o.edges {
		if edge.notices {
			o.send(edge.senderFor(event.Partition), Envelope{Event: &event})
		}
	}
}

func (o *outputs) sendToAll(item Envelope) {
	o.releaseBefore(item)
	for _, s := range o.senders {
		o.send(s, item)
	}
}
