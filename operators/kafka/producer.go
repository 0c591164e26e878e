package kafka

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// recordOverhead is about what the client holds for a record, besides its bytes.
const recordOverhead = 200

// producer writes one transaction. A new client for each raises the id's epoch, so
// that repeating an old transaction's commit can never publish a newer one.
type producer struct {
	client *kgo.Client
	// batchBytes is the most that it puts in a record batch.
	batchBytes int
	sent       cursor
	// promise is settle, made once rather than for each record.
	promise func(*kgo.Record, error)

	lock sync.Mutex
	transaction
	err error
}

func newProducer(ctx context.Context, k *cluster, t transaction, timeout time.Duration, batchBytes int) (*producer, error) {
	client, err := k.connect(
		kgo.TransactionalID(t.id), kgo.TransactionTimeout(timeout), kgo.DefaultProduceTopic(t.witness.topic), kgo.ProducerBatchMaxBytes(int32(batchBytes)),
		// Producing must never block the actor, so the sink bounds the buffer itself.
		kgo.MaxBufferedRecords(math.MaxInt32), kgo.MetadataMinAge(retryPause),
		// The settings have worked before, so a broker that hangs up at once is only restarting.
		kgo.AlwaysRetryEOF(),
	)
	if err != nil {
		return nil, err
	}
	t.rows = 0
	p := &producer{client: client, batchBytes: batchBytes, transaction: t}
	p.promise = p.settle
	if p.producerID, p.epoch, err = client.ProducerID(ctx); err == nil {
		err = client.BeginTransaction()
	}
	if err == nil {
		return p, nil
	}
	client.Close()
	if errors.Is(err, kerr.InvalidTransactionTimeout) {
		return nil, permanentf("the broker does not allow a transaction_timeout of %s; lower it, or raise the broker's transaction.max.timeout.ms", timeout)
	}
	return nil, err
}

// produce sends some of the records that it has not yet, and reports whether there were any.
func (p *producer) produce(all *records) bool {
	next := all.next(&p.sent)
	for i := range next {
		p.client.Produce(context.Background(), &next[i], p.promise)
	}
	return len(next) > 0
}

func (p *producer) settle(record *kgo.Record, err error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.err == nil {
		p.err = err
	}
	p.rows++
	p.witness.number, p.witnessOffset = record.Partition, record.Offset
	// The client recovers from some faults by starting afresh, which aborts what it had written.
	if p.err == nil && (record.ProducerID != p.producerID || record.ProducerEpoch != p.epoch) {
		p.err = kerr.InvalidProducerEpoch
	}
}

func (p *producer) buffered() int64 {
	return p.client.BufferedProduceBytes() + p.client.BufferedProduceRecords()*recordOverhead
}

func (p *producer) failure() error {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.err
}

// written returns the transaction, once all of its records are flushed.
func (p *producer) written() transaction {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.transaction
}
