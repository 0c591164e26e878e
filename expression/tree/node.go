// Package tree is the typed form of an expression, which every front end builds and package
// eval runs. It knows no syntax. It is not part of the stable API.
package tree

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
)

// Kind says what a Node computes.
type Kind uint8

// Every kind.
const (
	// Column is the input's column at Position.
	Column Kind = iota
	// Literal is Value.
	Literal
	// Call is an entry of the table, or a user's function, applied to Args.
	Call
	// Cast converts Args[0].
	Cast
	// Conditional is Args[1] where Args[0] is true, and otherwise Args[2].
	Conditional
	// Field is the field at Position of the struct Args[0].
	Field
	// Struct has Args as its fields.
	Struct
	// Each is a list of Args[1] for each item of Args[0]. Its Position is a level that no Each around it has.
	Each
	// Item and Index are the item of the Each around them with their Position, and where that is in its list.
	Item
	Index
)

// Node is a part of an expression. Nodes are not changed once they are built. One that is
// an argument in several places is a shared value, and is computed once for each batch.
type Node struct {
	Kind Kind
	Type batch.Type
	// Text names the node when a row fails in it.
	Text     string
	Args     []*Node
	Position int
	// Value has one row.
	Value *batch.Column
	// Function computes a Call, a Cast, a Conditional, a Field or a Struct.
	Function kernel.Overload
}

// Arguments returns what the table needs to know of some nodes.
func Arguments(nodes []*Node) []kernel.Argument {
	args := make([]kernel.Argument, len(nodes))
	for i, n := range nodes {
		args[i] = kernel.Argument{Type: n.Type, Constant: n.Value}
	}
	return args
}

// All gives each node of a tree once, after its arguments.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		seen := map[*Node]bool{}
		var visit func(*Node) bool
		visit = func(n *Node) bool {
			if seen[n] {
				return true
			}
			seen[n] = true
			for _, arg := range n.Args {
				if !visit(arg) {
					return false
				}
			}
			return yield(n)
		}
		visit(n)
	}
}

// Rewrite returns a tree with each node, from the leaves up, replaced by what change gives
// for it, which must have the same type. Shared values stay shared.
func (n *Node) Rewrite(change func(*Node) *Node) *Node {
	replaced := map[*Node]*Node{}
	for old := range n.All() {
		rebuilt := *old
		rebuilt.Args = make([]*Node, len(old.Args))
		for i, arg := range old.Args {
			rebuilt.Args[i] = replaced[arg]
		}
		if slices.Equal(rebuilt.Args, old.Args) {
			replaced[old] = change(old)
		} else {
			replaced[old] = change(&rebuilt)
		}
	}
	return replaced[n]
}
