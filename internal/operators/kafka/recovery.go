package kafka

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// sweepPeriod is how often to look for transactions that a node began after it was given up on.
const sweepPeriod = 5 * time.Second

const transactionsTable = "transactions"

var transactionsSchema = batch.Schema{
	{Name: "id", Type: batch.String}, {Name: "producer", Type: batch.Int}, {Name: "epoch", Type: batch.Int}, {Name: "rows", Type: batch.Int},
	{Name: "topic", Type: batch.String}, {Name: "partition", Type: batch.Int}, {Name: "offset", Type: batch.Int},
}

func (s *sink) Snapshot() ([]operator.Table, error) {
	rows := batch.New(transactionsSchema)
	for _, t := range s.prepared {
		c := rows.Columns
		c[0].AppendString(t.id)
		c[1].AppendInt(t.producerID)
		c[2].AppendInt(int64(t.epoch))
		c[3].AppendInt(t.rows)
		c[4].AppendString(t.witness.topic)
		c[5].AppendInt(int64(t.witness.number))
		c[6].AppendInt(t.witnessOffset)
		rows.Len++
	}
	return []operator.Table{{Name: transactionsTable, Rows: rows}}, nil
}

// finishEarlierAttempts is left to the first instance, since every instance is given
// all saved transactions, and none may be taken for an orphan before it is committed.
func (s *sink) finishEarlierAttempts() error {
	if s.instance.Index != 0 {
		return nil
	}
	var covered []transaction
	for _, rows := range s.ctx.Restored(transactionsTable) {
		if (operator.Output{Stream: operator.Stream{Schema: transactionsSchema}}).Check(rows) != nil {
			return fmt.Errorf("its saved transactions are not laid out as %v", transactionsSchema)
		}
		for row, c := 0, rows.Columns; row < rows.Len; row++ {
			covered = append(covered, transaction{
				id: string(c[0].Text(row)), producerID: c[1].Ints[row], epoch: int16(c[2].Ints[row]), rows: c[3].Ints[row],
				witness: partitionID{string(c[4].Text(row)), int32(c[5].Ints[row])}, witnessOffset: c[6].Ints[row],
			})
		}
	}
	doubtful, err := s.commit(covered)
	if err != nil {
		return err
	}
	// Orphans go before the checks, since an open transaction hides all that follows it in the log.
	if err := s.sweep(); err != nil {
		return err
	}
	return s.check(doubtful)
}

// commit returns the transactions that had ended already, in a way that the broker no longer tells.
func (s *sink) commit(covered []transaction) (doubtful []transaction, _ error) {
	for _, t := range covered {
		err := s.await(func(ctx context.Context) error {
			err := t.end(ctx, s.control, true)
			if isAny(err, endedErrors...) {
				doubtful, err = append(doubtful, t), nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return doubtful, nil
}

// check reports the transactions that should have been committed and were not.
func (s *sink) check(doubtful []transaction) error {
	for _, t := range doubtful {
		var ended outcome
		err := s.await(func(ctx context.Context) (err error) {
			ended, err = t.outcome(ctx, s.control)
			return err
		})
		switch {
		case err != nil:
			return err
		case ended == leftNoTrace:
			s.ctx.Warn(t.id, fmt.Sprintf("cannot confirm that the %d rows of transaction %s were published, since %s no longer holds offset %d", t.rows, t.id, t.witness, t.witnessOffset))
		case ended == wasAborted:
			loss := fmt.Sprintf("%d rows that a checkpoint covers never reached readers of %s, since the broker aborted transaction %s, probably at its timeout", t.rows, t.witness.topic, t.id)
			if s.settings.OnLoss != "continue" {
				return fmt.Errorf("%s; run the job again from the start into a new topic, or set on_loss: continue to go on without them, and raise transaction_timeout", loss)
			}
			s.ctx.Warn(t.id, loss)
		}
	}
	return nil
}

// idPrefix starts each transactional id. The attempt follows it, so that a node
// which was cut off can never touch a later attempt's transactions.
func (s *sink) idPrefix() string {
	return s.settings.TransactionPrefix + "." + s.instance.Job + "." + s.instance.Operator + "."
}

// sweep aborts what earlier attempts have left open, and fences its producers.
func (s *sink) sweep() error {
	if s.swept = time.Now(); s.instance.Index != 0 || s.instance.Attempt <= 1 {
		return nil
	}
	return s.await(func(ctx context.Context) error {
		open, err := kadm.NewClient(s.control).ListTransactions(ctx, nil, []string{"Ongoing"})
		for id := range open {
			if err == nil && s.isOfEarlierAttempt(id) {
				err = fence(ctx, s.control, id)
			}
		}
		return err
	})
}

func (s *sink) isOfEarlierAttempt(id string) bool {
	rest, ours := strings.CutPrefix(id, s.idPrefix())
	parts := strings.Split(rest, ".")
	attempt, err := strconv.ParseUint(parts[0], 10, 64)
	return ours && len(parts) == 3 && err == nil && attempt < s.instance.Attempt
}
