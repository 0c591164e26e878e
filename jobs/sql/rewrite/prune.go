package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// trimming is what becomes of one node. All positions are those from before.
type trimming struct {
	// read says which of its columns others read, and kept lists those that it will have.
	read []bool
	kept []int
	op   logical.Op
	// needed lists the columns of its inputs that it will be given.
	needed []int
}

// prune drops the columns that nothing reads, down to the scans. A node that others
// share has all that any of them reads, and each of those gets just its own.
func prune(sinks []*logical.Node) []*logical.Node {
	sorted, trimmings := logical.Sorted(sinks...), map[*logical.Node]*trimming{}
	for _, n := range sorted {
		trimmings[n] = &trimming{read: make([]bool, len(n.Columns))}
	}
	for _, n := range slices.Backward(sorted) {
		t := trimmings[n]
		t.decide(n)
		if _, isBadRows := n.Op.(logical.BadRows); isBadRows && !isReadForRows(n.Inputs[0], sorted) {
			// A value that is not decoded is never found to be bad.
			t.needed = between(0, len(n.InputColumns()))
		}
		for i, own := range byInput(n, t.needed) {
			for _, position := range own {
				trimmings[n.Inputs[i]].read[position] = true
			}
		}
	}
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		t := trimmings[n]
		if _, whole := n.Op.(logical.BadRows); !whole {
			for i, own := range byInput(n, t.needed) {
				inputs[i] = narrowed(n.Origin, inputs[i], trimmings[n.Inputs[i]].kept, own)
			}
		}
		if t.op == nil {
			return inputs[0]
		}
		pruned := n.With(t.op.Map(func(e *scalar.Expr) *scalar.Expr { return e.Move(indexIn(t.needed)) }), inputs...)
		for i, position := range t.kept {
			pruned.Columns[i].Unread = !t.read[position]
		}
		return pruned
	})
}

// isReadForRows reports whether a scan has other readers than those of its bad rows.
func isReadForRows(scan *logical.Node, all []*logical.Node) bool {
	return slices.ContainsFunc(all, func(n *logical.Node) bool {
		_, isBadRows := n.Op.(logical.BadRows)
		return !isBadRows && slices.Contains(n.Inputs, scan)
	})
}

func indexIn(sorted []int) func(int) int {
	return func(position int) int {
		index, _ := slices.BinarySearch(sorted, position)
		return index
	}
}

func byInput(n *logical.Node, positions []int) [][]int {
	own, start := make([][]int, len(n.Inputs)), 0
	for i, input := range n.Inputs {
		end := start + len(input.Columns)
		for _, position := range positions[indexIn(positions)(start):indexIn(positions)(end)] {
			own[i] = append(own[i], position-start)
		}
		start = end
	}
	return own
}

func narrowed(origin logical.Origin, n *logical.Node, has, wanted []int) *logical.Node {
	if len(has) == len(wanted) {
		return n
	}
	positions := scalar.Each(wanted, indexIn(has))
	return logical.New(origin, logical.Project{Names: pick(n.ColumnNames(), positions), Values: scalar.Each(positions, n.Column)}, n)
}

func pick[T any](items []T, positions []int) []T {
	return scalar.Each(positions, func(position int) T { return items[position] })
}

func between(from, to int) (positions []int) {
	for position := from; position < to; position++ {
		positions = append(positions, position)
	}
	return positions
}

// readFrom lists the columns from one on that are read, counted from that one.
func (t *trimming) readFrom(first int) []int {
	return slices.DeleteFunc(between(0, len(t.read)-first), func(i int) bool { return !t.read[first+i] })
}

func shifted(positions []int, by int) []int {
	return scalar.Each(positions, func(position int) int { return position + by })
}

func (t *trimming) decide(n *logical.Node) {
	width := len(n.InputColumns())
	// passed is how many of its first columns are its inputs', and own lists the later ones that stay.
	passed := min(width, len(n.Columns))
	own := between(passed, len(n.Columns))
	switch t.op = n.Op; op := n.Op.(type) {
	case logical.Scan:
		own = t.readFrom(0)
		op.Wanted = pick(op.Wanted, own)
		t.op = op
	case logical.Values:
		own = t.readFrom(0)
		t.op = logical.Values{Fields: pick(op.Fields, own), Rows: scalar.Each(op.Rows, func(row []*scalar.Expr) []*scalar.Expr { return pick(row, own) })}
	case logical.Project:
		passed, own = 0, t.readFrom(0)
		t.op = logical.Project{Names: pick(op.Names, own), Values: pick(op.Values, own)}
	case logical.Watermark:
		op.PrimaryKey = nil
		t.op = op
	case logical.BadRows:
		passed, own = 0, between(0, len(n.Columns))
	case logical.Sink, logical.LateRows:
		t.needed = between(0, width)
	case logical.Union:
		for i := range n.Inputs {
			t.needed = append(t.needed, shifted(t.readFrom(0), i*len(n.Columns))...)
		}
	case logical.Aggregate:
		keys := len(op.Keys)
		// One with no calls left would be planned as a DISTINCT, with state of another kind.
		if logical.ByWindow(op.Keys, n.InputColumns()) != nil {
			op.Calls = pick(op.Calls, t.readFrom(keys))
			own = append(between(0, keys), shifted(t.readFrom(keys), keys)...)
		} else {
			own = between(0, len(n.Columns))
		}
		t.op, passed = op, 0
	case logical.Match:
		keys, measures := len(op.PartitionBy), t.readFrom(len(op.PartitionBy))
		op.Measures = logical.Project{Names: pick(op.Measures.Names, measures), Values: pick(op.Measures.Values, measures)}
		t.op, passed, own = op, 0, append(between(0, keys), shifted(measures, keys)...)
	case logical.Over:
		if op.MostRank == 0 {
			op.Calls, own = pick(op.Calls, t.readFrom(width)), shifted(t.readFrom(width), width)
		}
		if t.op = op; len(op.Calls) == 0 {
			t.op = nil
		}
	}
	t.needed = append(t.needed, slices.DeleteFunc(between(0, passed), func(position int) bool { return !t.read[position] })...)
	if t.op != nil {
		t.needed = append(t.needed, scalar.Columns((&logical.Node{Op: t.op}).Expressions()...)...)
	}
	slices.Sort(t.needed)
	t.needed = slices.Compact(t.needed)
	t.kept = append(slices.Clone(t.needed[:indexIn(t.needed)(passed)]), own...)
}
