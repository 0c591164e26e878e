package over

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
)

// running keeps one cell for each key, and finishes it after each of the key's frames in turn.
type running struct {
	folds
	cells cells
	// of has each key's cell, plus one.
	of []int32
}

func (o *over) newRunning() *running {
	r := &running{folds: o.foldsBy(byAdding)}
	r.cells = newCells(&r.folds)
	return r
}

// take gives each call its results.
func (r *running) take(s *step, results []frameResults) error {
	var inputs []aggregate.Input
	if s.adds() {
		inputs = r.inputs(s.arguments, s.numbers)
	}
	active := make([]*run, len(s.runs))
	for i := range active {
		active[i] = &s.runs[i]
	}
	var frames, cells, into, rows []int32
	for round := int32(0); len(active) > 0; round++ {
		left := active[:0]
		frames, cells, into, rows = frames[:0], cells[:0], into[:0], rows[:0]
		for _, each := range active {
			position := each.firstFrame + round
			f := &s.frames[position]
			if f.fresh() {
				r.of[each.id] = 0
			}
			cell := r.cell(each.id)
			frames, cells = append(frames, position), append(cells, cell)
			rows = append(rows, s.rowsOf(each)[f.first-each.firstNumber:f.end-each.firstNumber]...)
			if into = held.Extend(into, len(rows), cell); position+1 < each.endFrame {
				left = append(left, each)
			}
		}
		active = left
		r.cells.grow()
		if err := r.cells.add(into, inputs, rows); err != nil {
			return err
		}
		for i, position := range r.positions {
			if err := results[position].finish(r.cells.of[i], frames, cells); err != nil {
				return err
			}
		}
	}
	if held.Sparse(int(r.cells.count), len(r.of), blockRows) {
		r.compact()
	}
	return nil
}

func (r *running) cell(id int32) int32 {
	if r.of[id] == 0 {
		r.of[id] = r.cells.reserve(1) + 1
	}
	return r.of[id] - 1
}

func (r *running) cellsOf(ids []int32) []int32 {
	cells := make([]int32, len(ids))
	for i, id := range ids {
		cells[i] = r.cell(id)
	}
	r.cells.grow()
	return cells
}

func (r *running) compact() {
	kept := newCells(&r.folds)
	var moves pairs
	for id, cell := range r.of {
		if cell != 0 {
			r.of[id] = kept.reserve(1) + 1
			moves.add(r.of[id]-1, cell-1)
		}
	}
	kept.grow()
	kept.combine(&moves, &r.cells)
	r.cells = kept
}

func (r *running) schema() batch.Schema { return r.stored }

func (r *running) save(ids []int32) ([]batch.Column, error) { return r.cells.save(r.cellsOf(ids)), nil }

func (r *running) load(ids []int32, saved []batch.Column, _ int64) error {
	return r.cells.load(r.cellsOf(ids), saved, held.All(&batch.Batch{Len: len(ids)}))
}

func (r *running) grow(keys int) { r.of = grown(r.of, keys) }

func (r *running) release(ids []int32) error {
	for _, id := range ids {
		r.of[id] = 0
	}
	return nil
}

func (r *running) keep(ids []int32) {
	r.of = pick(r.of, ids)
	r.compact()
}
