package aggregate

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// bindBy binds min_by and max_by. Of two rows that tie, the smaller wins in both.
func bindBy(wanted direction) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, input batch.Schema) (Binding, error) {
		rank := func(in *Input) batch.Column { return in.Args[1] }
		return bindRanked(args[0].Type(), args[1].Type(), input, wanted, smallest, rank), needSingle(args[1])
	}
}

// bindInTime binds first and last, which are the two ends of what collect lists.
func bindInTime(wanted direction) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, input batch.Schema) (Binding, error) {
		return bindRanked(args[0].Type(), batch.Timestamp, input, wanted, wanted, eventTimes), nil
	}
}

func eventTimes(in *Input) batch.Column {
	return batch.Column{Type: batch.Timestamp, Ints: in.Rows.Times}
}

func bindRanked(value, rankType batch.Type, input batch.Schema, wanted, onTie direction, rank func(*Input) batch.Column) Binding {
	schema := slices.Concat(batch.Schema{{Type: rankType}}, input, batch.Schema{{Type: value}})
	candidates := func(in *Input) []batch.Column {
		return slices.Concat([]batch.Column{rank(in)}, in.Rows.Columns, in.Args[:1])
	}
	return Binding{Result: value, WholeRows: true, New: func() Accumulator { return newWinners(schema, wanted, onTie, candidates) }}
}

// winners keeps the best candidate of each cell. A candidate's first column is
// its rank, the others break ties, and its last is the result.
type winners struct {
	// A cell holds its winner's row in kept, whose row 0 is all nulls.
	flat[int32]
	kept          *batch.Batch
	wanted, onTie direction
	candidates    func(*Input) []batch.Column
}

func newWinners(schema batch.Schema, wanted, onTie direction, candidates func(*Input) []batch.Column) *winners {
	w := &winners{kept: batch.New(schema), wanted: wanted, onTie: onTie, candidates: candidates}
	for i := range w.kept.Columns {
		w.kept.Columns[i].AppendNull()
	}
	w.kept.Len = 1
	return w
}

func (w *winners) Reset() {
	w.flat.Reset()
	w.kept = w.kept.Take([]int32{0})
}

func (w *winners) Add(cells []int32, in *Input, rows []int32) error {
	w.offer(cells, w.candidates(in), rows)
	return nil
}

func (w *winners) Combine(cells []int32, from Accumulator, fromCells []int32) {
	other := from.(*winners)
	w.offer(cells, other.kept.Columns, other.rowsOf(fromCells))
}

func (w *winners) Load(cells []int32, saved []batch.Column, rows []int32) error {
	w.offer(cells, saved, rows)
	return nil
}

func (w *winners) Finish(cells []int32) (batch.Column, error) {
	return w.kept.Columns[len(w.kept.Columns)-1].Take(w.rowsOf(cells)), nil
}

func (w *winners) Save(cells []int32) []batch.Column { return w.kept.Take(w.rowsOf(cells)).Columns }

func (w *winners) rowsOf(cells []int32) []int32 {
	rows := make([]int32, len(cells))
	for i, cell := range cells {
		rows[i] = w.cells[cell]
	}
	return rows
}

// offer copies at most one candidate for each cell. Until then, a cell whose
// leader is among the candidates holds the complement of that row.
func (w *winners) offer(cells []int32, candidates []batch.Column, rows []int32) {
	rank, value := &candidates[0], &candidates[len(candidates)-1]
	for i, row := range rows {
		if rank.IsNull(int(row)) || value.IsNull(int(row)) {
			continue
		}
		leader := &w.cells[cells[i]]
		if *leader == 0 ||
			*leader > 0 && w.beats(candidates, row, w.kept.Columns, *leader) ||
			*leader < 0 && w.beats(candidates, row, candidates, ^*leader) {
			*leader = ^row
		}
	}
	source := batch.Batch{Columns: candidates}
	for _, cell := range cells {
		if leader := w.cells[cell]; leader < 0 {
			w.cells[cell] = int32(w.kept.Len)
			w.kept.AppendRow(&source, int(^leader))
		}
	}
	if w.kept.Len > 2*len(w.cells)+16 {
		w.dropLosers()
	}
}

func (w *winners) beats(a []batch.Column, i int32, b []batch.Column, j int32) bool {
	if order := batch.Compare(&a[0], int(i), &b[0], int(j)); order != 0 {
		return order*int(w.wanted) > 0
	}
	return batch.CompareRows(a[1:], int(i), b[1:], int(j))*int(w.onTie) > 0
}

func (w *winners) dropLosers() {
	rows := make([]int32, 1, len(w.cells)+1)
	for cell, row := range w.cells {
		if row != 0 {
			w.cells[cell] = int32(len(rows))
			rows = append(rows, row)
		}
	}
	w.kept = w.kept.Take(rows)
}
