package window

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/keys"
)

// keyedTable is a stored format: the key's columns, then its own, then the aggregates' state.
type keyedTable struct {
	name string
	own  []batch.Type
}

// savedRows is one restored batch of a keyedTable.
type savedRows struct {
	key, own, states []batch.Column
	codes            []keys.Code
}

func (k keyedTable) restore(c *core, load func(savedRows) error) error {
	for _, rows := range c.ctx.Restored(k.name) {
		saved, err := k.split(c.spec, rows)
		if err == nil {
			err = load(saved)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k keyedTable) split(s *spec, rows *batch.Batch) (savedRows, error) {
	var want []batch.Type
	for _, field := range s.keySchema() {
		want = append(want, field.Type)
	}
	if want = append(want, k.own...); !startsWith(rows, want) {
		return savedRows{}, errSavedTable(k.name)
	}
	key := rows.Columns[:len(s.key)]
	return savedRows{key, rows.Columns[len(key):len(want)], rows.Columns[len(want):], keys.Encode(nil, key, rows.Len)}, nil
}

// numbersTable is one row of ints, which every instance gets back.
func numbersTable(name string, values ...int64) operator.Table {
	rows := &batch.Batch{Len: 1}
	for _, value := range values {
		rows.Columns = append(rows.Columns, intColumn([]int64{value}))
	}
	return operator.Table{Name: name, Rows: rows}
}

func restoreNumbers(ctx operator.Context, name string, count int, load func([]int64)) error {
	values := make([]int64, count)
	for _, rows := range ctx.Restored(name) {
		if !startsWith(rows, slices.Repeat([]batch.Type{batch.Int}, count)) {
			return errSavedTable(name)
		}
		for row := range rows.Len {
			for i := range values {
				values[i] = rows.Columns[i].Ints[row]
			}
			load(values)
		}
	}
	return nil
}

func startsWith(rows *batch.Batch, types []batch.Type) bool {
	return len(rows.Columns) >= len(types) &&
		slices.EqualFunc(rows.Columns[:len(types)], types, func(column batch.Column, t batch.Type) bool { return column.Type == t })
}

func errSavedTable(name string) error {
	return fmt.Errorf("the saved table %q does not fit this window; start the job without its saved state", name)
}

func takeRows(columns []batch.Column, rows []int32) []batch.Column {
	return (&batch.Batch{Columns: columns}).Take(rows).Columns
}
