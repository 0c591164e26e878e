package typed

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/structs"
)

// item is a value, or one of a list's or a map's.
type item[T any] struct {
	value T
	version
}

// version is what is known of an item beside its value.
type version struct {
	// expires is eventtime.End for one that never does, and gone for one that has been deleted.
	expires int64
	// turn is that of the last handler that may have changed it.
	turn int64
	// sum is the hash of its row, so that one that was only read is not written again.
	sum uint64
}

const (
	gone = eventtime.None
	// No row's hash is one of these, which stand for no row and for one that has not been read.
	noRow, unreadRow = 0, 1
)

func rowSum(content []byte, expires int64) uint64 {
	return max(xxh3.HashSeed(content, uint64(expires)), unreadRow+1)
}

// slot is an item whose row is replaced when it is set again.
type slot[T any] struct {
	item[T]
	// keptUntil is the highest expiry that its row has had. The store must keep a row for as long as any that it replaces.
	keptUntil int64
}

func emptySlot[T any]() slot[T] { return slot[T]{item[T]{version: version{expires: gone}}, gone} }

func declare[T any](b *Builder, s *keyedState, options []StateOption) *keyedState {
	b.fail(structs.CheckStorable[T]())
	s.mutable = isMutable(reflect.TypeFor[T]())
	for _, option := range options {
		b.fail(s.expireAfter(option))
	}
	return b.addState(s)
}

func isMutable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isMutable(t.Elem())
	case reflect.Struct:
		return t != reflect.TypeFor[time.Time]() && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return isMutable(f.Type) })
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	default:
		return false
	}
}

// owed reports whether the snapshot or spill that is under way has yet to write an item. It must do so before the item changes.
func (s *keyedState) owed(v *version) bool {
	return s.in.owes(v.turn) && v.expires != gone && !s.pinned(v)
}

// pinned reports whether an item must stay in memory until the handler returns: either the
// handler may still change it in place, or it was written so late that no other will see it.
func (s *keyedState) pinned(v *version) bool {
	return v.turn == s.in.turn && v.expires != gone && (s.mutable || v.expires <= s.clock)
}

// saveItem writes an item's row, unless the table has it.
func saveItem[T any](s *keyedState, e *entry, id []byte, i *item[T], keptUntil int64) {
	content, err := structs.Save(i.value)
	if err != nil {
		s.in.fail(fmt.Errorf("cannot save the state %q: %w", s.name, err))
		return
	}
	s.in.worked(len(content))
	sum := rowSum(content, i.expires)
	if sum != i.sum {
		s.put(e, id, content, i.expires, keptUntil)
	}
	i.sum, i.turn = sum, 0
}

func loadItem[T any](s *keyedState, row storedRow) (i item[T], err error) {
	if i.expires = row.expires(); i.expires == gone {
		return i, nil
	}
	i.sum = rowSum(row.content(), i.expires)
	if i.value, err = structs.Load[T](row.content()); err != nil {
		return i, fmt.Errorf("state %q: %w", s.name, err)
	}
	return i, nil
}

func (l *slot[T]) save(s *keyedState, e *entry, id []byte) {
	l.keptUntil = max(l.keptUntil, l.expires)
	saveItem(s, e, id, &l.item, l.keptUntil)
}

func (l *slot[T]) load(s *keyedState, row storedRow) (err error) {
	l.item, err = loadItem[T](s, row)
	l.keptUntil = row.keptUntil()
	return err
}

func (l *slot[T]) set(s *keyedState, value T, expires int64) {
	weigh(s, value, l.expires != gone)
	// A row that is out of order must not shorten its life.
	l.value, l.expires, l.turn = value, max(l.expires, expires), s.in.turn
}

// stored reports whether a slot must be saved or removed, since the table has it or is owed it.
func (s *keyedState) stored(v *version) bool { return v.sum != noRow || s.owed(v) }

// remove empties a slot that is stored.
func (l *slot[T]) remove(s *keyedState, e *entry, id []byte) {
	if s.owed(&l.version) {
		l.save(s, e, id)
	}
	s.remove(e, id, l.keptUntil)
}

func (l *slot[T]) clear() { l.item = item[T]{version: version{expires: gone}} }

// until is when a slot of a state that expires can be forgotten.
func (l *slot[T]) until() int64 { return max(l.expires, l.keptUntil) }

// needed reports whether a slot has a value, or an expiry that its next row must have.
func (l *slot[T]) needed(s *keyedState) bool {
	return l.expires != gone || s.expires() && l.keptUntil > s.clock
}

// About what these take in memory, beside the user's values.
const entryBytes, cellBytes, itemBytes = 96, 16, 64

// scale estimates the size of a state's values from a few of them.
type scale struct{ weight, unweighed int }

func weigh[T any](s *keyedState, value T, replaces bool) {
	const weighedOnceIn, mostForReplacing = 256, 64 << 10
	if s.unweighed--; s.unweighed < 0 {
		s.scale = scale{int(memory.Of(value)), weighedOnceIn}
	}
	if replaces {
		s.in.grown += min(s.weight, mostForReplacing)
	} else {
		s.in.grown += s.weight + itemBytes
	}
}
