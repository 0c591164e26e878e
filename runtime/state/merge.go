package state

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/cockroachdb/pebble/v2/sstable/block"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/keys"
)

// reading merges some of a table's runs, beside the task. It gives each row's newest entry, or in a
// table of partial rows that of each generation. Rows that have expired or are others' are left out.
type reading struct {
	table *Table
	runs  []run
	floor int64
	pool  block.BufferPool
	heads []head
	// heap has the heads that are within the range, with the lowest key and the newest run on top.
	heap []*head
	// until ends the range, unless it is empty.
	until []byte
	// key and value are the current entry, and fresh says whether the one before had another key.
	key, value []byte
	fresh      bool
	generation uint64
	// given is set once the top of the heap has been looked at.
	given bool
	err   error
}

// head is a reading's place in one run.
type head struct {
	*run
	age, file int
	entries   *entries
	// waiting is set while it stands before the file numbered ahead, and key is only that file's bound.
	waiting bool
	ahead   int
	// passed is a key that no entry before the current one has reached.
	passed     []byte
	key, value []byte
	translated []byte
	scratch    []batch.Column
}

func (t *Table) newReading(runs []run, floor int64) *reading {
	r := &reading{table: t, runs: runs, floor: floor, heads: make([]head, len(runs))}
	r.pool.Init(4 * len(runs))
	for i := range runs {
		r.heads[i] = head{run: &runs[i], age: len(runs) - i}
	}
	return r
}

func (r *reading) close() error {
	for i := range r.heads {
		r.leaveFile(&r.heads[i])
	}
	r.pool.Release()
	return r.err
}

func (r *reading) leaveFile(h *head) {
	if h.entries != nil {
		r.err, h.entries = cmp.Or(r.err, h.entries.close()), nil
	}
}

// seek starts on the keys from one up to another, in the runs that are wanted.
func (r *reading) seek(ctx context.Context, from, until []byte, wanted func(run int) bool) {
	r.heap, r.until, r.key, r.given = r.heap[:0], until, r.key[:0], false
	for i := range r.heads {
		if h := &r.heads[i]; wanted(i) && r.place(ctx, h, from) {
			r.heap = append(r.heap, h)
		}
	}
	slices.SortFunc(r.heap, compareHeads)
}

func compareHeads(a, b *head) int {
	if order := bytes.Compare(a.key, b.key); order != 0 {
		return order
	}
	return a.age - b.age
}

// place reports whether a run has an entry in the range.
func (r *reading) place(ctx context.Context, h *head, from []byte) bool {
	if bytes.Compare(from, h.from) < 0 {
		from = h.from
	}
	if !r.within(from) {
		return false
	}
	file := sort.Search(len(h.files), func(i int) bool { return h.files[i].reaches(from) })
	// Runs in the order of a time mostly follow one another, and a read ends before it gets to most.
	if h.waiting = file < len(h.files) && bytes.Compare(from, h.files[file].first) <= 0; h.waiting {
		h.key, h.ahead = h.files[file].first, file
		return r.within(h.key)
	}
	return r.enter(ctx, h, file, from)
}

// enter goes to the first entry at or after a key, in this file or a later one.
func (r *reading) enter(ctx context.Context, h *head, file int, from []byte) bool {
	for ; file < len(h.files) && r.err == nil && r.within(h.files[file].first); file++ {
		if h.entries == nil || h.file != file {
			if r.leaveFile(h); r.err != nil {
				return false
			}
			h.file, h.scratch, h.passed = file, nil, h.passed[:0]
			if h.entries, r.err = h.files[file].open(ctx, r.table.layout, &r.pool); r.err != nil {
				return false
			}
		}
		onward := len(h.passed) > 0 && bytes.Compare(from, h.passed) >= 0
		if h.passed = append(h.passed[:0], r.until...); h.entries.seek(from, onward) && h.entries.key[0] == rowEntry {
			return r.arrive(h)
		}
		r.leaveFile(h)
	}
	return false
}

func (r *reading) within(key []byte) bool {
	return len(r.until) == 0 || bytes.Compare(key, r.until) < 0
}

func (r *reading) arrive(h *head) bool {
	h.key, h.value = h.entries.key, h.entries.value
	// No later row is the run's.
	if h.lastGroup < keys.Groups-1 && r.table.layout.byHash() && groupOf(h.value) > h.lastGroup {
		return false
	}
	return r.within(h.key)
}

func (r *reading) advance(ctx context.Context, h *head) bool {
	if h.waiting {
		h.waiting = false
		return r.enter(ctx, h, h.ahead, h.key)
	}
	if h.entries.next() && h.entries.key[0] == rowEntry {
		return r.arrive(h)
	}
	r.leaveFile(h)
	return r.enter(ctx, h, h.file+1, []byte{rowEntry})
}

// next moves to the next entry, which may be a deletion, and reports whether there is one.
func (r *reading) next(ctx context.Context) bool {
	r.fresh = false
	for skipped := 1; ; skipped++ {
		if r.given {
			r.pop(ctx)
		}
		if skipped%checkEvery == 0 {
			r.err = cmp.Or(r.err, ctx.Err())
		}
		if r.given = len(r.heap) > 0 && r.err == nil; !r.given {
			return false
		}
		h := r.heap[0]
		if h.waiting {
			continue
		}
		if group := groupOf(h.value); group < h.firstGroup || group > h.lastGroup {
			continue
		}
		if !bytes.Equal(h.key, r.key) {
			r.key, r.fresh = append(r.key[:0], h.key...), true
		} else if h.generation == r.generation {
			continue
		}
		r.generation = h.generation
		if expiry, values := r.table.layout.split(h.key, h.value); expiry >= max(r.floor, h.floor) {
			r.value = h.translate(values)
			return true
		}
	}
}

// checkEvery is how many entries are gone through between two looks at whether the task has stopped.
const checkEvery = 1 << 14

func (h *head) translate(values int) []byte {
	t := h.entries.translation
	if t == nil || isDeleted(h.value) {
		return h.value
	}
	if h.scratch == nil {
		h.scratch = batch.New(t.schema).Columns
	}
	h.translated = t.apply(h.translated, h.value, values, h.scratch)
	return h.translated
}

// pop moves the top head on.
func (r *reading) pop(ctx context.Context) {
	moved := r.heap[0]
	if !r.advance(ctx, moved) {
		last := len(r.heap) - 1
		if moved, r.heap = r.heap[last], r.heap[:last]; last == 0 {
			return
		}
	}
	heap, at := r.heap, 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && compareHeads(heap[child+1], heap[child]) < 0 {
			child++
		}
		if compareHeads(moved, heap[child]) < 0 {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = moved
}
