package rewrite

import (
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// limitRanks tells each rank the highest value that a filter above it lets through, which makes it a top-n or a dedupe.
func limitRanks(sinks []*logical.Node) []*logical.Node {
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		if filter, ok := n.Op.(logical.Filter); ok {
			for _, condition := range scalar.Conjuncts(filter.Condition) {
				if column, most, ok := upperBound(condition); ok {
					inputs[0] = limited(inputs[0], column, max(most, 1))
				}
			}
		}
		return rebuilt(n, inputs)
	})
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// upperBound reads a condition that holds only if an integer column is at most some number.
func upperBound(e *scalar.Expr) (column int, most int64, ok bool) {
	if e.Kind != scalar.Operator || mirrored[e.Name] == "" && e.Name != "IN" {
		return 0, 0, false
	}
	name, value, limits := e.Name, e.Args[0], e.Args[1:]
	if value.Kind == scalar.Constant && name != "IN" {
		name, value, limits = mirrored[name], e.Args[1], e.Args[:1]
	}
	column, ok = value.Column()
	for _, limit := range limits {
		n, known := limit.Int()
		most, ok = max(most, n), ok && known && limit.Type.IsInteger()
	}
	if name == "<" {
		most--
	}
	return column, min(most, logical.NoLimit), ok && name != ">" && name != ">="
}

// limited returns a node from which rows may be missing if they have more than this in a column.
func limited(n *logical.Node, column int, most int64) *logical.Node {
	switch op := n.Op.(type) {
	case logical.Project:
		var ok bool
		if column, ok = op.Values[column].Column(); !ok {
			return n
		}
	case logical.Filter:
	case logical.Over:
		if !op.Ranks() || column != len(n.Columns)-1 || op.MostRank > 0 && op.MostRank <= most {
			return n
		}
		op.MostRank = most
		return n.With(op, n.Inputs...)
	case logical.Join:
		return limitedSide(n, op, column, most)
	default:
		return n
	}
	if input := limited(n.Inputs[0], column, most); input != n.Inputs[0] {
		return n.With(n.Op, input)
	}
	return n
}

func limitedSide(n *logical.Node, join logical.Join, column int, most int64) *logical.Node {
	inputs, side := []*logical.Node{n.Inputs[0], n.Inputs[1]}, 0
	if width := len(inputs[0].Columns); column >= width {
		side, column = 1, column-width
	}
	if join.Kind.KeepsUnmatched(1 - side) {
		return n
	}
	if inputs[side] = limited(inputs[side], column, most); inputs[side] == n.Inputs[side] {
		return n
	}
	return n.With(join, inputs...)
}
