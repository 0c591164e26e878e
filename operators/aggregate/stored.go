package aggregate

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/tidemark/tidemark/batch"
)

// mostInline is the weight up to which a bag's items are in its cell's own row.
const mostInline = 2 << 10

// Stored is the form that an operator's aggregates have in the state store: some columns of a
// cell's row, named after their calls, and for large bags the rows of Items. Any goroutine may use it.
type Stored struct {
	editions
	calls  []*Call
	schema batch.Schema
	// starts has the position in schema of each call's columns, and then their end.
	starts []int
}

// storedName is a digest of a call's text, which may hold a password.
func storedName(call string) string {
	digest := sha256.Sum256([]byte(call))
	return hex.EncodeToString(digest[:12])
}

// NewStored takes calls that all differ, and what was saved as EditionsTable. Calls that
// are new give no result for windows that start by nullsUntil.
func NewStored(calls []*Call, saved []*batch.Batch, nullsUntil int64) *Stored {
	s := &Stored{editions: newEditions(calls, saved, nullsUntil), calls: calls, starts: []int{0}}
	for _, call := range calls {
		state, name := call.New(), storedName(call.String())
		for i, column := range state.Save(nil) {
			part := strconv.Itoa(i)
			if i < len(call.stateNames) {
				part = call.stateNames[i]
			}
			s.schema = append(s.schema, batch.Field{Name: name + " " + part, Type: column.Type})
		}
		if _, isBag := state.(*bags); isBag {
			s.schema = append(s.schema, batch.Field{Name: name + " weight", Type: batch.Int})
		}
		s.starts = append(s.starts, len(s.schema))
	}
	if s.current > 0 {
		s.schema = append(s.schema, batch.Field{Name: "edition", Type: batch.Int})
	}
	return s
}

// Calls returns the aggregates.
func (s *Stored) Calls() []*Call { return s.calls }

// Schema returns the columns that Save gives.
func (s *Stored) Schema() batch.Schema { return s.schema }

// Save returns a row for each cell, in new memory. The cells must be given to Items too.
func (s *Stored) Save(states States, cells []int32) []batch.Column {
	return s.save(states, cells, (*bag).large)
}

func (b *bag) large() bool { return b.weight > mostInline }

func (s *Stored) save(states States, cells []int32, inItems func(*bag) bool) []batch.Column {
	saved := make([]batch.Column, 0, len(s.schema))
	for _, state := range states {
		if b, isBag := state.(*bags); isBag {
			saved = append(saved, b.saveApart(cells, inItems)...)
		} else {
			saved = append(saved, state.Save(cells)...)
		}
	}
	if s.current > 0 {
		began, ages := make([]int64, len(cells)), states.ages().of
		for i, cell := range cells {
			began[i] = s.current - ages.get(cell)
		}
		saved = append(saved, batch.Column{Type: batch.Int, Ints: began})
	}
	return saved
}

// saveApart gives the items that stay in the row, and the weight of all others.
func (b *bags) saveApart(cells []int32, inItems func(*bag) bool) []batch.Column {
	weights := make([]int64, len(cells))
	for i, cell := range cells {
		if weights[i] = b.cold.get(cell); inItems(&b.cells[cell]) {
			weights[i] += b.cells[cell].weight
		}
	}
	inline := b.encode(cells, func(owner *bag) links {
		if inItems(owner) {
			return links{}
		}
		return allOf(owner)
	}, nil)
	return []batch.Column{inline, {Type: batch.Int, Ints: weights}}
}

// Load combines stored rows into cells. A column that a row was stored without is null, which
// every accumulator reads as no rows, and which as an edition is the first.
func (s *Stored) Load(states States, cells []int32, saved []batch.Column, rows []int32) error {
	for i := range s.calls {
		own := saved[s.starts[i]:s.starts[i+1]]
		if err := states[i].Load(cells, own, rows); err != nil {
			return err
		}
		if b, isBag := states[i].(*bags); isBag {
			b.addCold(cells, own[1].Ints, rows, 1)
		}
	}
	if s.current > 0 {
		began, ages := saved[len(s.schema)-1].Ints, states.ages()
		for i, row := range rows {
			ages.raise(cells[i], s.current-began[row])
		}
	}
	return nil
}

// Combine is these columns' part of state.Spec.Combine.
func (s *Stored) Combine(saved []batch.Column, groups []int32) ([]batch.Column, error) {
	states, rows, count := NewStates(s.calls), upTo(len(groups)), int(groups[len(groups)-1])+1
	states.Grow(count)
	if err := s.Load(states, groups, saved, rows); err != nil {
		return nil, err
	}
	return s.save(states, rows[:count], func(*bag) bool { return false }), nil
}

func upTo(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
