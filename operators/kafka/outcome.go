package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// outcome is how a transaction ended.
type outcome uint8

const (
	undecided outcome = iota
	wasCommitted
	wasAborted
	// leftNoTrace is for one that the coordinator has forgotten, and that retention or compaction has removed.
	leftNoTrace
	// wentWithTopic is for one that the coordinator has forgotten, and whose topic has been deleted.
	wentWithTopic
)

// settle commits a transaction, or else finds out how it has ended: from the coordinator if that still knows, or from the log.
func (s *sink) settle(t transaction) (ended outcome, _ error) {
	err := s.await(func(ctx context.Context) error {
		err := t.commit(ctx, s.control)
		if err == nil {
			ended = wasCommitted
		}
		if !isAny(err, endedErrors...) {
			return err
		}
		aborted, err := t.timedOut(ctx, s.control)
		if aborted {
			ended = wasAborted
		}
		return err
	})
	if err != nil || ended != undecided {
		return ended, err
	}
	id, found, err := s.findTopic(t.witness.topic)
	if err != nil || !found || t.topicID != id && !t.isOfFormat1() {
		return wentWithTopic, err
	}
	search := &markerSearch{transaction: t, offset: t.witnessOffset}
	for err == nil && ended == undecided {
		err = s.await(func(ctx context.Context) (err error) {
			ended, err = search.step(ctx, s.control)
			return err
		})
	}
	return ended, err
}

// markerSearch reads from a transaction's witness to the marker that ended it. Compaction keeps
// a marker for longer than its records, and others' open transactions do not hide it.
type markerSearch struct {
	transaction
	offset int64
	// seen is set once one of its records is found. Its producer's next marker is then its own.
	seen bool
}

// step fetches once.
func (m *markerSearch) step(ctx context.Context, client *kgo.Client) (outcome, error) {
	at, err := locate(ctx, client, m.witness)
	if err != nil {
		return undecided, err
	}
	var end int64
	if int(m.witness.number) < at.siblings {
		if end, err = at.offsetAt(ctx, client, logEnd, readUncommitted); err != nil {
			return undecided, err
		}
	}
	if end <= m.witnessOffset && m.isOfFormat1() {
		// Retention and compaction never move a log's end back.
		return wentWithTopic, nil
	}
	f := &fetch{location: at, offset: m.offset}
	if m.offset < end {
		fetchAll(ctx, client, readUncommitted, []*fetch{f})
	}
	switch exhausted := m.offset >= end || f.barren; {
	case errors.Is(f.err, kerr.OffsetOutOfRange):
		return leftNoTrace, nil
	case f.err != nil:
		return undecided, f.err
	case exhausted && m.seen:
		return undecided, fmt.Errorf("%s does not show yet how the transaction %s ended", m.witness, m.id)
	case exhausted:
		return leftNoTrace, nil
	case f.answer == nil:
		return undecided, errUnanswered
	}
	found, next, err := f.records(kgo.ProcessFetchPartitionOpts{KeepControlRecords: true})
	if err != nil {
		return undecided, err
	}
	m.offset = next
	return m.judge(found), nil
}

func (m *markerSearch) judge(found []*kgo.Record) outcome {
	for _, record := range found {
		var marker kmsg.ControlRecordKey
		switch {
		case record.ProducerID != m.producerID:
		case record.ProducerEpoch != m.epoch && !m.seen:
			// A timeout's marker has the next epoch, but so has all of the id's next transaction.
			return leftNoTrace
		case !record.Attrs.IsControl():
			m.seen = true
		case marker.ReadFrom(record.Key) != nil:
			return leftNoTrace
		case marker.Type == kmsg.ControlRecordKeyTypeCommit:
			return wasCommitted
		default:
			return wasAborted
		}
	}
	return undecided
}
