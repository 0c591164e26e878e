// Package timeorder holds rows until the watermark has passed them, and then gives them out in
// order of event time, so that each key's rows come in that order too. Rows of one time come in
// the order of batch.BreakTie. It is the same order whether, and whenever, they spill.
package timeorder

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// Spec describes a Buffer. All of it is a stored format, but columns outside Key and By may come and go.
type Spec struct {
	// Name is that of its table in the store.
	Name   string
	Schema batch.Schema
	// Key is the input's Route.Key.
	Key []int
	// By orders the rows of one time, ahead of batch.BreakTie.
	By []Order
	// LastFirst puts rows that By leaves tied in falling order of position.
	LastFirst bool
	// Places is set if chunks are to say where their rows were read.
	Places bool
}

// Buffer holds the rows of one input, in memory and in a table of the store. Its
// owner calls Save from its Snapshot and Spill from its Spill, and counts it in its StateBytes.
type Buffer struct {
	layout
	store     *state.Store
	table     *state.Table
	batchRows int
	// floor is a time before which every row has been given out.
	floor   int64
	recent  recent
	spilled spilled
}

// Open returns a buffer with the instance's share of the rows that were saved. Call it in Plan.New.
func Open(store *state.Store, spec Spec) (*Buffer, error) {
	b := &Buffer{layout: layout{spec}, store: store, batchRows: store.Instance.BatchRows, floor: eventtime.None}
	b.table, b.recent = store.Open(b.tableSpec()), newRecent(spec.Schema)
	return b, b.readAhead()
}

// Add copies some rows of a batch. None may be behind a watermark that Next has been given.
func (b *Buffer) Add(from *batch.Batch, rows []int32) {
	if len(rows) == 0 {
		return
	}
	r, serial := &b.recent, b.store.Serials(len(rows))
	first := r.Len
	r.appendRows(from, rows)
	for i, row := range rows {
		r.serials = append(r.serials, serial+int64(i))
		r.enqueue(int32(first + i))
		if b.Places {
			r.Places = append(r.Places, held.PlaceOf(from, int(row)))
		}
	}
}

// Earliest returns the time of the first row that waits, or eventtime.End. It reads nothing.
func (b *Buffer) Earliest() int64 { return min(b.recent.earliest(), b.spilled.earliest) }

// Awaits returns the lowest watermark at which a row is due, or eventtime.End.
func (b *Buffer) Awaits() int64 { return eventtime.Add(b.Earliest(), 1) }

// Next gives out the next rows that are before a watermark, or nil if there are none. They are
// at most a batch, and about held.ChunkBytes. The buffer may spill between two calls, but
// nothing else may be done with it until it has returned nil.
func (b *Buffer) Next(watermark int64) (chunk *Chunk, err error) {
	switch {
	case b.spilled.earliest < watermark:
		if chunk, err = b.nextMerged(watermark); err != nil {
			return nil, err
		}
	case b.recent.earliest() < watermark:
		rows := b.nextRecent(watermark)
		chunk = b.recent.take(rows)
		b.recent.pass(len(rows))
	default:
		b.settle(watermark)
		return nil, nil
	}
	b.dropBefore(chunk.Times[chunk.Len-1])
	return chunk, nil
}

// settle frees what has been given out, once that is all that a watermark has passed.
func (b *Buffer) settle(watermark int64) {
	b.dropBefore(watermark)
	b.recent.given, b.spilled.given = noRow, nil
	if held.Sparse(b.recent.Len, b.InMemory(), b.batchRows) {
		b.recent.keep(b.recent.from(0, b.floor))
	}
}

func (b *Buffer) dropBefore(time int64) {
	b.floor = max(b.floor, time)
	b.table.DropBefore(b.floor)
}

// nextRecent lists the next chunk of the rows in memory, and leaves them there.
func (b *Buffer) nextRecent(watermark int64) []int32 {
	r := &b.recent
	for r.ready() < b.batchRows && r.queued() < watermark {
		b.sort(r.Batch, r.dequeueEarliest())
	}
	rows := r.due[r.passed:][:min(r.ready(), b.batchRows)]
	return rows[:held.Fit(r.Columns, rows)]
}

// InMemory returns how many of the rows that wait have not spilled.
func (b *Buffer) InMemory() int { return b.recent.waiting() }

// Prune lets choose pick which of those rows go on waiting. It may reorder and reuse the list.
func (b *Buffer) Prune(choose func(rows *batch.Batch, waiting []int32) (kept []int32)) error {
	r := &b.recent
	kept := choose(r.Batch, r.from(0, b.floor))
	if len(kept) == r.waiting() {
		return nil
	}
	slices.Sort(kept)
	// A restore must not bring back a row that has been dealt with.
	var unwanted []int32
	left := kept
	for row := range int32(r.saved) {
		if len(left) > 0 && left[0] == row {
			left = left[1:]
		} else if r.Times[row] >= b.floor {
			unwanted = append(unwanted, row)
		}
	}
	for rows := range held.Chunks(r.Columns, unwanted, b.batchRows) {
		if err := b.table.Delete(b.encode(&r.numbered, rows)); err != nil {
			return err
		}
	}
	r.keep(kept)
	return nil
}

// Save puts the rows that have come since the last time, and still wait. It copies nothing.
func (b *Buffer) Save() {
	r := &b.recent
	first, floor := r.saved, b.floor
	if r.saved = r.Len; first == r.Len || r.waiting() == 0 {
		return
	}
	frozen, layout, most := r.freeze(), b.layout, b.batchRows
	b.table.PutAll(func(yield func(*batch.Batch) bool) {
		for rows := range held.Chunks(frozen.Columns, frozen.from(first, floor), most) {
			if !yield(layout.encode(frozen, rows)) {
				return
			}
		}
	})
}

// Spill saves the rows, and lets go of their memory.
func (b *Buffer) Spill() {
	b.Save()
	b.spilled = spilled{earliest: b.Earliest(), given: b.spilled.given}
	if given := b.recent.given; given != noRow {
		b.spilled.given = b.encode(&b.recent.numbered, []int32{given})
	}
	b.recent = newRecent(b.Schema)
}
