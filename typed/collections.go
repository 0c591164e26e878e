package typed

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/structs"
)

// List is a list of T for each key.
type List[T any] struct{ state *state }

type listCell[T any] []item[T]

func (l *listCell[T]) save() ([]byte, error) { return structs.Save(l) }

func (l *listCell[T]) sweep(now int64) (int64, bool) {
	next := eventtime.End
	*l = slices.DeleteFunc(*l, func(i item[T]) bool { return i.Expires <= now })
	for _, i := range *l {
		next = min(next, i.Expires)
	}
	return next, len(*l) > 0
}

// NewList declares a list that is checkpointed under this name.
func NewList[T any](b *Builder, name string, options ...StateOption) *List[T] {
	b.fail(structs.CheckStorable[T]())
	return &List[T]{declare[listCell[T]](b, name, "list", options)}
}

// Append adds to the end of the current key's list.
func (l *List[T]) Append(c *Context, values ...T) {
	if len(values) == 0 {
		return
	}
	items, expires := cellOf[*listCell[T]](l.state, c), l.state.expiry(c)
	if items == nil {
		items = &listCell[T]{}
		c.entry().cells[l.state.position] = items
	}
	for _, value := range values {
		*items = append(*items, item[T]{Value: value, Expires: expires})
	}
}

// Get returns a copy of the current key's list.
func (l *List[T]) Get(c *Context) []T {
	items, now := cellOf[*listCell[T]](l.state, c), l.state.now(c)
	if items == nil {
		return nil
	}
	values := make([]T, 0, len(*items))
	for _, i := range *items {
		if l.state.live(now, i.Expires) {
			values = append(values, i.Value)
		}
	}
	return values
}

// Set replaces the current key's list.
func (l *List[T]) Set(c *Context, values []T) {
	l.Clear(c)
	l.Append(c, values...)
}

// Clear empties the current key's list.
func (l *List[T]) Clear(c *Context) { l.state.clear(c) }

// Map is a map from K to V for each key.
type Map[K cmp.Ordered, V any] struct{ state *state }

type mapCell[K cmp.Ordered, V any] map[K]item[V]

func (m *mapCell[K, V]) save() ([]byte, error) { return structs.Save(m) }

func (m *mapCell[K, V]) sweep(now int64) (int64, bool) {
	next := eventtime.End
	maps.DeleteFunc(*m, func(_ K, i item[V]) bool { return i.Expires <= now })
	for _, i := range *m {
		next = min(next, i.Expires)
	}
	return next, len(*m) > 0
}

// NewMap declares a map that is checkpointed under this name.
func NewMap[K cmp.Ordered, V any](b *Builder, name string, options ...StateOption) *Map[K, V] {
	b.fail(structs.CheckStorable[V]())
	return &Map[K, V]{declare[mapCell[K, V]](b, name, "map", options)}
}

func (m *Map[K, V]) items(c *Context) mapCell[K, V] {
	if found := cellOf[*mapCell[K, V]](m.state, c); found != nil {
		return *found
	}
	return nil
}

// Get returns an entry of the current key's map, or V's zero value and false.
func (m *Map[K, V]) Get(c *Context, key K) (value V, ok bool) {
	if found, ok := m.items(c)[key]; ok && m.state.live(m.state.now(c), found.Expires) {
		return found.Value, true
	}
	return value, false
}

// Set adds or replaces an entry of the current key's map.
func (m *Map[K, V]) Set(c *Context, key K, value V) {
	items, expires := m.items(c), m.state.expiry(c)
	if items == nil {
		items = mapCell[K, V]{}
		c.entry().cells[m.state.position] = new(items)
	}
	if old, ok := items[key]; ok {
		expires = max(expires, old.Expires)
	}
	items[key] = item[V]{Value: value, Expires: expires}
}

// Delete removes an entry of the current key's map.
func (m *Map[K, V]) Delete(c *Context, key K) {
	items := m.items(c)
	if delete(items, key); len(items) == 0 {
		m.Clear(c)
	}
}

// Len counts the entries of the current key's map. It reads them all if they expire.
func (m *Map[K, V]) Len(c *Context) int {
	items, now := m.items(c), m.state.now(c)
	if m.state.sweeper == nil {
		return len(items)
	}
	count := 0
	for _, i := range items {
		if m.state.live(now, i.Expires) {
			count++
		}
	}
	return count
}

// All yields the current key's entries in the order of K. The loop may change the map.
func (m *Map[K, V]) All(c *Context) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m.items(c))) {
			if value, ok := m.Get(c, key); ok && !yield(key, value) {
				return
			}
		}
	}
}

// Clear empties the current key's map.
func (m *Map[K, V]) Clear(c *Context) { m.state.clear(c) }
