package typed

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/format1"
)

// List is a list of T for each key.
type List[T any] struct{ state *keyedState }

// NewList declares a list that is checkpointed under this name.
func NewList[T any](b *Builder, name string, options ...StateOption) *List[T] {
	s := &keyedState{name: name, kind: listKind, newCell: func() cell { return &listCell[T]{} }}
	s.migrate = func(e *entry, saved format1.KeyedState) error {
		items, err := format1.List[T](saved)
		for _, old := range items {
			s.cellOf(e).(*listCell[T]).append(s, old.Value, s.migrated(e, old.Expires))
		}
		return err
	}
	return &List[T]{declare[T](b, s, options)}
}

// Append adds to the end of the current key's list.
func (l *List[T]) Append(c *Context, values ...T) {
	for _, value := range values {
		s := l.state
		found := s.cellOf(c.entry()).(*listCell[T])
		found.append(s, value, s.deadline(c, found))
		s.makeRoom(c)
	}
}

// Get returns a copy of the current key's list, all of which it has to bring into memory.
func (l *List[T]) Get(c *Context) []T {
	s := l.state
	found, _ := s.read(c).(*listCell[T])
	if found == nil {
		return nil
	}
	read := listReading[T]{horizon: s.horizon(c), lastExpiry: gone}
	if !found.complete {
		c.must(found.readAll(s, c.current, &read))
	}
	read.take(s, found.items)
	for i := 0; s.mutable && i < len(found.items); i++ {
		if item := &found.items[i]; s.visible(&item.version, read.horizon) {
			item.save(s, c.current)
			item.turn, found.turn = s.in.turn, s.in.turn
		}
	}
	// The list is empty, not nil, until the watermark too has passed its items.
	if len(read.values) == 0 && (s.wall || read.lastExpiry <= max(min(read.horizon, s.in.watermark), s.clock)) {
		return nil
	}
	return read.values
}

// listReading collects the items that a handler sees.
type listReading[T any] struct {
	horizon int64
	values  []T
	// lastExpiry is the highest of the others'.
	lastExpiry int64
}

func (r *listReading[T]) take(s *keyedState, items []listItem[T]) {
	r.values = slices.Grow(r.values, len(items))
	for i := range items {
		if item := &items[i]; s.visible(&item.version, r.horizon) {
			r.values = append(r.values, item.value)
		} else {
			r.lastExpiry = max(r.lastExpiry, item.expires)
		}
	}
}

// readAll completes a cell. If the list is too long to be in memory twice, the spilled items go just to the reading.
func (l *listCell[T]) readAll(s *keyedState, e *entry, read *listReading[T]) error {
	own, until := l.items, s.in.grown+2*s.in.store.WorkBytes()
	if !s.mutable {
		// These have all been appended since the last spill, so they follow the others.
		l.items = nil
	}
	tooLong := func() bool { return !s.mutable && s.in.grown > until }
	counted := false
	err := s.scan(e, func(row storedRow) error { return s.adopt(e, row) }, func() (err error) {
		if !tooLong() {
			return nil
		}
		if !counted {
			// A slice that grew bit by bit would take twice the room.
			count := len(own)
			counted, err = true, s.scan(e, func(storedRow) error { count++; return nil }, nil)
			read.values = make([]T, 0, count)
		}
		read.take(s, l.items)
		l.items = l.items[:0]
		return err
	})
	if tooLong() {
		l.items = own
		return err
	}
	if !s.mutable {
		l.items = append(l.items, own...)
	}
	s.complete(e, true)
	return err
}

// Set replaces the current key's list.
func (l *List[T]) Set(c *Context, values []T) {
	l.Clear(c)
	l.Append(c, values...)
}

// Clear empties the current key's list.
func (l *List[T]) Clear(c *Context) {
	s, e := l.state, c.entry()
	found, _ := s.read(c).(*listCell[T])
	if found == nil {
		return
	}
	for i := range found.items {
		if item := &found.items[i]; s.stored(&item.version) {
			item.save(s, e)
			s.remove(e, item.id(s), item.expires)
		}
	}
	if found.items, c.emptied = nil, true; found.complete {
		return
	}
	c.must(s.scan(e, func(row storedRow) error {
		s.remove(e, row.id(), row.expires())
		return nil
	}, s.in.makeRoom))
	s.cellOf(e).paging().complete = true
}

type listCell[T any] struct {
	paged
	// turn is the highest of its items'.
	turn int64
	// items are in the order of their serials. Unless the cell is complete, some may be only in the store.
	items []listItem[T]
}

type listItem[T any] struct {
	item[T]
	serial int64
}

func (i *listItem[T]) id(s *keyedState) []byte {
	s.in.id = binary.BigEndian.AppendUint64(s.in.id[:0], uint64(i.serial))
	return s.in.id
}

func (i *listItem[T]) save(s *keyedState, e *entry) {
	if s.owed(&i.version) {
		saveItem(s, e, i.id(s), &i.item, i.expires)
	}
}

func (l *listCell[T]) append(s *keyedState, value T, expires int64) {
	weigh(s, value, false)
	l.turn = s.in.turn
	l.items = append(l.items, listItem[T]{item[T]{value, version{expires: expires, turn: l.turn}}, s.in.store.Serials(1)})
}

func (l *listCell[T]) adopt(s *keyedState, _ *entry, row storedRow) error {
	loaded, err := loadItem[T](s, row)
	l.items = append(l.items, listItem[T]{loaded, int64(binary.BigEndian.Uint64(row.id()))})
	return err
}

// adopted puts the items that were read among those that the cell had, which win.
func (l *listCell[T]) adopted(*keyedState) {
	slices.SortStableFunc(l.items, func(a, b listItem[T]) int { return cmp.Compare(a.serial, b.serial) })
	l.items = slices.CompactFunc(l.items, func(a, b listItem[T]) bool { return a.serial == b.serial })
}

func (l *listCell[T]) save(s *keyedState, e *entry, proceed func() bool) {
	for i := 0; l.turn > s.in.saved && i < len(l.items); i++ {
		serial := l.items[i].serial
		if l.items[i].save(s, e); !proceed() {
			return
		}
		if i >= len(l.items) || l.items[i].serial != serial {
			// Handlers have moved the items meanwhile.
			i, _ = slices.BinarySearchFunc(l.items, serial, func(item listItem[T], serial int64) int { return cmp.Compare(item.serial, serial) })
			i--
		}
	}
}

func (l *listCell[T]) shed(s *keyedState, _ *entry) bool {
	if l.turn != s.in.turn {
		return false
	}
	l.paged = paged{shadows: true}
	l.items = slices.Clone(slices.DeleteFunc(l.items, func(i listItem[T]) bool { return !s.pinned(&i.version) }))
	return len(l.items) > 0
}

func (l *listCell[T]) empty() bool { return len(l.items) == 0 }

func (l *listCell[T]) sweep(s *keyedState, e *entry) int64 {
	next := eventtime.End
	l.items = slices.DeleteFunc(l.items, func(i listItem[T]) bool {
		if i.expires > s.clock {
			next = min(next, i.expires)
			return false
		}
		i.save(s, e)
		return true
	})
	return next
}
