// Package settings describes settings structs, and fills them in from a job
// file. The doc comment of operator.Settings gives the rules.
package settings

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// Kind is the kind of value that a setting takes.
type Kind uint8

// The kinds of setting.
const (
	String Kind = iota
	Bool
	Int
	Float
	Duration
	Expression
	// Text is read by an encoding.TextUnmarshaler.
	Text
	List
	// Named maps names of the user's choosing to values.
	Named
	Struct
	// Choice is an operator.Choice.
	Choice
)

// Shape describes the values that a Go type accepts.
type Shape struct {
	Kind Kind
	// Item describes the values in a List or a Named.
	Item *Shape
	// Fields are a Struct's settings, in the order declared.
	Fields []Field
}

// Field describes one setting.
type Field struct {
	Name, Doc string
	Required  bool
	// Shorthand is set if a lone value for the struct goes to this field.
	Shorthand bool
	// OneOf, if set, lists the strings allowed.
	OneOf []string
	Shape *Shape

	index []int
}

// In returns the field's value in a struct of its shape, or false if a pointer on the way is nil.
func (f Field) In(settings reflect.Value) (reflect.Value, bool) {
	value, err := reflect.Indirect(settings).FieldByIndexErr(f.index)
	return value, err == nil
}

// Describe returns the shape of a type. An error is a mistake in the program.
func Describe(t reflect.Type) (*Shape, error) {
	return describer{}.describe(t)
}

// describer remembers the shapes under way, so that a type may contain itself.
type describer map[reflect.Type]*Shape

func (d describer) describe(t reflect.Type) (shape *Shape, err error) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if known := d[t]; known != nil {
		return known, nil
	}
	shape = &Shape{}
	d[t] = shape
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		shape.Kind = Duration
	case t == reflect.TypeFor[operator.Expression]():
		shape.Kind = Expression
	case t == reflect.TypeFor[operator.Choice]():
		shape.Kind = Choice
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		shape.Kind = Text
	case kind == reflect.String:
		shape.Kind = String
	case kind == reflect.Bool:
		shape.Kind = Bool
	case kind == reflect.Int || kind == reflect.Int64:
		shape.Kind = Int
	case kind == reflect.Float64:
		shape.Kind = Float
	case kind == reflect.Slice && isEntry(t.Elem()):
		shape.Kind = Named
		shape.Item, err = d.describe(t.Elem().Field(entryValue).Type)
	case kind == reflect.Slice:
		shape.Kind = List
		shape.Item, err = d.describe(t.Elem())
	case kind == reflect.Struct:
		shape.Kind = Struct
		shape.Fields, err = d.fields(t)
	default:
		err = fmt.Errorf("a setting cannot have the type %v", t)
	}
	return shape, err
}

// The positions of operator.Entry's fields.
const entryName, entryValue = 0, 1

// isEntry goes by name, since reflection cannot ask what a generic type came from.
func isEntry(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[operator.Entry[string]]().PkgPath() && strings.HasPrefix(t.Name(), "Entry[")
}

func (d describer) fields(t reflect.Type) ([]Field, error) {
	var fields []Field
	for field := range t.Fields() {
		tag, tagged := field.Tag.Lookup("setting")
		if inline := tag == ",inline"; inline || !tagged {
			if !inline && !field.Anonymous {
				continue
			}
			embedded, err := d.describe(field.Type)
			if err != nil {
				return nil, err
			}
			for _, inner := range embedded.Fields {
				inner.index = slices.Concat(field.Index, inner.index)
				fields = append(fields, inner)
			}
			continue
		}
		if !field.IsExported() {
			return nil, fmt.Errorf("the setting %v.%s is not exported", t, field.Name)
		}
		shape, err := d.describe(field.Type)
		if err != nil {
			return nil, err
		}
		options := strings.Split(tag, ",")
		fields = append(fields, Field{
			Name:      options[0],
			Doc:       field.Tag.Get("doc"),
			Required:  slices.Contains(options[1:], "required"),
			Shorthand: slices.Contains(options[1:], "shorthand"),
			OneOf:     strings.Fields(field.Tag.Get("oneof")),
			Shape:     shape,
			index:     field.Index,
		})
	}
	for i, field := range fields {
		if slices.ContainsFunc(fields[:i], func(other Field) bool { return other.Name == field.Name }) {
			return nil, fmt.Errorf("%v has two settings named %q", t, field.Name)
		}
	}
	return fields, nil
}
