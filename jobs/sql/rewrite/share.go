package rewrite

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

func expressionKey(e *scalar.Expr) string { return fmt.Sprintf("%x", e.Key().Bytes()) }

// share makes one node of all that do the same to the same inputs. It has the names of them all.
func share(sinks []*logical.Node) []*logical.Node {
	known := map[string]*logical.Node{}
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		identity := n.Op.Describe(expressionKey)
		switch op := n.Op.(type) {
		case logical.Sink:
			return rebuilt(n, inputs)
		case logical.Scan:
			if identity = fmt.Sprintf("%p", op.Table); op.Table.IsReadByZone() {
				identity += op.Session.Zone
			}
		case logical.Values:
			identity += fmt.Sprint(op.Fields)
		}
		for _, input := range inputs {
			identity += fmt.Sprintf(" %p", input)
		}
		first := known[identity]
		if first == nil {
			known[identity] = rebuilt(n, inputs)
			return known[identity]
		}
		for _, name := range n.Names {
			if !slices.Contains(first.Names, name) {
				first.Names = append(slices.Clip(first.Names), name)
			}
		}
		return first
	})
}
