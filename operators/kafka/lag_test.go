package kafka

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// isSilent is whether the runtime counts the last read toward idle_after.
func (r *reading) isSilent() bool {
	return r.reads > 0 && r.last.Rows == nil && !r.last.Stalled
}

func (r *reading) untilSilent() *reading {
	before := r.reads
	return r.until(func() bool { return r.reads > before && r.isSilent() })
}

// wantStalled checks that the partition ends its silence, and keeps that up.
func (r *reading) wantStalled() {
	r.t.Helper()
	r.until(func() bool { return r.last.Stalled })
	for range 2 {
		before := r.reads
		if r.until(func() bool { return r.reads > before }); r.err != nil || r.isSilent() {
			r.t.Fatalf("it counts as silent, after %q: %v", r.rows, r.err)
		}
	}
}

func TestAPartitionIsSilentOnlyAtItsHighWatermark(t *testing.T) {
	// Each holds the record 2 back, and returns the way to let it through.
	for name, holdBack := range map[string]func(broker) func(){
		"open transaction": func(b broker) func() {
			end := b.transact("a", numbered(9)...)
			b.write(numbered(2)...)
			return func() { end(kgo.TryAbort) }
		},
		"quota": func(b broker) func() {
			return b.answerFetches(func(response *kmsg.FetchResponse, _ *kmsg.FetchRequest) { response.ThrottleMillis = 10 })
		},
		"no room in the answer": func(b broker) func() {
			return b.answerFetches(func(response *kmsg.FetchResponse, request *kmsg.FetchRequest) {
				response.Topics = []kmsg.FetchResponseTopic{{TopicID: request.Topics[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{
					{HighWatermark: 2, LastStableOffset: 2},
				}}}
			})
		},
		"no leader": func(b broker) func() {
			fault := b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.LeaderNotAvailable, Count: -1})
			b.write(numbered(2)...)
			return fault.Remove
		},
		"slow broker": func(b broker) func() {
			released := make(chan struct{})
			b.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				b.SleepControl(func() { <-released })
				return nil, nil, false
			})
			b.write(numbered(2)...)
			return func() { close(released) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := startBroker(t)
			b.write(numbered(1)...)
			s := b.source()
			s.Stop = never
			r := open(t, s, fresh).toRows(1).untilSilent()
			release := holdBack(b)
			r.wantStalled()
			r.wantNumbers(1)
			release()
			// Markers and aborted records are no reason to wait.
			b.transact("last", numbered(8)...)(kgo.TryAbort)
			r.toRows(2).untilSilent().wantNumbers(1, 2)
		})
	}
}

// answerFetches writes the record 2, and answers fetches in the brokers' place until it is told to stop.
func (b broker) answerFetches(answer func(*kmsg.FetchResponse, *kmsg.FetchRequest)) (stop func()) {
	var stopped atomic.Bool
	b.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		response := request.ResponseKind().(*kmsg.FetchResponse)
		answer(response, request.(*kmsg.FetchRequest))
		return response, nil, !stopped.Load()
	})
	b.write(numbered(2)...)
	return func() { stopped.Store(true) }
}

func TestSlowTieredStorageIsNotTakenForAGap(t *testing.T) {
	b := startBroker(t)
	b.write(numbered(1)...)
	release := b.answerFetches(func(response *kmsg.FetchResponse, request *kmsg.FetchRequest) {
		response.Topics = []kmsg.FetchResponseTopic{{TopicID: request.Topics[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{{HighWatermark: 2, LastStableOffset: 2}}}}
	})
	b.ControlKey(kmsg.ListOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		if request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions[0].Timestamp != localStart {
			return nil, nil, false
		}
		release()
		response := request.ResponseKind().(*kmsg.ListOffsetsResponse)
		response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: "t", Partitions: []kmsg.ListOffsetsResponseTopicPartition{{Offset: 2}}}}
		return response, nil, true
	})
	open(t, b.source(), fresh).toEnd().wantNumbers(1, 2)
}
