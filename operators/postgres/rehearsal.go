package postgres

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// A row that the table refuses after a checkpoint covers it would hold the job up until
// the table was altered. Only the server knows all that it refuses, so where it may
// refuse anything, the rows are written and rolled back before the checkpoint.

// mayRefuseQuery looks for whatever may refuse a row, besides types, nulls and indexes.
// Foreign keys count as triggers, and a row of very many columns may not fit in a page.
const mayRefuseQuery = `
	SELECT relkind = 'p' OR relispartition OR relchecks > 0 OR relhastriggers OR relhasrules OR relrowsecurity OR relnatts > 300
		OR EXISTS (SELECT FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND NOT attisdropped
			AND (attgenerated <> '' OR EXISTS (SELECT FROM pg_constraint WHERE contypid = t.oid AND contype = 'c')))
		OR EXISTS (SELECT FROM pg_attrdef d JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
			LEFT JOIN pg_sequence ON refclassid = 'pg_class'::regclass AND seqrelid = refobjid
			WHERE adrelid = c.oid AND (refclassid = 'pg_proc'::regclass OR NOT has_sequence_privilege(seqrelid, 'usage, update')))
	FROM pg_class c WHERE c.oid = $1::regclass`

// rehearse fails if the rows since the last checkpoint could not be published.
// It looks at the table afresh, since that may have been altered.
func (s *sink) rehearse(checkpoint uint64) error {
	var current *table
	err := s.transact(func(ctx context.Context, tx pgx.Tx) (err error) {
		if current, err = s.examine(ctx, tx, s.table.layout); err != nil {
			return err
		}
		var ids []string
		switch altered := !reflect.DeepEqual(current.columns, s.table.columns); {
		case s.rehearsesTogether:
			ids, err = s.awaitingIfLast(ctx, tx, checkpoint)
		case altered || current.mayRefuse || current.mayClash || s.longest.bytes > safeIndexBytes:
			ids = s.unpublished()
		}
		if err == nil && s.table.Revised && s.current.chunks > 0 {
			err = s.checkNoRivals(ctx, tx)
		}
		if err == nil && len(ids) > 0 {
			err = s.explainRefusal(undone(ctx, tx, func() error { return current.writeAll(ctx, tx, ids, s.origin) }))
		}
		return err
	})
	if err == nil {
		s.table, s.longest = current, longRow{}
	}
	return err
}

func (s *sink) unpublished() (ids []string) {
	for _, d := range s.prepared {
		ids = append(ids, d.id)
	}
	return append(ids, s.current.id)
}

// awaitingIfLast gives the deliveries of all instances, whose rows may clash with
// each other, to the last instance that reaches the checkpoint.
func (s *sink) awaitingIfLast(ctx context.Context, tx pgx.Tx, checkpoint uint64) ([]string, error) {
	if err := s.table.lockWriters(ctx, tx, true); err != nil {
		return nil, err
	}
	// Each instance signs in with an empty chunk.
	own, staged := s.instance, s.table.inSchema(stagedTable)
	roll := delivery{id: fmt.Sprintf("%s/%s/%d/%d", own.Job, own.Operator, own.Attempt, checkpoint), chunks: own.Index}
	if err := s.insertChunk(ctx, tx, roll, "[]"); err != nil {
		return nil, err
	}
	cleared, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s WHERE id = $1 AND (SELECT count(*) FROM %[1]s WHERE id = $1) = $2`, staged), roll.id, own.Parallelism)
	if err != nil || cleared.RowsAffected() == 0 {
		return nil, err
	}
	rows, _ := tx.Query(ctx, `SELECT id FROM `+staged+` WHERE job = $1 AND operator = $2 AND attempt = $3 GROUP BY id ORDER BY min(staged_at)`, own.Job, own.Operator, own.Attempt)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// writeAll checks deferred constraints after each delivery, as its own commit will.
func (t *table) writeAll(ctx context.Context, tx pgx.Tx, ids []string, by origin) error {
	for _, id := range ids {
		if _, err := tx.Exec(ctx, t.publishStatement(), t.publishArguments(delivery{id: id}, by)...); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE`); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) explainRefusal(err error) error {
	if hasCode(err, programLimitExceeded) && s.longest.bytes > safeIndexBytes {
		return refused(err, fmt.Sprintf("a value for %v as too long for an index, and the longest is %s", s.table.layout, s.longest.where),
			"shorten the value with a map, or drop such rows with a filter, and resume the job")
	}
	return refused(err, fmt.Sprintf("a row for %v", s.table.layout), "mend or drop such rows upstream, or alter the table, and resume the job")
}

// undone rolls work back, and leaves the transaction usable even if it fails. It releases
// its savepoint, since rows written under one would not have the transaction's own xmin.
func undone(ctx context.Context, tx pgx.Tx, work func() error) error {
	if _, err := tx.Exec(ctx, `SAVEPOINT trial`); err != nil {
		return err
	}
	err := work()
	_, undoErr := tx.Exec(ctx, `ROLLBACK TO trial; RELEASE trial`)
	return cmp.Or(err, undoErr)
}
