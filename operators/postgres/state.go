package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// The saved state. It has no key, so every instance gets all of it.
const preparedTable, historyTable = "prepared", "history"

var historySchema = batch.Schema{{Name: "job", Type: batch.String}, {Name: "checkpoint", Type: batch.Int}}

var preparedSchema = batch.Schema{
	{Name: "id", Type: batch.String},
	{Name: "job", Type: batch.String},
	{Name: "checkpoint", Type: batch.Int},
	{Name: "chunks", Type: batch.Int},
	{Name: "layout", Type: batch.String},
}

func (s *sink) Snapshot() ([]operator.Table, error) {
	layout, err := s.table.encode()
	rows := batch.New(preparedSchema)
	for _, d := range s.prepared {
		rows.Columns[0].AppendString(d.id)
		rows.Columns[1].AppendString(d.job)
		rows.Columns[2].AppendInt(int64(d.checkpoint))
		rows.Columns[3].AppendInt(int64(d.chunks))
		rows.Columns[4].AppendText(layout)
		rows.Len++
	}
	return []operator.Table{{Name: preparedTable, Rows: rows}, {Name: historyTable, Rows: s.savedHistory()}}, err
}

// savedHistory is the first instance's to save, since all have the same.
func (s *sink) savedHistory() *batch.Batch {
	rows := batch.New(historySchema)
	if s.instance.Index != 0 {
		return rows
	}
	saved := maps.Clone(s.origin.history)
	saved[s.instance.Job] = s.checkpoint
	for _, job := range slices.Sorted(maps.Keys(saved)) {
		rows.Columns[0].AppendString(job)
		rows.Columns[1].AppendInt(int64(saved[job]))
		rows.Len++
	}
	return rows
}

type savedDelivery struct {
	delivery
	layout layout
}

// restore leaves publishing to the first instance. That ends before it passes a
// barrier, and so before any instance publishes a later row with the same key.
func (s *sink) restore() error {
	own := s.origin.history
	for _, rows := range s.ctx.Restored(historyTable) {
		for row := range rows.Len {
			own[string(rows.Columns[0].Text(row))] = uint64(rows.Columns[1].Ints[row])
		}
	}
	own[s.instance.Job] = math.MaxUint64
	var all []savedDelivery
	for _, rows := range s.ctx.Restored(preparedTable) {
		for row := range rows.Len {
			c := rows.Columns
			saved := savedDelivery{delivery: delivery{string(c[0].Text(row)), string(c[1].Text(row)), uint64(c[2].Ints[row]), int(c[3].Ints[row])}}
			var err error
			if saved.layout, err = decodeLayout(c[4].Text(row)); err != nil {
				return err
			}
			all, s.ownJobs = append(all, saved), append(s.ownJobs, saved.job)
		}
	}
	if s.instance.Index != 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b savedDelivery) int { return cmp.Compare(a.checkpoint, b.checkpoint) })
	for _, saved := range all {
		if err := s.publishSaved(saved); err != nil {
			return saved.layout.publishError(err)
		}
	}
	return s.transact(s.discardEarlierAttempts)
}

func (s *sink) publishSaved(saved savedDelivery) error {
	var found trace
	err := s.transact(func(ctx context.Context, tx pgx.Tx) (err error) {
		if found, err = saved.layout.trace(ctx, tx, saved.delivery); !found.staged {
			return err
		}
		// The job may have been edited to write elsewhere, or in another way.
		if err := saved.layout.createOwnTables(ctx, tx); err != nil {
			return err
		}
		t, err := s.examine(ctx, tx, saved.layout)
		if err == nil {
			_, err = t.publish(ctx, tx, saved.delivery, s.origin)
		}
		return err
	})
	switch {
	case err != nil || found.staged || found.published:
	case found.earlier || saved.job == s.instance.Job:
		return errNotStaged
	default:
		s.ctx.Warn("missing", fmt.Sprintf("%v has no record of the rows for %v in checkpoint %d; unless they went to another database, or %s was cleared, they are lost",
			s.server, saved.layout, saved.checkpoint, ledgerTable))
	}
	return err
}
