// Package document reads YAML into a tree of text values that remember where
// they were written, with variables, aliases and merge keys resolved.
//
// It has a parser of its own because a job file is not quite YAML: a variable is part
// of a value wherever it stands, and no library reads {path: ${OUT}/late} that way.
// The parser leaves variables as they are, and they get their values in its tree.
package document

import (
	"slices"
	"strconv"
)

// Limits that no job written in earnest reaches.
const (
	// MaxBytes is the size of the largest file that Parse accepts.
	MaxBytes = 1 << 20

	maxTokens = 50_000
	maxDepth  = 64
	// maxValues counts an aliased value once for each use.
	maxValues = 200_000
	// valueBytes of text count as one more value.
	valueBytes = 64
)

// Kind says what a Node holds.
type Kind uint8

// The kinds of Node. Numbers and bools are Scalars like any other text.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
	// Invalid stands where a value could not be read, so that the rest can still be checked.
	Invalid
)

// Node is one value. Aliases share Nodes, so none may be changed.
type Node struct {
	Kind Kind
	// Offset counts the characters before it in the file.
	Offset int
	// Text is a Scalar's value, or how a Null was spelt.
	Text    string
	Items   []*Node
	Entries []Entry
	// Err says why the Node is Invalid.
	Err error
	// IfExpression, if set, says how YAML has cut the Scalar short, should it be
	// meant as an expression. Any other text could have been written so on purpose.
	IfExpression error
	// Calls is set for an expression that was planned from SQL.
	Calls []Call

	values int
}

// Entry is one key of a Mapping and its value.
type Entry struct {
	Key, Value *Node
}

// Get returns a Mapping's value for a key, or a List's item at a position
// written as a number, or nil.
func (n *Node) Get(key string) *Node {
	if i := slices.IndexFunc(n.Entries, func(e Entry) bool { return e.Key.Text == key }); i >= 0 {
		return n.Entries[i].Value
	}
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.Items) {
		return n.Items[i]
	}
	return nil
}

// Nearest follows a path of keys as far as it leads.
func (n *Node) Nearest(path ...string) *Node {
	for _, key := range path {
		next := n.Get(key)
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// Errorf blames the Node.
func (n *Node) Errorf(format string, args ...any) Problem {
	return problemAt(n.Offset, format, args...)
}

func invalid(problem Problem) *Node {
	return &Node{Kind: Invalid, Offset: problem.Offset, Err: problem.Err}
}

// Document is a parsed file.
type Document struct {
	Root *Node

	file string
	text []rune
	// secrets holds the values that no message may show.
	secrets []string
}

// Parse reads the only document in a file. It fails if the structure cannot be
// made out; a fault that is confined to one value gives an Invalid Node instead.
func Parse(file string, data []byte, env map[string]string) (*Document, error) {
	document, err := Open(file, data)
	if err != nil {
		return nil, err
	}
	p := newParser(document.text)
	root := p.document()
	problem := p.fatal
	if problem == nil {
		document.Root, problem = buildTree(root, env)
	}
	if problem != nil {
		return nil, document.Report(append(p.unquoted, *problem)...)
	}
	document.Conceal(document.Root, env)
	return document, nil
}

// Variables lists the environment variables that a file uses outside its comments.
func Variables(data []byte) []string {
	if len(data) > MaxBytes {
		return nil
	}
	names := newParser(decodeText(data)).document().variables(nil)
	slices.Sort(names)
	return slices.Compact(names)
}
