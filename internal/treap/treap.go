// Package treap keeps many ordered sets, one for each key, as treaps in one array.
// Unlike sorted slices, they need no allocation for a new key, and stay fast when
// a hot key's entries come out of order.
package treap

import "math/bits"

// None is the number of no node.
const None int32 = 0

// Point is the End of nodes that have only a Start.
type Point = struct{}

// Node is an entry of one key's set. With an End of 8 bytes, it fills half of a cache line.
type Node[E any] struct {
	// Start may be changed in place, so long as the order of the key's nodes stands.
	Start       int64
	End         E
	Key         int32
	Left, Right int32
	priority    uint32
}

// Alive reports whether the node is in its key's set. The links of one that is not are free for other use.
func (n *Node[E]) Alive() bool { return n.priority != 0 }

// Forest orders each key's nodes by Start, and then by number. Nodes are numbered
// from 1 as they are added, and numbers are not reused before Compact or Clear.
type Forest[E any] struct {
	Nodes []Node[E]
	// Roots has the top node of each key.
	Roots  []int32
	living int
	seed   uint64
}

// New returns a forest with no keys.
func New[E any]() Forest[E] { return Forest[E]{Nodes: make([]Node[E], 1)} }

// Len returns the number of living nodes.
func (f *Forest[E]) Len() int { return f.living }

// Clear removes every key and node, and keeps their memory.
func (f *Forest[E]) Clear() { f.Nodes, f.Roots, f.living = f.Nodes[:1], f.Roots[:0], 0 }

// Grow makes room for all keys below a count.
func (f *Forest[E]) Grow(keys int) {
	f.Roots = append(f.Roots, make([]int32, max(keys-len(f.Roots), 0))...)
}

// Skip uses up a number, for a node that is dead from the start.
func (f *Forest[E]) Skip() { f.Nodes = append(f.Nodes, Node[E]{}) }

// Insert adds a node and returns its number.
func (f *Forest[E]) Insert(key int32, start int64, end E) int32 {
	f.living++
	f.seed += 0x9e3779b97f4a7c15
	high, low := bits.Mul64(f.seed, f.seed^0xe7037ed1a0b428db)
	number, priority := int32(len(f.Nodes)), uint32(high^low)|1
	f.Nodes = append(f.Nodes, Node[E]{Start: start, End: end, Key: key, priority: priority})
	link := &f.Roots[key]
	for *link != None && f.Nodes[*link].priority > priority {
		if n := &f.Nodes[*link]; start < n.Start {
			link = &n.Left
		} else {
			link = &n.Right
		}
	}
	f.split(*link, start, &f.Nodes[number].Left, &f.Nodes[number].Right)
	*link = number
	return number
}

// split parts a tree into the nodes up to a start and those after it.
func (f *Forest[E]) split(tree int32, start int64, upTo, after *int32) {
	for tree != None {
		if n := &f.Nodes[tree]; n.Start <= start {
			*upTo, upTo, tree = tree, &n.Right, n.Right
		} else {
			*after, after, tree = tree, &n.Left, n.Left
		}
	}
	*upTo, *after = None, None
}

// merge points a link at a tree made of two, all of whose late nodes follow the early ones.
func (f *Forest[E]) merge(link *int32, early, late int32) {
	for early != None && late != None {
		if a, b := &f.Nodes[early], &f.Nodes[late]; a.priority > b.priority {
			*link, link, early = early, &a.Right, a.Right
		} else {
			*link, link, late = late, &b.Left, b.Left
		}
	}
	*link = max(early, late)
}

// Remove takes a living node out of its set. Its Start, End and Key stay.
func (f *Forest[E]) Remove(number int32) {
	gone := &f.Nodes[number]
	link := &f.Roots[gone.Key]
	for *link != number {
		if n := &f.Nodes[*link]; gone.Start < n.Start || gone.Start == n.Start && number < *link {
			link = &n.Left
		} else {
			link = &n.Right
		}
	}
	f.merge(link, gone.Left, gone.Right)
	gone.priority = 0
	f.living--
}

// RemoveRange takes out the nodes that Walk would visit. from is above the lowest int64.
func (f *Forest[E]) RemoveRange(key int32, from, to int64) {
	var early, rest, gone, late int32
	f.split(f.Roots[key], from-1, &early, &rest)
	f.split(rest, to, &gone, &late)
	f.merge(&f.Roots[key], early, late)
	f.bury(gone)
}

func (f *Forest[E]) bury(tree int32) {
	for ; tree != None; tree = f.Nodes[tree].Right {
		f.bury(f.Nodes[tree].Left)
		f.Nodes[tree].priority = 0
		f.living--
	}
}

// Walk visits in order a key's nodes whose Start is in [from, to], until visit returns
// false. It reports whether it got to the end. The set must not change meanwhile.
func (f *Forest[E]) Walk(key int32, from, to int64, visit func(number int32) bool) bool {
	return f.walk(f.Roots[key], from, to, visit)
}

func (f *Forest[E]) walk(tree int32, from, to int64, visit func(number int32) bool) bool {
	for tree != None {
		switch n := &f.Nodes[tree]; {
		case n.Start < from:
			tree = n.Right
		case n.Start > to:
			tree = n.Left
		case n.Left != None && !f.walk(n.Left, from, to, visit) || !visit(tree):
			return false
		default:
			tree = n.Right
		}
	}
	return true
}

// First returns the first node that Walk would visit, or None.
func (f *Forest[E]) First(key int32, from, to int64) int32 {
	found := None
	for tree := f.Roots[key]; tree != None; {
		n := &f.Nodes[tree]
		if n.Start < from {
			tree = n.Right
			continue
		}
		if n.Start <= to {
			found = tree
		}
		tree = n.Left
	}
	return found
}

// Compact drops dead nodes, and keys that have none. It returns the old numbers
// of those that stay, in their new order, and each old node's new number.
func (f *Forest[E]) Compact() (keptNodes, keptKeys, renumbered []int32) {
	keptNodes, keptKeys = make([]int32, 0, f.living), make([]int32, 0, f.living)
	renumbered = make([]int32, len(f.Nodes))
	for number := range f.Nodes {
		if f.Nodes[number].Alive() {
			keptNodes = append(keptNodes, int32(number))
			renumbered[number] = int32(len(keptNodes))
		}
	}
	newKeys := make([]int32, len(f.Roots))
	for key, root := range f.Roots {
		if root != None {
			newKeys[key], f.Roots[len(keptKeys)] = int32(len(keptKeys)), renumbered[root]
			keptKeys = append(keptKeys, int32(key))
		}
	}
	for i, old := range keptNodes {
		n := f.Nodes[old]
		n.Key, n.Left, n.Right = newKeys[n.Key], renumbered[n.Left], renumbered[n.Right]
		f.Nodes[i+1] = n
	}
	f.Nodes, f.Roots = shrink(f.Nodes, f.living+1), shrink(f.Roots, len(keptKeys))
	return keptNodes, keptKeys, renumbered
}

// shrink cuts a list to a length, and frees its memory if far more is spare than in use.
func shrink[T any](list []T, length int) []T {
	if cap(list) > 8*length {
		return append([]T(nil), list[:length]...)
	}
	return list[:length]
}
