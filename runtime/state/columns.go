package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// AdaptColumns makes the Plan.Adapt entry for a setting that is the String of the schema of
// held rows. Tables keep columns by name, so these may be added, removed or reordered.
func AdaptColumns(schema batch.Schema) func(saved string) (outcome string, allowed bool) {
	return func(saved string) (string, bool) {
		before, ok := checkpoint.SavedColumns(saved)
		if !ok {
			return "", false
		}
		added, removed := lacking(before, schema), lacking(schema, before)
		for _, old := range removed {
			if now := added.Index(old.Name); now >= 0 {
				return fmt.Sprintf("rows already held have %s as %v, not %v", old.Name, old.Type, added[now].Type), false
			}
		}
		for _, old := range removed {
			if now := slices.IndexFunc(added, func(field batch.Field) bool { return field.Type == old.Type }); now >= 0 {
				return fmt.Sprintf("if %s is %s renamed, rows already held would lose its values; if it is not, add the one and remove the other in two edits", added[now].Name, old.Name), false
			}
		}
		var outcomes []string
		if len(added) > 0 {
			outcomes = append(outcomes, "have null in "+strings.Join(added.Names(), ", "))
		}
		if len(removed) > 0 {
			outcomes = append(outcomes, "lose "+strings.Join(removed.Names(), ", "))
		}
		if len(outcomes) == 0 {
			return "rows already held take the new order of columns", true
		}
		return "rows already held " + strings.Join(outcomes, " and "), true
	}
}

// ColumnsByName returns the wanted columns of some rows, with nulls for those that they were saved without.
func ColumnsByName(rows *batch.Batch, saved, wanted batch.Schema) []batch.Column {
	columns := batch.New(wanted).Columns
	for i, field := range wanted {
		if position := slices.Index(saved, field); position >= 0 {
			columns[i] = rows.Columns[position]
			continue
		}
		for range rows.Len {
			columns[i].AppendNull()
		}
	}
	return columns
}

// SavedColumns returns the schema that a setting in Plan.Shape had when the state was saved, or else the present one.
func (s *Store) SavedColumns(setting string, present batch.Schema) batch.Schema {
	if saved, known := checkpoint.SavedColumns(s.Restore.Shape()[setting]); known {
		return saved
	}
	return present
}

// lacking returns the fields of others that a schema does not have.
func lacking(schema, others batch.Schema) batch.Schema {
	return slices.DeleteFunc(slices.Clone(others), func(field batch.Field) bool { return slices.Contains(schema, field) })
}
