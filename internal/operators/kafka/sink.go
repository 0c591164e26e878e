package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/operators/encode"
	"github.com/tidemark/tidemark/internal/operators/outage"
	"github.com/tidemark/tidemark/operator"
)

const (
	// bufferedBytes is how much a sink lets wait for the brokers before it waits too.
	bufferedBytes = 8 << 20
	// flushPatience is how long they may take before users hear of it.
	flushPatience = 3 * time.Second
	// creationTries allows for a broker that creates a topic when it is first asked for.
	creationTries = 8
)

// sink writes the rows between two checkpoints in one transaction.
type sink struct {
	*cluster
	settings *sinkSettings
	ctx      operator.Context
	instance operator.Instance
	encoder  encode.Encoder
	key      int

	// control ends transactions, whoever began them.
	control *kgo.Client
	// open is nil until there is a row after the last checkpoint.
	open     *producer
	prepared []transaction
	swept    time.Time
	// rowBytes sizes a batch's buffer by the last one's.
	rowBytes int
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
	if err := s.finishEarlierAttempts(); err != nil {
		return nil, err
	}
	missing := 0
	err = s.await(func(ctx context.Context) error {
		_, err := describeTopic(ctx, s.control, s.settings.Topic, true)
		if errors.Is(err, kerr.UnknownTopicOrPartition) {
			if missing++; missing == creationTries {
				return permanentf("Kafka has no topic %q; create it, or correct the name", s.settings.Topic)
			}
		}
		return err
	})
	started = err == nil
	return s, err
}

// await repeats work until it succeeds or cannot, and says meanwhile what it waits for.
func (s *sink) await(work func(context.Context) error) error {
	return outage.Await(s.ctx, "", func(ctx context.Context) error { return s.try(ctx, work) })
}

func (s *sink) Process(_ int, rows *batch.Batch) error {
	if s.open == nil {
		if err := s.await(s.begin); err != nil {
			return err
		}
	}
	records, text := make([]kgo.Record, rows.Len), make([]byte, 0, rows.Len*s.rowBytes)
	for row := range records {
		start := len(text)
		text = s.encoder.AppendRow(text, rows, row)
		record := &records[row]
		record.Value = text[start:]
		if s.key >= 0 {
			text, record.Key = keyOf(text, &rows.Columns[s.key], row)
		}
		s.open.produce(record)
	}
	s.rowBytes = len(text)/max(rows.Len, 1) + 8
	if s.open.buffered() > bufferedBytes {
		return s.flush()
	}
	return s.checkOpen()
}

// keyOf may append the key to text, which it returns.
func keyOf(text []byte, column *batch.Column, row int) (_, key []byte) {
	switch start := len(text); {
	case column.IsNull(row):
		return text, nil
	case column.Type == batch.String:
		text = append(text, column.Text(row)...)
		return text, text[start:]
	default:
		if text = column.AppendJSON(text, row); text[start] == '"' {
			return text, text[start+1 : len(text)-1]
		}
		return text, text[start:]
	}
}

// begin opens a transaction under the first of the instance's ids that is free.
func (s *sink) begin(ctx context.Context) (err error) {
	for slot := 0; ; slot++ {
		id := fmt.Sprintf("%s%d.%d.%d", s.idPrefix(), s.instance.Attempt, s.instance.Index, slot)
		if !slices.ContainsFunc(s.prepared, func(t transaction) bool { return t.id == id }) {
			s.open, err = newProducer(ctx, s.cluster, s.settings, id)
			return err
		}
	}
}

func (s *sink) flush() error {
	err := s.await(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, flushPatience)
		defer cancel()
		if s.checkOpen() != nil {
			return nil
		}
		return s.open.client.Flush(ctx)
	})
	if err != nil {
		return err
	}
	return s.checkOpen()
}

// checkOpen gives up on the open transaction if it has failed or soon may. No
// checkpoint covers it yet, so a restart loses nothing.
func (s *sink) checkOpen() error {
	switch err, age := s.open.failure(), time.Since(s.open.begun); {
	case isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge):
		return fmt.Errorf("a row is too large for a Kafka record (%w); keep rows under 1 MB", err)
	case isAny(err, endedErrors...):
		return operator.Transient(fmt.Errorf("the broker has ended the transaction %s: %w", s.open.id, err))
	case err != nil:
		return s.explain(err)
	case age > s.settings.TransactionTimeout*3/4:
		return operator.Transient(fmt.Errorf("a transaction has been open for %s, too near its timeout; unless Kafka was down, shorten the checkpoint interval or raise transaction_timeout", age.Round(time.Second)))
	}
	return nil
}

func (s *sink) Prepare(checkpoint uint64) error {
	if s.open == nil {
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	t, client := s.open.finish(checkpoint), s.open.client
	s.prepared, s.open = append(s.prepared, t), nil
	return s.ctx.Await(func(context.Context) error {
		client.Close()
		return nil
	})
}

func (s *sink) Commit(checkpoint uint64) error {
	due := 0
	for due < len(s.prepared) && s.prepared[due].checkpoint <= checkpoint {
		due++
	}
	doubtful, err := s.commit(s.prepared[:due])
	if s.prepared = s.prepared[due:]; err == nil && time.Since(s.swept) > sweepPeriod {
		err = s.sweep()
	}
	if err != nil {
		return err
	}
	return s.check(doubtful)
}

// Close aborts the open transaction, which would hold readers up until it timed
// out. A prepared one is left, since its checkpoint may be complete.
func (s *sink) Close() (err error) {
	defer s.control.Close()
	if s.open != nil {
		s.open.client.Close()
		ctx, cancel := context.WithTimeout(context.Background(), lastCommitTimeout)
		defer cancel()
		if err = s.open.end(ctx, s.control, false); isAny(err, endedErrors...) {
			return nil
		}
	}
	return err
}
