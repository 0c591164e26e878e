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

func (l layout) enterStatement() string {
	return `INSERT INTO ` + l.inSchema(ledgerTable) + ` (id, target, job, checkpoint, appended) VALUES ($1, $2, $3, $4, 0) ON CONFLICT (id) DO NOTHING`
}

func (l layout) countStatement() string {
	return `UPDATE ` + l.inSchema(ledgerTable) + ` SET appended = $2, committed_at = clock_timestamp() WHERE id = $1`
}

// lockWriters lets many write to the table at once, or one alone, until the transaction ends.
func (l layout) lockWriters(ctx context.Context, tx pgx.Tx, alone bool) error {
	function := "pg_advisory_xact_lock_shared"
	if alone {
		function = "pg_advisory_xact_lock"
	}
	_, err := tx.Exec(ctx, `SELECT `+function+`(hashtext('tidemark writers'), hashtext($1))`, l.target())
	return err
}

// publish may be repeated, by any number of nodes at once. It reports whether this call did the work.
func (t *table) publish(ctx context.Context, tx pgx.Tx, d delivery, by origin) (published bool, err error) {
	// Another type may make one key of values that went to different instances.
	if err := t.lockWriters(ctx, tx, len(t.inexact(t.Key)) > 0); err != nil {
		return false, err
	}
	// This waits for anyone else who is publishing the same delivery.
	noted, err := tx.Exec(ctx, t.enterStatement(), d.id, t.Table, d.job, d.checkpoint)
	if err != nil || noted.RowsAffected() == 0 {
		return false, err
	}
	written, err := tx.Exec(ctx, t.publishStatement(), t.publishArguments(d, by)...)
	if err != nil {
		return false, err
	}
	switch taken, err := tx.Exec(ctx, `DELETE FROM `+t.inSchema(stagedTable)+` WHERE id = $1`, d.id); {
	case err != nil:
		return false, err
	case taken.RowsAffected() != int64(d.chunks):
		return false, errNotStaged
	}
	if len(t.Key) == 0 {
		_, err = tx.Exec(ctx, t.countStatement(), d.id, written.RowsAffected())
	}
	return true, err
}

// trace is what the database knows of a delivery.
type trace struct {
	staged, published bool
	// earlier is set if the ledger has an older entry of its job, and so has not been cleared this far.
	earlier bool
}

func (l layout) trace(ctx context.Context, tx pgx.Tx, d delivery) (found trace, _ error) {
	if hasLedger, err := exists(ctx, tx, l.inSchema(ledgerTable)); !hasLedger {
		return found, err
	}
	err := tx.QueryRow(ctx, fmt.Sprintf(`SELECT EXISTS (SELECT FROM %s WHERE id = $1), EXISTS (SELECT FROM %s WHERE id = $1),
		EXISTS (SELECT FROM %[2]s WHERE target = $2 AND job = $3 AND checkpoint < $4)`,
		l.inSchema(stagedTable), l.inSchema(ledgerTable)), d.id, l.Table, d.job, d.checkpoint).Scan(&found.staged, &found.published, &found.earlier)
	return found, err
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
