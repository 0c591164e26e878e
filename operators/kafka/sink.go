package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
	"github.com/tidemark/tidemark/operators/trickle"
)

// delivery is the records for one topic between two checkpoints, and the transaction that holds them.
type delivery struct {
	transaction
	records records
	// producer is nil unless the records are being written.
	producer *producer
	// begun is no later than when the broker began to time the transaction.
	begun, preparedAt time.Time
	// checkpoint is the first that covers it, and savedIn the latest whose state holds it.
	// savedIn stays 0 in a job that keeps no checkpoints.
	checkpoint, savedIn uint64
	// due is closed when it is to be committed.
	due chan struct{}
}

// sink writes the rows between two checkpoints in one transaction, and keeps them until that is committed.
type sink struct {
	*cluster
	settings *sinkSettings
	ctx      operator.Context
	instance operator.Instance
	format   recordFormat

	// control ends transactions, whoever began them.
	control *kgo.Client
	limits  limits
	// absent lists the topics that were not found.
	absent []string

	// open has a delivery for the sink's topic once there is a row after the last
	// checkpoint. Just after a restore it may have some for earlier topics too.
	open, prepared []*delivery
	checkpoint     uint64
	// resting gives, for the ids of committed transactions, the last checkpoint that holds them.
	// While that is the latest, an id is not used again, so the broker can still tell how it ended.
	resting map[string]uint64
	swept   time.Time
}

func startSink(s *sink) (_ operator.Operator, err error) {
	if s.control, err = s.connect(kgo.RequestRetries(2)); err != nil {
		return nil, err
	}
	// The runtime closes only an operator that it was given, and may unwind this call.
	started := false
	defer func() {
		if !started {
			s.control.Close()
		}
	}()
	s.resting = map[string]uint64{}
	if err := s.finishEarlierAttempts(); err != nil {
		return nil, err
	}
	if _, err := s.needTopic(s.settings.Topic); err != nil {
		return nil, err
	}
	err = s.learnLimits()
	started = err == nil
	return s, err
}

// await repeats work until it succeeds or cannot, and says meanwhile what it waits for.
func (s *sink) await(work func(context.Context) error) error {
	return outage.Await(s.ctx, "", func(ctx context.Context) error { return s.try(ctx, work) })
}

func (s *sink) Process(_ int, rows *batch.Batch) error {
	if rows.Len == 0 {
		return nil
	}
	values, keys := s.format.split(rows)
	d := s.openFor(s.settings.Topic, s.freeID)
	before := d.records.bytes
	for row := range rows.Len {
		value := s.format.encode(s.format.value, values, row)
		if size := wireBytes(value, sentKeys(keys), row); size > s.limits.record {
			if err := s.refuse(size, rows.Place(row)); err != nil {
				return err
			}
		}
		d.records.add(value, keys, row)
	}
	if err := s.write(d); err != nil {
		return err
	}
	var waited time.Duration
	if len(s.prepared) > 0 {
		waited = time.Since(s.prepared[0].preparedAt)
	}
	return trickle.Slow(s.ctx, int(s.StateBytes()), d.records.bytes-before, waited)
}

func (s *sink) openFor(topic string, newID func() string) *delivery {
	if i := slices.IndexFunc(s.open, func(d *delivery) bool { return d.witness.topic == topic }); i >= 0 {
		return s.open[i]
	}
	d := &delivery{transaction: transaction{id: newID(), witness: partitionID{topic: topic}}, due: make(chan struct{})}
	s.open = append(s.open, d)
	return d
}

// freeID returns the first of the instance's ids that nothing needs.
func (s *sink) freeID() string {
	for slot := 0; ; slot++ {
		id := s.ownID(fmt.Sprint(slot))
		if _, rests := s.resting[id]; !rests && !slices.ContainsFunc(s.prepared, func(d *delivery) bool { return d.id == id }) {
			return id
		}
	}
}

func (s *sink) StateBytes() (bytes int64) {
	for _, d := range slices.Concat(s.prepared, s.open) {
		bytes += int64(d.records.bytes)
	}
	return bytes
}

func (s *sink) Prepare(checkpoint uint64) error {
	for s.checkpoint = checkpoint; len(s.open) > 0; {
		d := s.open[0]
		if err := s.complete(d); err != nil {
			return err
		}
		d.checkpoint, d.preparedAt = checkpoint, time.Now()
		s.prepared, s.open = append(s.prepared, d), slices.Delete(s.open, 0, 1)
	}
	return nil
}

// watch gives up a checkpoint that is held up, as by another sink's outage, until the
// broker is about to abort the transaction. It would otherwise complete without its rows.
func (s *sink) watch(d *delivery) {
	timeout, checkpoint := s.settings.TransactionTimeout, d.checkpoint
	expiring := time.After(time.Until(d.begun.Add(timeout / 10 * 9)))
	s.ctx.Go(func(ctx context.Context) error {
		select {
		case <-expiring:
			return operator.Transient(fmt.Errorf("checkpoint %d is not complete, and its Kafka transaction is near the transaction_timeout of %s; unless something was down, raise that", checkpoint, timeout))
		case <-d.due:
		case <-ctx.Done():
		}
		return nil
	})
}

func (s *sink) Commit(checkpoint uint64) error {
	maps.DeleteFunc(s.resting, func(_ string, savedIn uint64) bool { return savedIn < checkpoint })
	for len(s.prepared) > 0 && s.prepared[0].checkpoint <= checkpoint {
		d := s.prepared[0]
		close(d.due)
		if err := s.publish(d); err != nil {
			return err
		}
		s.resting[d.id], s.prepared = d.savedIn, slices.Delete(s.prepared, 0, 1)
	}
	if time.Since(s.swept) > sweepPeriod {
		return s.sweep()
	}
	return nil
}

// publish commits the first prepared delivery. If that fails, one that a checkpoint holds is
// left to a restart, since a restore could not know of a new transaction made here.
func (s *sink) publish(d *delivery) error {
	ended, err := s.settle(d.transaction)
	if err == nil && ended == wasAborted && d.savedIn == 0 {
		if err = s.rewriteAll(); err == nil {
			ended, err = s.settle(d.transaction)
		}
	}
	if err != nil || ended == wasCommitted {
		return err
	}
	return operator.Transient(fmt.Errorf("the broker ended the transaction %s before it could be committed, probably at its timeout", d.id))
}

// Close aborts the transactions that no checkpoint holds, which would hold readers up until they timed out.
func (s *sink) Close() (err error) {
	defer s.control.Close()
	ctx, cancel := context.WithTimeout(context.Background(), lastCommitTimeout)
	defer cancel()
	for _, d := range slices.Concat(s.prepared, s.open) {
		if d.stopWriting(); d.savedIn == 0 && !d.begun.IsZero() {
			err = errors.Join(err, fence(ctx, s.control, d.id))
		}
	}
	return err
}
