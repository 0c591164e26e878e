package document

import "fmt"

// Open returns a file whose tree is not read from YAML but built from it, as a SQL script's is. It has no Root yet.
func Open(file string, data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: the file is larger than 1 MiB, too large for a job; check that it is the job file and not its data", file)
	}
	return &Document{file: file, text: decodeText(data)}, nil
}

// Characters returns the text that offsets count in.
func (d *Document) Characters() []rune { return d.text }

// Conceal adds the passwords in a tree, and in the variables, to those that no message may show.
func (d *Document) Conceal(tree *Node, env map[string]string) {
	d.AddSecrets(secretValues(tree, env)...)
}

// Secrets returns the values that no message may show.
func (d *Document) Secrets() []string { return d.secrets }

// AddSecrets is Conceal for values that are known to be passwords.
func (d *Document) AddSecrets(values ...string) {
	d.secrets = longestFirst(append(d.secrets, values...))
}

// References are the variables in a text, by their offsets.
type References struct{ found map[int]reference }

// FindReferences looks in all of the text, comments included.
func FindReferences(text []rune) References { return References{findReferences(text)} }

// Reference is a ${...} or a $${ with its replacement.
type Reference struct {
	// Variable may be empty.
	Variable, Value string
	// End is the offset after it.
	End int
	Err error
}

// At returns the reference that starts at an offset, if there is one.
func (r References) At(offset int, env map[string]string) (Reference, bool) {
	found, ok := r.found[offset]
	if !ok {
		return Reference{}, false
	}
	value, err := found.resolve(env)
	return Reference{found.variable, value, found.end, err}, true
}

// NewScalar makes a single value.
func NewScalar(offset int, text string) *Node { return &Node{Kind: Scalar, Offset: offset, Text: text} }

// NewList makes a list of single values.
func NewList(offset int, texts ...string) *Node {
	list := &Node{Kind: List, Offset: offset}
	for _, text := range texts {
		list.Items = append(list.Items, NewScalar(offset, text))
	}
	return list
}

// NewMapping makes an empty mapping.
func NewMapping(offset int) *Node { return &Node{Kind: Mapping, Offset: offset} }

// Add gives a mapping that is being built one more key, and returns the mapping.
func (n *Node) Add(key string, value *Node) *Node {
	n.Entries = append(n.Entries, Entry{NewScalar(value.Offset, key), value})
	return n
}

// AddText is Add for a single value, at the mapping's own place.
func (n *Node) AddText(key, text string) *Node { return n.Add(key, NewScalar(n.Offset, text)) }
