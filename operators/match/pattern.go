package match

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// mostTerms bounds a pattern's variables, with each quantifier written out.
	mostTerms      = 10_000
	mostCharacters = 10_000
	mostNesting    = 32
	unbounded      = -1
)

type nodeKind uint8

const (
	variableNode nodeKind = iota
	sequenceNode
	alternationNode
	repetitionNode
)

// node is a part of a pattern.
type node struct {
	kind     nodeKind
	variable int
	parts    []*node
	// A repetition has one part.
	least, most int
	reluctant   bool
}

type pattern struct {
	root *node
	// variables are in the order that they first appear.
	variables []string
}

// terms stops counting above mostTerms.
func (n *node) terms() (count int) {
	for _, part := range n.parts {
		count += part.terms()
	}
	if n.most == unbounded {
		count *= n.least + 1
	} else if n.kind == repetitionNode {
		count *= n.most
	}
	return min(max(count, 1), mostTerms+1)
}

func (n *node) canBeEmpty() bool {
	switch n.kind {
	case variableNode:
		return false
	case sequenceNode:
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.canBeEmpty() })
	default:
		return n.kind == repetitionNode && n.least == 0 || slices.ContainsFunc(n.parts, (*node).canBeEmpty)
	}
}

// format gives one text to all the ways of writing a pattern. Checkpoints store it.
func (p pattern) format(n *node) string {
	texts := make([]string, len(n.parts))
	for i, part := range n.parts {
		if texts[i] = p.format(part); part.kind == alternationNode || n.kind == repetitionNode && part.kind != variableNode {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	switch n.kind {
	case variableNode:
		return p.variables[n.variable]
	case sequenceNode:
		return strings.Join(texts, " ")
	case alternationNode:
		return strings.Join(texts, " | ")
	default:
		return texts[0] + n.quantifier()
	}
}

func (n *node) quantifier() (text string) {
	switch bounds := [2]int{n.least, n.most}; {
	case bounds == [2]int{0, unbounded}:
		text = "*"
	case bounds == [2]int{1, unbounded}:
		text = "+"
	case bounds == [2]int{0, 1}:
		text = "?"
	case n.most == unbounded:
		text = fmt.Sprintf("{%d,}", n.least)
	case n.most == n.least:
		text = fmt.Sprintf("{%d}", n.least)
	default:
		text = fmt.Sprintf("{%d,%d}", n.least, n.most)
	}
	if n.reluctant {
		text += "?"
	}
	return text
}
