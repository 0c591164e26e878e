package join

import "github.com/tidemark/tidemark/operators/held"

// timelines keeps each key's rows in order of time, as treaps in one array.
// Unlike sorted slices, they need no allocation for a new key and stay fast
// when a hot key's rows come out of order.
type timelines struct {
	// roots has an entry for each key and nodes for each row. No link is to absent.
	roots []int32
	nodes []node
}

type node struct {
	time          int64
	before, after int32
}

func (t *timelines) extend(keys, rows int) {
	t.roots, t.nodes = held.Extend(t.roots, keys, absent), held.Extend(t.nodes, rows, node{})
}

// priority is MurmurHash3's finaliser.
func priority(row int32) uint32 {
	x := uint32(row)
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}

func (t *timelines) insert(key, row int32, time int64) {
	link, own := &t.roots[key], priority(row)
	for *link != absent && priority(*link) > own {
		if n := &t.nodes[*link]; time < n.time {
			link = &n.before
		} else {
			link = &n.after
		}
	}
	before, after := t.split(*link, time)
	*link, t.nodes[row] = row, node{time, before, after}
}

// split parts a tree into the rows up to a time and those after it.
func (t *timelines) split(tree int32, time int64) (upTo, after int32) {
	low, high := &upTo, &after
	for tree != absent {
		if n := &t.nodes[tree]; n.time <= time {
			*low, low, tree = tree, &n.after, n.after
		} else {
			*high, high, tree = tree, &n.before, n.before
		}
	}
	*low, *high = absent, absent
	return upTo, after
}

// merge joins a tree with one whose rows are all later.
func (t *timelines) merge(early, late int32) int32 {
	switch {
	case early == absent:
		return late
	case late == absent:
		return early
	case priority(early) > priority(late):
		t.nodes[early].after = t.merge(t.nodes[early].after, late)
		return early
	}
	t.nodes[late].before = t.merge(early, t.nodes[late].before)
	return late
}

// remove takes out a key's rows from one time to another, both included.
func (t *timelines) remove(key int32, from, to int64) {
	early, rest := t.split(t.roots[key], from-1)
	_, late := t.split(rest, to)
	t.roots[key] = t.merge(early, late)
}

// walk visits in order a key's rows from one time to another, both included,
// until visit returns false. It reports whether it got to the end.
func (t *timelines) walk(key int32, from, to int64, visit func(row int32) bool) bool {
	return t.walkTree(t.roots[key], from, to, visit)
}

func (t *timelines) walkTree(tree int32, from, to int64, visit func(row int32) bool) bool {
	for tree != absent {
		switch n := t.nodes[tree]; {
		case n.time < from:
			tree = n.after
		case n.time > to:
			tree = n.before
		case !t.walkTree(n.before, from, to, visit) || !visit(tree):
			return false
		default:
			tree = n.after
		}
	}
	return true
}

// first returns the earliest row that walk would visit, or absent.
func (t *timelines) first(key int32, from, to int64) int32 {
	found := absent
	t.walk(key, from, to, func(row int32) bool {
		found = row
		return false
	})
	return found
}
