package task

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// inputs holds the reading ends of a task's channels.
type inputs struct {
	task      *Task
	edges     []*inEdge
	receivers []*receiver
	byPeer    map[Channel]*receiver
	// ready holds the receivers that have an item that may be taken, in turn.
	ready queue[*receiver]
	// atBarrier counts the receivers that wait for the others to reach a barrier.
	atBarrier int
	// loading counts the table channels that must finish before the others are read.
	loading int

	combined eventtime.Progress
	scratch  []eventtime.Progress
}

type inEdge struct {
	graph.Edge
	table, lockstep bool
	// progress has an entry for each of the edge's channels, and senders the index of the instance at its far end.
	progress []eventtime.Progress
	senders  []int
	// widener is nil unless only some columns are sent.
	widener *widener
}

type receiver struct {
	Channel
	edge     *inEdge
	position int

	queued             queue[*Envelope]
	received, consumed uint64
	listed, atBarrier  bool
}

func newInputs(t *Task) *inputs {
	in := &inputs{task: t, byPeer: map[Channel]*receiver{}, combined: eventtime.Start}
	g := t.spec.Graph
	for position, edge := range t.node.Inputs {
		e := &inEdge{Edge: edge, table: t.node.Route(edge).Table, lockstep: g.Lockstep(edge.From)}
		if reads := g.Reads(t.spec.Self.Node, edge); reads != nil {
			e.widener = &widener{schema: g.Output(edge).Schema, reads: reads}
		}
		for index := range g.Nodes[edge.From].Parallelism {
			if g.Connected(t.node, edge, index, t.spec.Self.Index) {
				r := &receiver{Channel: Channel{graph.Instance{Node: edge.From, Index: index}, position}, edge: e, position: len(e.progress)}
				in.receivers, in.byPeer[r.Channel] = append(in.receivers, r), r
				e.progress, e.senders = append(e.progress, eventtime.Start), append(e.senders, index)
			}
		}
		if e.table {
			in.loading += len(e.progress)
		}
		in.edges = append(in.edges, e)
	}
	return in
}

func (in *inputs) receive(item *Envelope) error {
	r, err := in.expect(item.Channel, item.Seq-1)
	if err != nil {
		return err
	}
	if item.Rows != nil && item.Absorbed == nil {
		if r.edge.widener != nil {
			item.Rows = r.edge.widener.widen(item.Rows)
		}
		if err := in.task.spec.Graph.Output(r.edge.Edge).Check(item.Rows); err != nil {
			return err
		}
	}
	r.received++
	if item.Progress != nil && r.queued.len() > 0 && (*r.queued.last()).Progress != nil {
		*r.queued.last() = item
	} else {
		r.queued.push(item)
	}
	in.list(r)
	return nil
}

func (in *inputs) answer(probe Probe) error {
	r, err := in.expect(probe.Channel, probe.Sent)
	if err == nil {
		in.sendCredit(r)
	}
	return err
}

// expect finds a channel, and checks that all that was sent on it has arrived.
func (in *inputs) expect(channel Channel, sent uint64) (*receiver, error) {
	r := in.byPeer[channel]
	switch {
	case r == nil:
		return nil, fmt.Errorf("got a message on a channel that it does not have, %v", channel)
	case r.received != sent:
		return nil, operator.Transient(fmt.Errorf("messages from %q on node %s were lost or reordered (%d sent, %d arrived)",
			in.task.spec.Graph.Nodes[r.Peer.Node].ID, in.task.host.NodeOf(r.Peer), sent, r.received))
	}
	return r, nil
}

func (in *inputs) list(r *receiver) {
	if !r.listed && !r.atBarrier && r.queued.len() > 0 && (in.loading == 0 || r.edge.table) {
		r.listed = true
		in.ready.push(r)
	}
}

// take returns the next item, if there is one. Call done before taking another.
func (in *inputs) take() (*receiver, *Envelope) {
	if in.ready.len() == 0 {
		return nil, nil
	}
	r := in.ready.pop()
	return r, r.queued.pop()
}

func (in *inputs) done(r *receiver, item *Envelope) {
	r.consumed, r.listed = item.Seq, false
	if item.Rows != nil && !item.DefersCredit {
		in.sendCredit(r)
	}
	in.list(r)
}

func (in *inputs) sendCredit(r *receiver) {
	in.task.host.Send(r.Peer, Credit{Channel{in.task.spec.Self, r.Edge}, r.consumed})
}

// align holds a channel at a barrier, and reports whether it was the last to arrive.
func (in *inputs) align(r *receiver) bool {
	r.atBarrier = true
	if in.atBarrier++; in.atBarrier < len(in.receivers) {
		return false
	}
	in.atBarrier = 0
	for _, other := range in.receivers {
		other.atBarrier = false
		in.list(other)
	}
	return true
}

// advance records a channel's progress, and returns that of all inputs together.
func (in *inputs) advance(r *receiver, progress eventtime.Progress) eventtime.Progress {
	r.edge.progress[r.position] = progress
	if r.edge.table && progress.State == eventtime.Finished {
		in.loading--
		for _, other := range in.receivers {
			in.list(other)
		}
	}
	in.scratch = slices.Grow(in.scratch[:0], len(in.edges))
	for _, edge := range in.edges {
		in.scratch = append(in.scratch, edge.combine())
	}
	in.combined = eventtime.Combine(in.scratch)
	return in.combined
}

func (e *inEdge) combine() eventtime.Progress {
	if e.lockstep {
		return eventtime.Slowest(e.progress)
	}
	return eventtime.Combine(e.progress)
}
