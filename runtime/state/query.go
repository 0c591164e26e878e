package state

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/keys"
)

// Query is some ranges of a table. Each range's rows come together and in order. The ranges
// come in their own order if the table has a Before, and otherwise in that of their keys' hashes.
type Query struct {
	// Ranges is how many there are.
	Ranges int
	// Equal has a row for each range, which fixes the first of the columns that identify a row.
	// It has all of the Key or none of it.
	Equal []batch.Column
	// From and To, unless nil, have each range's least and greatest value of the next column, an int or a time.
	From, To []int64
	// Hashes, unless nil, bounds keys.Hash of the Key, when Equal has just the Before.
	Hashes *Hashes
	// After, unless nil, is one row of the table. Only later ones are wanted.
	After *batch.Batch
	// Limit, unless 0, is the most rows that are wanted of each range.
	Limit int
}

// Hashes is those from First to Last.
type Hashes struct{ First, Last uint64 }

// Found is some of a query's rows, in memory of their own.
type Found struct {
	*batch.Batch
	// Range has the range of each row.
	Range []int32
}

// Cursor gives a query's rows in chunks. It holds only its place, so it needs no closing, and
// sees the rows after that place that a spill adds.
type Cursor struct {
	_ memory.Uncounted
	Query
	table *Table
	// left has the ranges that are not finished, each with its key's hash.
	left []entry
	// resume is the key at which the first of them goes on, and taken counts its rows so far.
	resume, after []byte
	taken         int
	started       bool
}

// Read starts a query, whose memory must not change while the cursor is in use.
func (t *Table) Read(q Query) *Cursor { return &Cursor{Query: q, table: t} }

// Scan reads the whole table.
func (t *Table) Scan() *Cursor { return t.Read(Query{Ranges: 1}) }

// Fetch reads the rows of some keys, from a table with no Before.
func (t *Table) Fetch(key []batch.Column, count int) *Cursor {
	return t.Read(Query{Ranges: count, Equal: key})
}

// Next returns about a batch of rows or fewer, or nil when there are no more. Partial rows with one identity come together.
func (c *Cursor) Next() (*Found, error) {
	t, runs := c.table, c.table.cold()
	if c.Ranges == 0 || len(runs) == 0 || c.started && len(c.left) == 0 {
		return nil, nil
	}
	var found *Found
	floor := t.floor
	t.store.hold(runs)
	err := t.store.await(func(ctx context.Context) (err error) {
		r := t.newReading(runs, floor)
		found, err = c.read(ctx, r)
		return cmp.Or(err, r.close())
	})
	t.store.release(runs)
	if err != nil || found.Len == 0 {
		return nil, err
	}
	return found, nil
}

// Each gives use all the remaining chunks, and stops at the first error.
func (c *Cursor) Each(use func(*Found) error) error {
	for {
		found, err := c.Next()
		if found == nil {
			return err
		}
		if err := use(found); err != nil {
			return err
		}
	}
}

// Skip leaves out the remaining rows of the range that the last row was of.
func (c *Cursor) Skip(position int32) {
	if len(c.left) > 0 && c.left[0].at == uint32(position) {
		c.endRange()
	}
}

func (c *Cursor) endRange() { c.left, c.resume, c.taken = c.left[1:], c.resume[:0], 0 }

func (c *Cursor) hasKey() bool {
	return c.Hashes == nil && len(c.Equal) >= len(c.table.Before)+len(c.table.Key)
}

func (c *Cursor) start() {
	l := c.table.layout
	c.started, c.left = true, make([]entry, c.Ranges)
	var hashes []uint64
	if c.hasKey() {
		hashes = keys.Hash(nil, c.Equal[len(l.before):][:len(l.key)], c.Ranges)
	}
	for i := range c.left {
		if c.left[i].at = uint32(i); hashes != nil {
			c.left[i].word = hashes[i]
		}
	}
	if l.byHash() {
		sortByWord(c.left, make([]entry, len(c.left)))
	}
	if c.After != nil {
		c.after = append(l.appendKey(nil, c.After.Columns, 0, l.hashes(nil, c.After)[0]), 0)
	}
}

func (c *Cursor) read(ctx context.Context, r *reading) (*Found, error) {
	if !c.started {
		c.start()
	}
	const probedAtOnce = 1 << 13
	out := &chunk{decoder: c.table.layout.newDecoder(), room: c.table.store.chunkBytes(), most: c.table.store.Instance.BatchRows}
	var from, until []byte
	for len(c.left) > 0 {
		window := c.left[:min(len(c.left), probedAtOnce)]
		likely, err := c.probe(ctx, r, window)
		if err != nil {
			return nil, err
		}
		for i, wanted := range window {
			if likely.inAny(i) {
				from, until = c.bounds(from, until, wanted)
				r.seek(ctx, from, until, func(run int) bool { return likely.in(run, i) })
				if finished := c.take(ctx, r, out, int32(wanted.at)); !finished || r.err != nil {
					return &Found{out.rows, out.ranges}, r.err
				}
			}
			c.endRange()
		}
	}
	return &Found{out.rows, out.ranges}, nil
}

// chunk is a Found that is being filled.
type chunk struct {
	*decoder
	ranges     []int32
	room, most int
}

// take adds the rows of one range, and reports whether they all fitted.
func (c *Cursor) take(ctx context.Context, r *reading, out *chunk, position int32) (finished bool) {
	for r.next(ctx) {
		if r.fresh && c.Limit > 0 && c.taken >= c.Limit {
			break
		}
		if r.fresh && out.rows.Len > 0 && (out.room <= 0 || out.rows.Len >= out.most) {
			return false
		}
		// It goes on just after this key, not at the next, since a spill may add rows between them.
		if c.resume = append(append(c.resume[:0], r.key...), 0); !isDeleted(r.value) {
			out.add(r.key, r.value)
			out.ranges, out.room = append(out.ranges, position), out.room-len(r.key)-len(r.value)
			c.taken++
		}
	}
	return true
}

func (s *Store) chunkBytes() int { return min(s.WorkBytes()/4, 1<<20) }

// bounds returns a range's first key, and the first that is past it.
func (c *Cursor) bounds(from, until []byte, wanted entry) (_, _ []byte) {
	from = append(from[:0], rowEntry)
	row, before := int(wanted.at), min(len(c.table.Before), len(c.Equal))
	for i := range c.Equal[:before] {
		from = c.Equal[i].AppendSortable(from, row)
	}
	if c.hasKey() {
		from = binary.BigEndian.AppendUint64(from, wanted.word)
	}
	for i := before; i < len(c.Equal); i++ {
		from = c.Equal[i].AppendSortable(from, row)
	}
	until = append(until[:0], from...)
	if c.Hashes != nil {
		from, until = binary.BigEndian.AppendUint64(from, c.Hashes.First), binary.BigEndian.AppendUint64(until, c.Hashes.Last)
	}
	if c.From != nil {
		from = (&batch.Column{Type: batch.Int, Ints: c.From}).AppendSortable(from, row)
	}
	if c.To != nil {
		until = (&batch.Column{Type: batch.Int, Ints: c.To}).AppendSortable(until, row)
	}
	for until[len(until)-1] == math.MaxUint8 {
		until = until[:len(until)-1]
	}
	until[len(until)-1]++
	return append(from[:0], slices.MaxFunc([][]byte{from, c.resume, c.after}, bytes.Compare)...), until
}

// matches has a bit for each run and each range that the run may have rows of. It is nil if any may.
type matches [][]uint64

func (m matches) in(run, position int) bool {
	return m == nil || m[run][position/64]>>(position%64)&1 != 0
}

// inAny goes by one more set of bits, after the runs'.
func (m matches) inAny(position int) bool { return m.in(len(m)-1, position) }

// probe asks the runs' filters about some ranges, which are in the order of their hashes.
func (c *Cursor) probe(ctx context.Context, r *reading, ranges []entry) (matches, error) {
	if !c.table.layout.byHash() || !c.hasKey() {
		return nil, nil
	}
	m := make(matches, len(r.runs)+1)
	for i := range m {
		m[i] = make([]uint64, len(ranges)/64+1)
	}
	for i := range r.runs {
		set := m[i]
		for _, f := range r.runs[i].files {
			from := sort.Search(len(ranges), func(at int) bool { return ranges[at].word >= hashOf(f.first) })
			count := sort.Search(len(ranges)-from, func(at int) bool { return ranges[from+at].word > hashOf(f.last) })
			if count == 0 {
				continue
			}
			known, err := r.filterOf(ctx, f, &r.runs[i])
			if err != nil {
				return nil, err
			}
			known.mark(set, from, ranges[from:from+count])
		}
		for word, bits := range set {
			m[len(r.runs)][word] |= bits
		}
	}
	return m, nil
}
