package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/operator"
)

// Tidemark tells its rows from anyone else's by the transaction that wrote them,
// which PostgreSQL keeps in each row's xmin, so the table needs no extra column.
// Statements here take the table's name in $1 and the job's history in $2.

// intact leaves out a ledger entry that was dumped and restored, which no longer has the xmin that it recorded, and nor do its rows.
const intact = `c.xmin::text = (c.transaction % 4294967296)::text`

// writtenBy is the condition that one of these ledger entries was the last to write the stored row.
func (l layout) writtenBy(entries string) string {
	return fmt.Sprintf(`stored.xmin::text IN (SELECT c.xmin::text FROM %s c WHERE %s AND c.target = $1 AND %s)`, l.inSchema(ledgerTable), intact, entries)
}

// settleAppendedRows refuses or deletes what other runs have appended.
func (t *table) settleAppendedRows(ctx context.Context, tx pgx.Tx, request operator.ClaimRequest) error {
	ledger, args := t.inSchema(ledgerTable), []any{t.Table, history(request.History).parameter()}
	isOthers := `c.target = $1 AND c.appended > 0 AND NOT ` + covered("c.job", "c.checkpoint", "$2")
	var recorded, found, unknown int64
	var job string
	err := tx.QueryRow(ctx, `SELECT coalesce(sum(appended), 0)::bigint, coalesce(max(job), '') FROM `+ledger+` c WHERE `+isOthers, args...).Scan(&recorded, &job)
	if err == nil && recorded > 0 {
		err = tx.QueryRow(ctx, fmt.Sprintf(`SELECT count(*) FILTER (WHERE %s), count(*) FILTER (WHERE NOT %s) FROM %s stored`,
			t.writtenBy(isOthers), t.writtenBy("c.appended > 0"), t.target()), args...).Scan(&found, &unknown)
	}
	switch {
	case err != nil:
		return err
	case found > recorded || found < recorded && unknown > 0:
		return fmt.Errorf("the job %s appended rows to %v, which has been changed since, so that they cannot be told from other rows; "+
			"remove them yourself, and then the entries in %s whose target is %q, or set earlier_rows: keep to add to them", job, t.layout, ledgerTable, t.Table)
	case found > 0 && !request.Overwrite:
		return fmt.Errorf("the table %v holds %d rows that the job %s appended, and this run would add to them or repeat them; "+
			"pass --overwrite to delete just those, set earlier_rows: keep to add to them, or choose another table", t.layout, found, job)
	case found > 0:
		if err := t.allowChange(ctx, tx, "DELETE FROM "+t.target()); err != nil {
			return err
		}
	}
	if request.DryRun {
		return nil
	}
	if found > 0 {
		if _, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s stored WHERE %s`, t.target(), t.writtenBy(isOthers)), args...); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `DELETE FROM `+ledger+` c WHERE `+isOthers, args...)
	return err
}

// settleUpsertedRows deletes, for --overwrite, the rows that tidemark inserted and the job's history has not written.
func (t *table) settleUpsertedRows(ctx context.Context, tx pgx.Tx, request operator.ClaimRequest) error {
	if request.DryRun && !request.Overwrite {
		return nil
	}
	if err := t.reconcileKeys(ctx, tx, request); err != nil || !request.Overwrite {
		return err
	}
	keys, args := t.inSchema(keysTable), []any{t.Table, history(request.History).parameter()}
	isStale := `k.target = $1 AND k.inserted IS NOT FALSE AND NOT ` + covered("k.first_job", "k.first_checkpoint", "$2")
	staleRows := fmt.Sprintf(`%s k WHERE k.key = %s AND %s`, keys, t.digest(t.stored), isStale)
	var stale, unsure int64
	// Whoever inserted a row, it holds nothing of theirs once tidemark has written every column.
	err := tx.QueryRow(ctx, fmt.Sprintf(`SELECT count(*), count(*) FILTER (WHERE NOT %s OR k.inserted IS NULL AND %t) FROM %s stored, %s`,
		t.writtenBy("true"), t.hasOtherColumns, t.target(), staleRows), args...).Scan(&stale, &unsure)
	switch {
	case err != nil || stale == 0:
		return err
	case unsure > 0:
		return fmt.Errorf("an earlier run upserted %d rows in %v that may hold someone else's data, since they have been changed or may have been there before; "+
			"delete them yourself, or set earlier_rows: keep to leave the earlier run's rows", unsure, t.layout)
	}
	if err := t.allowChange(ctx, tx, "DELETE FROM "+t.target()); err != nil || request.DryRun {
		return err
	}
	if _, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s stored USING %s`, t.target(), staleRows), args...); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s k WHERE %s`, keys, isStale), args...)
	return err
}

// reconcileKeys drops the entries whose rows have gone. It adds those of rows that only the ledger knows:
// ones that were appended, or upserted by another key, or before there was a table of keys.
func (t *table) reconcileKeys(ctx context.Context, tx pgx.Tx, request operator.ClaimRequest) error {
	keys, ledger := t.inSchema(keysTable), t.inSchema(ledgerTable)
	var hasKeys, hasCommits bool
	err := tx.QueryRow(ctx, fmt.Sprintf(`SELECT EXISTS (SELECT FROM %s WHERE target = $1), EXISTS (SELECT FROM %s WHERE target = $1)`, keys, ledger), t.Table).Scan(&hasKeys, &hasCommits)
	// This reads the whole table, which a job that merely resumes is spared.
	if resumes := len(request.History) > 0 && !request.Overwrite; err != nil || hasKeys && resumes || !hasKeys && !hasCommits {
		return err
	}
	// No index has the digests, so a loop that the planner thought short would take for ever.
	if _, err := tx.Exec(ctx, `SET LOCAL enable_nestloop = off`); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s k WHERE target = $1 AND NOT EXISTS (SELECT FROM %s stored WHERE k.key = %s)`,
		keys, t.target(), t.digest(t.stored)), t.Table); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, fmt.Sprintf(`
		INSERT INTO %s (target, key, inserted, first_job, first_checkpoint, job, checkpoint)
		SELECT c.target, %s, CASE WHEN c.appended > 0 THEN true END, c.job, c.checkpoint, c.job, c.checkpoint
		FROM %s stored JOIN %s c ON c.xmin::text = stored.xmin::text WHERE c.target = $1 AND %s ON CONFLICT DO NOTHING`,
		keys, t.digest(t.stored), t.target(), ledger, intact), t.Table)
	return err
}

// discardOthersStaged removes what the runs that are being overwritten left unpublished.
func (l layout) discardOthersStaged(ctx context.Context, tx pgx.Tx, own history) error {
	_, err := tx.Exec(ctx, `DELETE FROM `+l.inSchema(stagedTable)+` WHERE target = $1 AND $2::jsonb -> job IS NULL`, l.Table, own.parameter())
	return err
}
