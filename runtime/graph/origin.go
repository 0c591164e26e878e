package graph

import (
	"cmp"
	"fmt"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// Origin is what a script's planner says of an operator. Its texts show no password.
type Origin struct {
	// Names has one for each statement that shares the operator. The first has its own id.
	Names []Name
	// Keeps is empty if it has no state, and FreedBy if nothing frees that.
	Does, Keeps, FreedBy string
	// Tables are those that its rows come from.
	Tables []string
}

// Name is what one statement calls an operator.
type Name struct {
	ID string
	// Digest is of the query up to here, and tells apart operators whose ids differ only by a number. It may be empty.
	Digest string
}

// State says what the operator keeps and for how long, or nothing.
func (o *Origin) State() string {
	if o.Keeps == "" {
		return ""
	}
	return o.Keeps + ", " + cmp.Or(o.FreedBy, "for ever")
}

// Subject is for advice about the operator.
func (n *Node) Subject() advice.Subject {
	if n.Origin == nil {
		return advice.Subject{ID: n.ID}
	}
	return advice.Subject{ID: n.ID, InScript: true, IsSource: n.Plan.Source != nil, Tables: n.Origin.Tables}
}

// Blame names the operator in an error that it meets as it runs. A script's user knows it by its place.
func (n *Node) Blame(err error) error {
	if n.Origin == nil || operator.IsTransient(err) {
		return fmt.Errorf("operator %q: %w", n.ID, n.Subject().Reword(err))
	}
	return n.Locate(err)
}

// Unbounded has a sentence for each operator of a script whose state nothing frees.
func (g *Graph) Unbounded() (warnings []string) {
	for _, node := range g.Nodes {
		if o := node.Origin; o != nil && o.Keeps != "" && o.FreedBy == "" {
			warnings = append(warnings, fmt.Sprintf("%s keeps %s", node.ID, o.State()))
		}
	}
	return warnings
}
