package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

// chunkBytes is how much JSON gathers before it is staged.
const chunkBytes = 1 << 20

type sink struct {
	*destination
	ctx      operator.Context
	instance operator.Instance
	caller   *outage.Caller
	database session
	table    *table
	stager   *stager
	// started is by the server's clock. ownJobs are those whose rows this one may publish after that.
	started time.Time
	ownJobs []string
	origin  origin
	// rehearsesTogether is settled at the start, so that all instances agree.
	rehearsesTogether bool

	// chunk holds the rows that are not staged yet, each after a comma.
	chunk    []byte
	current  delivery
	longest  longRow
	prepared []delivery
	// checkpoint is the last that was prepared.
	checkpoint uint64
}

func newSink(ctx operator.Context, d *destination) (operator.Operator, error) {
	s := &sink{
		destination: d, ctx: ctx, instance: ctx.Instance(), caller: outage.NewCaller(ctx, d.server.String()),
		database: session{server: d.server}, stager: d.layout.stager(), ownJobs: []string{ctx.Instance().Job},
		origin: origin{ctx.Instance().Operator, history{}},
	}
	s.beginDelivery()
	// The runtime closes only an operator that was made, and a stop unwinds through here.
	made := false
	defer func() {
		if !made {
			s.disconnect()
		}
	}()
	err := s.transact(func(ctx context.Context, tx pgx.Tx) (err error) {
		if s.table, err = d.prepare(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `SELECT now()`).Scan(&s.started)
	})
	if err == nil {
		s.rehearsesTogether = s.table.mayClash
		err = s.restore()
	}
	made = err == nil
	return s, err
}

func (s *sink) transact(work func(context.Context, pgx.Tx) error) error {
	return s.caller.Do(func(ctx context.Context) error {
		return s.database.transact(ctx, func(tx pgx.Tx) error { return work(ctx, tx) })
	})
}

// beginDelivery draws an id that neither a node that was cut off nor a copy of the job's state can come to.
func (s *sink) beginDelivery() { s.current = delivery{id: rand.Text(), job: s.instance.Job} }

func (s *sink) Process(_ int, rows *batch.Batch) error {
	if err := s.table.checkValues(rows); err != nil {
		return err
	}
	s.longest.note(s.table, rows)
	for row := range rows.Len {
		if s.chunk = s.stager.appendRow(append(s.chunk, ','), rows, row); len(s.chunk) >= chunkBytes {
			if err := s.stage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sink) stage() error {
	if len(s.chunk) == 0 {
		return nil
	}
	data := "[" + string(s.chunk[1:]) + "]"
	err := s.transact(func(ctx context.Context, tx pgx.Tx) error {
		if trial := s.table.trialStatement(); trial != "" {
			if _, err := tx.Exec(ctx, trial, data); err != nil {
				return refused(err, fmt.Sprintf("a value for %v", s.table.layout), "widen the column's type, or mend the value with a map")
			}
		}
		return s.insertChunk(ctx, tx, s.current, data)
	})
	if err == nil {
		s.chunk = s.chunk[:0]
		s.current.chunks++
	}
	return err
}

// insertChunk stages a delivery's next chunk. A conflict is an earlier try whose answer was lost.
func (s *sink) insertChunk(ctx context.Context, tx pgx.Tx, d delivery, data string) error {
	_, err := tx.Exec(ctx, `INSERT INTO `+s.table.inSchema(stagedTable)+` (id, chunk, target, job, operator, attempt, data)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		d.id, d.chunks, s.table.Table, s.instance.Job, s.instance.Operator, s.instance.Attempt, data)
	if hasCode(err, untranslatableCharacter) {
		return refused(err, fmt.Sprintf("a value for %v", s.table.layout), "use a database whose encoding is UTF8, or mend the value with a map")
	}
	return refused(err, "to stage rows in "+stagedTable, "check that table and the user's privileges")
}

func (s *sink) Prepare(checkpoint uint64) error {
	s.checkpoint = checkpoint
	err := s.stage()
	if err == nil && (s.current.chunks > 0 || s.rehearsesTogether) {
		err = s.rehearse(checkpoint)
	}
	if err != nil || s.current.chunks == 0 {
		return err
	}
	s.current.checkpoint = checkpoint
	s.prepared = append(s.prepared, s.current)
	s.beginDelivery()
	return nil
}

func (s *sink) Commit(checkpoint uint64) error {
	for len(s.prepared) > 0 && s.prepared[0].checkpoint <= checkpoint {
		err := s.transact(func(ctx context.Context, tx pgx.Tx) error {
			published, err := s.table.publish(ctx, tx, s.prepared[0], s.origin)
			if err == nil && published && len(s.table.Key) == 0 && !s.keepsEarlierRows {
				err = s.table.checkAlone(ctx, tx, s.started, s.ownJobs)
			}
			if err == nil && s.instance.Index == 0 {
				err = s.discardEarlierAttempts(ctx, tx)
			}
			return err
		})
		if err != nil {
			return s.table.publishError(err)
		}
		s.prepared = s.prepared[1:]
	}
	return nil
}

func (l layout) publishError(err error) error {
	if errors.Is(err, errNotStaged) {
		return fmt.Errorf("rows for %v were removed from %s before they could be published, or this is another database, so they are lost; "+
			"run the job again from the start, or --from an earlier checkpoint, with --overwrite", l, stagedTable)
	}
	return refused(err, fmt.Sprintf("rows for %v", l), "mend the table, and resume the job to publish them")
}

// discardEarlierAttempts must follow the publishing of what they left that a checkpoint covers.
func (s *sink) discardEarlierAttempts(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `DELETE FROM `+s.table.inSchema(stagedTable)+` WHERE job = $1 AND operator = $2 AND attempt < $3`,
		s.instance.Job, s.instance.Operator, s.instance.Attempt)
	return err
}

// Close leaves prepared rows be: a checkpoint may cover them without this instance knowing.
func (s *sink) Close() error {
	defer s.disconnect()
	s.caller.Close()
	if s.current.chunks == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return s.database.transact(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM `+s.table.inSchema(stagedTable)+` WHERE id = $1`, s.current.id)
		return err
	})
}

func (s *sink) disconnect() {
	s.caller.Close()
	s.database.close()
}
