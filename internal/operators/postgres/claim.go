package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/internal/operators/outage"
	"github.com/tidemark/tidemark/operator"
)

// claimPatience lets a server finish starting. A longer wait would hide a wrong address.
var claimPatience = 10 * time.Second

// errRollBack undoes a dry run.
var errRollBack = errors.New("roll back")

// claim checks the table before the job starts, and deals with other runs' rows.
func (d *destination) claim(ctx context.Context, request operator.ClaimRequest) error {
	database := session{server: d.server}
	defer database.close()
	for giveUp := time.Now().Add(claimPatience); ; time.Sleep(claimPatience / 40) {
		at := operator.At("url")
		err := database.transact(ctx, func(tx pgx.Tx) error {
			at = operator.At("table")
			t, err := d.prepare(ctx, tx)
			if err == nil && d.exclusive {
				err = refused(t.settleEarlierRows(ctx, tx, request), fmt.Sprintf("to look for earlier rows in %v", t.layout),
					"let the user select from it and, for --overwrite, delete; or set earlier_rows: keep")
			}
			if err == nil && request.DryRun {
				return errRollBack
			}
			return err
		})
		switch _, passing := errors.AsType[*outage.Error](err); {
		case errors.Is(err, errRollBack):
			return nil
		case !passing:
			return at.Wrap(err)
		case ctx.Err() != nil || time.Now().After(giveUp):
			return operator.Transient(operator.At("url").Errorf("cannot reach %v (%w); check the URL, and that the server is running", d.server, err))
		}
	}
}

// settleEarlierRows tells tidemark's rows from anyone else's by the transaction that
// wrote them, which PostgreSQL keeps in each row's xmin, so the table needs no extra column.
func (l layout) settleEarlierRows(ctx context.Context, tx pgx.Tx, request operator.ClaimRequest) error {
	jobs, checkpoints := []string{}, []int64{}
	for job, last := range request.History {
		jobs, checkpoints = append(jobs, job), append(checkpoints, int64(min(last, math.MaxInt64)))
	}
	ledger, args := l.inSchema(ledgerTable), []any{l.Table, jobs, checkpoints}
	const isOthers = `c.target = $1 AND NOT EXISTS (SELECT FROM unnest($2::text[], $3::bigint[]) own (job, last) WHERE own.job = c.job AND c.checkpoint <= own.last)`
	// An entry that was dumped and restored no longer has the xmin that it recorded, and nor do its rows.
	writtenBy := func(entries string) string {
		return fmt.Sprintf(`stored.xmin::text IN (SELECT c.xmin::text FROM %s c WHERE c.xmin::text = (c.transaction %% 4294967296)::text AND c.appended > 0 AND %s)`, ledger, entries)
	}
	var recorded, found, unknown int64
	var job string
	err := tx.QueryRow(ctx, `SELECT coalesce(sum(appended), 0)::bigint, coalesce(max(job), '') FROM `+ledger+` c WHERE appended > 0 AND `+isOthers, args...).Scan(&recorded, &job)
	if err == nil && recorded > 0 {
		err = tx.QueryRow(ctx, fmt.Sprintf(`SELECT count(*) FILTER (WHERE %s), count(*) FILTER (WHERE NOT %s) FROM %s stored`,
			writtenBy(isOthers), writtenBy("c.target = $1"), l.target()), args...).Scan(&found, &unknown)
	}
	switch {
	case err != nil:
		return err
	case found > recorded || found < recorded && unknown > 0:
		return fmt.Errorf("the job %s appended rows to %v, which has been changed since, so that they cannot be told from other rows; "+
			"remove them yourself, and then the entries in %s whose target is %q, or set earlier_rows: keep to add to them", job, l, ledgerTable, l.Table)
	case found > 0 && !request.Overwrite:
		return fmt.Errorf("the table %v holds %d rows that the job %s appended, and this run would add to them or repeat them; "+
			"pass --overwrite to delete just those, set earlier_rows: keep to add to them, or choose another table", l, found, job)
	case request.DryRun:
		return nil
	}
	if found > 0 {
		if _, err := tx.Exec(ctx, fmt.Sprintf(`DELETE FROM %s stored WHERE %s`, l.target(), writtenBy(isOthers)), args...); err != nil {
			return err
		}
	}
	if _, err = tx.Exec(ctx, `DELETE FROM `+ledger+` c WHERE appended > 0 AND `+isOthers, args...); err == nil && request.Overwrite {
		_, err = tx.Exec(ctx, `DELETE FROM `+l.inSchema(stagedTable)+` WHERE target = $1 AND job <> ALL ($2::text[])`, l.Table, jobs)
	}
	return err
}
