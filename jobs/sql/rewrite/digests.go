package rewrite

import (
	"crypto/sha256"
	"fmt"

	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/logical"
)

// addDigests comes first, since what the other rewrites make of a query depends on the statements beside it.
func addDigests(sinks []*logical.Node) []*logical.Node {
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		var identity string
		switch op := n.Op.(type) {
		case logical.Scan:
			identity = tableIdentity(op.Table)
		case logical.Sink:
			identity = tableIdentity(op.Table)
		default:
			identity = op.Describe(expressionKey)
			for _, input := range inputs {
				identity += input.Digest
			}
		}
		origin, digest := n.Origin, sha256.Sum256([]byte(identity))
		origin.Digest = string(digest[:])
		return logical.New(origin, n.Op, inputs...)
	})
}

func tableIdentity(t *connector.Table) string {
	identity := t.Name
	for _, option := range t.Options {
		identity += fmt.Sprintf(" %q %q", option.Key.Text, option.Value.Text)
	}
	return identity
}
