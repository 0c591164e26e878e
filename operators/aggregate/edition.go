package aggregate

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// EditionsTable has the number of the job's edition under an empty name, and under each call's
// stored name the edition since which the job has had it. An edit that adds a call starts a new edition.
// With each call is the latest time of a row that was held upstream, and so may lack its columns, when it was added.
const EditionsTable = "editions"

var editionsSchema = batch.Schema{{Name: "call", Type: batch.String}, {Name: "since", Type: batch.Int}, {Name: "nulls until", Type: batch.Int}}

// FirstEdition returns the rows of EditionsTable for a job that has always had these calls.
func FirstEdition(calls []string) *batch.Batch {
	return editionRows(0, calls, make([]int64, len(calls)), slices.Repeat([]int64{eventtime.None}, len(calls)))
}

func editionRows(edition int64, calls []string, since, nullsUntil []int64) *batch.Batch {
	rows := batch.New(editionsSchema)
	rows.Columns[0].AppendString("")
	for _, call := range calls {
		rows.Columns[0].AppendString(storedName(call))
	}
	rows.Len, rows.Columns[1].Ints = len(calls)+1, append([]int64{edition}, since...)
	rows.Columns[2].Ints = append([]int64{eventtime.None}, nullsUntil...)
	return rows
}

// editions tells which aggregates have seen all of a cell's rows.
type editions struct {
	current int64
	texts   []string
	since   []int64
	// nullsUntil is eventtime.None for most calls.
	nullsUntil []int64
}

func newEditions(calls []*Call, saved []*batch.Batch, nullsUntil int64) editions {
	type entry struct{ since, nullsUntil int64 }
	known := map[string]entry{}
	for _, rows := range saved {
		for row := range rows.Len {
			known[string(rows.Columns[0].Text(row))] = entry{rows.Columns[1].Ints[row], rows.Columns[2].Ints[row]}
		}
	}
	e := editions{current: known[""].since}
	for _, call := range calls {
		own, had := known[storedName(call.String())]
		if !had {
			if len(known) > 0 {
				e.current = known[""].since + 1
			}
			own = entry{e.current, nullsUntil}
		}
		e.texts, e.since, e.nullsUntil = append(e.texts, call.String()), append(e.since, own.since), append(e.nullsUntil, own.nullsUntil)
	}
	return e
}

// Editions returns the table that every snapshot must have.
func (e *editions) Editions() operator.Table {
	return operator.Table{Name: EditionsTable, Rows: editionRows(e.current, e.texts, e.since, e.nullsUntil)}
}

// Lacks reports whether a cell has rows from before a call was added.
func (e *editions) Lacks(states States, call int, cell int32) bool {
	return e.current-states.ages().of.get(cell) < e.since[call]
}

// MayMiss reports whether a window with this start may have rows that were held upstream when a call was added.
func (e *editions) MayMiss(call int, start int64) bool { return start <= e.nullsUntil[call] }

// AnyMayMiss is false if MayMiss is for every call and all these starts.
func (e *editions) AnyMayMiss(starts []int64) bool {
	return slices.ContainsFunc(e.nullsUntil, func(until int64) bool {
		return until != eventtime.None && len(starts) > 0 && slices.Min(starts) <= until
	})
}

// MayLack is false if no cell lacks any call.
func (s States) MayLack() bool { return len(s.ages().of) > 0 }

// Backdate says that cells have rows of the first edition.
func (e *editions) Backdate(states States, cells []int32) {
	for _, cell := range cells {
		states.ages().raise(cell, e.current)
	}
}

// ages is the last of any States. It holds how many editions ago each cell got its first row.
type ages struct{ of sparse[int64] }

func (s States) ages() *ages { return s[len(s)-1].(*ages) }

func (a *ages) raise(cell int32, age int64) {
	if age > a.of.get(cell) {
		*a.of.at(cell) = age
	}
}

func (a *ages) Combine(cells []int32, from Accumulator, fromCells []int32) {
	for i, others := 0, from.(*ages).of; len(others) > 0 && i < len(cells); i++ {
		a.raise(cells[i], others.get(fromCells[i]))
	}
}

func (a *ages) Reset()                                    { a.of = nil }
func (*ages) Grow(int)                                    {}
func (*ages) Add([]int32, *Input, []int32) error          { return nil }
func (*ages) Finish([]int32) (batch.Column, error)        { return batch.Column{}, nil }
func (*ages) Save([]int32) []batch.Column                 { return nil }
func (*ages) Load([]int32, []batch.Column, []int32) error { return nil }

// SplitCalls takes apart the texts of calls that have been joined with commas.
func SplitCalls(list string) (calls []string) {
	depth, start := 0, 0
	var quote byte
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case quote != 0 && c == '\\' && quote != '`':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				calls, start = append(calls, list[start:i+1]), i+len("), ")
			}
		}
	}
	return calls
}
