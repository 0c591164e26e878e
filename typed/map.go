package typed

import (
	"cmp"

	"github.com/tidemark/tidemark/operators/format1"
)

// Map is a map from K to V for each key. NaN equals no K, so nothing is kept under it.
type Map[K cmp.Ordered, V any] struct {
	state *keyedState
	// loops has those of All that are under way.
	loops []*mapLoop[K]
}

// NewMap declares a map that is checkpointed under this name.
func NewMap[K cmp.Ordered, V any](b *Builder, name string, options ...StateOption) *Map[K, V] {
	s := &keyedState{name: name, kind: mapKind, newCell: func() cell { return &mapCell[K, V]{} }}
	s.migrate = func(e *entry, saved format1.KeyedState) error {
		items, err := format1.Map[K, V](saved)
		for key, old := range items {
			if !isNaN(key) {
				s.cellOf(e).(*mapCell[K, V]).set(s, e, key, emptySlot[V](), old.Value, s.migrated(e, old.Expires))
			}
		}
		return err
	}
	return &Map[K, V]{state: declare[V](b, s, options)}
}

func isNaN[K cmp.Ordered](key K) bool { return key != key } //nolint:gocritic // That is what NaN means.

// Get returns an entry of the current key's map, or V's zero value and false.
func (m *Map[K, V]) Get(c *Context, key K) (value V, ok bool) {
	s := m.state
	found, _ := s.read(c).(*mapCell[K, V])
	if found == nil {
		return value, false
	}
	l := found.find(s, c, key)
	if ok = s.visible(&l.version, s.horizon(c)); ok {
		if value = l.value; s.mutable && l.turn != s.in.turn {
			found.saveSlot(s, c.current, key, &l)
			l.turn, found.turn = s.in.turn, s.in.turn
			found.keep(key, l)
		}
	}
	s.makeRoom(c)
	return value, ok
}

// Set adds or replaces an entry of the current key's map.
func (m *Map[K, V]) Set(c *Context, key K, value V) {
	if s := m.state; !isNaN(key) {
		found, old := m.replacing(c, key)
		found.set(s, c.current, key, old, value, s.deadline(c, found))
		s.makeRoom(c)
	}
}

// Delete removes an entry of the current key's map.
func (m *Map[K, V]) Delete(c *Context, key K) {
	if s := m.state; s.read(c) != nil && !isNaN(key) {
		found, old := m.replacing(c, key)
		found.remove(s, c.current, key, old)
		c.emptied = c.emptied || found.empty()
		s.makeRoom(c)
	}
}

// replacing returns a slot that is about to change. It reads that from the store only if the outcome depends on it.
func (m *Map[K, V]) replacing(c *Context, key K) (*mapCell[K, V], slot[V]) {
	s, watched := m.state, len(m.loops) > 0 && m.watches(key)
	if s.expires() || watched {
		s.read(c)
	}
	found := s.cellOf(c.entry()).(*mapCell[K, V])
	if !found.complete && !s.expires() && !watched && !found.keepsCount() {
		if old, known := found.slots[key]; known {
			return found, old
		}
		unread := emptySlot[V]()
		unread.sum = unreadRow
		return found, unread
	}
	old := found.find(s, c, key)
	if watched {
		m.note(key, s.visible(&old.version, s.horizon(c)))
	}
	return found, old
}

// Len counts the entries of the current key's map. It reads them all if they expire.
func (m *Map[K, V]) Len(c *Context) int {
	s := m.state
	found, _ := s.read(c).(*mapCell[K, V])
	if found == nil {
		return 0
	}
	if found.readsForCount = 0; !s.expires() && (found.complete || found.counted) {
		return found.count
	}
	if !found.complete {
		c.must(s.missed(c.current))
	}
	count, horizon := 0, s.horizon(c)
	for _, l := range found.slots {
		if s.visible(&l.version, horizon) {
			count++
		}
	}
	if !found.complete {
		c.must(s.scan(c.current, func(row storedRow) error {
			key, err := loadMapKey[K](s, row.id())
			if _, known := found.slots[key]; !known && row.expires() > horizon {
				count++
			}
			return err
		}, nil))
		found.count, found.counted = count, !s.expires()
	}
	return count
}

// Clear empties the current key's map.
func (m *Map[K, V]) Clear(c *Context) {
	s, e := m.state, c.entry()
	found, _ := s.read(c).(*mapCell[K, V])
	if found == nil {
		return
	}
	horizon, spills := s.horizon(c), s.in.spills
	remove := func(key K, l slot[V]) {
		m.note(key, s.visible(&l.version, horizon))
		found.remove(s, e, key, l)
	}
	for key, l := range found.slots {
		remove(key, l)
	}
	if c.emptied, found.counted = true, false; found.complete {
		return
	}
	c.must(s.scan(e, func(row storedRow) error {
		found = s.cellOf(e).(*mapCell[K, V])
		key, err := loadMapKey[K](s, row.id())
		if _, known := found.slots[key]; !known && err == nil {
			l := emptySlot[V]()
			if l.expires, l.keptUntil = row.expires(), row.keptUntil(); l.expires != gone {
				l.sum = unreadRow
			}
			remove(key, l)
			s.sweepBy(e, found, l.keptUntil)
		}
		return err
	}, s.in.makeRoom))
	if s.in.spills == spills {
		s.complete(e, true)
	}
}
