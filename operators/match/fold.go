package match

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
)

// fold is an aggregate over the rows of one variable.
type fold struct {
	*aggregate.Call
	id, variable int
	// It reads these columns of the input, which are the fields of a struct if it has a variable.
	columns []int
	row     batch.Type
}

// tally is a partial match's cell for one fold, which has its rows before end. It is void in another epoch.
type tally struct {
	cell  int32
	epoch int
	end   int64
}

// folder computes a fold. For conditions it keeps tallies, so that each row is added to a partial match once.
type folder struct {
	*fold
	tallies, scratch aggregate.Accumulator
	// In this epoch it has made so many cells, and added so many rows.
	epoch, cells, added int
	serial              int64
	// These rows of the pool, with their positions in their keys, are yet to be added to those cells.
	rows, into []int32
	positions  []batch.Position
}

func newFolder(f *fold) *folder {
	return &folder{fold: f, tallies: f.New(), scratch: f.New(), epoch: 1}
}

func (f *folder) forget() { f.tallies, f.epoch, f.cells, f.added = f.New(), f.epoch+1, 0, 0 }

// forgetIfSparse frees the cells of partial matches that have ended. The others are made again when needed.
func (f *folder) forgetIfSparse(heldRows int) {
	const slack = 4096
	if held.Sparse(f.cells, heldRows, slack) || held.Sparse(f.added/sideBySide, heldRows, slack) {
		f.forget()
	}
}

// results gives the aggregate for each subject.
func (f *folder) results(rows *heldRows, subjects []subject) (column batch.Column, err error) {
	defer func() {
		if f.scratch.Reset(); err != nil {
			f.rows, f.into, f.positions = nil, nil, nil
			f.forget()
		}
	}()
	cells := held.All(&batch.Batch{Len: len(subjects)})
	f.scratch.Grow(len(cells))
	if subjects[0].partial != nil {
		tallied, err := f.catchUp(rows, subjects)
		if err != nil {
			return batch.Column{}, err
		}
		if f.variable != anyVariable && f.variable != subjects[0].variable {
			return f.tallies.Finish(tallied)
		}
		f.scratch.Combine(cells, f.tallies, tallied)
	}
	for i := range subjects {
		s := &subjects[i]
		from := s.start
		if s.partial != nil {
			from = s.end - 1
		}
		if err := f.add(f.scratch, cells[i], rows, s.key, &s.mapping, from); err != nil {
			return batch.Column{}, err
		}
	}
	if err := f.flush(f.scratch, rows); err != nil {
		return batch.Column{}, err
	}
	return f.scratch.Finish(cells)
}

// catchUp returns a cell for each subject that has its rows before the tested one.
func (f *folder) catchUp(rows *heldRows, subjects []subject) ([]int32, error) {
	f.forgetIfSparse(rows.live)
	cells := make([]int32, len(subjects))
	f.tallies.Grow(f.cells + len(subjects))
	for i := range subjects {
		p := subjects[i].partial
		p.tallies = held.Extend(p.tallies, f.id+1, tally{})
		t := &p.tallies[f.id]
		if t.epoch != f.epoch {
			*t = tally{cell: int32(f.cells), epoch: f.epoch, end: subjects[i].start}
			f.cells++
		}
		if err := f.add(f.tallies, t.cell, rows, subjects[i].key, &p.mapping, t.end); err != nil {
			return nil, err
		}
		f.added += int(p.end - t.end)
		cells[i], t.end = t.cell, p.end
	}
	return cells, f.flush(f.tallies, rows)
}

// add gives a cell the variable's rows from a number on, by the next flush.
func (f *folder) add(to aggregate.Accumulator, cell int32, rows *heldRows, key *keyState, m *mapping, from int64) error {
	for run := m; run != nil && run.end > from; run = run.before {
		if f.variable != anyVariable && f.variable != run.variable {
			continue
		}
		for number := max(run.first, from); number < run.end; number++ {
			if f.rows, f.into = append(f.rows, key.row(number)), append(f.into, cell); f.BreaksTies {
				f.positions = append(f.positions, batch.Position{Row: 1 + number})
			}
			if len(f.rows) < rows.batchRows {
				continue
			}
			if err := f.flush(to, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folder) flush(to aggregate.Accumulator, rows *heldRows) error {
	if len(f.rows) == 0 {
		return nil
	}
	taken := (&batch.Batch{Columns: rows.pool.Pick(f.columns), Times: rows.pool.Times}).Take(f.rows)
	if taken.Origin.Positions = f.positions; f.variable != anyVariable && len(f.columns) > 0 {
		taken.Columns = []batch.Column{{Type: f.row, Fields: taken.Columns}}
	}
	in, cells := aggregate.Input{Serial: f.serial}, f.into
	f.rows, f.into, f.positions, f.serial = f.rows[:0], f.into[:0], nil, f.serial+int64(taken.Len)
	if failed := f.Evaluate(&in, taken); failed != nil {
		return failed.Err
	}
	return to.Add(cells, &in, held.All(taken))
}
