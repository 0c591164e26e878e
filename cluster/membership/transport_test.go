package membership

import (
	"bytes"
	"encoding/binary"
	"net"
	"testing"

	"github.com/hashicorp/go-msgpack/v2/codec"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
)

func TestWithNoSecretDatagramsAreIgnored(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	host, _ := start(t, "host", 0, &pb.NodeMeta{Protocol: Protocol})
	own, err := net.ResolveTCPAddr("tcp", host.Address())
	must(err)
	meta, err := proto.Marshal(&pb.NodeMeta{Protocol: Protocol, DataAddress: "none"})
	must(err)
	for _, network := range []string{"udp", "tcp"} {
		const aliveKind = 4
		packet := bytes.NewBuffer([]byte{aliveKind})
		must(codec.NewEncoder(packet, &codec.MsgpackHandle{}).Encode(map[string]any{
			"Node": network + "/1", "Addr": []byte(own.IP), "Port": own.Port, "Incarnation": 1, "Meta": meta, "Vsn": []byte{1, 5, 2, 0, 0, 0},
		}))
		conn, err := net.Dial(network, host.Address())
		must(err)
		defer func() { must(conn.Close()) }()
		if network == "tcp" {
			must(binary.Write(conn, binary.BigEndian, packetHeader{packetKind, uint16(packet.Len())}))
		}
		_, err = packet.WriteTo(conn)
		must(err)
	}
	host.await(t, "the packet that came over TCP", func(_ string, names map[string]bool) bool { return names["tcp"] })
	if _, names := host.state(); names["udp"] {
		t.Error("a datagram added a member")
	}
}
