// Package structs moves users' Go values to and from columns and checkpoints.
package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
)

// Layout pairs the fields of a struct, or a lone value, with columns. It never
// changes, so goroutines may share it.
type Layout struct {
	// Schema has a column for each field.
	Schema batch.Schema
	fields []field
}

type field struct {
	// name is as in Go, such as Reading.Celsius.
	name string
	// index is empty for a lone value.
	index  []int
	tagged bool
	column int
}

// OfRow lays out a struct.
func OfRow(t reflect.Type) (*Layout, error) {
	if _, err := TypeOf(t); err == nil || t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row cannot be a %v; use a struct with a field for each column", t)
	}
	l := &Layout{}
	return l, l.addFields(t, nil)
}

// OfValues lays out a struct, or a lone value as one column.
func OfValues(t reflect.Type) (*Layout, error) {
	columnType, err := TypeOf(t)
	if err != nil && t.Kind() == reflect.Struct {
		return OfRow(t)
	}
	return &Layout{Schema: batch.Schema{{Name: "value", Type: columnType}}, fields: []field{{name: t.String()}}}, err
}

func (l *Layout) addFields(t reflect.Type, within []int) error {
	for f := range t.Fields() {
		name, tagged := f.Tag.Lookup("column")
		index := slices.Concat(within, f.Index)
		columnType, err := TypeOf(f.Type)
		switch {
		case name == "-":
			continue
		case err != nil && f.Anonymous && f.Type.Kind() == reflect.Struct:
			if err := l.addFields(f.Type, index); err != nil {
				return err
			}
			continue
		case !f.IsExported():
			return fmt.Errorf(`%v.%s is not exported, so it cannot be a column; export it, or tag it column:"-"`, t, f.Name)
		case err != nil:
			return fmt.Errorf("%v.%s: %w", t, f.Name, err)
		case !tagged:
			name = snakeCase(f.Name)
		}
		if l.Schema.Index(name) >= 0 {
			return fmt.Errorf("%v has two fields for the column %q; rename one with a column tag", t, name)
		}
		l.fields = append(l.fields, field{fmt.Sprintf("%v.%s", t, f.Name), index, tagged, len(l.Schema)})
		l.Schema = append(l.Schema, batch.Field{Name: name, Type: columnType})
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

// ByName returns a layout that reads each field from the input's column of its name.
func (l *Layout) ByName(input batch.Schema) (*Layout, error) {
	positions := make([]int, len(l.fields))
	for i, f := range l.fields {
		name := l.Schema[i].Name
		if positions[i] = input.Index(name); positions[i] < 0 && !f.tagged {
			positions[i] = onlyLooseMatch(input, name)
		}
		if positions[i] < 0 {
			return nil, fmt.Errorf("%s needs a column %q, which the input does not have; %s", f.name, name, suggest.Remedy(name, input.Names()))
		}
	}
	return l.bind(input, positions)
}

func onlyLooseMatch(input batch.Schema, name string) int {
	found := -1
	for i, column := range input {
		if strings.EqualFold(strings.ReplaceAll(column.Name, "_", ""), strings.ReplaceAll(name, "_", "")) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// InOrder returns a layout that reads the first field from the first column, and so on.
func (l *Layout) InOrder(input batch.Schema) (*Layout, error) {
	if len(input) != len(l.fields) {
		return nil, fmt.Errorf("%d values do not fit the Go type's %d; make them equal", len(input), len(l.fields))
	}
	positions := make([]int, len(input))
	for i := range positions {
		positions[i] = i
	}
	return l.bind(input, positions)
}

func (l *Layout) bind(input batch.Schema, positions []int) (*Layout, error) {
	bound := &Layout{Schema: input.Pick(positions), fields: slices.Clone(l.fields)}
	for i, column := range bound.Schema {
		if wanted := l.Schema[i].Type; !fits(column.Type, wanted) {
			return nil, fmt.Errorf("%s takes the type %v, but %q has the type %v; change one of them", l.fields[i].name, wanted, column.Name, column.Type)
		}
		bound.fields[i].column = positions[i]
	}
	return bound, nil
}

func (f *field) in(value reflect.Value) reflect.Value {
	if len(f.index) == 0 {
		return value
	}
	return value.FieldByIndex(f.index)
}

// Read fills in what target points to from one row.
func (l *Layout) Read(target any, columns []batch.Column, row int) error {
	value := reflect.ValueOf(target).Elem()
	for i := range l.fields {
		f := &l.fields[i]
		switch err := read(f.in(value), &columns[f.column], row); {
		case errors.Is(err, ErrNull):
			return fmt.Errorf("%q %w, which %s cannot hold; make that a pointer, or filter such rows out", l.Schema[i].Name, err, f.name)
		case err != nil:
			return fmt.Errorf("%q %w", l.Schema[i].Name, err)
		}
	}
	return nil
}

// Append adds what source points to as a row of the Schema's columns, or adds nothing.
func (l *Layout) Append(rows *batch.Batch, source any) error {
	value := reflect.ValueOf(source).Elem()
	for i := range l.fields {
		if err := write(&rows.Columns[i], l.fields[i].in(value)); err != nil {
			for written := range i {
				rows.Columns[written].Truncate(rows.Len)
			}
			return fmt.Errorf("%s %w", l.fields[i].name, err)
		}
	}
	rows.Len++
	return nil
}
