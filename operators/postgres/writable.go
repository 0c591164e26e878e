package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// examine inspects a table, and checks that the server would accept the statements that publish to it.
func (d *destination) examine(ctx context.Context, tx pgx.Tx, l layout) (*table, error) {
	t, err := inspect(ctx, tx, l)
	if err != nil {
		return nil, refused(err, fmt.Sprintf("to describe %v", l), "check the user's privileges")
	}
	t.mayAlter = d.create && t.isAsCreated()
	return t, refused(t.checkWritable(ctx, tx), fmt.Sprintf("to write to %v", l),
		fmt.Sprintf("check the table, and that the user may select, insert, update and delete in it and in %s, %s and %s", stagedTable, ledgerTable, keysTable))
}

func (t *table) checkWritable(ctx context.Context, tx pgx.Tx) (err error) {
	if updated := t.updated(); len(updated) > 0 {
		err = t.allowChange(ctx, tx, fmt.Sprintf("UPDATE %s SET %s = DEFAULT", t.target(), t.name(updated[0])))
	}
	if err == nil && t.Revised {
		err = t.allowChange(ctx, tx, "DELETE FROM "+t.target())
	}
	explain := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.Exec(ctx, "EXPLAIN "+statement, args...)
		}
	}
	explain(t.publishStatement(), t.publishArguments(delivery{}, origin{})...)
	explain(t.enterStatement(), "", "", "", 0)
	if len(t.Key) == 0 {
		explain(t.countStatement(), "", 0)
	}
	return err
}

// allowChange sees to it that a publication does not forbid an update or a deletion for
// want of a replica identity. It alters only a table that tidemark could have created.
func (t *table) allowChange(ctx context.Context, tx pgx.Tx, change string) error {
	err := undone(ctx, tx, func() error {
		_, err := tx.Exec(ctx, "EXPLAIN "+change)
		return err
	})
	if !hasCode(err, objectNotInPrerequisiteState) {
		return err
	}
	if t.mayAlter {
		if _, alterErr := tx.Exec(ctx, t.identifyStatement()); !hasCode(alterErr, insufficientPrivilege) {
			return alterErr
		}
	}
	return refused(err, fmt.Sprintf("to change rows in %v", t.layout), "give the table a primary key, or have its owner run "+t.identifyStatement())
}

// identifyStatement lets a table be published without a primary key, which would refuse the null key.
func (l layout) identifyStatement() string {
	return "ALTER TABLE " + l.target() + " REPLICA IDENTITY FULL"
}

func (t *table) isAsCreated() bool {
	return !t.hasOtherColumns && !t.mayRefuse && !slices.Contains(t.columns, nil) && len(t.inexact(t.written())) == 0 &&
		!slices.ContainsFunc(t.columns, func(c *column) bool { return c.NotNull || c.HasDefault })
}
