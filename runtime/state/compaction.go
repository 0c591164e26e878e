package state

import (
	"cmp"
	"context"
	"slices"
)

// compaction merges adjacent runs into one, which stands before them. It goes in the order of
// their keys, so at any time the output has the rows below some key, and the inputs have the rest.
type compaction struct {
	rows int64
	// oldest is set if no other run can have rows that the inputs delete.
	oldest bool
}

// tidySoon has expired files dropped, and the runs compacted, once all that is in the queue is done.
func (t *Table) tidySoon() {
	floor := t.floor
	t.tidying++
	t.store.enqueue(t, func() {
		t.tidying--
		// A floor that has risen meanwhile may not rise again.
		if t.tidy(floor); t.floor > floor {
			t.store.next(func() { t.DropBefore(t.floor) })
		}
	})
}

func (t *Table) tidy(floor int64) {
	if floor > t.settled {
		t.dropExpired(floor)
	}
	t.compact()
}

func (t *Table) dropExpired(floor int64) {
	before := t.expiredIn(t.runs, t.settled)
	t.expired, t.settled = t.expired+t.expiredIn(t.runs, floor)-before, floor
	runs := slices.Clone(t.runs)
	for i, r := range runs {
		runs[i] = r.keeping(func(f *file) bool { return f.lastExpiry() >= floor })
	}
	t.install(slices.DeleteFunc(runs, func(r run) bool { return len(r.files) == 0 && r.merge == nil }))
}

// compact writes one more file of the cheapest compaction, and comes back for the next.
func (t *Table) compact() {
	const leastStep = 8 << 10
	s, allowance := t.store, t.allowance()
	if allowance <= 0 {
		return
	}
	chosen, found := t.choose()
	if !found {
		return
	}
	if t.runs[chosen.first].merge == nil {
		chosen.end++
		t.begin(chosen)
	}
	output, inputs, floor := t.runs[chosen.first], t.runs[chosen.first+1:chosen.end], t.settled
	var made []*file
	var rest []byte
	s.work(func(ctx context.Context) (err error) {
		made, rest, err = t.mergeSome(ctx, inputs, output.merge, floor, min(max(allowance, leastStep), s.fileBytes()))
		return err
	}, func() {
		s.Activity.Compactions++
		t.compacted += sizeOf([]run{{files: made}})
		output.files = slices.Concat(output.files, made)
		t.install(slices.Concat(t.runs[:chosen.first], remainder(output, inputs, rest), t.runs[chosen.end:]))
		// An operator that waits for the queue goes first, and has the compaction carried on after it.
		if !t.exposing || len(t.runs) > mostRuns {
			s.next(t.compact)
		}
	})
}

// begin adds an empty output at the start of a span, and so moves its inputs up by one.
func (t *Table) begin(s span) {
	first, output := t.runs[s.first], t.newRun(nil)
	output.cold, output.generation, output.merge = first.cold, first.generation, &compaction{}
	output.merge.oldest = s.first == 0 || t.Combine != nil && t.runs[s.first-1].generation != first.generation
	runs := slices.Insert(slices.Clone(t.runs), s.first, output)
	output.merge.rows, _ = rowsIn(runs[s.first:s.end])
	for i := s.first; i < s.end; i++ {
		runs[i].merge = output.merge
	}
	t.runs = runs
}

// remainder returns a compaction's runs once it has got as far as a key, which is nil at the end.
func remainder(output run, inputs []run, rest []byte) []run {
	if rest == nil {
		if output.merge = nil; len(output.files) == 0 {
			return nil
		}
		return []run{output}
	}
	runs := []run{output}
	for _, input := range inputs {
		runs = append(runs, input.startingAt(rest))
	}
	return runs
}

// mergeSome writes the first rows of some runs as a file of about this size, and returns the key that follows.
func (t *Table) mergeSome(ctx context.Context, inputs []run, merge *compaction, floor, size int64) (made []*file, rest []byte, err error) {
	r, w := t.newReading(inputs, floor), t.newWriter(merge.rows)
	var partials combiner
	r.seek(ctx, []byte{rowEntry}, nil, func(int) bool { return true })
	for count := 1; err == nil && r.next(ctx); count++ {
		if r.fresh && partials.full(t.store) {
			err = partials.drain(w)
		}
		if r.fresh && w.size() >= size {
			rest = slices.Clone(r.key)
			break
		}
		switch {
		case merge.oldest && isDeleted(r.value):
		case t.Combine != nil:
			partials.add(r.key, r.value)
		default:
			w.add(r.key, r.value)
		}
		if count%checkEvery == 0 {
			err = cmp.Or(err, ctx.Err())
		}
	}
	if err == nil {
		err = partials.drain(w)
	}
	err = cmp.Or(err, r.close())
	made, failed := w.finish(nil)
	return made, rest, cmp.Or(err, failed)
}
