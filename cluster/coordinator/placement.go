package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// gatherTicks is how long a coordinator that has just started lets nodes join before it places inherited jobs.
const gatherTicks = 8

// load counts the instances that each node runs.
func (c *Coordinator) load() map[*node]int {
	load := map[*node]int{}
	for _, j := range c.jobs {
		if a := j.attempt; a != nil {
			for _, peer := range a.deployment.GetPlacement() {
				load[a.peers[peer].node]++
			}
		}
	}
	return load
}

// workers lists the nodes that take work, by id.
func (c *Coordinator) workers() []*node {
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(c.nodes), func(a, b *node) int { return cmp.Compare(a.ID, b.ID) }), func(n *node) bool {
		return !n.Meta.GetWorker() || n.Meta.GetLeaving() || n.unreachable
	})
}

func (n *node) lacks(g *graph.Graph) []string {
	return slices.DeleteFunc(slices.Clone(g.Needs), func(need string) bool { return slices.Contains(n.pong.GetCapabilities(), need) })
}

// able returns the workers that have all that a graph needs, or else says what is missing.
func (c *Coordinator) able(g *graph.Graph) (able []*node, obstacle string) {
	var shortfalls []string
	for _, n := range c.workers() {
		if lacking := n.lacks(g); len(lacking) == 0 {
			able = append(able, n)
		} else if n.pong != nil {
			shortfalls = append(shortfalls, fmt.Sprintf("%s lacks %s", n.name(), strings.Join(lacking, " and ")))
		}
	}
	if len(able) > 0 || len(shortfalls) == 0 {
		return able, ""
	}
	return nil, fmt.Sprintf("no worker node can run the job: %s; start one from the binary that has them, with node --join", strings.Join(shortfalls, ", "))
}

// place gives each instance of a job a node, or says what it waits for. It
// gives neither for the moment that it takes a node to answer or be given up on.
func (c *Coordinator) place(j *job) (placement []*node, obstacle string) {
	if c.paused {
		return nil, "the leader is shutting down; the job carries on once a coordinator leads again"
	}
	able, obstacle := j.fitWorkers()
	undecided := func(n *node) bool {
		return n.probeTicks > 0 || n.pong == nil || j.awaitsAnswer(n) && len(n.lacks(j.graph)) == 0
	}
	couldUseMore := func(node *graph.Node) bool { return node.Parallelism > len(able) }
	switch {
	case c.nodes[c.ID] == nil || slices.ContainsFunc(c.workers(), undecided):
		return nil, ""
	case j.inherited != nil && c.ticks < gatherTicks && slices.ContainsFunc(j.graph.Nodes, couldUseMore):
		return nil, ""
	case len(able) == 0:
		return nil, cmp.Or(obstacle, "no worker node is available; start one with tidemark node --join")
	}
	return spread(j.graph, able, c.nodes[c.ID], c.load()), ""
}

// spread deals instances to the least loaded workers first. Those with the same
// index share a node, so that only shuffles cross the network.
func spread(g *graph.Graph, workers []*node, self *node, load map[*node]int) []*node {
	slices.SortStableFunc(workers, func(a, b *node) int { return cmp.Compare(load[a], load[b]) })
	var placement []*node
	for _, instance := range g.Instances() {
		if g.Nodes[instance.Node].Plan.Console {
			placement = append(placement, self)
		} else {
			placement = append(placement, workers[instance.Index%len(workers)])
		}
	}
	return placement
}

// unevenness is the sum of the squares of the nodes' loads, with a placement added.
func unevenness(load map[*node]int, placement []*node) (sum int) {
	load = maps.Clone(load)
	for _, n := range placement {
		load[n]++
	}
	for _, instances := range load {
		sum += instances * instances
	}
	return sum
}

// worthMoving reports whether placing a running job afresh would even out the load.
func (c *Coordinator) worthMoving(j *job) bool {
	able, _ := j.fitWorkers()
	if j.state != jobstate.Running || j.cannotRestart() != "" || len(able) == 0 {
		return false
	}
	others, now := c.load(), j.attempt.placement()
	for _, n := range now {
		others[n]--
	}
	return unevenness(others, spread(j.graph, able, c.nodes[c.ID], others)) < unevenness(others, now)
}

// Rebalance moves the named job, or every job, where that evens out the load. It
// moves one at a time, each at a fresh checkpoint, and returns those that it moved.
func (c *Coordinator) Rebalance(ctx context.Context, name string) (moved []*pb.Job, err error) {
	ids, err := ask(ctx, c, func(reply func([]string, error)) {
		var ids []string
		only, err := c.find(name)
		for _, j := range c.jobs {
			if j == only || name == "" && !j.state.Ended() {
				ids = append(ids, j.id())
			}
		}
		if name == "" {
			err = nil
		}
		reply(ids, err)
	})
	for _, id := range ids {
		status, err := ask(ctx, c, func(reply func(*pb.Job, error)) {
			j := c.jobWithID(id)
			if j == nil || j.unloaded || !c.worthMoving(j) {
				reply(nil, nil)
				return
			}
			old := j.attempt
			old.moving = true
			j.await(ctx, func(j *job) bool {
				return j.attempt != old && (j.state == jobstate.Running || j.state == jobstate.Waiting)
			}, reply)
		})
		if err != nil {
			return moved, err
		}
		if status != nil {
			moved = append(moved, status)
		}
	}
	return moved, err
}
