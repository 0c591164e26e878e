package typed

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/runtime/state"
)

// All yields the current key's entries in the order of K. The loop may change the map,
// but does not come to the entries that it adds.
func (m *Map[K, V]) All(c *Context) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.state.read(c) == nil {
			return
		}
		loop := &mapLoop[K]{turn: m.state.in.turn}
		m.loops = append(m.loops, loop)
		defer func() {
			m.loops = slices.DeleteFunc(m.loops, func(other *mapLoop[K]) bool { return other == loop || other.turn != loop.turn })
		}()
		for m.resume(c, loop, yield) {
			m.state.read(c)
		}
	}
}

// mapLoop is how far a loop over a map has got.
type mapLoop[K cmp.Ordered] struct {
	turn    int64
	last    K
	started bool
	// had says whether the map had each of the entries ahead that the loop has changed.
	had map[K]bool
}

func (l *mapLoop[K]) ahead(key K) bool { return !l.started || key > l.last }

func (m *Map[K, V]) watches(key K) bool {
	return slices.ContainsFunc(m.loops, func(l *mapLoop[K]) bool { return l.ahead(key) })
}

// note comes before a change to an entry.
func (m *Map[K, V]) note(key K, had bool) {
	for _, l := range m.loops {
		if _, noted := l.had[key]; !noted && l.ahead(key) {
			if l.had == nil {
				l.had = map[K]bool{}
			}
			l.had[key] = had
		}
	}
}

// resume merges the keys in memory with those in the store, and reports whether a spill has cut that short.
func (m *Map[K, V]) resume(c *Context, loop *mapLoop[K], yield func(K, V) bool) (spilled bool) {
	s, e := m.state, c.current
	found, spills, fromStart := s.cellOf(e).(*mapCell[K, V]), s.in.spills, !loop.started
	own := found.keysAhead(loop)
	var cursor *state.Cursor
	if !found.complete && fromStart {
		cursor = s.rowsOf(e, nil)
	} else if !found.complete {
		cursor = s.rowsOf(e, appendMapKey(nil, loop.last))
	}
	for {
		keys := m.readKeys(c, cursor)
		last := len(keys) == 0
		if last {
			if keys = own; fromStart {
				s.complete(e, true)
			}
		} else {
			before, _ := slices.BinarySearch(own, keys[len(keys)-1])
			keys, own = append(keys, own[:before]...), own[before:]
			slices.Sort(keys)
		}
		for _, key := range keys {
			had, changed := loop.had[key]
			if !loop.ahead(key) {
				continue
			}
			loop.last, loop.started = key, true
			if delete(loop.had, key); changed && !had {
				continue
			}
			if value, ok := m.Get(c, key); ok && !yield(key, value) {
				return false
			} else if s.in.spills != spills {
				return true
			}
		}
		if last {
			return false
		}
	}
}

func (m *mapCell[K, V]) keysAhead(loop *mapLoop[K]) []K {
	keys := make([]K, 0, len(m.slots))
	for key, l := range m.slots {
		if l.expires != gone && loop.ahead(key) {
			keys = append(keys, key)
		}
	}
	for key := range loop.had {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// readKeys brings a cursor's next rows into memory, and returns their keys.
func (m *Map[K, V]) readKeys(c *Context, cursor *state.Cursor) (keys []K) {
	if cursor == nil {
		return nil
	}
	s := m.state
	rows, err := cursor.Next()
	c.must(err)
	for row := range s.rowsIn(rows) {
		key, err := loadMapKey[K](s, row.id())
		c.must(cmp.Or(err, s.adopt(c.current, row)))
		keys = append(keys, key)
	}
	return keys
}
