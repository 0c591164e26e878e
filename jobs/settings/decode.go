package settings

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
)

// Decode fills in what target points to from the value of the named setting.
// Settings that are absent keep their defaults.
func Decode[T any](node *document.Node, name string, target *T) []document.Problem {
	return run(node, name, reflect.ValueOf(target), nil)
}

// DecodeRest fills in the struct that target points to from a mapping, passing
// over the keys that the caller reads itself.
func DecodeRest(node *document.Node, target any, taken ...string) []document.Problem {
	return run(node, "", reflect.ValueOf(target), taken)
}

func run(node *document.Node, name string, target reflect.Value, taken []string) []document.Problem {
	shape, err := Describe(target.Type())
	if err != nil {
		return []document.Problem{node.Errorf("%w; this is a bug in the operator", err)}
	}
	var d decoder
	d.decode(node, slot{name: name, shape: shape, value: target.Elem(), taken: taken})
	return d.problems
}

type decoder struct {
	problems []document.Problem
}

// slot is a Go value that waits for a setting.
type slot struct {
	// name is the setting's path, such as sliding.size.
	name  string
	shape *Shape
	value reflect.Value
	oneOf []string
	taken []string
}

func (s slot) child(name string) string {
	return strings.TrimPrefix(s.name+"."+name, ".")
}

func (s slot) field(field Field) slot {
	value := s.value
	for _, i := range field.index {
		value = allocate(value).Field(i)
	}
	return slot{name: s.child(field.Name), shape: field.Shape, value: value, oneOf: field.OneOf}
}

// allocate follows pointers to a copy of what they point to, since jobs may share defaults.
func allocate(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer {
		own := reflect.New(value.Type().Elem())
		if !value.IsNil() {
			own.Elem().Set(value.Elem())
		}
		value.Set(own)
		value = own.Elem()
	}
	return value
}

func (d *decoder) fail(node *document.Node, format string, args ...any) {
	d.problems = append(d.problems, node.Errorf(format, args...))
}

func (d *decoder) decode(node *document.Node, into slot) {
	into.value = allocate(into.value)
	switch kind := into.shape.Kind; {
	case node.Kind == document.Invalid:
		d.fail(node, "%w", node.Err)
	case node.Kind == document.Null && node.Text == "":
		d.fail(node, "%s has no value; give it %s, or remove it", into.name, into.shape.wanted())
	case node.Kind == document.Null:
		d.fail(node, "%s is null; give it %s or remove it, or write %q in quotes to mean that text", into.name, into.shape.wanted(), node.Text)
	case kind == Choice:
		d.choice(node, into)
	case kind == List:
		d.list(node, into)
	case kind == Struct && node.Kind == document.Mapping:
		d.fields(node, into)
	case kind == Struct:
		d.shorthand(node, into)
	case kind == Named && node.Kind == document.Mapping:
		d.named(node, into)
	case kind == Named || node.Kind != document.Scalar:
		d.mismatch(node, into)
	default:
		if err := setScalar(node, into); err != nil {
			d.fail(node, "%s: %w", into.name, err)
		}
	}
}

func (d *decoder) mismatch(node *document.Node, into slot) {
	found := map[document.Kind]string{document.Scalar: "a single value", document.List: "a list", document.Mapping: "a mapping"}[node.Kind]
	remedy := "give it " + into.shape.wanted()
	if into.shape.Kind == Expression || into.shape.Kind == String {
		remedy += ", in quotes if it starts with a bracket or holds a colon"
	}
	d.fail(node, "%s cannot be %s; %s", into.name, found, remedy)
}

func (d *decoder) list(node *document.Node, into slot) {
	items := node.Items
	if node.Kind != document.List {
		items = []*document.Node{node}
	}
	into.value.Set(reflect.MakeSlice(into.value.Type(), len(items), len(items)))
	for i, item := range items {
		// In a list of words, such as nulls: [NULL, NA], null is one more word.
		if item.Kind == document.Null && item.Text != "" && into.shape.Item.Kind == String {
			item = &document.Node{Kind: document.Scalar, Offset: item.Offset, Text: item.Text}
		}
		name := into.name
		if node.Kind == document.List && into.shape.Item.Kind != Struct {
			name = "an item of " + name
		}
		d.decode(item, slot{name: name, shape: into.shape.Item, value: into.value.Index(i), oneOf: into.oneOf})
	}
}

func (d *decoder) named(node *document.Node, into slot) {
	into.value.Set(reflect.MakeSlice(into.value.Type(), len(node.Entries), len(node.Entries)))
	for i, entry := range node.Entries {
		target := into.value.Index(i)
		target.Field(entryName).SetString(entry.Key.Text)
		d.decode(entry.Value, slot{name: into.child(entry.Key.Text), shape: into.shape.Item, value: target.Field(entryValue), oneOf: into.oneOf})
	}
}

func (d *decoder) shorthand(node *document.Node, into slot) {
	i := slices.IndexFunc(into.shape.Fields, func(f Field) bool { return f.Shorthand })
	if i < 0 {
		d.mismatch(node, into)
		return
	}
	field := into.shape.Fields[i]
	target := into.field(field)
	target.name = into.name
	d.decode(node, target)
	d.require(node, into, []string{field.Name})
}

func (d *decoder) fields(node *document.Node, into slot) {
	known := append(into.shape.names(), into.taken...)
	var given []string
	for _, entry := range node.Entries {
		name := entry.Key.Text
		switch i := slices.Index(known, name); {
		case slices.Contains(into.taken, name):
		case i >= 0:
			d.decode(entry.Value, into.field(into.shape.Fields[i]))
		default:
			d.fail(entry.Key, "unknown setting %q; %s", into.child(name), suggest.Remedy(name, known))
			// A misspelt setting is not reported as missing too.
			name, _ = suggest.Closest(name, known)
		}
		given = append(given, name)
	}
	d.require(node, into, given)
}

func (d *decoder) require(node *document.Node, into slot, given []string) {
	for _, field := range into.shape.Fields {
		if !field.Required || slices.Contains(given, field.Name) {
			continue
		}
		wanted := field.Shape.wanted()
		if len(field.OneOf) > 0 {
			wanted = "one of " + strings.Join(field.OneOf, ", ")
		}
		d.fail(node, "the setting %q is missing; add it, with %s", into.child(field.Name), wanted)
	}
}

func (s *Shape) names() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

// wanted words the shape for a remedy.
func (s *Shape) wanted() string {
	if s.Kind == Struct {
		mapping := "a mapping of " + strings.Join(s.names(), ", ")
		for _, field := range s.Fields {
			if field.Shorthand {
				return field.Shape.wanted() + " or " + mapping
			}
		}
		return mapping
	}
	return [...]string{
		String: "text", Text: "text", Bool: "true or false", Int: "a whole number", Float: "a number",
		Duration: "a duration such as 5s", Expression: "an expression",
		List: "a value or a list such as [a, b]", Named: "a mapping such as {name: value}",
		Choice: "a name, or a mapping of name and its settings",
	}[s.Kind]
}
