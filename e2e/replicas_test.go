package e2e

import (
	"fmt"
	"slices"
	"strings"
)

// replica is one of several coordinators. It keeps its ports and its folder when it is started again.
type replica struct {
	*process
	name, address string
	flags         []string
}

// startReplicated starts three coordinators, with one command line but for names and ports, and then the workers.
func startReplicated(w *workspace, workers int, flags ...string) *cluster {
	c := &cluster{workspace: w, flags: flags, everStarted: map[string]*worker{}, network: newNetwork()}
	w.t.Cleanup(c.network.heal)
	var gossip []string
	for number := 1; number <= 3; number++ {
		b, gossipPort := &replica{name: fmt.Sprint("boss-", number), address: fmt.Sprint("127.0.0.1:", freePort())}, freePort()
		dataPort, raftPort := freePort(), freePort()
		b.flags = strings.Fields(fmt.Sprintf(
			"node --coordinator-only --coordinators 3 --name %[1]s --state %[1]s --checkpoints .tidemark/jobs --address %s --gossip-port %d "+
				"--data-port %d --advertise-data-port %d --raft-port %d --advertise-raft-port %d",
			b.name, b.address, gossipPort, dataPort, c.proxyFor(b.name, dataPort).port(), raftPort, c.proxyFor(b.name, raftPort).port()))
		c.replicas, c.addresses, gossip = append(c.replicas, b), append(c.addresses, b.address), append(gossip, fmt.Sprint("127.0.0.1:", gossipPort))
	}
	c.address, c.gossip = c.addresses[0], strings.Join(gossip, ",")
	c.workspace = w.with("TIDEMARK_ADDRESS=" + strings.Join(c.addresses, ","))
	c.restoreCoordinators()
	c.replenish(workers)
	return c
}

type coordinatorStatus struct {
	ID, Name, State, Address string
	Voter                    bool
}

func (c *cluster) coordinators() []coordinatorStatus {
	var list struct{ Coordinators []coordinatorStatus }
	c.ask("ListCoordinators", "{}", &list)
	return list.Coordinators
}

// untilVoters waits for just these to have votes, and to be a leader and its followers. It returns the leader.
func (c *cluster) untilVoters(names ...string) (leader coordinatorStatus) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint("the coordinators to be ", names), func() bool {
		var voters []string
		leader = coordinatorStatus{}
		for _, status := range c.coordinators() {
			if status.State == "leader" {
				leader = status
			}
			if status.Voter && status.State == "unreachable" {
				return false
			} else if status.Voter {
				voters = append(voters, status.Name)
			}
			if c.network != nil {
				c.network.recognise(status.Name, status.ID)
			}
		}
		return leader.Voter && slices.Equal(voters, names)
	})
	return leader
}

// restoreCoordinators starts those that are not running, and returns the leader and the others once they are all in touch.
func (c *cluster) restoreCoordinators() (leader *replica, followers []*replica) {
	c.t.Helper()
	for _, b := range c.replicas {
		if b.process == nil || b.hasExited() {
			b.process = c.start(slices.Concat(b.flags, []string{"--join", c.gossip}, c.flags)...)
		}
	}
	for _, b := range c.replicas {
		b.await(&b.stderr, "node started")
		c.untilAlive(b.name)
	}
	name := c.untilVoters("boss-1", "boss-2", "boss-3").Name
	for _, b := range c.replicas {
		if b.name == name {
			leader = b
		} else {
			followers = append(followers, b)
		}
	}
	// Whatever is done to the leader, this one still answers.
	c.address = followers[0].address
	return leader, followers
}
