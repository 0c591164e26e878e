// Package membership finds the other nodes by gossip, and says who is alive and what each does.
package membership

import (
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

// Protocol rises whenever nodes of two releases could misunderstand each other.
const Protocol = 2

const broadcastTimeout = time.Second

// Member is one live node.
type Member struct {
	// ID is new each time that a node starts, so that one that comes back under
	// its old name is never taken for the process that it replaces.
	ID            string
	GossipAddress string
	Meta          *pb.NodeMeta
}

// NewID returns an ID for a node with this name.
func NewID(name string) string { return name + "/" + strings.ToLower(rand.Text()[:8]) }

// NameOf returns the name in an ID.
func NameOf(id string) string { return id[:max(strings.LastIndexByte(id, '/'), 0)] }

// Config describes this node.
type Config struct {
	ID string
	// Host is the IP address to listen on, and Advertise the one that others reach it by.
	Host, Advertise string
	// Port 0 takes a free one.
	Port int
	Meta *pb.NodeMeta
	Gate secret.Gate
	// Seeds are gossip addresses. See stayJoined for when they are tried.
	Seeds []string
	// Changed is called with all members, this one too, whenever they change. It must not block.
	Changed func([]Member)
	Log     *slog.Logger
}

// Gossip is this node's part in the cluster's membership.
type Gossip struct {
	config Config
	list   *memberlist.Memberlist
	left   chan struct{}

	lock    sync.Mutex
	meta    *pb.NodeMeta
	members map[string]Member
	// doubted holds the ids of members whose connection has broken since they were last reached.
	doubted map[string]bool
	// lost holds coordinators that have gone, by their lasting ids.
	lost map[string]lostCoordinator
	// complaints holds when each was last logged.
	complaints map[string]time.Time
}

// Start listens, and joins the seeds in the background.
func Start(config Config) (*Gossip, error) {
	g := &Gossip{
		config: config, meta: config.Meta, left: make(chan struct{}), members: map[string]Member{},
		doubted: map[string]bool{}, lost: map[string]lostCoordinator{}, complaints: map[string]time.Time{},
	}
	transport, err := listen(config)
	if err != nil {
		return nil, fmt.Errorf("cannot gossip on %s port %d (%w); choose another --gossip-port", config.Host, config.Port, err)
	}
	settings := memberlist.DefaultLANConfig()
	// The transport's screen cannot see into a compressed message.
	settings.Transport, settings.EnableCompression = transport, false
	settings.Name, settings.BindAddr, settings.AdvertiseAddr = config.ID, config.Host, config.Advertise
	settings.BindPort, settings.AdvertisePort = transport.GetAutoBindPort(), transport.GetAutoBindPort()
	// A node that was wrongly declared dead learns of it, and objects, at the next full exchange.
	settings.PushPullInterval = 5 * time.Second
	settings.Delegate, settings.Events, settings.LogOutput = delegate{g}, delegate{g}, io.Discard
	settings.Merge, settings.Alive = delegate{g}, delegate{g}
	if g.list, err = memberlist.Create(settings); err != nil {
		return nil, fmt.Errorf("cannot gossip as %s (%w); check --advertise", config.Advertise, err)
	}
	go g.stayJoined()
	return g, nil
}

// Address is what others join by.
func (g *Gossip) Address() string {
	g.lock.Lock()
	defer g.lock.Unlock()
	return g.members[g.config.ID].GossipAddress
}

// Announce changes what the others know of this node.
func (g *Gossip) Announce(change func(*pb.NodeMeta)) {
	g.lock.Lock()
	g.meta = proto.CloneOf(g.meta)
	change(g.meta)
	g.lock.Unlock()
	// On a timeout, gossip still carries the news.
	_ = g.list.UpdateNode(broadcastTimeout)
}

// Leave tells the others, if asked to, and stops.
func (g *Gossip) Leave(announce bool) error {
	close(g.left)
	if announce {
		// Those who do not hear will notice by themselves.
		_ = g.list.Leave(broadcastTimeout)
	}
	return g.list.Shutdown()
}

type delegate struct{ *Gossip }

func (d delegate) NodeMeta(int) []byte {
	d.lock.Lock()
	defer d.lock.Unlock()
	// Others ignore a node whose meta is empty, as it would be on an error.
	meta, _ := proto.Marshal(d.meta)
	return meta
}

func (d delegate) NotifyJoin(node *memberlist.Node) { d.NotifyUpdate(node) }

func (d delegate) NotifyUpdate(node *memberlist.Node) {
	meta := &pb.NodeMeta{}
	if proto.Unmarshal(node.Meta, meta) == nil && meta.GetDataAddress() != "" {
		d.change(func() {
			d.members[node.Name] = Member{node.Name, node.Address(), meta}
			delete(d.lost, meta.GetCoordinatorId())
		})
	}
}

func (d delegate) NotifyLeave(node *memberlist.Node) {
	d.change(func() {
		gone := d.members[node.Name]
		delete(d.members, node.Name)
		delete(d.doubted, node.Name)
		d.remember(gone)
	})
}

func (d delegate) change(apply func()) {
	d.lock.Lock()
	defer d.lock.Unlock()
	apply()
	d.config.Changed(slices.Collect(maps.Values(d.members)))
}

func (delegate) NotifyMsg([]byte)                {}
func (delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (delegate) LocalState(bool) []byte          { return nil }
func (delegate) MergeRemoteState([]byte, bool)   {}
