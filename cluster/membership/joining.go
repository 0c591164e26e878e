package membership

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/memberlist"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	rejoinPeriod = 500 * time.Millisecond
	// lostFor is how long a coordinator that has gone is looked for where it was.
	lostFor = time.Hour
	// complaintPeriod keeps a node that tries twice a second from filling the log.
	complaintPeriod = time.Minute
)

var errStranger = errors.New("the node does not belong in this cluster")

type lostCoordinator struct {
	address string
	since   time.Time
}

func (g *Gossip) remember(gone Member) {
	id := gone.Meta.GetCoordinatorId()
	restarted := slices.ContainsFunc(slices.Collect(maps.Values(g.members)), func(m Member) bool { return m.Meta.GetCoordinatorId() == id })
	if id != "" && !restarted {
		g.lost[id] = lostCoordinator{gone.GossipAddress, time.Now()}
	}
}

// Doubt says that the connection to a data address has broken. If a coordinator
// restarts there, it is found again without waiting for gossip to miss the old one.
func (g *Gossip) Doubt(dataAddress string) {
	g.lock.Lock()
	defer g.lock.Unlock()
	for id, m := range g.members {
		if m.Meta.GetDataAddress() == dataAddress && m.Meta.GetCoordinator() {
			g.doubted[id] = true
		}
	}
}

// stayJoined also mends a partition, whose sides gossip would otherwise leave dead to each other.
func (g *Gossip) stayJoined() {
	// An address that swallows connections must not hold up the others.
	var trying sync.Map
	for {
		for _, address := range g.missing() {
			if _, already := trying.LoadOrStore(address, true); !already {
				go func() {
					defer trying.Delete(address)
					g.join(address)
				}()
			}
		}
		select {
		case <-g.left:
			return
		case <-time.After(rejoinPeriod):
		}
	}
}

// missing lists the addresses to try. A worker needs one coordinator, and a coordinator all the others.
func (g *Gossip) missing() []string {
	g.lock.Lock()
	defer g.lock.Unlock()
	var addresses, present []string
	led := false
	for id, m := range g.members {
		if g.doubted[id] {
			addresses = append(addresses, m.GossipAddress)
			continue
		}
		present = append(present, m.GossipAddress)
		led = led || m.Meta.GetCoordinator()
	}
	if led && !g.meta.GetCoordinator() {
		return nil
	}
	maps.DeleteFunc(g.lost, func(_ string, lost lostCoordinator) bool { return time.Since(lost.since) > lostFor })
	for _, lost := range g.lost {
		addresses = append(addresses, lost.address)
	}
	return slices.DeleteFunc(append(addresses, g.config.Seeds...), func(address string) bool { return slices.Contains(present, address) })
}

func (g *Gossip) join(address string) {
	_, err := g.list.Join([]string{address})
	var mismatch secret.Mismatch
	if err != nil && slices.Contains(g.config.Seeds, address) {
		mismatch = g.config.Gate.Compare(context.Background(), address)
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	switch {
	case mismatch != "":
		if g.due("secret of " + address) {
			g.config.Log.Error("cannot join the cluster, since the node to join "+mismatch.Error(), "join", address)
		}
	case err == nil:
		maps.DeleteFunc(g.doubted, func(id string, _ bool) bool { return g.members[id].GossipAddress == address })
	case len(g.members) == 1 && len(g.complaints) == 0 && slices.Contains(g.config.Seeds, address) && g.due(address):
		g.config.Log.Warn("cannot join the cluster yet; check that --join is a running node's gossip address", "join", address)
	}
}

// due reports whether it is time to complain of something again.
func (g *Gossip) due(topic string) bool {
	maps.DeleteFunc(g.complaints, func(_ string, when time.Time) bool { return time.Since(when) > complaintPeriod })
	_, recent := g.complaints[topic]
	if !recent {
		g.complaints[topic] = time.Now()
	}
	return !recent
}

// NotifyMerge is called on both sides of a join, with all that the other side knows.
func (d delegate) NotifyMerge(nodes []*memberlist.Node) error {
	for _, node := range nodes {
		if node.State != memberlist.StateAlive {
			continue
		}
		if err := d.NotifyAlive(node); err != nil {
			return err
		}
	}
	return nil
}

// NotifyAlive keeps out nodes of another protocol, and coordinators of another cluster.
func (d delegate) NotifyAlive(node *memberlist.Node) error {
	theirs := &pb.NodeMeta{}
	if err := proto.Unmarshal(node.Meta, theirs); err != nil {
		return err
	}
	// No list of nodes could be sent with such a name in it.
	if !utf8.ValidString(node.Name) {
		return errStranger
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	switch ours := d.meta; {
	case theirs.GetProtocol() != ours.GetProtocol():
		if d.due(node.Name) {
			d.config.Log.Error("cannot join with a node that speaks another protocol; run the same release on every node",
				"node", NameOf(node.Name), "address", node.Address(), "its_release", theirs.GetVersion(), "its_protocol", theirs.GetProtocol(),
				"this_release", ours.GetVersion(), "this_protocol", ours.GetProtocol())
		}
	case theirs.GetCluster() != "" && ours.GetCluster() != "" && theirs.GetCluster() != ours.GetCluster():
		if d.due(node.Name) {
			d.config.Log.Error("cannot join with a coordinator of another cluster; to move one, start it with an empty --state folder and --join",
				"node", NameOf(node.Name), "address", node.Address(), "its_cluster", theirs.GetCluster(), "this_cluster", ours.GetCluster())
		}
	default:
		return nil
	}
	return errStranger
}
