package exprlang

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/tree"
)

// twins lets a literal such as 1.19 be a float, but beside a decimal be exactly what is written.
// A node whose floats all come from literals, such as 1 + 0.19 or vip ? 0.9 : 1.0, has a twin
// that is built from decimals instead.
type twins struct {
	exact map[*tree.Node]*tree.Node
	// used is set once the tree depends on how a float is written.
	used bool
}

// builder makes a node from its arguments.
type builder func(args []*tree.Node) (*tree.Node, error)

func holdsDecimal(n *tree.Node) bool { return n.Type.Holds(batch.KindDecimal) }
func holdsFloat(n *tree.Node) bool   { return n.Type.Holds(batch.KindFloat) }

func (t *twins) literal(value float64, written string) *tree.Node {
	n := tree.NewLiteral(batch.Column{Type: batch.Float, Floats: []float64{value}})
	if number, err := batch.ParseDecimal(written); err == nil {
		t.exact[n] = tree.NewDecimal(number)
	}
	return n
}

// replace puts twins in the places that it is asked to, and reports whether there were any.
func (t *twins) replace(args []*tree.Node, wanted func(position int) bool) (_ []*tree.Node, found bool) {
	args = slices.Clone(args)
	for i, arg := range args {
		if twin := t.exact[arg]; twin != nil && wanted(i) {
			args[i], found = twin, true
		}
	}
	return args, found
}

func (t *twins) besideDecimals(args []*tree.Node) []*tree.Node {
	replaced, used := t.replace(args, func(i int) bool {
		return slices.ContainsFunc(args[:i], holdsDecimal) || slices.ContainsFunc(args[i+1:], holdsDecimal)
	})
	t.used = t.used || used
	return replaced
}

func (t *twins) build(from builder, args ...*tree.Node) (*tree.Node, error) {
	return t.buildApart(from, t.besideDecimals(args))
}

// buildApart is build for arguments that do not meet, such as the fields of a struct.
func (t *twins) buildApart(from builder, args []*tree.Node) (*tree.Node, error) {
	n, err := from(args)
	// decimal() and cast() make a decimal though they are given none.
	wantsDecimal := err == nil && holdsDecimal(n) && !slices.ContainsFunc(args, holdsDecimal)
	exact, found := t.replace(args, func(int) bool { return true })
	if err != nil || !found || !wantsDecimal && !holdsFloat(n) {
		return n, err
	}
	switch twin, twinErr := from(exact); {
	case twinErr != nil:
	case wantsDecimal:
		t.used = true
		return twin, nil
	case !holdsFloat(twin):
		t.exact[n] = twin
	}
	return n, err
}
