package document

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tidemark/tidemark/internal/suggest"
)

// builder turns the parser's tree into Nodes.
type builder struct {
	*source
	env     map[string]string
	anchors map[string]*Node
	// aliased holds the names that some alias uses.
	aliased map[string]bool
	// values counts the Nodes so far as if each alias were a copy.
	values int
	fatal  *Problem
}

func buildTree(s *source, body ast.Node, env map[string]string) (*Node, *Problem) {
	b := &builder{source: s, env: env, anchors: map[string]*Node{}, aliased: map[string]bool{}}
	for _, t := range s.tokens {
		if t.Type == token.AliasType && t.Next != nil {
			b.aliased[t.Next.Value] = true
		}
	}
	root := b.build(body, 0)
	return root, b.fatal
}

func (b *builder) build(from ast.Node, depth int) *Node {
	if from == nil || b.fatal != nil {
		return &Node{}
	}
	offset := b.spanOf(from.GetToken()).start
	if depth > maxDepth {
		b.fatal = new(tooDeep(offset))
		return &Node{}
	}
	before := b.values
	node := b.convert(from, offset, depth)
	if node.values == 0 {
		node.values = b.values - before + 1 + len(node.Text)/valueBytes
	}
	if b.values = before + node.values; b.values > maxValues && b.fatal == nil {
		b.fatal = new(problemAt(offset, "aliases expand the file to more than %d values; use fewer aliases within anchors", maxValues))
	}
	return node
}

func (b *builder) convert(from ast.Node, offset, depth int) *Node {
	switch from := from.(type) {
	case *ast.MappingNode:
		node := b.mapping(from.Values, depth)
		if node.Kind == Mapping && from.IsFlowStyle {
			node.Offset = offset
		}
		return node
	case *ast.MappingValueNode:
		return b.mapping([]*ast.MappingValueNode{from}, depth)
	case *ast.MappingKeyNode:
		return b.build(from.Value, depth+1)
	case *ast.SequenceNode:
		node := &Node{Kind: List, Offset: offset}
		for _, item := range from.Values {
			node.Items = append(node.Items, b.build(item, depth+1))
		}
		return node
	case *ast.AnchorNode:
		return b.anchor(from, offset, depth)
	case *ast.AliasNode:
		return b.alias(from.Value.GetToken().Value, offset)
	case *ast.TagNode:
		node := *b.build(from.Value, depth+1)
		if from.Start.Value != "!!str" || node.Kind == List || node.Kind == Mapping {
			return invalid(problemAt(offset, "YAML gives a leading ! a meaning of its own; quote the whole value"))
		}
		if node.Kind == Null {
			node.Kind = Scalar
		}
		return &node
	case *ast.LiteralNode:
		return b.scalar(from.Value.GetToken())
	case *ast.NullNode:
		if _, written := b.spans[from.Token]; written {
			return &Node{Kind: Null, Offset: offset, Text: from.Token.Value}
		}
		return &Node{Kind: Null, Offset: offset}
	}
	return b.scalar(from.GetToken())
}

func (b *builder) scalar(t *token.Token) *Node {
	at := b.spanOf(t)
	text, problem := b.expand(t.Value, at, b.env)
	if problem != nil {
		return invalid(*problem)
	}
	return &Node{Kind: Scalar, Offset: at.start, Text: text, IfExpression: b.cutByComment(t)}
}

func (b *builder) anchor(from *ast.AnchorNode, offset, depth int) *Node {
	name, node := from.Name.GetToken().Value, *b.build(from.Value, depth+1)
	if node.Kind == Scalar && !b.aliased[name] {
		node.IfExpression = b.quoteIt("YAML gives a leading & a meaning of its own", span{offset, max(offset, b.spanOf(from.Value.GetToken()).end)})
	}
	b.anchors[name] = &node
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

func (b *builder) mapping(pairs []*ast.MappingValueNode, depth int) *Node {
	node := &Node{Kind: Mapping}
	positions, own := map[string]int{}, map[string]bool{}
	for i, pair := range pairs {
		key, value := b.build(pair.Key, depth+1), b.build(pair.Value, depth+1)
		if i == 0 {
			node.Offset = key.Offset
		}
		if value.Kind == Null && value.Text == "" {
			value = &Node{Kind: Null, Offset: key.Offset}
		}
		entries, merging := []Entry{{key, value}}, pair.Key.IsMergeKey()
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
