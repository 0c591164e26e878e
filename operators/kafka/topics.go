package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// lookups allows for a broker that has just started, or that creates a topic when it is first asked for.
var lookups = 8

// findTopic asks the brokers to create only the sink's own topic.
func (s *sink) findTopic(name string) (id [16]byte, found bool, err error) {
	if slices.Contains(s.absent, name) {
		return id, false, nil
	}
	misses := 0
	err = s.await(func(ctx context.Context) error {
		topic, err := describeTopic(ctx, s.control, name, name == s.settings.Topic)
		if found = err == nil; found {
			id = topic.TopicID
		} else if errors.Is(err, kerr.UnknownTopicOrPartition) {
			if misses++; misses == lookups {
				return nil
			}
		}
		return err
	})
	if err == nil && !found {
		s.absent = append(s.absent, name)
	}
	return id, found, err
}

func (s *sink) needTopic(name string) ([16]byte, error) {
	id, found, err := s.findTopic(name)
	if err == nil && !found {
		err = permanentf("Kafka has no topic %q; create it, or correct the name", name)
	}
	return id, err
}

const (
	// smallestBatch is the client's own bound, and largestBatch fits what brokers take in one request by default.
	smallestBatch, usualBatch, largestBatch = 512, 1_000_000, 99 << 20
	limitSetting                            = "max.message.bytes"
)

// limits are the sizes that a sink's records and record batches must keep to. Where the
// topic's limit is hidden or has changed, the brokers' refusals show what a batch may hold.
type limits struct{ record, batch int }

// batchFor returns a size of batch that a record fits. It grows in few steps, since each starts a transaction again.
func (l *limits) batchFor(recordBytes int) int {
	if recordBytes > l.batch {
		l.batch = max(recordBytes, min(2*recordBytes, l.record))
	}
	return l.batch
}

// shrink follows the refusal of a batch. It reports false if one record alone may have caused that.
func (l *limits) shrink(refusedBytes, recordBytes int) bool {
	l.batch = max(refusedBytes/2, recordBytes, smallestBatch)
	return l.batch < refusedBytes
}

func (s *sink) learnLimits() error {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.settings.Topic, ConfigNames: []string{limitSetting}}}
	learned := limits{record: largestBatch, batch: usualBatch}
	err := s.await(func(ctx context.Context) error {
		response, err := request.RequestWith(ctx, s.control)
		if err != nil {
			return err
		}
		// A refusal, as of a user who may only write, has no settings in it.
		for _, resource := range response.Resources {
			for _, setting := range resource.Configs {
				if setting.Name != limitSetting || setting.Value == nil {
					continue
				}
				if limit, err := strconv.Atoi(*setting.Value); err == nil {
					learned.record = min(limit, largestBatch)
					learned.batch = max(learned.record, smallestBatch)
				}
			}
		}
		return nil
	})
	s.limits = learned
	return err
}

// refuse explains a record that is over the limit, unless that has been raised since.
func (s *sink) refuse(recordBytes int, place string) error {
	if err := s.learnLimits(); err != nil || recordBytes <= s.limits.record {
		return err
	}
	row, remedy := "a row", "raise its "+limitSetting+", or make the row smaller"
	if place != "" {
		row = "the row from " + place
	}
	if recordBytes > largestBatch {
		remedy = "make the row smaller"
	}
	return fmt.Errorf("%s makes a record of about %d bytes, which is too large for the topic %s, where the limit is %d; %s", row, recordBytes, s.settings.Topic, s.limits.record, remedy)
}
