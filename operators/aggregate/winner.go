package aggregate

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// bindBy binds min_by and max_by. Of two rows that tie, the earlier wins in both.
func bindBy(wanted direction) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, input batch.Schema) (Binding, error) {
		rank := func(in *Input) batch.Column { return in.Args[1] }
		return bindRanked(args[0].Type(), args[1].Type(), input, wanted, smallest, eventTimes, rank), nil
	}
}

// bindEnd binds first and last, which are the two ends of what collect lists.
func bindEnd(wanted direction, times rowTimes) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, input batch.Schema) (Binding, error) {
		return bindRanked(args[0].Type(), batch.Timestamp, input, wanted, wanted, times, times), nil
	}
}

func bindRanked(value, rankType batch.Type, input batch.Schema, wanted, onTie direction, times rowTimes, rank func(*Input) batch.Column) Binding {
	schema := slices.Concat(batch.Schema{{Type: rankType}}, input, batch.Schema{{Type: value}})
	rules := contest{wanted: wanted, onTie: onTie, byPosition: true, candidates: func(in *Input) *batch.Batch {
		columns := slices.Concat([]batch.Column{rank(in)}, in.Rows.Columns, in.Args[:1])
		return &batch.Batch{Columns: columns, Times: times(in).Ints, Origin: batch.Origin{Positions: in.Rows.Origin.Positions}}
	}}
	names := []string{"rank"}
	for _, field := range input {
		names = append(names, "of "+field.Name)
	}
	names = append(names, "value", "time", "partition", "row")
	return Binding{Result: value, BreaksTies: true, stateNames: names, New: func() Accumulator { return newWinners(schema, rules) }}
}

// contest says which of two candidates is better. A candidate's first column is
// its rank, the others break ties, and its last is the result.
type contest struct {
	wanted, onTie direction
	// byPosition is set if candidates have times, and may have positions.
	byPosition bool
	candidates func(*Input) *batch.Batch
}

func (c *contest) beats(a *batch.Batch, i int, b *batch.Batch, j int) bool {
	if order := batch.Compare(&a.Columns[0], i, &b.Columns[0], j); order != 0 {
		return order*int(c.wanted) > 0
	}
	return breakTie(a, i, b, j)*int(c.onTie) > 0
}

// breakTie orders rows with positions as collect does, and others by their columns alone.
func breakTie(a *batch.Batch, i int, b *batch.Batch, j int) int {
	first, second := a.Position(i), b.Position(j)
	if first == (batch.Position{}) || second == (batch.Position{}) {
		return batch.BreakTie(a, i, b, j)
	}
	if order := cmp.Or(cmp.Compare(a.Times[i], b.Times[j]), first.Compare(second)); order != 0 {
		return order
	}
	result := len(a.Columns) - 1
	return batch.BreakTie(&batch.Batch{Columns: a.Columns[result:]}, i, &batch.Batch{Columns: b.Columns[result:]}, j)
}

// winners keeps the best candidate of each cell.
type winners struct {
	// A cell holds its winner's row in kept, whose row 0 is all nulls.
	flat[int32]
	kept *batch.Batch
	contest
}

func newWinners(schema batch.Schema, rules contest) *winners {
	w := &winners{kept: batch.New(schema), contest: rules}
	for i := range w.kept.Columns {
		w.kept.Columns[i].AppendNull()
	}
	if w.kept.Len = 1; w.byPosition {
		w.kept.Times = []int64{0}
	}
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
	w.offer(cells, other.kept, other.rowsOf(fromCells))
}

func (w *winners) Load(cells []int32, saved []batch.Column, rows []int32) error {
	loaded := (&batch.Batch{Columns: saved}).Take(rows)
	if width := len(w.kept.Columns); w.byPosition {
		times, partitions, numbers := loaded.Columns[width], &loaded.Columns[width+1], loaded.Columns[width+2]
		loaded.Columns, loaded.Times = loaded.Columns[:width], times.Ints
		var label string
		var position batch.Position
		for row, number := range numbers.Ints {
			if text := partitions.Text(row); string(text) != label {
				label = string(text)
				position = batch.LabelledPosition(label)
			}
			position.Row = number
			loaded.Origin.AppendPosition(row, position)
		}
	}
	w.offer(cells, loaded, upTo(len(rows)))
	return nil
}

func (w *winners) Finish(cells []int32) (batch.Column, error) {
	return w.kept.Columns[len(w.kept.Columns)-1].Take(w.rowsOf(cells)), nil
}

// Save gives the candidates' columns, and if byPosition then their times, and their positions' labels and rows.
func (w *winners) Save(cells []int32) []batch.Column {
	saved := w.kept.Take(w.rowsOf(cells))
	if !w.byPosition {
		return saved.Columns
	}
	partitions, numbers := batch.Column{Type: batch.String}, batch.Column{Type: batch.Int}
	for row := range saved.Len {
		partitions.AppendString(saved.Position(row).Label())
		numbers.AppendInt(saved.Position(row).Row)
	}
	return append(saved.Columns, batch.Column{Type: batch.Timestamp, Ints: saved.Times}, partitions, numbers)
}

func (w *winners) rowsOf(cells []int32) []int32 {
	rows := make([]int32, len(cells))
	for i, cell := range cells {
		rows[i] = w.cells[cell]
	}
	return rows
}

// offer copies at most one candidate for each cell. Until then, a cell whose
// leader is among the candidates holds the complement of that row.
func (w *winners) offer(cells []int32, candidates *batch.Batch, rows []int32) {
	rank, value := &candidates.Columns[0], &candidates.Columns[len(candidates.Columns)-1]
	for i, row := range rows {
		if rank.IsNull(int(row)) || value.IsNull(int(row)) {
			continue
		}
		leader := &w.cells[cells[i]]
		if *leader == 0 ||
			*leader > 0 && w.beats(candidates, int(row), w.kept, int(*leader)) ||
			*leader < 0 && w.beats(candidates, int(row), candidates, int(^*leader)) {
			*leader = ^row
		}
	}
	for _, cell := range cells {
		if leader := w.cells[cell]; leader < 0 {
			w.cells[cell] = int32(w.kept.Len)
			w.keep(candidates, int(^leader))
		}
	}
	if w.kept.Len > 2*len(w.cells)+16 {
		w.dropLosers()
	}
}

func (w *winners) keep(candidates *batch.Batch, row int) {
	if w.byPosition {
		w.kept.Times = append(w.kept.Times, candidates.Times[row])
		w.kept.Origin.AppendPosition(w.kept.Len, candidates.Position(row))
	}
	w.kept.AppendRow(candidates, row)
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
