package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operators/held"
)

// side has the rows of one input that came since the last spill, in the order that they came.
// Dead ones stay until the next compaction, where no search reaches them.
type side struct {
	rows *batch.Batch
	// width is that of the widest of them.
	width int
	// The forest has a node for each of rows, under the same number. Rows beyond
	// its last are guests: read from the store for a moment, to be paired like any other.
	treap.Forest[treap.Point]
	serials []int64
	// resolved is set for a row of an interval join that has matched, and for one whose session has closed.
	resolved []bool
	// With fixed windows, firstVisits and lastVisits have the times of the first and last bucket that a row is in time for.
	firstVisits, lastVisits []int64
	// With windows and a condition, matchedAt has the time of the last bucket in which each row has matched.
	matchedAt []int64

	// The rows below saved have been put in the store. revoked lists those that must be deleted there.
	saved   int32
	revoked []int32
	// lent is set once the store may be reading the arrays, which must then not be reused.
	lent bool
	life
}

// life says when a side's rows die.
type life struct {
	// Those that expire below floor are dead.
	floor int64
	// byBucket is set if a row expires with its last bucket, rather than by its time.
	byBucket bool
	// untilResolved is set if a resolved row is dead.
	untilResolved bool
}

func newSide(schema batch.Schema, of life) side {
	s := side{rows: newStore(schema), Forest: treap.New[treap.Point](), serials: []int64{absent: 0}, resolved: []bool{absent: false}, saved: absent + 1, life: of}
	if of.byBucket {
		s.firstVisits, s.lastVisits = []int64{absent: eventtime.None}, []int64{absent: eventtime.None}
	}
	return s
}

// add copies rows, and returns where the first now is. The caller then gives each its node, in order.
func (s *side) add(from *batch.Batch, rows []int32, serial int64) (first int32) {
	first = s.copyValues(from, rows)
	s.serials = slices.Grow(s.serials, len(rows))
	for i := range rows {
		s.serials = append(s.serials, serial+int64(i))
	}
	return first
}

func (s *side) copyValues(from *batch.Batch, rows []int32) (first int32) {
	first = int32(s.rows.Len)
	held.Append(s.rows, from, rows)
	s.resolved, s.width = append(s.resolved, make([]bool, len(rows))...), max(s.width, widthOf(from))
	return first
}

// reserve makes room for a batch by doubling the arrays that are full. Left to append, which
// grows them by a quarter, a side that never shrinks would spend most of its time being copied.
func (s *side) reserve(rows *batch.Batch) {
	for i := range s.rows.Columns {
		column, added := &s.rows.Columns[i], &rows.Columns[i]
		column.Ints, column.Floats, column.Wides = doubled(column.Ints, len(added.Ints)), doubled(column.Floats, len(added.Floats)), doubled(column.Wides, len(added.Wides))
		if column.Offsets = doubled(column.Offsets, len(added.Offsets)); column.Type.Layout() == batch.InBytes {
			column.Bytes = doubled(column.Bytes, added.Size())
		}
	}
	s.rows.Times, s.serials, s.Nodes = doubled(s.rows.Times, rows.Len), doubled(s.serials, rows.Len), doubled(s.Nodes, rows.Len)
}

func doubled[T any](values []T, more int) []T {
	if len(values)+more <= cap(values) {
		return values
	}
	return append(make([]T, 0, 2*len(values)+more), values...)
}

// span is the rows from first up to end.
type span struct{ first, end int32 }

// host adds rows of the side's table as guests.
func (s *side) host(stored *batch.Batch) span {
	values, extra := stored.Columns[:len(s.rows.Columns)], stored.Columns[len(s.rows.Columns):]
	first := s.copyValues(&batch.Batch{Len: stored.Len, Columns: values, Times: extra[timeColumn].Ints}, held.All(stored))
	if s.serials = append(s.serials, extra[serialColumn].Ints...); s.byBucket {
		s.firstVisits, s.lastVisits = append(s.firstVisits, extra[firstVisitColumn].Ints...), append(s.lastVisits, extra[lastVisitColumn].Ints...)
	}
	return span{first, int32(s.rows.Len)}
}

// dismiss drops the guests.
func (s *side) dismiss() { s.truncate(len(s.Nodes)) }

func (s *side) truncate(rows int) {
	for i := range s.rows.Columns {
		s.rows.Columns[i].Truncate(rows)
	}
	s.rows.Len, s.rows.Times, s.serials, s.resolved = rows, s.rows.Times[:rows], s.serials[:rows], s.resolved[:rows]
	if s.matchedAt = s.matchedAt[:min(rows, len(s.matchedAt))]; s.byBucket {
		s.firstVisits, s.lastVisits = s.firstVisits[:rows], s.lastVisits[:rows]
	}
}

// asStored returns the rows in the layout of the side's table, as they are now and without copying them.
func (s *side) asStored() *batch.Batch {
	columns := append(held.Freeze(s.rows.Columns), timeValues(s.rows.Times), batch.Column{Type: batch.Int, Ints: s.serials})
	if s.byBucket {
		columns = append(columns, timeValues(s.firstVisits), timeValues(s.lastVisits))
	}
	return &batch.Batch{Len: s.rows.Len, Columns: columns}
}

func timeValues(times []int64) batch.Column { return batch.Column{Type: batch.Timestamp, Ints: times} }

func (s *side) alive(row int32) bool {
	expiries := s.rows.Times
	if s.byBucket {
		expiries = s.lastVisits
	}
	return expiries[row] >= s.floor && (!s.untilResolved || !s.resolved[row])
}

// aboutAlive estimates from a sample how many rows are alive, which spares them a queue by expiry.
func (s *side) aboutAlive() int { return aboutAlive(s.rows, s.alive) }

func aboutAlive(store *batch.Batch, isAlive func(row int32) bool) int {
	const sampled, goldenRatio = 32, 0x9e3779b9
	count, alive := store.Len-1, 0
	for i := uint32(0); i < sampled && count > 0; i++ {
		if isAlive(absent + 1 + int32(uint64(i*goldenRatio)*uint64(count)>>32)) {
			alive++
		}
	}
	return count * alive / sampled
}

// compact drops the dead rows and the forest. It returns the keys of those that stay, for replant.
func (s *side) compact(schema batch.Schema) (keys []int32) {
	kept := make([]int32, 0, s.aboutAlive()*9/8)
	keys = make([]int32, 0, cap(kept))
	for row := absent + 1; int(row) < s.rows.Len; row++ {
		if s.alive(row) {
			kept, keys = append(kept, row), append(keys, s.Nodes[row].Key)
		}
	}
	old, values := *s, s.rows.Take(kept)
	if s.lent || 4*len(s.Nodes) <= cap(s.Nodes) {
		*s = newSide(schema, s.life)
	} else {
		s.Clear()
		s.dismiss()
		s.width = 0
	}
	held.Append(s.rows, values, held.All(values))
	saved, _ := slices.BinarySearch(kept, old.saved)
	s.saved, s.width = absent+1+int32(saved), widthOf(values)
	// Rows only move down, so the arrays may be the old ones.
	if s.serials, s.resolved = held.AppendPicked(s.serials, old.serials, kept), held.AppendPicked(s.resolved, old.resolved, kept); s.byBucket {
		s.firstVisits, s.lastVisits = held.AppendPicked(s.firstVisits, old.firstVisits, kept), held.AppendPicked(s.lastVisits, old.lastVisits, kept)
	}
	return keys
}

// replant gives each row a node again, under its key's new number.
func (s *side) replant(keys, renumbered []int32, keyCount int) {
	s.Grow(keyCount)
	for i, key := range keys {
		s.Insert(renumbered[key], s.rows.Times[int(absent)+1+i], treap.Point{})
	}
}
