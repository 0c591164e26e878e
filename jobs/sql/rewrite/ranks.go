package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// limitRanks has each rank drop the rows that a filter above it would, which makes it a top-n or a dedupe.
func limitRanks(sinks []*logical.Node) []*logical.Node {
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		filter, ok := n.Op.(logical.Filter)
		if !ok {
			return rebuilt(n, inputs)
		}
		input := inputs[0]
		rest := slices.DeleteFunc(scalar.Conjuncts(filter.Condition), func(condition *scalar.Expr) bool {
			bound, ok := upperBound(condition)
			if !ok {
				return false
			}
			before := input
			input = limited(input, bound.column, max(bound.most, 1))
			return input != before && bound.sufficient
		})
		return logical.Filtered(n.Origin, input, rest...)
	})
}

// bound is a condition that holds only if an integer column is at most some number.
type bound struct {
	column int
	most   int64
	// sufficient is set if it then holds for any rank.
	sufficient bool
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func upperBound(e *scalar.Expr) (b bound, ok bool) {
	if e.Kind != scalar.Operator || mirrored[e.Name] == "" && e.Name != "IN" {
		return b, false
	}
	name, value, limits := e.Name, e.Args[0], e.Args[1:]
	if value.Kind == scalar.Constant && name != "IN" {
		name, value, limits = mirrored[name], e.Args[1], e.Args[:1]
	}
	b.column, ok = value.Column()
	for _, limit := range limits {
		n, known := limit.Int()
		b.most, ok = min(max(b.most, n), logical.NoLimit), ok && known && limit.Type.IsInteger()
	}
	if name == "<" {
		b.most--
	}
	b.sufficient = b.most == 1 || b.most > 1 && name[0] == '<'
	return b, ok && name[0] != '>'
}

// limited returns the node without the rows that have more than this in a column, if that is a rank. Otherwise it returns the same node.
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
