package e2e

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var coordinatorFaults = []fault{
	{"kill the leader", (*ordeal).killLeader},
	{"kill the leader during a checkpoint", (*ordeal).killLeaderInCheckpoint},
	{"stall the leader during a checkpoint and wake it late", (*ordeal).stallLeader},
	{"kill every process", (*ordeal).killEverything},
	{"partition with the leader in the minority", (*ordeal).isolateLeader},
	{"partition with the leader in the majority", (*ordeal).isolateFollower},
	{"cut the leader off one way", (*ordeal).cutOneWay},
}

func TestFaultsOfCoordinators(t *testing.T) {
	t.Parallel()
	endure(t, (*faultSeeds+1)/2, coordinatorFaults, func(w *workspace) *cluster { return startReplicated(w, faultWorkers, "--failure-timeout", "2s") })
}

func (o *ordeal) killLeader(jobStatus) {
	leader, _ := o.restoreCoordinators()
	leader.kill()
}

func (o *ordeal) killLeaderInCheckpoint(jobStatus) {
	leader, _ := o.restoreCoordinators()
	o.freezeBeforeCommit(leader.process)
	leader.kill()
}

// stallLeader leaves it holding its locks, and about to complete a checkpoint that its successor has gone past.
func (o *ordeal) stallLeader(before jobStatus) {
	leader, _ := o.restoreCoordinators()
	o.freezeBeforeCommit(leader.process)
	all := o.addresses
	o.addresses = slices.DeleteFunc(slices.Clone(all), func(address string) bool { return address == leader.address })
	o.untilProcessing(o.id, before.Attempt)
	o.untilCheckpoints(o.id, 1)
	leader.signal(syscall.SIGCONT)
	o.addresses = all
}

func (o *ordeal) killEverything(jobStatus) {
	var all []*process
	for _, b := range o.replicas {
		all = append(all, b.process)
	}
	for _, w := range o.workers {
		all = append(all, w.process)
	}
	for _, p := range all {
		p.signal(syscall.SIGKILL)
	}
	for _, p := range all {
		p.exitStatus()
	}
	o.restoreCoordinators()
}

func (o *ordeal) isolateLeader(before jobStatus) {
	leader, _ := o.restoreCoordinators()
	o.partition(before, leader)
}

func (o *ordeal) isolateFollower(before jobStatus) {
	_, followers := o.restoreCoordinators()
	o.partition(before, followers[1])
}

// partition leaves a coordinator with one of the job's workers, until the others have published results without them.
func (o *ordeal) partition(before jobStatus, outcast *replica) {
	o.network.isolate(outcast.name, o.victim(before).name)
	defer o.network.heal()
	eventually(o.t, "the minority to say that it has no quorum", func() bool {
		code, answer, err := post(outcast.address, "ListJobs", "{}")
		must(o.t, err)
		return code == http.StatusServiceUnavailable && strings.Contains(answer, outcast.name+" has no quorum")
	})
	o.untilProcessing(o.id, before.Attempt)
	published := len(o.glob("out/pairs/part-*"))
	o.until(o.id, "the majority to publish", func(jobStatus) bool { return len(o.glob("out/pairs/part-*")) > published })
}

// cutOneWay lets the leader hear everyone, and reach nobody.
func (o *ordeal) cutOneWay(before jobStatus) {
	leader, _ := o.restoreCoordinators()
	o.network.setCut(func(from, _ string) bool { return from == leader.name })
	defer o.network.heal()
	o.untilProcessing(o.id, before.Attempt)
}
