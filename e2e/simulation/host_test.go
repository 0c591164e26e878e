package simulation

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
	"github.com/tidemark/tidemark/runtime/task"
)

// host is one task's task.Host in one attempt. It checks all that the task sends.
type host struct {
	*world
	attempt *attempt
	self    graph.Instance
	node    string
	slow    bool
	task    *task.Task
	disk    *state.Disk
	control lane
	lanes   map[*host]*lane
	// channels is keyed by the reading end.
	channels map[task.Channel]*channel
}

// channel is what has been seen of one channel at its sending end.
type channel struct {
	progress eventtime.Progress
	closed   bool
	// unconsumed holds the batches that no credit has yet covered.
	unconsumed []sentBatch
	bytes      int
}

// sentBatch leaves out the rows, whose memory is in other use by the time of their credit.
type sentBatch struct {
	seq   uint64
	bytes int
}

func (h *host) id() string { return h.attempt.graph.Nodes[h.self.Node].ID }

func (h *host) Now() time.Time { return dawn.Add(h.elapsed) }

func (h *host) NodeOf(peer graph.Instance) string {
	if node := h.attempt.host(peer).node; node != h.node {
		return node
	}
	return ""
}

func (h *host) Changed() { h.pollSoon() }

func (h *host) After(delay time.Duration, callback task.Callback) {
	h.after(delay, func() { h.task.Deliver(callback) })
}

// Go runs the work even if the attempt has ended by then, as on a node that was cut off.
func (h *host) Go(work func() task.Callback) {
	h.attempt.working++
	beside := &lane{slow: h.slow}
	run := func() {
		callback := work()
		h.attempt.working--
		h.closeIfQuiet(h.attempt)
		if waited := h.waited; waited > 0 {
			h.waited = 0
			h.After(waited, callback)
		} else {
			h.push(beside, func() { h.task.Deliver(callback) })
		}
	}
	if h.stalled == h.id() {
		h.stalledWork = append(h.stalledWork, run)
	} else {
		h.push(beside, run)
	}
}

func (h *host) Send(to graph.Instance, message task.Message) {
	peer := h.attempt.host(to)
	if item, ok := message.(*task.Envelope); ok {
		h.check(to, item)
	}
	l := h.lanes[peer]
	if l == nil {
		l = &lane{slow: peer.slow || h.oneIn(10)}
		h.lanes[peer] = l
	}
	if peer.node == h.node {
		h.push(l, func() { peer.receive(message) })
		return
	}
	wire, err := proto.Marshal(task.Encode(message))
	h.must(err)
	arrive := func() {
		var encoded pb.TaskMessage
		h.must(proto.Unmarshal(wire, &encoded))
		decoded, err := task.Decode(&encoded)
		h.must(err)
		peer.receive(decoded)
	}
	h.network(packet{to: peer, message: message, lane: l, arrive: arrive})
}

// packet is a message between nodes. A sound network pushes arrive onto its lane.
type packet struct {
	to      *host
	message task.Message
	lane    *lane
	arrive  func()
}

func (w *world) deliver(p packet) { w.push(p.lane, p.arrive) }

// mistreat has the network lose, delay or repeat this many messages, each at one in odds.
func (w *world) mistreat(messages, odds int) {
	w.network = func(p packet) {
		if messages == 0 || !w.oneIn(odds) {
			w.deliver(p)
			return
		}
		messages--
		for range w.random.IntN(3) {
			w.push(&lane{slow: true}, p.arrive)
		}
	}
}

func (h *host) receive(message task.Message) {
	if credit, ok := message.(task.Credit); ok {
		c := h.channels[credit.Channel]
		for len(c.unconsumed) > 0 && c.unconsumed[0].seq <= credit.Consumed {
			c.bytes -= c.unconsumed[0].bytes
			c.unconsumed = c.unconsumed[1:]
		}
	}
	h.task.Deliver(message)
}

// check holds an item to the promises that every channel makes.
func (h *host) check(to graph.Instance, item *task.Envelope) {
	end := task.Channel{Peer: to, Edge: item.Edge}
	c := h.channels[end]
	if c == nil {
		c = &channel{progress: eventtime.Start}
		h.channels[end] = c
	}
	switch {
	case c.closed:
		h.failf("%s sent something after its last barrier", h.id())
	case item.Barrier != nil:
		c.closed = item.Barrier.Last
	case c.progress.State == eventtime.Finished:
		h.failf("%s sent something after it had finished", h.id())
	case item.Progress != nil:
		if item.Progress.Watermark < c.progress.Watermark {
			h.failf("the watermark of %s went back from %v to %v", h.id(), c.progress, *item.Progress)
		}
		c.progress = *item.Progress
	case item.Rows != nil:
		h.lastMoved = h.elapsed
		h.checkRows(c, to, item)
	}
}

func (h *host) checkRows(c *channel, to graph.Instance, item *task.Envelope) {
	c.unconsumed, c.bytes = append(c.unconsumed, sentBatch{item.Seq, item.Rows.Size()}), c.bytes+item.Rows.Size()
	if len(c.unconsumed) > 1 && c.bytes > h.creditBytes {
		h.failf("%s has %d bytes in flight on one channel, with credit for %d", h.id(), c.bytes, h.creditBytes)
	}
	g := h.attempt.graph
	if output := g.Output(g.Nodes[to.Node].Inputs[item.Edge]); h.idles || !output.Timed || output.Revised {
		return
	}
	for row, at := range item.Rows.Times {
		if max(at, item.Rows.Mark(row)) < c.progress.Watermark {
			h.failf("%s sent a row at %s after the watermark %s", h.id(), eventtime.Format(at), eventtime.Format(c.progress.Watermark))
		}
	}
}
