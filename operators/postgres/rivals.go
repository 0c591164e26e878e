package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
)

// Two revised results that share a key and a window cannot be ranked: a row does not say which of
// them it revises, and how many revisions each has depends on timing. Each starts with a revision 0.

// rivalsQuery finds the time of a window that has two, among the deliveries in $1 and this job's published rows.
func (t *table) rivalsQuery() string {
	return fmt.Sprintf(`
		SELECT t FROM (SELECT %s AS key, t, rank, count(*) AS results FROM %s s, %s WHERE s.id = ANY($1) AND %s = 0 GROUP BY 1, 2, 3) firsts
		WHERE results > 1 OR EXISTS (SELECT FROM %s k WHERE k.target = $2 AND k.key = firsts.key AND k.job = $3 AND k.operator = $4
			AND k.event_time = firsts.t AND k.rank = firsts.rank)
		LIMIT 1`,
		t.digest(field), t.inSchema(stagedTable), t.records("s.data"), field(t.find(revisionColumn, batch.Int)), t.inSchema(keysTable))
}

// checkNoRivals must come before a checkpoint covers the current delivery.
func (s *sink) checkNoRivals(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, s.table.rivalsQuery(), s.unpublished(), s.table.Table, s.instance.Job, s.instance.Operator)
	times, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil || len(times) == 0 {
		return err
	}
	return fmt.Errorf("two results of the window that ends at %s have one key in %v, and their revisions cannot be told apart; "+
		"put all of the window's key columns in the sink's key, and keep %s in the maps upstream",
		time.UnixMicro(times[0]+1).UTC().Format(time.RFC3339Nano), s.table.layout, startColumn)
}
