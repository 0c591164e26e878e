package window

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// storedKey names the key's columns as the store's tables have them.
func (s *spec) storedKey() batch.Schema {
	key := s.keySchema()
	for i := range key {
		key[i].Name = "key " + strconv.Itoa(i)
	}
	return key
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
