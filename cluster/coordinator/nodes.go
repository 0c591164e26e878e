package coordinator

import (
	"fmt"
	"maps"

	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

// reconnectTicks is how long a node whose connection broke has to answer. A
// killed process's connections break at once, long before gossip misses it.
const reconnectTicks = 4

// node is a member, with what the coordinator has itself heard of it.
type node struct {
	membership.Member
	worker transport.Ref
	// probeTicks counts down the ticks that a suspected node has left to answer.
	probeTicks  int
	unreachable bool
	// pong is nil until it has first answered.
	pong *pb.Pong
}

func (n *node) name() string { return membership.NameOf(n.ID) }

// SetMembers replaces the list of live nodes.
func (c *Coordinator) SetMembers(members []membership.Member) {
	c.service.Post(func() {
		gone := maps.Clone(c.nodes)
		for _, member := range members {
			if c.nodes[member.ID] == nil {
				c.nodes[member.ID] = &node{worker: c.Transport.Ref(member.Meta.GetDataAddress(), transport.WorkerName)}
				c.probe(c.nodes[member.ID])
			}
			c.nodes[member.ID].Member = member
			delete(gone, member.ID)
		}
		for id, n := range gone {
			delete(c.nodes, id)
			c.Log.Info("node left", "node", n.name())
			c.lose(n, "has left the cluster")
		}
		c.stepAll()
	})
}

func (c *Coordinator) suspect(address string) {
	for _, n := range c.nodes {
		if n.Meta.GetDataAddress() == address && !n.unreachable && n.probeTicks == 0 {
			c.probe(n)
		}
	}
}

// probe has a node answer soon, or be taken for lost.
func (c *Coordinator) probe(n *node) {
	if !n.unreachable {
		n.probeTicks = reconnectTicks
	}
	c.ping(n)
}

func (c *Coordinator) ping(n *node) {
	ping := &pb.Ping{Coordinator: c.Transport.Address()}
	if e := c.epoch.Load(); e != nil {
		ping.Epoch = e.id
	}
	n.worker.Send(ping)
}

func (c *Coordinator) handlePong(pong *pb.Pong) {
	n := c.nodes[pong.GetNode()]
	if n == nil {
		return
	}
	if n.pong == nil {
		n.unreachable = false
		c.Log.Info("node joined", "node", n.name())
	}
	n.pong = pong
	c.heardFrom(n.ID)
	c.stepAll()
}

func (c *Coordinator) heardFrom(id string) {
	n := c.nodes[id]
	if n == nil {
		return
	}
	n.probeTicks = 0
	if n.unreachable {
		n.unreachable = false
		c.Log.Info("node is back", "node", n.name())
	}
}

func (c *Coordinator) watchNodes() {
	for _, n := range c.nodes {
		if n.probeTicks > 0 || n.unreachable || n.pong == nil {
			c.ping(n)
		}
		if n.probeTicks > 0 {
			if n.probeTicks--; n.probeTicks == 0 {
				c.lose(n, "has died or been cut off")
			}
		}
	}
}

// lose gives a node no more work until it answers, and fails the attempts that it is part of.
func (c *Coordinator) lose(n *node, how string) {
	n.unreachable = true
	for _, j := range c.jobs {
		if a := j.attempt; a != nil {
			for _, p := range a.peers {
				if p.node == n && !p.stopped {
					p.stopped = true
					a.fail(operator.Transient(fmt.Errorf("node %s %s", n.name(), how)))
				}
			}
		}
	}
}
