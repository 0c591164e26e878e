package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// preparedTable is the saved state. It has no key, so every instance gets all of it.
const preparedTable = "prepared"

var preparedSchema = batch.Schema{
	{Name: "id", Type: batch.String},
	{Name: "job", Type: batch.String},
	{Name: "checkpoint", Type: batch.Int},
	{Name: "chunks", Type: batch.Int},
	{Name: "layout", Type: batch.String},
}

func (s *sink) Snapshot() ([]operator.Table, error) {
	layout, err := json.Marshal(s.table.layout)
	rows := batch.New(preparedSchema)
	for _, d := range s.prepared {
		rows.Columns[0].AppendString(d.id)
		rows.Columns[1].AppendString(d.job)
		rows.Columns[2].AppendInt(int64(d.checkpoint))
		rows.Columns[3].AppendInt(int64(d.chunks))
		rows.Columns[4].AppendText(layout)
		rows.Len++
	}
	return []operator.Table{{Name: preparedTable, Rows: rows}}, err
}

type savedDelivery struct {
	delivery
	layout layout
}

// restore leaves publishing to the first instance. That ends before it passes a
// barrier, and so before any instance publishes a later row with the same key.
func (s *sink) restore() error {
	var all []savedDelivery
	for _, rows := range s.ctx.Restored(preparedTable) {
		for row := range rows.Len {
			c := rows.Columns
			saved := savedDelivery{delivery: delivery{string(c[0].Text(row)), string(c[1].Text(row)), uint64(c[2].Ints[row]), int(c[3].Ints[row])}}
			if json.Unmarshal(c[4].Text(row), &saved.layout) != nil || saved.layout.Version != layoutVersion {
				return errors.New("its saved state is of a later format; run the release that saved it")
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
	var staged, published bool
	err := s.transact(func(ctx context.Context, tx pgx.Tx) (err error) {
		if staged, published, err = saved.layout.trace(ctx, tx, saved.delivery); !staged {
			return err
		}
		t, err := inspect(ctx, tx, saved.layout)
		if err == nil {
			_, err = t.publish(ctx, tx, saved.delivery)
		}
		return err
	})
	if err == nil && !staged && !published {
		s.ctx.Warn("missing", fmt.Sprintf("%v has no record of the rows for %v in checkpoint %d; unless they went to another database, or %s was cleared, they are lost",
			s.server, saved.layout, saved.checkpoint, ledgerTable))
	}
	return err
}
