package membership

import (
	"bytes"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidemark/tidemark/proto/pb"
)

type testNode struct {
	*Gossip
	lock    sync.Mutex
	log     bytes.Buffer
	members []Member
}

func (n *testNode) Write(line []byte) (int, error) {
	n.lock.Lock()
	defer n.lock.Unlock()
	return n.log.Write(line)
}

func (n *testNode) state() (log string, names map[string]bool) {
	n.lock.Lock()
	defer n.lock.Unlock()
	names = map[string]bool{}
	for _, m := range n.members {
		names[NameOf(m.ID)] = true
	}
	return n.log.String(), names
}

func start(t *testing.T, name string, port int, meta *pb.NodeMeta, seeds ...string) (n *testNode, leave func()) {
	n, meta.DataAddress = &testNode{}, name
	var err error
	n.Gossip, err = Start(Config{
		ID: NewID(name), Host: "127.0.0.1", Advertise: "127.0.0.1", Port: port, Meta: meta, Seeds: seeds, Log: slog.New(slog.NewTextHandler(n, nil)),
		Changed: func(members []Member) {
			n.lock.Lock()
			defer n.lock.Unlock()
			n.members = members
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	leave = sync.OnceFunc(func() {
		if err := n.Leave(true); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(leave)
	return n, leave
}

func (n *testNode) await(t *testing.T, what string, condition func(log string, names map[string]bool) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(n.state()); time.Sleep(5 * time.Millisecond) {
		if log, names := n.state(); time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s, with the members %v:\n%s", what, names, log)
		}
	}
}

func TestStrangersAreTurnedAwayAndBothSidesSayWhy(t *testing.T) {
	for name, c := range map[string]struct {
		stranger               *pb.NodeMeta
		hostSays, strangerSays string
	}{
		"protocol": {&pb.NodeMeta{Protocol: Protocol + 1, Version: "v9"}, "its_release=v9", "run the same release"},
		"cluster":  {&pb.NodeMeta{Protocol: Protocol, Coordinator: true, Cluster: "theirs"}, "its_cluster=theirs", "another cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			host, _ := start(t, "host", 0, &pb.NodeMeta{Protocol: Protocol, Version: "v1", Coordinator: true, Cluster: "ours"})
			stranger, _ := start(t, "stranger", 0, c.stranger, host.Address())
			host.await(t, c.hostSays, func(log string, names map[string]bool) bool {
				return strings.Contains(log, c.hostSays) && len(names) == 1
			})
			stranger.await(t, c.strangerSays, func(log string, names map[string]bool) bool {
				return strings.Contains(log, c.strangerSays) && len(names) == 1
			})
		})
	}
}

func TestACoordinatorWithNothingToJoinIsFoundAgain(t *testing.T) {
	meta := func(id string) *pb.NodeMeta {
		return &pb.NodeMeta{Protocol: Protocol, Coordinator: true, CoordinatorId: id, Cluster: "ours"}
	}
	stays, _ := start(t, "stays", 0, meta("1"))
	goes, leave := start(t, "goes", 0, meta("2"), stays.Address())
	goes.await(t, "the join", func(_ string, names map[string]bool) bool { return names["stays"] })
	stays.await(t, "the join", func(_ string, names map[string]bool) bool { return names["goes"] })
	_, port, _ := net.SplitHostPort(goes.Address())
	leave()
	stays.await(t, "it to leave", func(_ string, names map[string]bool) bool { return !names["goes"] })

	number, _ := strconv.Atoi(port)
	back, _ := start(t, "back", number, meta("2"))
	back.await(t, "it to be found", func(_ string, names map[string]bool) bool { return names["stays"] })
}
