package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/runtime/inspect"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// paging is how far the index has been followed, and in what strides.
type paging struct {
	// Every piece with a time below horizon has been taken, and every session that is due before reached has fired.
	horizon, reached int64
	// paged is the last entry whose piece has been taken, and handled one up to which all have fired. Either may be nil.
	paged, handled *batch.Batch
	// A page has at most pageEntries, and goes past the watermark until it has ahead. Keys that
	// are fetched together share the store's blocks, but a spill wastes those that were not yet due.
	pageEntries, ahead int
	// pageBytes may be taken with no thought of the budget. pagedBytes counts those of the current piece of work.
	pageBytes, pagedBytes int
	// overflowed is set from when some pieces did not fit until headway has been made.
	overflowed bool
	spills     int
	// sampled is what spills was when the pieces were last sampled, and swept their size after the last sweep.
	sampled int
	swept   int64
}

// newPaging lets a small firing fit one page under any budget, so that its order does not depend on spills.
func newPaging(store *state.Store) paging {
	const leastBytes = 1 << 20
	return paging{horizon: eventtime.None, reached: eventtime.None, pageEntries: 2 * mostSorted, pageBytes: max(store.WorkBytes(), leastBytes)}
}

// restore reads only the earliest sessions, which is enough to show what the operator awaits.
func (s *sessions) restore() error {
	if err := s.old.Sessions(s.keySchema(), s.revised(), s.stored, s.adopt); err != nil {
		return err
	}
	if s.Len() > 0 || s.pieces.Spilled() {
		s.wakeSoon()
	}
	if _, err := s.pageInDue(); err != nil {
		return err
	}
	// A barrier may come next, and must not find pieces both merged and still stored.
	return s.rest(0)
}

// adopt makes resident some sessions that were saved in storage format 1.
func (s *sessions) adopt(old format1.Sessions) error {
	cells := make([]int32, len(old.Starts))
	for row, key := range s.insertKeys(nil, old.Key, keys.Encode(nil, old.Key, len(cells))) {
		if cells[row] = s.open(key, old.Starts[row], old.Ends[row]); s.revised() {
			s.histories[cells[row]] = historyAt(old.Histories, row)
		}
		s.schedule(cells[row])
	}
	s.states.Grow(len(s.Nodes))
	s.states.Combine(cells, old.States, s.counting.upTo(len(cells)))
	return s.rest(old.Bytes + sessionBytes*len(cells))
}

// pageInDue takes the pieces of the index's next page.
func (s *sessions) pageInDue() (fitted bool, err error) {
	read, fitted, err := s.pageIn(s.index, state.Query{Ranges: 1, After: s.paged, From: []int64{s.reached}}, s.watermark)
	if fitted {
		if s.paged, s.horizon, s.outlook = read.last, eventtime.End, nil; read.more {
			s.horizon = read.last.Columns[len(s.key)].Ints[0]
		}
		s.ahead = min(2*max(s.ahead, inspect.MostBuckets), s.pageEntries)
	}
	return fitted, err
}

// page is some entries of the index, or of the changed pieces.
type page struct {
	keys []int32
	// times has a time that lies within each piece.
	times []int64
	// last is the last entry, unless there are none.
	last *batch.Batch
	more bool
}

// pageIn takes the pieces of a query's first entries. It wants all that are before a time, if they fit a page.
func (s *sessions) pageIn(t *state.Table, q state.Query, before int64) (read page, fitted bool, err error) {
	s.pagedBytes = 0
	if read, err = s.readPage(t.Read(q), before); err != nil || read.last == nil {
		return read, err == nil, err
	}
	if s.revised() {
		fitted, err = s.pageInAround(read.keys, read.times)
	} else {
		fitted, err = s.pageInThrough(read.keys, slices.Max(read.times))
	}
	switch {
	case !fitted || s.pagedBytes > 2*s.pageBytes:
		s.pageEntries = max(len(read.keys)/2, 1)
	case s.pagedBytes < s.pageBytes/2 && len(read.keys) == s.pageEntries:
		s.pageEntries *= 2
	}
	return read, fitted, err
}

func (s *sessions) readPage(cursor *state.Cursor, before int64) (read page, err error) {
	for !read.more {
		found, err := cursor.Next()
		if found == nil {
			return read, err
		}
		due := found.Columns[len(s.key)].Ints
		within, count := due, 0
		if s.revised() {
			within = found.Columns[len(found.Columns)-1].Ints
		}
		for ; count < found.Len && !read.more; count++ {
			read.times = append(read.times, within[count])
			read.more = len(read.times) >= s.pageEntries || due[count] >= before && len(read.times) >= max(s.ahead, inspect.MostBuckets)
		}
		key := found.Slice(0, count).Columns[:len(s.key)]
		read.keys = append(read.keys, s.insertKeys(nil, key, keys.Encode(nil, key, count))...)
		read.last = found.Take([]int32{int32(count - 1)})
		s.pagedBytes += found.Size() * count / found.Len
		read.more = read.more || s.pagedBytes > s.pageBytes
	}
	return read, nil
}
