package window

import (
	"slices"

	"github.com/tidemark/tidemark/internal/prefetch"
	"github.com/tidemark/tidemark/internal/treap"
)

// none is the number of no session.
const none = treap.None

// forest holds each key's sessions, which never touch. Most keys have one, but a
// backfill can give a key very many. Left, in a dead one, is the session that it merged into, if any.
type forest struct {
	treap.Forest[int64]
	// wanted lists sessions to bring into the cache.
	wanted []int32
}

// fetchTops brings the top session of each key into the cache, and one below it.
func (f *forest) fetchTops(keys []int32) {
	f.wanted = slices.Grow(f.wanted[:0], len(keys))[:len(keys)]
	all, roots, tops := f.Nodes, f.Roots, f.wanted
	for i, key := range keys {
		tops[i] = roots[key]
	}
	prefetch.Elements(all, tops)
	for i, top := range tops {
		tops[i] = max(all[top].Left, all[top].Right)
	}
	prefetch.Elements(all, tops)
}

// touching returns one of a key's sessions that overlaps or touches [from, to].
func (f *forest) touching(key int32, from, to int64) int32 {
	at := f.Roots[key]
	for at != none {
		switch s := &f.Nodes[at]; {
		case s.End < from:
			at = s.Right
		case s.Start > to:
			at = s.Left
		default:
			return at
		}
	}
	return none
}

// remove takes a session out of its tree. Its bounds and key stay until compact.
func (f *forest) remove(number, mergedInto int32) {
	f.Remove(number)
	f.Nodes[number].Left = mergedInto
}

// survivor follows merges to the session that now holds this one's rows.
func (f *forest) survivor(number int32) int32 {
	for !f.Nodes[number].Alive() {
		number = f.Nodes[number].Left
	}
	return number
}

// appendTouching adds all the sessions in a tree that overlap or touch [from, to].
func (f *forest) appendTouching(numbers []int32, tree int32, from, to int64) []int32 {
	for tree != none {
		switch s := &f.Nodes[tree]; {
		case s.End < from:
			tree = s.Right
		case s.Start > to:
			tree = s.Left
		default:
			numbers, tree = append(f.appendTouching(numbers, s.Left, from, to), tree), s.Right
		}
	}
	return numbers
}
