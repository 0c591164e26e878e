// Package structs moves users' Go values to and from columns and checkpoints.
package structs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/batch"
)

// Layout pairs the fields of a struct, or a lone value, with columns. It never
// changes, so goroutines may share it.
type Layout struct {
	// Schema has a column for each field.
	Schema batch.Schema
	fields []field
	// nested is set if the columns are the fields of a struct column.
	nested bool
}

type field struct {
	*codec
	// name is as in Go, such as Reading.Celsius.
	name string
	// index is empty for a lone value.
	index []int
	// named and declared are set if the user gave the column's name and its type.
	named, declared bool
	column          int
}

func (f *field) in(value reflect.Value) reflect.Value {
	if len(f.index) == 0 {
		return value
	}
	return value.FieldByIndex(f.index)
}

// OfRow lays out a struct.
func OfRow(t reflect.Type) (*Layout, error) {
	if !hasFields(t) {
		return nil, fmt.Errorf("a row cannot be a %v; use a struct with a field for each column", t)
	}
	l := &Layout{}
	return l, l.addFields(t, nil, []reflect.Type{t})
}

// OfValue lays out any value as one column, whose type may be declared as in a tag.
func OfValue(t reflect.Type, declared string) (*Layout, error) {
	f, err := newField(t.String(), t, declared, nil)
	if err != nil {
		return nil, err
	}
	return &Layout{Schema: batch.Schema{{Name: "value", Type: f.written}}, fields: []field{f}}, nil
}

// OfValues lays out a struct as a column for each field, and any other value as one column.
func OfValues(t reflect.Type) (*Layout, error) {
	if hasFields(t) {
		return OfRow(t)
	}
	return OfValue(t, "")
}

func (l *Layout) addFields(t reflect.Type, within []int, outer []reflect.Type) error {
	for f := range t.Fields() {
		name, named := f.Tag.Lookup("column")
		index := slices.Concat(within, f.Index)
		switch {
		case name == "-":
			continue
		case f.Anonymous && hasFields(f.Type):
			if err := l.addFields(f.Type, index, outer); err != nil {
				return err
			}
			continue
		case !f.IsExported():
			return fmt.Errorf(`%v.%s is not exported, so it cannot be a column; export it, or tag it column:"-"`, t, f.Name)
		case f.Anonymous && f.Type.Kind() == reflect.Pointer && hasFields(f.Type.Elem()):
			return fmt.Errorf("%v embeds the pointer %v; embed the struct itself for its columns, or name the field for one struct column", t, f.Type)
		case !named:
			name = snakeCase(f.Name)
		}
		added, err := newField(fmt.Sprintf("%v.%s", t, f.Name), f.Type, f.Tag.Get("columntype"), outer)
		if err != nil {
			return fmt.Errorf("%s: %w", added.name, err)
		}
		if l.Schema.Index(name) >= 0 {
			return fmt.Errorf("%v has two fields for the column %q; rename one with a column tag", t, name)
		}
		added.index, added.named, added.column = index, named, len(l.Schema)
		l.fields, l.Schema = append(l.fields, added), append(l.Schema, batch.Field{Name: name, Type: added.written})
	}
	return nil
}

// snakeCase turns UserID into user_id, and HTTPStatus into http_status.
func snakeCase(name string) string {
	letters := []rune(name)
	var snake strings.Builder
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && letters[i-1] != '_' {
			rest := string(letters[i+1:])
			startsWord := rest != "" && rest != "s" && unicode.IsLower(letters[i+1])
			if !unicode.IsUpper(letters[i-1]) || startsWord {
				snake.WriteByte('_')
			}
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}
