package structs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
)

// ByName returns a layout that reads each field from the input's column of its name. Its
// Schema has the input's names, and of the input's structs only the fields that are read.
func (l *Layout) ByName(input batch.Schema) (*Layout, error) {
	positions := make([]int, len(l.fields))
	for i, f := range l.fields {
		name := l.Schema[i].Name
		if positions[i] = input.Index(name); positions[i] < 0 && !f.named {
			positions[i] = onlyLooseMatch(input, name)
		}
		if positions[i] < 0 {
			return nil, fmt.Errorf("%s needs a column %q, which the input does not have; %s", f.name, name, suggest.Remedy(name, input.Names()))
		}
		if slices.Contains(positions[:i], positions[i]) && l.nested {
			return nil, fmt.Errorf("%s is the second field to read %q; remove one", f.name, input[positions[i]].Name)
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

// Reads reports whether the field at a position can read a type of column.
func (l *Layout) Reads(position int, column batch.Type) bool {
	_, err := l.fields[position].bind(column)
	return err == nil
}

var errMismatch = errors.New("the types differ")

func (l *Layout) bind(input batch.Schema, positions []int) (*Layout, error) {
	bound := &Layout{Schema: input.Pick(positions), fields: slices.Clone(l.fields)}
	for i, column := range bound.Schema {
		f := &bound.fields[i]
		switch c, err := f.bind(column.Type); {
		case errors.Is(err, errMismatch):
			wanted := strings.ReplaceAll(f.written.String(), defaultDecimal.String(), batch.KindDecimal.String())
			return nil, fmt.Errorf("%s takes the type %s, but %q has the type %v; change one of them", f.name, wanted, column.Name, column.Type)
		case err != nil:
			return nil, fmt.Errorf("within %q, %w", column.Name, err)
		default:
			f.codec, f.column, bound.Schema[i].Type = c, positions[i], c.written
		}
	}
	return bound, nil
}

// bind returns a codec that reads a type of column, and can write all that it has read.
func (c codec) bind(column batch.Type) (_ *codec, err error) {
	switch from, into := column.Kind(), c.written.Kind(); {
	case from == batch.KindInt && into == batch.KindFloat:
	case from == batch.KindInt && into == batch.KindDecimal:
		c.written = batch.DecimalOf(batch.MaxPrecision, 0)
	case from == batch.KindBytes && c.isByteSlice(), from == into && !column.IsNested():
		c.written = column
	case from != into:
		err = errMismatch
	case from == batch.KindList:
		if c.item, err = c.item.bind(column.Item()); err == nil {
			c.written = batch.ListOf(c.item.written)
		}
	case from == batch.KindMap:
		if c.key, err = c.key.bind(column.Key()); err != nil {
			return nil, err
		}
		if c.item, err = c.item.bind(column.Value()); err == nil {
			c.written = batch.MapOf(c.key.written, c.item.written)
		}
	default:
		if c.fields, err = c.fields.ByName(column.Fields()); err == nil {
			c.written = batch.StructOf(c.fields.Schema...)
		}
	}
	return &c, err
}
