package join

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/state"
)

// A table of a side's rows has the input's columns and then these. Only fixed windows have the last two.
const (
	timeColumn = iota
	serialColumn
	firstVisitColumn
	lastVisitColumn
)

var storedColumns = batch.Schema{
	timeColumn:       {Name: "time", Type: batch.Timestamp},
	serialColumn:     {Name: "serial", Type: batch.Int},
	firstVisitColumn: {Name: "first_visit", Type: batch.Timestamp},
	lastVisitColumn:  {Name: "last_visit", Type: batch.Timestamp},
}

// storedSchema has the input's columns, under names that cannot clash with the others.
func (in input) storedSchema(others batch.Schema) batch.Schema {
	schema := slices.Concat(in.schema, others)
	for i := range in.schema {
		schema[i].Name = in.name + "." + schema[i].Name
	}
	return schema
}

// byKey describes a table in which each key's rows are in order of time. The serial tells equal ones apart.
func (in input) byKey(columns batch.Schema, expiry string) state.Spec {
	extra := len(in.schema)
	return state.Spec{Name: in.name, Schema: in.storedSchema(columns), Key: in.key, After: []int{extra + timeColumn, extra + serialColumn}, Expiry: expiry}
}

// unmatchedByTime describes the table of an interval join's rows that have not matched.
func (in input) unmatchedByTime() state.Spec {
	spec := in.byKey(storedColumns[:firstVisitColumn], storedColumns[timeColumn].Name)
	spec.Name, spec.Before, spec.After = in.name+"_unmatched", spec.After[:1], spec.After[1:]
	return spec
}

// visitsByTime describes the table that says when a window join must look at which key.
func (in input) visitsByTime() state.Spec {
	spec := state.Spec{Name: "visits", Before: []int{len(in.key)}, Expiry: storedColumns[timeColumn].Name}
	for i, field := range in.keySchema() {
		spec.Schema, spec.Key = append(spec.Schema, batch.Field{Name: fmt.Sprint("key.", i), Type: field.Type}), append(spec.Key, i)
	}
	spec.Schema = append(spec.Schema, storedColumns[timeColumn])
	return spec
}

// visitRows returns rows of that table: some rows of a key's columns, each with a time.
func visitRows(key []batch.Column, rows []int32, times []int64) *batch.Batch {
	visits := (&batch.Batch{Columns: key}).Take(rows)
	visits.Columns = append(visits.Columns, timeValues(times))
	return visits
}

// unsaved is the rows that a side has taken since it was last saved. It may be read beside the operator.
type unsaved struct {
	stored *batch.Batch
	first  int32
	// resolved is a copy, which starts at first.
	resolved      []bool
	partRows      int
	untilResolved bool
}

// handOver marks a side's rows as saved, and reports whether any were not.
func (p *pairer) handOver(side int) (unsaved, bool) {
	s := &p.sides[side]
	if int(s.saved) == s.rows.Len {
		return unsaved{}, false
	}
	rows := unsaved{s.asStored(), s.saved, slices.Clone(s.resolved[s.saved:]), p.mostPairs, s.untilResolved}
	s.saved, s.lent = int32(s.rows.Len), true
	return rows, true
}

// living gives the rows but for those that resolving has ended. The store leaves out those that have expired.
func (u unsaved) living() iter.Seq[*batch.Batch] { return u.parts(u.untilResolved) }

func (u unsaved) parts(unresolvedOnly bool) iter.Seq[*batch.Batch] {
	return func(yield func(*batch.Batch) bool) {
		var wanted []int32
		for from := 0; from < len(u.resolved); from += u.partRows {
			to := min(from+u.partRows, len(u.resolved))
			part := u.stored.Slice(int(u.first)+from, int(u.first)+to)
			wanted = wanted[:0]
			for row, resolved := range u.resolved[from:to] {
				if !resolved || !unresolvedOnly {
					wanted = append(wanted, int32(row))
				}
			}
			if len(wanted) < part.Len {
				part = part.Take(wanted)
			}
			if len(wanted) > 0 && !yield(part) {
				return
			}
		}
	}
}

// revoke deletes a side's revoked rows from some tables.
func (p *pairer) revoke(side int, tables ...*state.Table) {
	s, in := &p.sides[side], p.inputs[side]
	if len(s.revoked) == 0 {
		return
	}
	stored := s.asStored()
	for rows := range slices.Chunk(s.revoked, p.mostPairs) {
		identities := batch.New(tables[0].Schema)
		identities.Len = len(rows)
		for _, column := range append(slices.Clip(in.key), len(in.schema)+timeColumn, len(in.schema)+serialColumn) {
			identities.Columns[column] = stored.Columns[column].Take(rows)
		}
		for _, table := range tables {
			p.ok(table.Delete(identities))
		}
	}
	s.revoked = s.revoked[:0]
}

// chunks gives a cursor's rows, until something fails.
func (p *pairer) chunks(cursor *state.Cursor) iter.Seq[*state.Found] {
	return func(yield func(*state.Found) bool) {
		for p.err == nil {
			if found, err := cursor.Next(); !p.ok(err) || found == nil || !yield(found) {
				return
			}
		}
	}
}
