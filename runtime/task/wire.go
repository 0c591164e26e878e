package task

import (
	"errors"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Encode returns a message that one task sent another as protobuf.
func Encode(message Message) *pb.TaskMessage {
	var channel Channel
	encoded := &pb.TaskMessage{}
	switch m := message.(type) {
	case Credit:
		channel, encoded.Body = m.Channel, &pb.TaskMessage_Credit{Credit: m.Consumed}
	case Probe:
		channel, encoded.Body = m.Channel, &pb.TaskMessage_Probe{Probe: m.Sent}
	case Pace:
		channel.Peer = m.Assigner
		encoded.Body = &pb.TaskMessage_Pace{Pace: &pb.Pace{Floor: m.Floor, Partition: []byte(m.Partition), Watermark: m.Watermark}}
	case *Envelope:
		channel, encoded = m.Channel, encodeEnvelope(m)
	}
	encoded.FromNode, encoded.FromIndex, encoded.Edge = uint32(channel.Peer.Node), uint32(channel.Peer.Index), uint32(channel.Edge)
	return encoded
}

func encodeEnvelope(item *Envelope) *pb.TaskMessage {
	encoded := &pb.TaskMessage{Seq: item.Seq, Absorbed: item.Absorbed, DefersCredit: item.DefersCredit}
	if item.Extent != nil {
		encoded.Extent = &pb.Extent{First: item.Extent.First, Last: item.Extent.Last}
	}
	switch {
	case item.Rows != nil:
		encoded.Body = &pb.TaskMessage_Rows{Rows: codec.Encode(item.Rows)}
	case item.Progress != nil:
		encoded.Body = &pb.TaskMessage_Progress{Progress: EncodeProgress(*item.Progress)}
	case item.Event != nil:
		encoded.Body = &pb.TaskMessage_Event{Event: &pb.PartitionEvent{
			Kind: uint32(item.Event.Kind), Partition: codec.EncodePartition(item.Event.Partition), SilenceNanos: int64(item.Event.Silence),
		}}
	default:
		encoded.Body = &pb.TaskMessage_Barrier{Barrier: &pb.Barrier{Checkpoint: item.Barrier.Checkpoint, Last: item.Barrier.Last}}
	}
	return encoded
}

// Decode reverses Encode.
func Decode(encoded *pb.TaskMessage) (Message, error) {
	channel := Channel{graph.Instance{Node: int(encoded.GetFromNode()), Index: int(encoded.GetFromIndex())}, int(encoded.GetEdge())}
	item := &Envelope{Channel: channel, Seq: encoded.GetSeq(), Absorbed: encoded.Absorbed, DefersCredit: encoded.GetDefersCredit()}
	if extent := encoded.GetExtent(); extent != nil {
		item.Extent = &eventtime.Extent{First: extent.GetFirst(), Last: extent.GetLast()}
	}
	var err error
	switch body := encoded.GetBody().(type) {
	case *pb.TaskMessage_Credit:
		return Credit{channel, body.Credit}, nil
	case *pb.TaskMessage_Probe:
		return Probe{channel, body.Probe}, nil
	case *pb.TaskMessage_Pace:
		return Pace{channel.Peer, body.Pace.GetFloor(), string(body.Pace.GetPartition()), body.Pace.GetWatermark()}, nil
	case *pb.TaskMessage_Rows:
		item.Rows, err = codec.Decode(body.Rows)
	case *pb.TaskMessage_Progress:
		item.Progress = new(DecodeProgress(body.Progress))
	case *pb.TaskMessage_Event:
		item.Event = &operator.PartitionEvent{
			Kind:      operator.PartitionEventKind(body.Event.GetKind()),
			Partition: codec.DecodePartition(body.Event.GetPartition()),
			Silence:   time.Duration(body.Event.GetSilenceNanos()),
		}
	case *pb.TaskMessage_Barrier:
		item.Barrier = &Barrier{body.Barrier.GetCheckpoint(), body.Barrier.GetLast()}
	default:
		err = errors.New("a message from another node is of no known kind")
	}
	return item, err
}

// EncodeProgress returns progress as protobuf.
func EncodeProgress(progress eventtime.Progress) *pb.Progress {
	return &pb.Progress{Watermark: progress.Watermark, State: uint32(progress.State)}
}

// DecodeProgress reverses EncodeProgress. Absent progress is eventtime.Start.
func DecodeProgress(encoded *pb.Progress) eventtime.Progress {
	if encoded == nil {
		return eventtime.Start
	}
	return eventtime.Progress{Watermark: encoded.GetWatermark(), State: eventtime.State(min(encoded.GetState(), uint32(eventtime.Finished)))}
}
