package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// partitionID is one partition of one topic.
type partitionID struct {
	topic  string
	number int32
}

// String gives the partition's name in checkpoints and messages.
func (p partitionID) String() string { return fmt.Sprintf("%s/%d", p.topic, p.number) }

func parsePartition(name string) (partitionID, error) {
	topic, digits, _ := strings.Cut(name, "/")
	number, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return partitionID{}, fmt.Errorf("%q is not the name of a Kafka partition", name)
	}
	return partitionID{topic, int32(number)}, nil
}

var errUnanswered = errors.New("the broker's answer leaves the partition out")

func describeTopic(ctx context.Context, client *kgo.Client, topic string, create bool) (*kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.AllowAutoTopicCreation = []kmsg.MetadataRequestTopic{{Topic: &topic}}, create
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 {
		return nil, errUnanswered
	}
	if err := kerr.ErrorForCode(response.Topics[0].ErrorCode); err != nil {
		return nil, fmt.Errorf("topic %s: %w", topic, err)
	}
	return &response.Topics[0], nil
}

// location is where a partition can be read.
type location struct {
	partitionID
	leader int32
	// topicID tells a topic from an earlier one of its name.
	topicID [16]byte
	// siblings is how many partitions the topic has.
	siblings int
}

func locate(ctx context.Context, client *kgo.Client, p partitionID) (location, error) {
	topic, err := describeTopic(ctx, client, p.topic, false)
	if err != nil {
		return location{}, err
	}
	at := location{partitionID: p, leader: -1, topicID: topic.TopicID, siblings: len(topic.Partitions)}
	if i := slices.IndexFunc(topic.Partitions, func(q kmsg.MetadataResponseTopicPartition) bool { return q.Partition == p.number }); i >= 0 {
		at.leader = topic.Partitions[i].Leader
	}
	return at, nil
}

func (at location) ask(ctx context.Context, client *kgo.Client, request kmsg.Request) (kmsg.Response, error) {
	if at.leader < 0 {
		return nil, fmt.Errorf("%s: %w", at.partitionID, kerr.LeaderNotAvailable)
	}
	return client.Broker(int(at.leader)).Request(ctx, request)
}

// The protocol's values for isolation, and for times that stand for a log's ends.
const (
	readUncommitted, readCommitted int8  = 0, 1
	logEnd, logStart               int64 = -1, -2
	// localStart is where tiered storage ends.
	localStart int64 = -4
)

// offsetAt returns the first offset at or after a time in milliseconds, or -1 if there is none.
func (at location) offsetAt(ctx context.Context, client *kgo.Client, millis int64, isolation int8) (int64, error) {
	wanted := kmsg.NewListOffsetsRequestTopicPartition()
	wanted.Partition, wanted.Timestamp = at.number, millis
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = isolation
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: at.topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}}}
	response, err := at.ask(ctx, client, request)
	if err != nil {
		return 0, err
	}
	topics := response.(*kmsg.ListOffsetsResponse).Topics
	if len(topics) != 1 || len(topics[0].Partitions) != 1 {
		return 0, errUnanswered
	}
	return topics[0].Partitions[0].Offset, kerr.ErrorForCode(topics[0].Partitions[0].ErrorCode)
}
