package window

import (
	"math/bits"
	"slices"

	"github.com/tidemark/tidemark/internal/prefetch"
)

// none is the number of no session.
const none int32 = 0

// A session fills half of a cache line exactly.
type session struct {
	start, end int64
	key        int32
	// A dead session has priority 0, and left is the one that it merged into, if any.
	left, right int32
	priority    uint32
}

func (s *session) alive() bool { return s.priority != 0 }

// forest holds each key's sessions, which never touch, as a treap ordered by
// time. Most keys have one, but a backfill can give a key very many.
type forest struct {
	all []session
	// roots is indexed by the key's id.
	roots   []int32
	living  int
	planted uint64
	// wanted lists sessions to bring into the cache.
	wanted []int32
}

func newForest() forest { return forest{all: make([]session, 1)} }

// fetchTops brings the top session of each key into the cache, and one below it.
func (f *forest) fetchTops(keys []int32) {
	f.wanted = slices.Grow(f.wanted[:0], len(keys))[:len(keys)]
	all, roots, tops := f.all, f.roots, f.wanted
	for i, key := range keys {
		tops[i] = roots[key]
	}
	prefetch.Elements(all, tops)
	for i, top := range tops {
		tops[i] = max(all[top].left, all[top].right)
	}
	prefetch.Elements(all, tops)
}

// touching returns one of a key's sessions that overlaps or touches [from, to].
func (f *forest) touching(key int32, from, to int64) int32 {
	at := f.roots[key]
	for at != none {
		switch s := &f.all[at]; {
		case s.end < from:
			at = s.right
		case s.start > to:
			at = s.left
		default:
			return at
		}
	}
	return none
}

// appendTree adds the numbers of a session and all below it.
func (f *forest) appendTree(numbers []int32, top int32) []int32 {
	for ; top != none; top = f.all[top].right {
		numbers = append(f.appendTree(numbers, f.all[top].left), top)
	}
	return numbers
}

func (f *forest) plant(key int32, start, end int64) int32 {
	f.living++
	f.planted += 0x9e3779b97f4a7c15
	high, low := bits.Mul64(f.planted, f.planted^0xe7037ed1a0b428db)
	number, priority := int32(len(f.all)), uint32(high^low)|1
	f.all = append(f.all, session{start: start, end: end, key: key, priority: priority})
	link := &f.roots[key]
	for *link != none && f.all[*link].priority > priority {
		link = f.toward(*link, start)
	}
	// The subtree that it displaces splits into its two children.
	rest, before, after := *link, &f.all[number].left, &f.all[number].right
	*link = number
	for rest != none {
		if s := &f.all[rest]; s.start < start {
			*before, before, rest = rest, &s.right, s.right
		} else {
			*after, after, rest = rest, &s.left, s.left
		}
	}
	*before, *after = none, none
	return number
}

func (f *forest) toward(from int32, start int64) *int32 {
	if start < f.all[from].start {
		return &f.all[from].left
	}
	return &f.all[from].right
}

// remove takes a session out of its tree. Its bounds and key stay until compact.
func (f *forest) remove(number, mergedInto int32) {
	gone := &f.all[number]
	link := &f.roots[gone.key]
	for *link != number {
		link = f.toward(*link, gone.start)
	}
	before, after := gone.left, gone.right
	for before != none && after != none {
		if b, a := &f.all[before], &f.all[after]; b.priority > a.priority {
			*link, link, before = before, &b.right, b.right
		} else {
			*link, link, after = after, &a.left, a.left
		}
	}
	*link = max(before, after)
	gone.priority, gone.left = 0, mergedInto
	f.living--
}

// survivor follows merges to the session that now holds this one's rows.
func (f *forest) survivor(number int32) int32 {
	for !f.all[number].alive() {
		number = f.all[number].left
	}
	return number
}

// compact drops dead sessions and keys that have none. It returns the old numbers
// of those that stay, in their new order, and each old session's new number.
func (f *forest) compact() (keptSessions, keptKeys, renumbered []int32) {
	keptSessions, keptKeys = make([]int32, 0, f.living), make([]int32, 0, f.living)
	renumbered = make([]int32, len(f.all))
	for number := range f.all {
		if f.all[number].alive() {
			keptSessions = append(keptSessions, int32(number))
			renumbered[number] = int32(len(keptSessions))
		}
	}
	newKeys := make([]int32, len(f.roots))
	for key, root := range f.roots {
		if root != none {
			newKeys[key], f.roots[len(keptKeys)] = int32(len(keptKeys)), renumbered[root]
			keptKeys = append(keptKeys, int32(key))
		}
	}
	for i, old := range keptSessions {
		s := f.all[old]
		s.key, s.left, s.right = newKeys[s.key], renumbered[s.left], renumbered[s.right]
		f.all[i+1] = s
	}
	f.all, f.roots = shrink(f.all, f.living+1), shrink(f.roots, len(keptKeys))
	return keptSessions, keptKeys, renumbered
}

// shrink cuts a list to a length, and frees its memory if far more is spare than in use.
func shrink[T any](list []T, length int) []T {
	if cap(list) > 8*length {
		return append([]T(nil), list[:length]...)
	}
	return list[:length]
}
