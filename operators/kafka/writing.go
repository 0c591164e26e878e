package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tidemark/tidemark/operator"
)

const (
	// bufferedBytes is how much a sink lets wait for the brokers before it waits too.
	bufferedBytes = 8 << 20
	// flushPatience is how long they may take before users hear of it.
	flushPatience = 3 * time.Second
)

// isStale reports whether a transaction has too little time left for a checkpoint to rely on it.
func (s *sink) isStale(d *delivery) bool {
	return !d.begun.IsZero() && time.Since(d.begun) > s.settings.TransactionTimeout/2
}

// write starts a delivery's new records on their way. Those of a stale one wait for complete.
func (s *sink) write(d *delivery) error {
	if s.isStale(d) {
		return nil
	}
	err := s.send(d, false)
	if isAny(err, endedErrors...) && s.isStale(d) {
		return nil
	}
	return s.explainWriting(d, err)
}

// complete returns once the brokers hold all of a delivery's records, in a transaction that is not stale.
func (s *sink) complete(d *delivery) error {
	var err error
	// The second round is for an outage in the first.
	for range 2 {
		if s.isStale(d) {
			if err := s.begin(d); err != nil {
				return err
			}
		}
		if err = s.send(d, true); !s.isStale(d) {
			break
		}
	}
	if err != nil {
		return s.explainWriting(d, err)
	}
	d.transaction = d.producer.written()
	return s.ctx.Await(func(context.Context) error {
		d.stopWriting()
		return nil
	})
}

// rewriteAll replaces the first prepared transaction, and so all later ones, to keep their order in the log.
func (s *sink) rewriteAll() error {
	for _, d := range s.prepared {
		if err := s.begin(d); err != nil {
			return err
		}
		if err := s.complete(d); err != nil {
			return err
		}
	}
	for _, d := range s.open {
		if err := s.begin(d); err != nil {
			return err
		}
	}
	return nil
}

// begin gives a delivery an empty transaction, which aborts any that it had.
func (s *sink) begin(d *delivery) (err error) {
	if d.topicID, err = s.needTopic(d.witness.topic); err != nil {
		return err
	}
	batchBytes := s.limits.batchFor(d.records.largest)
	return s.await(func(ctx context.Context) (err error) {
		d.stopWriting()
		if d.producer, err = newProducer(ctx, s.cluster, d.transaction, s.settings.TransactionTimeout, batchBytes); err == nil {
			d.begun = time.Now()
		}
		return err
	})
}

func (d *delivery) stopWriting() {
	if d.producer != nil {
		d.producer.client.Close()
		d.producer = nil
	}
}

// send hands a delivery's records to its producer and, if flushing, waits until the brokers have them.
// It starts again if the record batches turn out to be too small or too large.
func (s *sink) send(d *delivery, flushing bool) error {
	for fits := d.producer != nil && d.records.largest <= d.producer.batchBytes; ; fits = false {
		if !fits {
			if err := s.begin(d); err != nil {
				return err
			}
		}
		err := s.feed(d, flushing)
		if !isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge) {
			return err
		}
		if !s.limits.shrink(d.producer.batchBytes, d.records.largest) {
			return permanentf("a row makes a record of about %d bytes, which is too large for the topic %s; raise its max.message.bytes, or make the row smaller", d.records.largest, d.witness.topic)
		}
	}
}

func (s *sink) feed(d *delivery, flushing bool) error {
	p := d.producer
	for p.produce(&d.records) {
		if p.buffered() > bufferedBytes {
			if err := s.flush(p); err != nil {
				return err
			}
		}
	}
	if flushing {
		return s.flush(p)
	}
	return p.failure()
}

func (s *sink) flush(p *producer) error {
	err := s.await(func(ctx context.Context) error {
		if p.failure() != nil {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, flushPatience)
		defer cancel()
		return p.client.Flush(ctx)
	})
	if err != nil {
		return err
	}
	return p.failure()
}

// explainWriting has the job restart if another has ended the transaction. No checkpoint covers it, so that loses nothing.
func (s *sink) explainWriting(d *delivery, err error) error {
	if isAny(err, endedErrors...) {
		return operator.Transient(fmt.Errorf("the broker has ended the transaction %s: %w", d.id, err))
	}
	return s.explain(err)
}
