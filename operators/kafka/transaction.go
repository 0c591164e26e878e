package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/operators/outage"
)

// transaction is all that another process needs to finish one.
type transaction struct {
	id         string
	producerID int64
	epoch      int16
	rows       int64
	// The witness is one of its records, which shows in the log how it ended.
	witness       partitionID
	witnessOffset int64
	topicID       [16]byte
}

// isOfFormat1 reports whether a release saved it that kept no topic's id, and whose sinks aborted without raising the epoch.
func (t transaction) isOfFormat1() bool { return t.topicID == [16]byte{} }

// The coordinator's names for states of a transaction.
const (
	ongoing                       = "Ongoing"
	prepareCommit, completeCommit = "PrepareCommit", "CompleteCommit"
	prepareAbort, completeAbort   = "PrepareAbort", "CompleteAbort"
)

// endedErrors say that a transaction is over, but not how it ended.
var endedErrors = []error{
	kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.InvalidProducerIDMapping,
	kerr.UnknownProducerID, kerr.OutOfOrderSequenceNumber, kerr.TransactionAbortable,
}

func (t transaction) commit(ctx context.Context, client *kgo.Client) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Commit = t.id, t.producerID, t.epoch, true
	return whileConcurrent(ctx, func() error {
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

// fence aborts the transaction that an id has open, and shuts its producer out. It is the
// only way that a sink aborts, which timedOut relies on.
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

// timedOut reports whether the coordinator still knows that it aborted the transaction,
// which raises the epoch by one. Any later transaction of the id would raise it further.
func (t transaction) timedOut(ctx context.Context, client *kgo.Client) (bool, error) {
	if t.isOfFormat1() {
		return false, nil
	}
	described, err := kadm.NewClient(client).DescribeTransactions(ctx, t.id)
	if err != nil {
		return false, err
	}
	now := described[t.id]
	if errors.Is(now.Err, kerr.TransactionalIDNotFound) {
		return false, nil
	}
	return now.ProducerID == t.producerID && now.ProducerEpoch == t.epoch+1 && (now.State == prepareAbort || now.State == completeAbort), now.Err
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
