package typed

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/format1"
)

// Value is one T for each key.
type Value[T any] struct{ state *keyedState }

// NewValue declares a value that is checkpointed under this name.
func NewValue[T any](b *Builder, name string, options ...StateOption) *Value[T] {
	s := &keyedState{name: name, kind: valueKind, newCell: func() cell { return &valueCell[T]{slot: emptySlot[T]()} }}
	s.migrate = func(e *entry, saved format1.KeyedState) error {
		old, err := format1.Value[T](saved)
		s.cellOf(e).(*valueCell[T]).set(s, old.Value, s.migrated(e, old.Expires))
		return err
	}
	return &Value[T]{declare[T](b, s, options)}
}

// Get returns the current key's value, or T's zero value and false.
func (v *Value[T]) Get(c *Context) (value T, ok bool) {
	s := v.state
	found, _ := s.read(c).(*valueCell[T])
	if found == nil || !s.visible(&found.version, s.horizon(c)) {
		return value, false
	}
	if s.mutable {
		found.save(s, c.current, nil)
		found.turn = s.in.turn
	}
	return found.value, true
}

// Set replaces the current key's value.
func (v *Value[T]) Set(c *Context, value T) {
	s, e := v.state, c.entry()
	if s.expires() {
		s.read(c)
	}
	found := s.cellOf(e).(*valueCell[T])
	if !found.complete {
		found.complete, found.sum = true, max(found.sum, unreadRow)
	}
	found.save(s, e, nil)
	found.set(s, value, s.deadline(c, found))
}

// Clear removes the current key's value.
func (v *Value[T]) Clear(c *Context) {
	s := v.state
	if found, _ := s.read(c).(*valueCell[T]); found != nil {
		if s.stored(&found.version) {
			found.remove(s, c.current, nil)
		}
		found.clear()
		found.kept, c.emptied = found.needed(s), true
	}
}

type valueCell[T any] struct {
	paged
	// kept is set if the slot is needed though it has no value.
	kept bool
	// bulky is set if it took long to read.
	bulky bool
	slot[T]
}

func (v *valueCell[T]) adopt(s *keyedState, _ *entry, row storedRow) error {
	const leastBulk = 256 << 10
	err := v.load(s, row)
	v.kept, v.bulky = v.expires == gone, len(row.content()) >= leastBulk
	return err
}

func (v *valueCell[T]) adopted(*keyedState) {}

func (v *valueCell[T]) save(s *keyedState, e *entry, _ func() bool) {
	if s.owed(&v.version) {
		v.slot.save(s, e, nil)
	}
}

// shed keeps a bulky value that is in use. One that is over the budget would otherwise be read and written for each row.
func (v *valueCell[T]) shed(s *keyedState, e *entry) bool {
	v.shadows = true
	return s.pinned(&v.version) || v.bulky && !v.empty() && e == s.in.last
}

func (v *valueCell[T]) empty() bool { return v.expires == gone && !v.kept }

func (v *valueCell[T]) sweep(s *keyedState, e *entry) int64 {
	if v.until() > s.clock {
		return v.until()
	}
	v.save(s, e, nil)
	v.slot, v.kept = emptySlot[T](), false
	return eventtime.End
}
