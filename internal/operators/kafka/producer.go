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
	begun  time.Time
	// promise is settle, made once rather than for each record.
	promise func(*kgo.Record, error)

	lock sync.Mutex
	transaction
	err error
}

func newProducer(ctx context.Context, k *cluster, settings *sinkSettings, id string) (*producer, error) {
	client, err := k.connect(
		kgo.TransactionalID(id), kgo.TransactionTimeout(settings.TransactionTimeout), kgo.DefaultProduceTopic(settings.Topic),
		// Producing must never block the actor, so the sink bounds the buffer itself.
		kgo.MaxBufferedRecords(math.MaxInt32), kgo.MetadataMinAge(retryPause),
		// The settings have worked before, so a broker that hangs up at once is only restarting.
		kgo.AlwaysRetryEOF(),
	)
	if err != nil {
		return nil, err
	}
	p := &producer{client: client, begun: time.Now(), transaction: transaction{id: id, witness: partitionID{topic: settings.Topic}}}
	p.promise = p.settle
	if p.producerID, p.epoch, err = client.ProducerID(ctx); err == nil {
		err = client.BeginTransaction()
	}
	if err == nil {
		return p, nil
	}
	client.Close()
	if errors.Is(err, kerr.InvalidTransactionTimeout) {
		return nil, permanentf("the broker does not allow a transaction_timeout of %s; lower it, or raise the broker's transaction.max.timeout.ms", settings.TransactionTimeout)
	}
	return nil, err
}

func (p *producer) produce(record *kgo.Record) {
	p.client.Produce(context.Background(), record, p.promise)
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

// finish returns the transaction, once all of its records are flushed.
func (p *producer) finish(checkpoint uint64) transaction {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.checkpoint = checkpoint
	return p.transaction
}
