package document

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/suggest"
)

// builder turns the parser's tree into Nodes. Variables get their values here, when
// the structure is settled, so that none can add to it.
type builder struct {
	env     map[string]string
	anchors map[string]*Node
	// aliased holds the names that some alias uses.
	aliased map[string]bool
	// values counts the Nodes so far as if each alias were a copy.
	values int
	fatal  *Problem
}

func buildTree(from *syntax, env map[string]string) (*Node, *Problem) {
	b := &builder{env: env, anchors: map[string]*Node{}, aliased: map[string]bool{}}
	b.findAliases(from)
	root := b.build(from)
	return root, b.fatal
}

func (b *builder) findAliases(from *syntax) {
	if from.form == aliasForm {
		b.aliased[from.name] = true
	}
	for _, child := range from.children {
		b.findAliases(child)
	}
}

func (b *builder) build(from *syntax) *Node {
	if b.fatal != nil {
		return &Node{}
	}
	before := b.values
	node := b.convert(from)
	if node.values == 0 {
		node.values = b.values - before + 1 + len(node.Text)/valueBytes
	}
	if b.values = before + node.values; b.values > maxValues && b.fatal == nil {
		b.fatal = new(problemAt(from.start, "aliases expand the file to more than %d values; use fewer aliases within anchors", maxValues))
	}
	return node
}

func (b *builder) convert(from *syntax) *Node {
	switch from.form {
	case emptyForm:
		return &Node{Kind: Null, Offset: from.start}
	case misreadForm:
		return invalid(Problem{from.start, from.misread})
	case mappingForm:
		return b.mapping(from)
	case listForm:
		node := &Node{Kind: List, Offset: from.start}
		for _, item := range from.children {
			node.Items = append(node.Items, b.build(item))
		}
		return node
	case anchorForm:
		return b.anchor(from)
	case aliasForm:
		return b.alias(from.name, from.start)
	case tagForm:
		return b.tag(from)
	default:
		return b.scalar(from)
	}
}

func (b *builder) scalar(from *syntax) *Node {
	text, problem := from.text.substitute(b.env)
	switch {
	case problem != nil:
		return invalid(*problem)
	case from.isWord("null", "Null", "NULL", "~"):
		return &Node{Kind: Null, Offset: from.start, Text: text}
	}
	return &Node{Kind: Scalar, Offset: from.start, Text: text, IfExpression: from.misread}
}

func (b *builder) tag(from *syntax) *Node {
	node := *b.build(from.children[0])
	if from.name != "!str" || node.Kind == List || node.Kind == Mapping {
		return invalid(problemAt(from.start, "%s; quote the whole value", leading('!')))
	}
	if node.Kind == Null {
		node.Kind = Scalar
	}
	return &node
}

func (b *builder) anchor(from *syntax) *Node {
	node := *b.build(from.children[0])
	if node.Kind == Scalar && !b.aliased[from.name] {
		node.IfExpression = from.misread
	}
	b.anchors[from.name] = &node
	return &node
}

func (b *builder) alias(name string, offset int) *Node {
	if node, defined := b.anchors[name]; defined {
		return node
	}
	remedy := fmt.Sprintf("define &%s above, or quote the whole value: %s", name, quote("*"+name))
	if closest, ok := suggest.Closest(name, slices.Sorted(maps.Keys(b.anchors))); ok {
		remedy = fmt.Sprintf("did you mean *%s?", closest)
	}
	return invalid(problemAt(offset, "YAML takes *%s for an alias, and no anchor has that name; %s", name, remedy))
}

func (b *builder) mapping(from *syntax) *Node {
	node := &Node{Kind: Mapping, Offset: from.start}
	positions, own := map[string]int{}, map[string]bool{}
	for pair := range slices.Chunk(from.children, 2) {
		key, value := b.build(pair[0]), b.build(pair[1])
		if value.Kind == Null && value.Text == "" {
			value = &Node{Kind: Null, Offset: key.Offset}
		}
		entries, merging := []Entry{{key, value}}, pair[0].isWord("<<")
		var fault *Node
		switch {
		case merging:
			entries, fault = merged(value)
		case key.Kind == Invalid:
			fault = key
		case key.Kind == List || key.Kind == Mapping:
			fault = invalid(key.Errorf("a key must be a name, not a list or a mapping; quote it"))
		}
		if fault != nil {
			return fault
		}
		for _, entry := range entries {
			name := entry.Key.Text
			switch position, present := positions[name]; {
			case !present:
				positions[name] = len(node.Entries)
				node.Entries = append(node.Entries, entry)
			case merging:
			case !own[name]:
				node.Entries[position] = entry
			default:
				node.Entries[position].Value = invalid(key.Errorf("%q is given twice; remove one", name))
			}
			own[name] = own[name] || !merging
		}
	}
	return node
}

// merged returns the entries that a << key brings in, or an Invalid Node.
func merged(value *Node) (entries []Entry, fault *Node) {
	mappings := []*Node{value}
	if value.Kind == List {
		mappings = value.Items
	}
	for _, mapping := range mappings {
		switch mapping.Kind {
		case Mapping:
			entries = append(entries, mapping.Entries...)
		case Invalid:
			return nil, mapping
		default:
			return nil, invalid(mapping.Errorf("<< merges only mappings; give it an alias of one, such as <<: *defaults"))
		}
	}
	return entries, nil
}
