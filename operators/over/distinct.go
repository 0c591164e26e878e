package over

import (
	"slices"
	"sort"

	"github.com/tidemark/tidemark/batch"
)

// distinct counts the different values in each frame. It knows the last row that had each of a key's
// values, so a value stops counting when that row leaves. No set need be in memory all at once.
type distinct struct {
	o *over
	call
	// position is the call's among the spec's.
	position int
	values   *lastRows
	// counts has each key's, for its last frame.
	counts []int64
	// changes has, for each frame of a step, how much its count differs from the one before.
	changes []int64
}

// take returns the count of each frame.
func (d *distinct) take(s *step) (batch.Column, error) {
	d.changes = grown(d.changes[:0], len(s.frames))
	if s.adds() {
		if err := d.enter(s); err != nil {
			return batch.Column{}, err
		}
	}
	if d.o.slides() {
		if err := d.leave(s); err != nil {
			return batch.Column{}, err
		}
	}
	var restarted []span
	for i := range s.runs {
		r := &s.runs[i]
		count, restart := d.counts[r.id], r.from
		for position := r.firstFrame; position < r.endFrame; position++ {
			if f := &s.frames[position]; f.fresh() {
				count, restart = 0, f.from
			}
			count += d.changes[position]
			d.changes[position] = count
		}
		if d.counts[r.id] = count; restart > r.from {
			restarted = append(restarted, span{id: r.id, end: restart})
		}
	}
	return ints(slices.Clone(d.changes)), d.values.dropBefore(restarted)
}

// left notes that the last row with a value has left a run's frames.
func (d *distinct) left(s *step, r *run, number int64) {
	frames := s.frames[r.firstFrame:r.endFrame]
	if i := sort.Search(len(frames), func(i int) bool { return frames[i].from > number }); !frames[i].fresh() {
		d.changes[int(r.firstFrame)+i]--
	}
}

func (d *distinct) enter(s *step) error {
	values := &s.arguments[d.args[0]]
	entries, err := d.values.find(s.ids, *values)
	if err != nil {
		return err
	}
	for i := range s.runs {
		r := &s.runs[i]
		for _, row := range s.rowsOf(r) {
			if values.IsNull(int(row)) {
				continue
			}
			if before := d.values.entries[entries[row]].number; before < s.frames[s.frameOf[row]].from {
				if d.changes[s.frameOf[row]]++; before >= r.from {
					d.left(s, r, before)
				}
			}
			d.values.set(r.id, entries[row], s.numbers[row], s.times[row])
		}
	}
	return nil
}

// leave goes through the rows that leave frames, a batch at a time. Those before a fresh frame need not be read.
func (d *distinct) leave(s *step) error {
	var spans []span
	var owners []*run
	rows := 0
	for i := range s.runs {
		r := &s.runs[i]
		from := r.from
		for _, f := range s.frames[r.firstFrame:r.endFrame] {
			for from < f.from && !f.fresh() {
				end := min(f.from, from+int64(d.o.batchRows-rows))
				if last := len(spans) - 1; last >= 0 && owners[last] == r && spans[last].end == from {
					spans[last].end = end
				} else {
					spans, owners = append(spans, span{r.id, from, end}), append(owners, r)
				}
				if rows, from = rows+int(end-from), end; rows == d.o.batchRows {
					if err := d.leavePage(s, spans, owners); err != nil {
						return err
					}
					spans, owners, rows = spans[:0], owners[:0], 0
				}
			}
			from = f.from
		}
	}
	return d.leavePage(s, spans, owners)
}

func (d *distinct) leavePage(s *step, spans []span, owners []*run) error {
	if len(spans) == 0 {
		return nil
	}
	columns, err := d.o.frameRows.read(spans)
	if err != nil {
		return err
	}
	values := columns[d.args[0]]
	ids := make([]int32, 0, values.Len())
	for _, each := range spans {
		for range each.end - each.from {
			ids = append(ids, each.id)
		}
	}
	entries, err := d.values.find(ids, values)
	if err != nil {
		return err
	}
	for i, each := range spans {
		for number := each.from; number < each.end; number, entries = number+1, entries[1:] {
			if d.values.entries[entries[0]].number == number {
				d.left(s, owners[i], number)
				d.values.drop(entries[0])
			}
		}
	}
	return d.o.grewMidStep(values.Size())
}

func (d *distinct) schema() batch.Schema { return intFields(d.values.table.Name) }

func (d *distinct) save(ids []int32) ([]batch.Column, error) {
	return []batch.Column{ints(pick(d.counts, ids))}, nil
}

func (d *distinct) load(ids []int32, saved []batch.Column, _ int64) error {
	for row, id := range ids {
		d.counts[id], d.values.owners[id].spilled = saved[0].Ints[row], true
	}
	return nil
}

func (d *distinct) grow(keys int) {
	d.counts, d.values.owners = grown(d.counts, keys), grown(d.values.owners, keys)
}

func (d *distinct) release(ids []int32) error {
	spans := make([]span, len(ids))
	for i, id := range ids {
		d.counts[id], spans[i] = 0, span{id: id, end: d.o.heads.of[id].end}
	}
	return d.values.dropBefore(spans)
}

func (d *distinct) keep(ids []int32) {
	d.counts, d.values.owners = pick(d.counts, ids), pick(d.values.owners, ids)
}
