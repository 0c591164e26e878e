package coordinator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/proto/pb"
)

// recheckTicks is how long a node that does not share a job's folders is left before it is asked again.
const recheckTicks = 8

// mounts knows which nodes share a job's checkpoints and output. One that does
// not would write results that nobody finds, and state that no other can restore.
type mounts struct {
	// answers are by node id.
	answers  map[string]pathAnswer
	underWay bool
}

type pathAnswer struct {
	faults []string
	tick   int
}

// awaitsAnswer reports whether a node has yet to be found fit or unfit for the job.
func (j *job) awaitsAnswer(n *node) bool {
	_, answered := j.mounts.answers[n.ID]
	return !answered && j.coordinator.Replica != nil && n.ID != j.coordinator.ID
}

// checkMounts asks those that the job's admission did not: all after a takeover, and any that joins later.
func (j *job) checkMounts() {
	c, s := j.coordinator, &j.mounts
	if c.Replica == nil || s.underWay || j.unloaded || j.state.Ended() || j.ending != "" {
		return
	}
	maps.DeleteFunc(s.answers, func(id string, _ pathAnswer) bool { return c.nodes[id] == nil })
	due := slices.DeleteFunc(j.otherHosts(), func(n *node) bool {
		answer, answered := s.answers[n.ID]
		return answered && (len(answer.faults) == 0 || c.ticks < answer.tick+recheckTicks)
	})
	if len(due) == 0 {
		return
	}
	s.underWay = true
	store, folders := j.store, j.outputFolders()
	c.background.Go(func() {
		faults, err := c.checkPaths(j.epoch.ctx, due, &pb.PathCheck{}, store, folders)
		c.service.Post(func() {
			if s.underWay = false; !j.epoch.over() {
				j.recordMounts(due, faults, err)
				j.step()
			}
		})
	})
}

func (j *job) recordMounts(asked []*node, faults pathFaults, err error) {
	c, s := j.coordinator, &j.mounts
	if s.answers == nil {
		s.answers = map[string]pathAnswer{}
	}
	for _, n := range asked {
		found, answered := faults[n.ID]
		switch {
		case n.unreachable:
			continue
		case err != nil:
			found = []string{fmt.Sprintf("node %s cannot be checked (%s)", n.name(), strings.ToValidUTF8(err.Error(), "\uFFFD"))}
		case !answered:
			found = []string{fmt.Sprintf("node %s has not said whether it sees them", n.name())}
		}
		if len(found) > 0 && len(s.answers[n.ID].faults) == 0 {
			c.Log.Error("a node gets no part of a job until it shares the job's folders", "job", j.id(), "cause", strings.Join(found, "; "))
		}
		s.answers[n.ID] = pathAnswer{found, c.ticks}
	}
}

// unshared says which nodes get no part of the job and why, or nothing.
func (j *job) unshared() string {
	var faults []string
	for id, answer := range j.mounts.answers {
		if n := j.coordinator.nodes[id]; n != nil && !n.unreachable {
			faults = append(faults, answer.faults...)
		}
	}
	if len(faults) == 0 {
		return ""
	}
	slices.Sort(faults)
	return "only nodes that share the job's checkpoints and output may run it: " + strings.Join(faults, "; ") + "; mount them there at the same paths"
}

// fitWorkers is able, without the nodes that are not known to share the job's folders.
func (j *job) fitWorkers() (fit []*node, obstacle string) {
	able, obstacle := j.coordinator.able(j.graph)
	if len(able) > 0 {
		obstacle = j.unshared()
	}
	return slices.DeleteFunc(able, func(n *node) bool { return j.awaitsAnswer(n) || len(j.mounts.answers[n.ID].faults) > 0 }), obstacle
}
