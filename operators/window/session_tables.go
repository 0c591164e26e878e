package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/state"
)

// sessionTables is a stored format. Each table's rows start with the key.
type sessionTables struct {
	// pieces has sessions, or parts of them that may overlap. It goes on with the columns below.
	pieces *state.Table
	// index has a time and an id for each piece that has yet to fire or may have items to delete, in the
	// order of those times. None is after its piece's deadline. With revisions the piece's start follows.
	index *state.Table
	// changed has the same for the pieces that await an early result.
	changed *state.Table
}

// The columns of a piece, counted from the end of its key. The aggregates' state follows.
const (
	// placeColumn orders a key's pieces. It is the start, or with revisions its negative: those
	// pieces never overlap, and a row looks for the last that start before it is over.
	placeColumn = iota
	idColumn
	endColumn
	// leadColumn is how long before the end its time in the index is, or null if it has none.
	leadColumn
	// historyColumn is the first of three that are there only with revisions: whether it has fired, whether
	// it has changed since its last result, and a list with the start, end and revision of each result that stands.
	historyColumn
)

// piece is what must be known of a stored row to replace or delete it. An id of 0 means that there is none.
type piece struct{ id, start, due int64 }

const unindexed = eventtime.None

func (s *spec) ownColumns() batch.Schema {
	own := batch.Schema{{Name: "place", Type: batch.Int}, {Name: "id", Type: batch.Int}, {Name: "end", Type: batch.Int}, {Name: "lead", Type: batch.Int}}
	if s.revised() {
		own = append(own, batch.Schema{{Name: "fired", Type: batch.Bool}, {Name: "changed", Type: batch.Bool}, {Name: "shown", Type: batch.ListOf(batch.Int)}}...)
	}
	return own
}

// openSessionTables opens those for items too.
func (c *core) openSessionTables() sessionTables {
	store, key, width := c.store, c.storedKey(), len(c.key)
	var positions []int
	for i := range key {
		positions = append(positions, i)
	}
	entry := slices.Concat(key, batch.Schema{{Name: "due", Type: batch.Int}, {Name: "id", Type: batch.Int}})
	if c.revised() {
		entry = append(entry, batch.Field{Name: "start", Type: batch.Int})
	}
	owner := slices.Concat(key, batch.Schema{{Name: "slot", Type: batch.Int}})
	c.results.items = c.stored.OpenItems(store, state.Spec{Name: "session items", Schema: owner, Key: positions, After: []int{width}})
	return sessionTables{
		pieces: store.Open(state.Spec{
			Name: "session pieces", Schema: slices.Concat(key, c.ownColumns(), c.stored.Schema()),
			Key: positions, After: []int{width + placeColumn, width + idColumn}, Expiry: "end",
		}),
		index:   store.Open(state.Spec{Name: "due sessions", Schema: entry, Before: []int{width}, Key: positions, After: []int{width + idColumn}, Expiry: "due"}),
		changed: store.Open(state.Spec{Name: "changed sessions", Schema: entry, Key: positions, After: []int{width + idColumn}}),
	}
}

// place turns a start into a place, and back.
func (s *spec) place(start int64) int64 {
	if s.revised() {
		return -start
	}
	return start
}

// pieceRows returns the stored form of some sessions.
func (r *resident) pieceRows(of *spec, form *aggregate.Stored, numbers []int32) *batch.Batch {
	places, ids, ends := make([]int64, len(numbers)), make([]int64, len(numbers)), make([]int64, len(numbers))
	leads := intColumn(make([]int64, 0, len(numbers)))
	for i, number := range numbers {
		stored := &r.saved[number]
		places[i], ids[i], ends[i] = of.place(stored.start), stored.id, r.Nodes[number].End
		if stored.due == unindexed {
			leads.AppendNull()
		} else {
			leads.AppendInt(ends[i] - stored.due)
		}
	}
	columns := append(r.keysOf(numbers), intColumn(places), intColumn(ids), intColumn(ends), leads)
	if of.revised() {
		columns = append(columns, r.historyColumns(numbers)...)
	}
	return &batch.Batch{Len: len(numbers), Columns: append(columns, form.Save(r.states, numbers)...)}
}

// entryRows returns the rows that some sessions have in the index, or among the changed.
func (r *resident) entryRows(of *spec, numbers []int32) *batch.Batch {
	times, ids, starts := make([]int64, len(numbers)), make([]int64, len(numbers)), make([]int64, len(numbers))
	for i, number := range numbers {
		times[i], ids[i], starts[i] = r.saved[number].due, r.saved[number].id, r.saved[number].start
	}
	columns := append(r.keysOf(numbers), intColumn(times), intColumn(ids))
	if of.revised() {
		columns = append(columns, intColumn(starts))
	}
	return &batch.Batch{Len: len(numbers), Columns: columns}
}

func (r *resident) keysOf(numbers []int32) []batch.Column {
	ids := make([]int32, len(numbers))
	for i, number := range numbers {
		ids[i] = r.Nodes[number].Key
	}
	return takeRows(r.keys.Keys(), ids)
}

func (r *resident) historyColumns(numbers []int32) []batch.Column {
	fired, changed, standing := batch.Column{Type: batch.Bool}, batch.Column{Type: batch.Bool}, batch.Column{Type: batch.ListOf(batch.Int)}
	list := intColumn(nil)
	for _, number := range numbers {
		story := &r.histories[number]
		fired.AppendBool(story.fired)
		changed.AppendBool(story.changed)
		list.Ints = list.Ints[:0]
		for _, result := range story.shown {
			list.Ints = append(list.Ints, result.start, result.end, result.revision)
		}
		standing.AppendList(&list)
	}
	return []batch.Column{fired, changed, standing}
}

// pieceAt reads the columns that follow a key.
func (s *spec) pieceAt(own []batch.Column, row int) piece {
	stored := piece{own[idColumn].Ints[row], s.place(own[placeColumn].Ints[row]), unindexed}
	if leads := &own[leadColumn]; !leads.IsNull(row) {
		stored.due = own[endColumn].Ints[row] - leads.Ints[row]
	}
	return stored
}

// historyAt undoes historyColumns.
func historyAt(columns []batch.Column, row int) history {
	story := history{fired: columns[0].Ints[row] != 0, changed: columns[1].Ints[row] != 0}
	for result := range slices.Chunk(columns[2].List(row).Ints, 3) {
		story.shown = append(story.shown, shown{result[0], result[1], result[2]})
	}
	return story
}

// retiredPiece is a stored row that no session stands for any more. end is at least the row's.
type retiredPiece struct {
	piece
	key int32
	end int64
}

// deletions returns what identifies some pieces, and their entries in the index.
func (r *resident) deletions(of *spec, retired []retiredPiece) (pieces, entries *batch.Batch) {
	n := len(retired)
	keys, places, ids, ends, times := make([]int32, n), make([]int64, n), make([]int64, n), make([]int64, n), make([]int64, n)
	var indexed []int32
	for i, old := range retired {
		if keys[i], places[i], ids[i], ends[i], times[i] = old.key, of.place(old.start), old.id, old.end, old.due; old.due != unindexed {
			indexed = append(indexed, int32(i))
		}
	}
	key := takeRows(r.keys.Keys(), keys)
	pieces = &batch.Batch{Len: n, Columns: slices.Concat(key, []batch.Column{intColumn(places), intColumn(ids), intColumn(ends)})}
	entries = &batch.Batch{Len: n, Columns: append(key, intColumn(times), intColumn(ids))}
	return pieces, entries.Take(indexed)
}
