package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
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
			if err == nil && !d.keepsEarlierRows {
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

func (t *table) settleEarlierRows(ctx context.Context, tx pgx.Tx, request operator.ClaimRequest) error {
	settle := t.settleAppendedRows
	if len(t.Key) > 0 {
		settle = t.settleUpsertedRows
	}
	if err := settle(ctx, tx, request); err != nil || !request.Overwrite || request.DryRun {
		return err
	}
	return t.discardOthersStaged(ctx, tx, request.History)
}
