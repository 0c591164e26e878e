package typed

import (
	"cmp"

	"github.com/tidemark/tidemark/eventtime"
)

type mapCell[K cmp.Ordered, V any] struct {
	paged
	// turn is the highest of its slots'.
	turn int64
	// slots also has empty ones for the entries that it knows the store not to have, unless the cell is complete.
	slots map[K]slot[V]
	// count is that of all the map's entries, if the cell is complete or counted.
	count   int
	counted bool
	// readsForCount is how many changes have had to read their entry since the count was last asked for.
	readsForCount int32
}

// rowsPerRead is about how many rows a scan goes through in the time that it takes to look one up.
const rowsPerRead = 256

// keepsCount reports whether a change should keep the count right. It gives that up once counting again would be cheaper.
func (m *mapCell[K, V]) keepsCount() bool {
	if m.counted {
		m.readsForCount++
		m.counted = int(m.readsForCount) <= m.count/rowsPerRead+rowsPerRead
	}
	return m.counted
}

// find returns a slot, which is empty if the map has no such entry.
func (m *mapCell[K, V]) find(s *keyedState, c *Context, key K) slot[V] {
	l, known := m.slots[key]
	if !known && !m.complete && !isNaN(key) {
		c.must(s.lookUp(c.current, s.mapItem(appendMapKey(nil, key))))
		if l, known = m.slots[key]; !known && !m.complete {
			m.keep(key, emptySlot[V]())
			s.in.grown += itemBytes
		}
	}
	if !known {
		return emptySlot[V]()
	}
	return l
}

func (m *mapCell[K, V]) keep(key K, l slot[V]) {
	if m.slots == nil {
		m.slots = map[K]slot[V]{}
	}
	// A float's two zeros are one key, which comes back from the store as the positive one.
	var zero K
	if key == zero {
		key = zero
	}
	m.slots[key] = l
}

func (m *mapCell[K, V]) id(s *keyedState, key K) []byte {
	s.in.id = appendMapKey(s.in.id[:0], key)
	return s.in.id
}

// saveSlot takes a copy of one that is about to be replaced.
func (m *mapCell[K, V]) saveSlot(s *keyedState, e *entry, key K, l *slot[V]) (saved bool) {
	if saved = s.owed(&l.version); saved {
		l.save(s, e, m.id(s, key))
	}
	return saved
}

func (m *mapCell[K, V]) set(s *keyedState, e *entry, key K, l slot[V], value V, expires int64) {
	if m.saveSlot(s, e, key, &l); l.expires == gone {
		m.count++
	}
	l.set(s, value, expires)
	m.turn = l.turn
	m.keep(key, l)
}

func (m *mapCell[K, V]) remove(s *keyedState, e *entry, key K, l slot[V]) {
	if l.expires != gone {
		m.count--
	}
	if s.stored(&l.version) {
		l.remove(s, e, m.id(s, key))
	}
	if l.clear(); !m.complete || l.needed(s) {
		m.keep(key, l)
		s.in.grown += itemBytes
	} else if delete(m.slots, key); len(m.slots) == 0 {
		m.slots = nil
	}
}

func (m *mapCell[K, V]) adopt(s *keyedState, _ *entry, row storedRow) error {
	key, err := loadMapKey[K](s, row.id())
	if _, known := m.slots[key]; known || err != nil {
		return err
	}
	var l slot[V]
	if err = l.load(s, row); err == nil {
		m.keep(key, l)
	}
	return err
}

func (m *mapCell[K, V]) adopted(s *keyedState) {
	m.count, m.counted = 0, false
	for key, l := range m.slots {
		if l.expires != gone {
			m.count++
		} else if !l.needed(s) {
			delete(m.slots, key)
		}
	}
}

func (m *mapCell[K, V]) save(s *keyedState, e *entry, proceed func() bool) {
	if m.turn <= s.in.saved {
		return
	}
	for key, l := range m.slots {
		if m.saveSlot(s, e, key, &l) {
			m.slots[key] = l
		}
		if !proceed() {
			return
		}
	}
}

// shed keeps the count of a map that would take long to count again.
func (m *mapCell[K, V]) shed(s *keyedState, _ *entry) bool {
	const leastWorthCount = 16 * rowsPerRead
	old := m.slots
	m.counted = (m.complete || m.counted) && !s.expires() && m.count >= leastWorthCount
	m.paged, m.slots = paged{shadows: true, large: m.counted}, nil
	if m.turn == s.in.turn {
		for key, l := range old {
			if s.pinned(&l.version) {
				m.keep(key, l)
			}
		}
	}
	return !m.empty()
}

func (m *mapCell[K, V]) empty() bool { return len(m.slots) == 0 && !m.counted }

func (m *mapCell[K, V]) sweep(s *keyedState, e *entry) int64 {
	next := eventtime.End
	for key, l := range m.slots {
		if l.until() > s.clock {
			next = min(next, l.until())
		} else {
			m.saveSlot(s, e, key, &l)
			delete(m.slots, key)
		}
	}
	return next
}
