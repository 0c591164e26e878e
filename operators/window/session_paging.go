package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// The functions that page pieces in report whether they fitted in memory. If
// not, the operator has spilled meanwhile, and the caller must start again.

// hasCold reports whether the store may have pieces that have not been taken. Those that have fired may not be in the index.
func (s *sessions) hasCold() bool {
	return s.pieces.Spilled() && (s.horizon != eventtime.End || s.lateness > 0)
}

// pageInNeighbours takes the pieces that the current batch cannot do without. With revisions
// that is all that it touches. Otherwise it is those that may keep a row from being late.
func (s *sessions) pageInNeighbours() (fitted bool, err error) {
	switch {
	case !s.hasCold():
		return true, nil
	case s.traced && !s.revised() && !s.overflowed:
		// A trace shows the whole session that a row joins.
		return s.pageInThrough(s.keyIDs, eventtime.End)
	case !s.revised() && !s.byArrival:
		return true, nil
	}
	var keys []int32
	var times []int64
	marks := s.marks()
	for row, t := range s.rows.Times {
		behind := t+s.lateness < s.markOf(marks, row)
		if s.revised() && (s.byArrival || !behind) || !s.revised() && t+s.gap < s.watermark {
			keys, times = append(keys, s.keyIDs[row]), append(times, t)
		}
	}
	if s.revised() {
		return s.pageInAround(keys, times)
	}
	return s.pageInThrough(keys, s.watermark)
}

// pageInThrough takes the keys' pieces that start by a time. It is for sessions with no revisions.
func (s *sessions) pageInThrough(keys []int32, time int64) (fitted bool, err error) {
	// Most keys have no later pieces, and no key has many sessions so soon.
	const gapsAhead = 64
	reach := time
	if !s.overflowed {
		reach = eventtime.Add(time, gapsAhead*s.gap)
	}
	s.reach = held.Extend(s.reach, s.keys.Len(), eventtime.None)
	var wanted []int32
	var q state.Query
	for _, key := range keys {
		if s.reach[key] < time {
			wanted, q.From, q.To = append(wanted, key), append(q.From, s.reach[key]+1), append(q.To, reach)
			s.reach[key] = reach
		}
	}
	return s.takeAll(wanted, q, func(*state.Found) {})
}

// pageInAround takes the pieces that rows with these keys and times would touch. It is for sessions with revisions.
func (s *sessions) pageInAround(keys []int32, times []int64) (fitted bool, err error) {
	// A key's latest pieces are mostly all that it has, or all that its rows need.
	const latest, touched = 4, 2
	s.reach = held.Extend(s.reach, s.keys.Len(), eventtime.End)
	var wanted []int32
	for _, key := range keys {
		if s.reach[key] == eventtime.End {
			wanted, s.reach[key] = append(wanted, key), eventtime.None
		}
	}
	counts := make([]int8, len(wanted))
	fitted, err = s.takeAll(wanted, state.Query{Limit: latest}, func(found *state.Found) {
		for row, position := range found.Range {
			if counts[position]++; counts[position] == latest {
				s.reach[wanted[position]] = s.pieceAt(found.Columns[len(s.key):], row).start
			}
		}
	})
	if !fitted {
		return false, err
	}
	wanted, q := wanted[:0], state.Query{Limit: touched}
	for i, key := range keys {
		if times[i] < s.reach[key] {
			wanted, q.From = append(wanted, key), append(q.From, s.place(times[i]+s.gap))
		}
	}
	return s.takeAll(wanted, q, func(*state.Found) {})
}

// takeAll makes resident the pieces in a range of each key, and shows them to see.
func (s *sessions) takeAll(keys []int32, q state.Query, see func(*state.Found)) (fitted bool, err error) {
	// So many pieces are always enough to make headway, however large they are.
	const fewest = 8
	q.Ranges, q.Equal = len(keys), takeRows(s.keys.Keys(), keys)
	cursor, spills, bytes, count := s.pieces.Read(q), s.spills, 0, 0
	for s.spills == spills {
		found, err := cursor.Next()
		if found == nil {
			return err == nil, err
		}
		see(found)
		rows := s.untaken(found.Batch)
		if err := s.absorb(rows, true); err != nil {
			return false, err
		}
		size := rows.Size() + sessionBytes*rows.Len
		if bytes, count, s.pagedBytes = bytes+size, count+rows.Len, s.pagedBytes+size; bytes > s.pageBytes && count > fewest {
			// Compacting here would renumber the keys.
			if err := s.store.Grew(size); err != nil {
				return false, err
			}
		}
	}
	s.overflowed = true
	return false, nil
}

func (s *sessions) untaken(rows *batch.Batch) *batch.Batch {
	var fresh []int32
	for row, id := range rows.Columns[len(s.key)+idColumn].Ints {
		had := len(s.taken)
		if s.taken[id] = struct{}{}; len(s.taken) > had {
			fresh = append(fresh, int32(row))
		}
	}
	if len(fresh) == rows.Len {
		return rows
	}
	return rows.Take(fresh)
}

// absorb merges pieces into the resident sessions. Unless they are stored, they get no timers and count as changes.
func (s *sessions) absorb(rows *batch.Batch, stored bool) error {
	key, own := rows.Columns[:len(s.key)], rows.Columns[len(s.key):]
	ids, ends := s.insertKeys(nil, key, keys.Encode(nil, key, rows.Len)), own[endColumn].Ints
	if !s.revised() {
		s.saveTouching(ids, own[placeColumn].Ints, ends)
	}
	cells := make([]int32, rows.Len)
	for row, key := range ids {
		from := s.pieceAt(own, row)
		if found := s.touching(key, from.start, ends[row]); found != none {
			cells[row] = s.cover(found, from.start, ends[row])
			if s.clean.remove(cells[row]); stored {
				s.retired = append(s.retired, retiredPiece{from, key, ends[row]})
			}
			continue
		}
		if cells[row] = s.open(key, from.start, ends[row]); s.revised() {
			s.histories[cells[row]] = historyAt(own[historyColumn:], row)
		}
		if stored {
			s.saved = append(held.Extend(s.saved, int(cells[row]), piece{}), from)
			s.clean.add(cells[row])
			s.schedule(cells[row])
		}
	}
	for row, cell := range cells {
		if cells[row] = s.survivor(cell); s.keepsItems {
			first := &s.shelves[cells[row]].firstCold
			*first = min(*first, s.slotOf(s.pieceAt(own, row).start))
		}
	}
	s.states.Grow(len(s.Nodes))
	return s.stored.Load(s.states, cells, own[len(s.ownColumns()):], s.counting.upTo(rows.Len))
}
