package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// column is one of the table's, in the order that columnsQuery gives its facts.
type column struct {
	Name string
	// Type is as the server quotes it, under any domain. Kind is its catalog name, or its items'.
	Type, Kind                            string
	IsArray, NotNull, HasDefault, Derived bool
	// Modifier packs what follows the type's name in brackets, or is -1.
	Modifier int
}

const columnsQuery = `
	SELECT a.attname::text, format_type(b.oid, modifier),
		CASE WHEN coalesce(item.typtype, b.typtype) = 'e' THEN 'enum' ELSE coalesce(item.typname, b.typname)::text END,
		item.oid IS NOT NULL, a.attnotnull OR t.typnotnull,
		a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL, a.attidentity = 'a' OR a.attgenerated <> '', modifier
	FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
	JOIN pg_type b ON b.oid = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END
	LEFT JOIN pg_type item ON item.oid = b.typelem AND b.typcategory = 'A',
	LATERAL (SELECT CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END AS modifier) m
	WHERE a.attrelid = $1::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`

// table is a layout, matched with a table that fits it.
type table struct {
	layout
	// columns has an entry for each of the layout's, which is nil if it is not written.
	columns []*column
	// nullKeys is set if the table's index holds a null key only once.
	nullKeys bool
	// indexed lists the positions of the columns that an index holds.
	indexed []int
	// mayRefuse is set if a row with the right types may be refused, and mayClash if that may be because of another row.
	mayRefuse, mayClash bool
	// hasOtherColumns is set if some are not written, and mayAlter if the table is tidemark's to mend.
	hasOtherColumns, mayAlter bool
}

// inspect reports every way in which the table does not fit the rows.
func inspect(ctx context.Context, tx pgx.Tx, l layout) (*table, error) {
	var isTable bool
	err := tx.QueryRow(ctx, `SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = to_regclass($1)`, l.target()).Scan(&isTable)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, fmt.Errorf("there is no table %v; create it, or set create: true", l)
	case err != nil:
		return nil, err
	case !isTable:
		return nil, fmt.Errorf("%v is not a table; name the table behind it, or a new one", l)
	}
	rows, _ := tx.Query(ctx, columnsQuery, l.target())
	present, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[column])
	if err != nil {
		return nil, err
	}
	t := &table{layout: l, columns: make([]*column, len(l.Columns))}
	if misfits := t.match(present); len(misfits) > 0 {
		return nil, fmt.Errorf("the table %v does not fit the rows: %s; alter the table, or change the rows with a map", l, strings.Join(misfits, ", and "))
	}
	t.hasOtherColumns = len(present) > len(t.written())
	if err := tx.QueryRow(ctx, mayRefuseQuery, l.target()).Scan(&t.mayRefuse); err != nil {
		return nil, err
	}
	return t, t.inspectIndexes(ctx, tx)
}

func (t *table) match(present []*column) (misfits []string) {
	for i, wanted := range t.Columns {
		found := slices.IndexFunc(present, func(c *column) bool { return c.Name == wanted.Name })
		// CREATE TABLE folds a name that is not quoted.
		if folded := strings.ToLower(wanted.Name); found < 0 && t.Columns.Index(folded) < 0 {
			found = slices.IndexFunc(present, func(c *column) bool { return c.Name == folded })
		}
		if found < 0 {
			if !t.Revised || !isRevisionColumn(wanted.Name) {
				misfits = append(misfits, fmt.Sprintf("it has no column %q (%s)", wanted.Name, exactType(wanted.Type)))
			}
			continue
		}
		switch t.columns[i] = present[found]; {
		case !present[found].takes(wanted.Type):
			misfits = append(misfits, fmt.Sprintf("its column %q is %s where the rows need %s", wanted.Name, present[found].Type, exactType(wanted.Type)))
		case present[found].Derived:
			misfits = append(misfits, fmt.Sprintf("its column %q is generated", wanted.Name))
		}
	}
	for _, c := range present {
		if c.NotNull && !c.HasDefault && !slices.Contains(t.columns, c) {
			misfits = append(misfits, fmt.Sprintf("its column %q needs a value that the rows do not have", c.Name))
		}
	}
	return misfits
}
