package state

import (
	"context"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
)

// Spec describes a table. All but Combine is a stored format.
//
// Rows are in the order of the Before columns, the hash of the Key columns, those columns,
// and the After columns. Together these identify a row, and a later one replaces it.
// The other columns are stored by name: a row that was stored without one has a null there.
type Spec struct {
	Name   string
	Schema batch.Schema
	// Key has the types and order of the input's Route.Key, and decides who owns a row.
	// A table with a Key and no Before has filters, so that looking up an absent key is cheap.
	Before, Key, After []int
	// Expiry, unless empty, names the column of times that DropBefore goes by. It has no nulls,
	// and either is one of those that identify a row, or never falls when a row is replaced.
	Expiry string
	// Combine, if set, makes rows partial: one replaces only what has been put since the last
	// spill, and a read gives every other too. Combine is called beside the operator, and returns a
	// row for each group of rows with one identity. groups counts from 0, in steps of at most one.
	Combine func(rows *batch.Batch, groups []int32) (*batch.Batch, error)
	// Shared is set if every instance has all the rows. Only the first's are checkpointed.
	Shared bool
	// Scratch keeps the table out of checkpoints and spills. Reads see its rows after Expose.
	Scratch bool
}

// Table is a sorted set of rows. Its methods are for the operator.
type Table struct {
	_ memory.Uncounted
	Spec
	store  *Store
	layout *layout
	// runs is oldest first, so the cold ones lead. It is replaced, never changed, as reads share it.
	runs       []run
	bytes      int64
	generation uint64
	// Rows that expire below floor are gone.
	floor int64
	// coldUntil is the highest expiry in a cold run, if there is one.
	coldUntil int64
	hasCold   bool
	// clearing counts the calls of Clear that are still in the queue.
	clearing int
	// pending has been put and is not in the queue; backfilled is the same for the open snapshot.
	pending, backfilled changes
	upkeep
}

type changes struct {
	list  []change
	bytes int64
}

type change struct {
	parts   iter.Seq[*batch.Batch]
	deleted bool
}

// Open adds a table, with the instance's share of what was saved under its name. Saved
// tables that are not opened in Plan.New are dropped.
func (s *Store) Open(spec Spec) *Table {
	t := &Table{Spec: spec, store: s, layout: newLayout(spec), floor: eventtime.None}
	t.settled = eventtime.None
	s.tables = append(s.tables, t)
	t.install(t.restore())
	return t
}

// Put adds or replaces rows, which must never change.
func (t *Table) Put(rows *batch.Batch) error { return t.put(rows, false) }

// Delete removes the rows with these identities. It also needs their Expiry, but no other column.
func (t *Table) Delete(rows *batch.Batch) error { return t.put(rows, true) }

func (t *Table) put(rows *batch.Batch, deleted bool) error {
	s := t.store
	if t.pending.add(s, rows, deleted); t.pending.bytes < s.ledger.BufferBytes()/2 || s.snapshot != nil && !t.Scratch {
		return s.err
	}
	err := s.waitUntil(func() bool { return !s.Backlogged() })
	t.flush()
	t.tidySoon()
	return err
}

// PutAll is Put for rows that are made later, beside the operator, from memory that it will not
// change. It costs the operator nothing, however many they are. Each part should be about a batch.
func (t *Table) PutAll(parts iter.Seq[*batch.Batch]) {
	t.pending.list = append(t.pending.list, change{parts: parts})
}

// Backfill is Put for a snapshot that is under way: the rows are as they were at its barrier. It never waits.
func (t *Table) Backfill(rows *batch.Batch) { t.backfill(rows, false) }

// BackfillAll is PutAll on the same terms.
func (t *Table) BackfillAll(parts iter.Seq[*batch.Batch]) {
	t.backfilled.list = append(t.backfilled.list, change{parts: parts})
}

// BackfillDelete is Delete on the same terms.
func (t *Table) BackfillDelete(rows *batch.Batch) { t.backfill(rows, true) }

func (t *Table) backfill(rows *batch.Batch, deleted bool) {
	if t.backfilled.add(t.store, rows, deleted); t.backfilled.bytes >= t.store.ledger.BufferBytes()/2 {
		t.flushBackfilled()
		t.store.proceed()
	}
}

func (c *changes) add(s *Store, rows *batch.Batch, deleted bool) {
	if rows == nil || rows.Len == 0 {
		return
	}
	// A small batch is mostly its columns' headers.
	const columnBytes = 200
	bytes := int64(rows.Size() + entryOverhead*rows.Len + columnBytes*len(rows.Columns))
	c.list, c.bytes = append(c.list, change{slices.Values([]*batch.Batch{rows}), deleted}), c.bytes+bytes
	s.buffered += bytes
}

// Backlogged reports whether rows are being put faster than they are written.
func (s *Store) Backlogged() bool { return s.backlog > 0 }

// DropBefore removes the rows whose Expiry is below a time, and any such that are put later.
func (t *Table) DropBefore(time int64) {
	if t.floor = max(t.floor, time); t.floor > t.nextExpiry && t.tidying == 0 {
		t.tidySoon()
	}
}

// Spilled reports whether a read may find anything.
func (t *Table) Spilled() bool { return t.hasCold && t.clearing == 0 && t.coldUntil >= t.floor }

// SpilledUntil returns the highest Expiry that a read may find, or eventtime.None.
func (t *Table) SpilledUntil() int64 {
	if !t.Spilled() {
		return eventtime.None
	}
	return t.coldUntil
}

// SpilledBytes is about the size on disk of what reads see.
func (t *Table) SpilledBytes() int64 { return sizeOf(t.cold()) }

// Expose returns once reads see all that has been put into a Scratch table.
func (t *Table) Expose() error { return t.store.expose(t) }

// Clear removes every row.
func (t *Table) Clear() {
	t.store.buffered -= t.pending.bytes
	t.pending = changes{}
	t.clearing++
	t.store.enqueue(t, func() {
		t.clearing--
		t.install(nil)
	})
}

func (t *Table) flush() {
	if len(t.pending.list) > 0 {
		t.store.enqueue(t, t.writing(t.pending, t.floor))
		t.pending = changes{}
	}
}

func (t *Table) flushBackfilled() {
	if s := t.store; len(t.backfilled.list) > 0 {
		s.queue = append(s.queue, t.writing(t.backfilled, s.snapshot.floors[t]))
		t.backfilled = changes{}
	}
}

// writing returns the step that adds changes as the newest runs.
func (t *Table) writing(c changes, floor int64) step {
	s := t.store
	s.backlog += c.bytes
	return func() {
		var added []run
		s.work(func(ctx context.Context) (err error) {
			added, err = t.write(ctx, c.list, floor)
			return err
		}, func() {
			s.buffered, s.backlog = s.buffered-c.bytes, s.backlog-c.bytes
			for i := range added {
				added[i].generation = t.generation
			}
			t.flushed += sizeOf(added)
			t.install(slices.Concat(t.runs, added))
		})
	}
}

// cool lets reads see all runs.
func (t *Table) cool() {
	runs := slices.Clone(t.runs)
	rows, _ := rowsIn(runs)
	for i := range runs {
		if _, deletions := rowsIn(runs[i : i+1]); !runs[i].cold && deletions > 0 {
			// What they delete pays for dropping it, as rows that expire do.
			t.expired += t.bytes / rows * deletions
		}
		runs[i].cold = true
	}
	if t.Combine != nil {
		t.generation++
	}
	t.install(runs)
}

// cold returns the runs that reads see.
func (t *Table) cold() []run {
	if !t.Spilled() {
		return nil
	}
	if warm := slices.IndexFunc(t.runs, func(r run) bool { return !r.cold }); warm >= 0 {
		return t.runs[:warm]
	}
	return t.runs
}

// install replaces the runs, and frees the files that they no longer have.
func (t *Table) install(runs []run) {
	old := t.runs
	t.store.hold(runs)
	t.runs, t.bytes, t.hasCold, t.coldUntil = runs, sizeOf(runs), false, eventtime.None
	for r, f := range filesOf(runs) {
		if r.cold {
			t.hasCold, t.coldUntil = true, max(t.coldUntil, f.lastExpiry())
		}
	}
	t.review()
	t.store.release(old)
}
