package match

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

const (
	waitingTable   = "waiting"
	rowsTable      = "rows"
	deadlinesTable = "deadlines"
	latestTable    = "latest"
)

// A row of rowsTable has its number in its key, its time, whether it is too early to start a match, and then its own columns.
const (
	numberColumn = iota
	timeColumn
	decidedColumn
	ownColumns
)

func (s *spec) tableSpec() state.Spec {
	table := state.Spec{Name: rowsTable, After: []int{numberColumn}, Expiry: "time", Schema: batch.Schema{
		numberColumn: {Name: "number", Type: batch.Int}, timeColumn: {Name: "time", Type: batch.Timestamp}, decidedColumn: {Name: "decided", Type: batch.Bool},
	}}
	for _, field := range s.input {
		table.Schema = append(table.Schema, batch.Field{Name: "." + field.Name, Type: field.Type})
	}
	for _, column := range s.key {
		table.Key = append(table.Key, ownColumns+column)
	}
	return table
}

// storedRows lists rows of the pool on their way to rowsTable.
type storedRows struct {
	places           []int32
	numbers, decided []int64
}

func (s *storedRows) add(k *keyState, first, end int64) {
	for number := first; number < end; number++ {
		var decided int64
		if number < k.undecided() {
			decided = 1
		}
		s.places, s.numbers, s.decided = append(s.places, k.row(number)), append(s.numbers, number), append(s.decided, decided)
	}
}

func (s *storedRows) batches(pool *batch.Batch, batchRows int) iter.Seq[*batch.Batch] {
	return func(yield func(*batch.Batch) bool) {
		first := 0
		for part := range held.Chunks(pool.Columns, s.places, batchRows) {
			rows, end := pool.Take(part), first+len(part)
			columns := slices.Concat([]batch.Column{
				numberColumn:  {Type: batch.Int, Ints: s.numbers[first:end]},
				timeColumn:    {Type: batch.Timestamp, Ints: rows.Times},
				decidedColumn: {Type: batch.Bool, Ints: s.decided[first:end]},
			}, rows.Columns)
			if first = end; !yield(&batch.Batch{Len: len(part), Columns: columns}) {
				return
			}
		}
	}
}
