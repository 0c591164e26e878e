package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// withPartitions lists the table in $1 and its partitions.
const withPartitions = `(SELECT $1::regclass UNION SELECT relid FROM pg_partition_tree($1::regclass))`

// index is one of the table's or of a partition's, in the order that indexesQuery gives its facts.
type index struct {
	Name string
	// Keys are the columns that it compares, and Holds adds those that it only includes. Serial ones draw on a sequence.
	Keys, Holds, Serial []string
	// Arbitrates means that ON CONFLICT takes it for its Keys.
	Unique, Excludes, Arbitrates, Deferrable, NullsNotDistinct bool
	// Plain indexes hold every row's values as they are, and compare texts by their bytes.
	Plain bool
}

// Older servers have no indnullsnotdistinct, which JSON lets the query ask for anyway.
const indexesQuery = `
	SELECT c.relname::text, a.keys, a.holds, a.serial, indisunique, indisexclusion,
		indrelid = $1::regclass AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL,
		NOT indimmediate, coalesce((to_jsonb(i) ->> 'indnullsnotdistinct')::bool, false),
		indpred IS NULL AND indexprs IS NULL AND amname IN ('btree', 'hash', 'brin')
			AND NOT EXISTS (SELECT FROM pg_collation WHERE oid = ANY (indcollation) AND NOT collisdeterministic)
	FROM pg_index i JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam, LATERAL (
		SELECT array_agg(attname::text) FILTER (WHERE is_key) keys, array_agg(attname::text) holds,
			array_agg(attname::text) FILTER (WHERE is_key AND EXISTS (SELECT FROM pg_depend JOIN pg_sequence ON seqrelid = objid
				WHERE classid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = attnum)) serial
		FROM pg_attribute, LATERAL (SELECT attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) is_key) k
		WHERE attrelid = indrelid AND attnum = ANY (indkey)) a
	WHERE indrelid IN ` + withPartitions

// inspectIndexes notes what the indexes may refuse, and looks for the one that upserts need.
func (t *table) inspectIndexes(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, indexesQuery, t.target())
	indexes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[index])
	if err != nil {
		return err
	}
	nameOf := func(position int) string { return t.columns[position].Name }
	key, written := t.each(t.Key, nameOf), t.each(t.written(), nameOf)
	hasArbiter := false
	for _, i := range indexes {
		onKey := len(key) > 0 && containsAll(i.Keys, key)
		if i.Arbitrates && onKey && containsAll(key, i.Keys) {
			if i.Deferrable {
				return fmt.Errorf("the constraint %s of %v is deferrable, and PostgreSQL cannot upsert on a key that has such a one; make it again without DEFERRABLE", quote(i.Name), t.layout)
			}
			hasArbiter, t.nullKeys = true, t.nullKeys || i.NullsNotDistinct
		}
		// Neither an upsert's key nor a number that the table draws itself can repeat.
		t.mayClash = t.mayClash || i.Excludes || i.Unique && containsAll(written, i.Serial) && (!onKey || !i.Plain)
		t.mayRefuse = t.mayRefuse || !i.Plain
		for _, position := range t.written() {
			if slices.Contains(i.Holds, nameOf(position)) && !slices.Contains(t.indexed, position) {
				t.indexed = append(t.indexed, position)
			}
		}
	}
	if len(key) > 0 && !hasArbiter {
		return fmt.Errorf("the table %v has no primary key or unique index on just the key's columns, and a partial or invalid one does not serve; run CREATE UNIQUE INDEX ON %s (%s), or change the key",
			t.layout, t.target(), list(t.each(t.Key, t.name)))
	}
	return nil
}

func containsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}
