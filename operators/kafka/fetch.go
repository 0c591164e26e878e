package kafka

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Partitions are fetched on demand rather than through franz-go's consumer, which
// reads ahead of a paused partition, and does not say how far it has got past
// records that are aborted or compacted away.

const partitionFetchBytes, fetchBytes = 1 << 20, 32 << 20

var decompressor = kgo.DefaultDecompressor()

// fetch asks for a partition's records from an offset.
type fetch struct {
	location
	offset int64
	// starved is set if the last fetch gave nothing though there was more. The broker
	// returns a batch that is over the limits only to the first partition that gets any.
	starved bool

	answer *kmsg.FetchResponseTopicPartition
	// barren is set if the broker had nothing for it, with no quota or other partition in its way.
	barren bool
	err    error
	done   chan struct{}
}

// fetchAll makes one request for partitions that have the same leader.
func fetchAll(ctx context.Context, client *kgo.Client, isolation int8, fetches []*fetch) {
	request := kmsg.NewPtrFetchRequest()
	// With no least size, the broker waits only for tiered storage. A long poll of
	// quiet partitions would hold up the busy ones behind it.
	request.MinBytes, request.MaxWaitMillis = 0, 2000
	request.MaxBytes, request.IsolationLevel = fetchBytes, isolation
	if i := slices.IndexFunc(fetches, func(f *fetch) bool { return f.starved }); i > 0 {
		fetches[0], fetches[i] = fetches[i], fetches[0]
	}
	for _, f := range fetches {
		i := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return f.isOf(t.Topic, t.TopicID) })
		if i < 0 {
			i, request.Topics = len(request.Topics), append(request.Topics, kmsg.FetchRequestTopic{Topic: f.topic, TopicID: f.topicID})
		}
		wanted := kmsg.NewFetchRequestTopicPartition()
		wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = f.number, f.offset, partitionFetchBytes
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, wanted)
	}
	answer, err := fetches[0].ask(ctx, client, request)
	response := &kmsg.FetchResponse{}
	if err == nil {
		response = answer.(*kmsg.FetchResponse)
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	empty := true
	for _, topic := range response.Topics {
		empty = empty && !slices.ContainsFunc(topic.Partitions, func(p kmsg.FetchResponseTopicPartition) bool { return len(p.RecordBatches) > 0 })
	}
	for i, f := range fetches {
		f.err = err
		if f.findAnswer(response); f.answer != nil {
			f.err = kerr.ErrorForCode(f.answer.ErrorCode)
			f.barren = response.ThrottleMillis == 0 && (empty || i == 0 && len(f.answer.RecordBatches) == 0)
		}
	}
}

// isOf allows for answers that give only a topic's name, or only its id.
func (f *fetch) isOf(topic string, id [16]byte) bool {
	if id == [16]byte{} {
		return topic == f.topic
	}
	return id == f.topicID
}

// findAnswer finds none if the broker is throttling this client.
func (f *fetch) findAnswer(response *kmsg.FetchResponse) {
	for _, topic := range response.Topics {
		for i := 0; i < len(topic.Partitions) && f.isOf(topic.Topic, topic.TopicID); i++ {
			if topic.Partitions[i].Partition == f.number {
				f.answer = &topic.Partitions[i]
				return
			}
		}
	}
}

// records returns what was fetched, and the offset to fetch next.
func (f *fetch) records(options kgo.ProcessFetchPartitionOpts) (records []*kgo.Record, next int64, err error) {
	if f.answer == nil {
		return nil, f.offset, nil
	}
	options.Offset, options.Topic, options.Partition = f.offset, f.topic, f.number
	fetched, next := kgo.ProcessFetchPartition(options, f.answer, decompressor, nil)
	if fetched.Err != nil {
		return nil, 0, permanentf("%s cannot be read after offset %d (%w); check the broker's log files", f.partitionID, f.offset, fetched.Err)
	}
	return fetched.Records, next, nil
}
