package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/internal/operators/outage"
)

// transaction is all that another process needs to finish one.
type transaction struct {
	id         string
	producerID int64
	epoch      int16
	checkpoint uint64
	rows       int64
	// The witness is one of its records, which shows in the log how it ended.
	witness       partitionID
	witnessOffset int64
}

// endedErrors say that a transaction is over, but not how it ended.
var endedErrors = []error{
	kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.InvalidProducerIDMapping,
	kerr.UnknownProducerID, kerr.OutOfOrderSequenceNumber, kerr.TransactionAbortable,
}

func (t *transaction) end(ctx context.Context, client *kgo.Client, commit bool) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Commit = t.id, t.producerID, t.epoch, commit
	return whileConcurrent(ctx, func() error {
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

// fence aborts the transaction that an id has open, and shuts its producer out.
func fence(ctx context.Context, client *kgo.Client, id string) error {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = &id, 1000
	return whileConcurrent(ctx, func() error {
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

// whileConcurrent repeats a request until the broker has finished the id's last change of state.
func whileConcurrent(ctx context.Context, request func() error) error {
	for {
		if err := request(); !errors.Is(err, kerr.ConcurrentTransactions) {
			return err
		}
		if err := outage.Sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

type outcome uint8

const (
	wasCommitted outcome = iota
	wasAborted
	// leftNoTrace is for a witness that retention or compaction has removed.
	leftNoTrace
)

// outcome reads from the log how a transaction ended.
func (t *transaction) outcome(ctx context.Context, client *kgo.Client) (outcome, error) {
	at, err := locate(ctx, client, t.witness)
	if err != nil {
		return 0, err
	}
	f := &fetch{location: at, offset: t.witnessOffset}
	switch fetchAll(ctx, client, []*fetch{f}); {
	case errors.Is(f.err, kerr.OffsetOutOfRange) || int(t.witness.number) >= at.siblings:
		return leftNoTrace, nil
	case f.err != nil:
		return 0, f.err
	case f.answer == nil:
		return 0, errUnanswered
	case f.answer.LastStableOffset <= t.witnessOffset && f.answer.LastStableOffset < f.answer.HighWatermark:
		return 0, fmt.Errorf("a transaction that is open in %s hides whether %s was committed", t.witness, t.id)
	}
	// A record that only an uncommitted read finds was aborted.
	for found, isolation := range []kgo.IsolationLevel{wasCommitted: kgo.ReadCommitted(), wasAborted: kgo.ReadUncommitted()} {
		records, _, err := f.records(isolation)
		if err != nil || len(records) > 0 && records[0].Offset == t.witnessOffset && records[0].ProducerID == t.producerID {
			return outcome(found), err
		}
	}
	return leftNoTrace, nil
}
