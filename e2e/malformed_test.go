package e2e

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/hashicorp/raft"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/proto/pb"
)

// nonsense fills messages with extremes, and with words that a node knows.
type nonsense struct {
	*rand.Rand
	// No word may be an address, since a node would connect to it.
	words []string
	// own is the node's data address, and the only one that it is given.
	own string
}

func (n nonsense) fill(message protoreflect.Message, depth int) proto.Message {
	all := message.Descriptor().Fields()
	for i := range all.Len() {
		switch field := all.Get(i); {
		case field.Name() == "coordinator" || field.Name() == "address":
			message.Set(field, protoreflect.ValueOfString(n.own))
		case n.IntN(4) == 0 || depth > 5:
		case field.IsMap():
			entries := message.Mutable(field).Map()
			entries.Set(n.value(field.MapKey(), nil, depth).MapKey(), n.value(field.MapValue(), entries.NewValue, depth))
		case field.IsList():
			for list := message.Mutable(field).List(); n.IntN(3) > 0; {
				list.Append(n.value(field, list.NewElement, depth))
			}
		default:
			message.Set(field, n.value(field, func() protoreflect.Value { return message.NewField(field) }, depth))
		}
	}
	return message.Interface()
}

func (n nonsense) value(field protoreflect.FieldDescriptor, empty func() protoreflect.Value, depth int) protoreflect.Value {
	number, word := []int64{0, 1, 1, 2, 3, 1000, -1, math.MaxInt32, math.MinInt64}[n.IntN(9)], n.words[n.IntN(len(n.words))]
	switch field.Kind() {
	case protoreflect.MessageKind:
		value := empty()
		n.fill(value.Message(), depth+1)
		return value
	case protoreflect.StringKind:
		return protoreflect.ValueOf(word)
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(word))
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(number == 1)
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float64(number))
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(number))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind:
		return protoreflect.ValueOf(int32(number))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(number))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(uint64(number))
	default:
		return protoreflect.ValueOf(number)
	}
}

// sendPacket sends it both over TCP, as a node with no secret does, and as a datagram.
func (l *lone) sendPacket(packet []byte) {
	converse(l.t, l.gossip, append([]byte{200, byte(len(packet) >> 8), byte(len(packet))}, packet...))
	conn, err := net.Dial("udp", l.gossip)
	must(l.t, err)
	_, err = conn.Write(packet)
	must(l.t, err)
	must(l.t, conn.Close())
}

func (l *lone) throwGarbage() {
	random := rand.NewChaCha8([32]byte{})
	for first := range 24 {
		garbage := make([]byte, 1+first*first)
		_, _ = random.Read(garbage)
		garbage[0] = byte(first)
		l.sendPacket(garbage)
		for _, address := range []string{l.address, l.gossip, l.data, l.raft} {
			converse(l.t, address, garbage)
		}
		converse(l.t, l.raft, append(l.hello(), garbage...))
		converse(l.t, l.data, append([]byte("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), garbage...))
	}
}

func (l *lone) spoilGossip() {
	host, port, err := net.SplitHostPort(l.gossip)
	must(l.t, err)
	gossipPort, err := net.LookupPort("udp", port)
	must(l.t, err)
	meta, err := proto.Marshal(&pb.NodeMeta{Protocol: membership.Protocol, DataAddress: l.data, Worker: true})
	must(l.t, err)
	member := func(name string, meta, versions []byte) fields {
		return fields{"Name": name, "Node": name, "Addr": []byte(net.ParseIP(host)), "Port": gossipPort, "Incarnation": 1, "Meta": meta, "Vsn": versions}
	}
	versions, deep := []byte{1, 5, 2, 0, 0, 0}, slices.Concat([]byte{0x81, 0xa1, 'x'}, bytes.Repeat([]byte{0x91}, 60_000))
	for _, message := range [][]byte{
		packed(6, fields{"Nodes": 1, "Join": true}, member("short/1", meta, []byte{1})),
		packed(6, fields{"Nodes": 1, "Join": true}, member("none/1", meta, nil)),
		packed(6, fields{"Nodes": 1, "Join": true}, member("garbled/1", []byte{0xff}, versions)),
		packed(6, fields{"Nodes": 1}, member("\xff/1", meta, versions)),
		packed(6, fields{"Nodes": -1}), packed(6, fields{"Nodes": math.MaxInt64}), packed(6, fields{"UserStateLen": math.MaxInt64}),
		packed(8, fields{"UserMsgLen": math.MaxInt64}), packed(9, fields{"Algo": 0, "Buf": []byte{0x00, 0x03, 0x02}}),
		packed(4, member("short/2", meta, []byte{1, 5, 2})), packed(5, fields{"Node": "nobody"}), packed(3, fields{}),
		{7, 200, 0}, {7, 1, 0xff, 0xff, 0}, {12, 0, 0, 0, 0}, append([]byte{0}, deep...), append([]byte{6}, deep...),
	} {
		converse(l.t, l.gossip, message)
		l.sendPacket(message)
	}
}

func (l *lone) spoilRaft() {
	header := raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte("peer"), Addr: []byte("peer")}
	appending := func(entry *raft.Log) []byte {
		return packed(0, raft.AppendEntriesRequest{RPCHeader: header, Term: 100, Entries: []*raft.Log{entry}, LeaderCommitIndex: 1000})
	}
	for _, message := range [][]byte{
		appending(nil),
		appending(&raft.Log{Index: 1, Term: 100, Type: raft.LogCommand, Data: []byte("junk")}),
		appending(&raft.Log{Index: 1, Term: 100, Type: raft.LogConfiguration, Data: []byte("junk")}),
		appending(&raft.Log{Index: 1, Term: 100, Type: 99}),
		appending(&raft.Log{Index: 1000, Term: 100, Type: raft.LogNoop}),
		packed(2, raft.InstallSnapshotRequest{RPCHeader: header, Term: 100, SnapshotVersion: 1, Configuration: []byte("junk")}),
		packed(2, raft.InstallSnapshotRequest{RPCHeader: header, Term: 100, Peers: []byte("junk"), Size: -1}),
		packed(0, fields{}), packed(1, fields{}), packed(4, fields{}), packed(1, "junk"), packed(99),
	} {
		if answer := converse(l.t, l.raft, append(l.hello(), message...)); len(answer) == 0 {
			l.t.Fatalf("the hello before %q was not welcomed", message)
		}
	}
}

// deliver returns once the node has taken the messages, or refused them.
func (l *lone) deliver(target string, messages ...proto.Message) {
	batch := &remote.MessageBatch{Targets: []*actor.PID{actor.NewPID(l.data, target)}}
	for i, message := range messages {
		data, err := proto.Marshal(message)
		must(l.t, err)
		batch.TypeNames = append(batch.TypeNames, string(proto.MessageName(message)))
		batch.Envelopes = append(batch.Envelopes, &remote.MessageEnvelope{TypeId: int32(i), MessageData: data})
	}
	l.deliverBatch(batch)
}

func (l *lone) deliverBatch(batch *remote.MessageBatch) {
	stream, err := dialer(plain).stream(l.t, l.data)
	must(l.t, err)
	must(l.t, stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: batch}}))
	must(l.t, stream.CloseSend())
	_, _ = stream.Recv() // It only ever ends.
}

func (l *lone) spoilData(n nonsense, job string) {
	l.deliverBatch(&remote.MessageBatch{Envelopes: []*remote.MessageEnvelope{{Target: 7, TypeId: -1}}})
	l.deliverBatch(&remote.MessageBatch{TypeNames: []string{"tidemark.Unknown"}, Targets: []*actor.PID{{}}, Envelopes: []*remote.MessageEnvelope{{}}})
	many := func(kinds ...proto.Message) (messages []proto.Message) {
		for i := range 200 {
			messages = append(messages, n.fill(kinds[i%len(kinds)].ProtoReflect().New(), 0))
		}
		return messages
	}
	reports := many(&pb.Report{})
	for i, message := range reports {
		report := message.(*pb.Report)
		report.Job, report.Attempt, report.Node, report.Seq, report.Failure, report.Stopped = job, 1, n.words[0], uint64(1000+i), "", false
	}
	l.deliver("coordinator", reports...)
	l.status(job)
	for position := range 4 {
		l.deliver(fmt.Sprintf("%s/1/%d/0", job, position), many(&pb.TaskMessage{})...)
	}
	// These get as far as starting a job's operators, from state that is nonsense.
	assignments := many(&pb.Assignment{})[:40]
	for i, message := range assignments {
		o, d := message.(*pb.Assignment), n.fill(new(pb.Deployment).ProtoReflect(), 0).(*pb.Deployment)
		o.Job, o.Epoch, o.Deployment, o.Stop, o.Start = fmt.Sprint("made-up-", i), &pb.Epoch{Cluster: "other"}, d, false, true
		d.Definition, d.Location, d.RestoreLocation = &pb.JobDefinition{Text: endlessJob, Parallelism: 1}, "", []string{"", l.dir}[i%2]
		d.Peers, d.Placement = []*pb.Peer{{Name: n.words[0], Address: l.data}}, make([]uint32, 4)
	}
	l.deliver("worker", assignments...)
	// The rest is not in the node's own name: a member that says that it can run nothing is believed.
	n.words = n.words[1:]
	for _, target := range []string{"worker", "coordinator", "activator", "EndpointSupervisor", "nobody"} {
		l.deliver(target, &actor.PoisonPill{})
		l.deliver(target, &actor.Stop{})
		l.deliver(target, many(&pb.Assignment{}, &pb.Report{}, &pb.Ping{}, &pb.Pong{}, &pb.PathCheck{}, &pb.PathReport{}, &pb.TaskMessage{})...)
	}
}

func (l *lone) spoilAPI(n nonsense) {
	methods := pb.File_tidemark_v1_api_proto.Services().Get(0).Methods()
	for i := range methods.Len() {
		bodies := []string{"{", "null", strings.Repeat("[", 100_000), `{"job": "\ud800"}`}
		for range 10 {
			body, err := protojson.Marshal(n.fill(dynamicpb.NewMessage(methods.Get(i).Input()), 0))
			must(l.t, err)
			bodies = append(bodies, string(body))
		}
		for _, body := range bodies {
			if status, answer := l.post(string(methods.Get(i).Name()), body); status >= 500 {
				l.t.Errorf("%s answered %.200s with %d: %s", methods.Get(i).Name(), body, status, answer)
			}
		}
	}
}

func TestMalformedMessagesCrashNoNode(t *testing.T) {
	t.Parallel()
	l := startLone(copyOf(t, "../examples/watermarks"))
	l.write("endless.yaml", endlessJob)
	job := l.submit("endless.yaml")
	l.untilProcessing(job, 0)
	members := converse(t, l.gossip, packed(6, fields{"Nodes": 0}))
	id := string(regexp.MustCompile(`lone/\w{8}`).Find(members))
	if id == "" {
		t.Fatalf("the node is not among %q", members)
	}
	n := nonsense{rand.New(rand.NewPCG(1, 2)), []string{id, "", "rows", "timed", "counts", "\x00", "%s", strings.Repeat("x", 300)}, l.data}

	l.throwGarbage()
	l.spoilAPI(n)
	l.spoilGossip()
	l.spoilRaft()
	l.spoilData(n, job)

	contains(t, l.run(0, "nodes").stdout.String(), "lone")
	contains(t, l.run(0, "submit", "job.yaml", "--wait").stdout.String(), `"n":5`, `"n":4`)
	contains(t, l.coordinator.stderr.String(), "refused a malformed message")
}
