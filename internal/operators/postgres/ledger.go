package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Tidemark's own tables, beside the user's. They are a stored format.
const (
	stagedTable      = "tidemark_staged"
	stagedDefinition = `(id text, chunk integer, target text NOT NULL, job text NOT NULL, operator text NOT NULL,
		attempt bigint NOT NULL, staged_at timestamptz NOT NULL DEFAULT now(), data json NOT NULL, PRIMARY KEY (id, chunk))`
	ledgerTable = "tidemark_commits"
	// The unique constraint is there for its index, with which a commit looks for other runs.
	ledgerDefinition = `(id text PRIMARY KEY, target text NOT NULL, job text NOT NULL, checkpoint bigint NOT NULL, appended bigint NOT NULL,
		transaction bigint NOT NULL DEFAULT txid_current(), committed_at timestamptz NOT NULL DEFAULT now(), UNIQUE (target, committed_at, id))`
)

// delivery is one instance's rows between two checkpoints.
type delivery struct {
	id, job    string
	checkpoint uint64
	chunks     int
}

var errNotStaged = errors.New("its rows are neither staged nor in the ledger")

// publish may be repeated, by any number of nodes at once. It reports whether this call did the work.
func (t *table) publish(ctx context.Context, tx pgx.Tx, d delivery) (published bool, err error) {
	ledger, staged := t.inSchema(ledgerTable), t.inSchema(stagedTable)
	// This waits for anyone else who is publishing the same delivery.
	noted, err := tx.Exec(ctx, `INSERT INTO `+ledger+` (id, target, job, checkpoint, appended) VALUES ($1, $2, $3, $4, 0) ON CONFLICT (id) DO NOTHING`,
		d.id, t.Table, d.job, d.checkpoint)
	if err != nil || noted.RowsAffected() == 0 {
		return false, err
	}
	written, err := tx.Exec(ctx, t.publishStatement(), d.id)
	if err != nil {
		return false, err
	}
	switch taken, err := tx.Exec(ctx, `DELETE FROM `+staged+` WHERE id = $1`, d.id); {
	case err != nil:
		return false, err
	case taken.RowsAffected() != int64(d.chunks):
		return false, errNotStaged
	}
	if len(t.Key) == 0 {
		_, err = tx.Exec(ctx, `UPDATE `+ledger+` SET appended = $2, committed_at = clock_timestamp() WHERE id = $1`, d.id, written.RowsAffected())
	}
	return true, err
}

// trace reports whether any of a delivery is staged, and whether it has been published.
func (l layout) trace(ctx context.Context, tx pgx.Tx, d delivery) (staged, published bool, err error) {
	if found, err := exists(ctx, tx, l.inSchema(ledgerTable)); !found {
		return false, false, err
	}
	err = tx.QueryRow(ctx, fmt.Sprintf(`SELECT EXISTS (SELECT FROM %s WHERE id = $1), EXISTS (SELECT FROM %s WHERE id = $1)`,
		l.inSchema(stagedTable), l.inSchema(ledgerTable)), d.id).Scan(&staged, &published)
	return staged, published, err
}

// checkAlone catches a run that started before this one had published, and so passed the claim.
func (l layout) checkAlone(ctx context.Context, tx pgx.Tx, since time.Time, ownJobs []string) error {
	// Of two that commit at once, the lock lets the second see the first.
	if err := lock(ctx, tx, l.target()); err != nil {
		return err
	}
	var rival string
	err := tx.QueryRow(ctx, `SELECT job FROM `+l.inSchema(ledgerTable)+` WHERE target = $1 AND committed_at > $2 AND appended > 0 AND job <> ALL ($3::text[]) LIMIT 1`,
		l.Table, since, ownJobs).Scan(&rival)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("the job %s is appending to %v too; give each job a table of its own, or set earlier_rows: keep in both", rival, l)
}
