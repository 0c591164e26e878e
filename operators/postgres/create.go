package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/operator"
)

// nullsNotDistinctSince is the first server version whose unique indexes can hold a null key once.
const nullsNotDistinctSince = 150000

// locate fills in the schema in which the server finds the table, or would create it.
func locate(ctx context.Context, tx pgx.Tx, l layout) (layout, error) {
	if l.Schema != "" {
		return l, nil
	}
	err := tx.QueryRow(ctx, `SELECT coalesce((SELECT nspname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE c.oid = to_regclass($1)), current_schema()::text, '')`, quote(l.Table)).Scan(&l.Schema)
	if err == nil && l.Schema == "" {
		err = fmt.Errorf("the user's search path has no schema for the table %v; write schema.%[1]v", l)
	}
	return l, err
}

func exists(ctx context.Context, tx pgx.Tx, quoted string) (found bool, err error) {
	err = tx.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, quoted).Scan(&found)
	return found, err
}

// checkCase keeps rows out of a new table when the user means one whose name CREATE TABLE has folded.
func checkCase(ctx context.Context, tx pgx.Tx, l layout) error {
	folded := strings.ToLower(l.Table)
	if folded == l.Table {
		return nil
	}
	var mistaken bool
	err := tx.QueryRow(ctx, `SELECT to_regclass($1) IS NULL AND to_regclass($2) IS NOT NULL`, l.target(), l.inSchema(folded)).Scan(&mistaken)
	if mistaken {
		return fmt.Errorf("there is no table %v, but there is %s.%s, and case matters; write that name, or create the other table beforehand", l, l.Schema, folded)
	}
	return err
}

// ensure runs a definition if its table is missing, so that a user who may not create tables can use ones made for them.
func ensure(ctx context.Context, tx pgx.Tx, quoted, definition, remedy string) (wasMissing bool, _ error) {
	found, err := exists(ctx, tx, quoted)
	if found || err != nil {
		return false, err
	}
	// Without the lock, two that create a table at once collide even with IF NOT EXISTS.
	if err = lock(ctx, tx, "create"); err == nil {
		_, err = tx.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+quoted+" "+definition)
	}
	return true, refused(err, "to create "+quoted, "check that the schema exists and that the user may create tables in it, or "+remedy)
}

// lock holds a name until the transaction ends.
func lock(ctx context.Context, tx pgx.Tx, name string) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('tidemark'), hashtext($1))`, name)
	return err
}

func serverVersion(ctx context.Context, tx pgx.Tx) (version int, err error) {
	err = tx.QueryRow(ctx, `SELECT current_setting('server_version_num')::int`).Scan(&version)
	return version, err
}

func (s *settings) createTypes(input operator.Stream) ([]string, error) {
	types := make([]string, len(input.Schema))
	for i, field := range input.Schema {
		types[i] = exactType(field.Type)
	}
	for _, given := range s.CreateTypes {
		i, err := input.Column(given.Name, "create_types", given.Name)
		if err != nil {
			return nil, err
		}
		var c column
		// Only names from the list of those that fit get into a statement.
		if c.Kind, c.IsArray = strings.CutSuffix(given.Value, "[]"); c.IsArray && !input.Schema[i].Type.IsList() || c.Kind == "enum" || !c.takes(input.Schema[i].Type) {
			return nil, operator.At("create_types", given.Name).Errorf("%q is not the catalog name of a type that takes %s; write one such as int4, float4 or timestamp[], or remove it to get %s",
				given.Value, input.Schema[i].Type, types[i])
		}
		types[i] = given.Value
	}
	return types, nil
}

func (l layout) definition(types []string, version int) string {
	var parts, key []string
	for i, column := range l.Columns {
		parts = append(parts, quote(column.Name)+" "+types[i])
	}
	for _, position := range l.Key {
		key = append(key, quote(l.Columns[position].Name))
	}
	// A primary key would refuse the null key, which is a group like any other.
	if len(key) > 0 && version >= nullsNotDistinctSince {
		parts = append(parts, "UNIQUE NULLS NOT DISTINCT ("+list(key)+")")
	} else if len(key) > 0 {
		parts = append(parts, "UNIQUE ("+list(key)+")")
	}
	return "(" + list(parts) + ")"
}

// prepare makes whatever tables are missing, and checks that rows can be published.
func (d *destination) prepare(ctx context.Context, tx pgx.Tx) (*table, error) {
	l, err := locate(ctx, tx, d.layout)
	if err != nil {
		return nil, err
	}
	if err := checkCase(ctx, tx, l); err != nil {
		return nil, err
	}
	if d.create {
		err = l.createTarget(ctx, tx, d.createTypes)
	}
	if err == nil {
		err = l.createOwnTables(ctx, tx)
	}
	if err != nil {
		return nil, err
	}
	return d.examine(ctx, tx, l)
}

func (l layout) createTarget(ctx context.Context, tx pgx.Tx, types []string) error {
	version, err := serverVersion(ctx, tx)
	if err != nil {
		return err
	}
	created, err := ensure(ctx, tx, l.target(), l.definition(types, version), "create the table beforehand")
	if err == nil && created {
		_, err = tx.Exec(ctx, l.identifyStatement())
	}
	return err
}

// createOwnTables makes all three together, so that one run readies a schema for any job. Only upserts need the keys.
func (l layout) createOwnTables(ctx context.Context, tx pgx.Tx) error {
	const remedy = "run the job once as a user who may, and let this one select, insert, update and delete in the table"
	isFirst, err := ensure(ctx, tx, l.inSchema(stagedTable), stagedDefinition, remedy)
	if err == nil {
		_, err = ensure(ctx, tx, l.inSchema(ledgerTable), ledgerDefinition, remedy)
	}
	if err == nil && (isFirst || len(l.Key) > 0) {
		_, err = ensure(ctx, tx, l.inSchema(keysTable), keysDefinition, remedy)
	}
	return err
}
