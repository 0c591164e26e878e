package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Attribute is something that a source knows of a row and that is not in its data, such as $file.
type Attribute string

// AttributeTypes lists a source's attributes, each with the types that it can be read as, the usual one first.
// One with none can have any type.
type AttributeTypes map[Attribute][]batch.Type

// Attributes puts the columns that a schema reads from attributes among those that are decoded.
type Attributes struct {
	// columns is in the schema's order.
	columns []attributeColumn
	// only is set if the schema has no other columns.
	only bool
}

type attributeColumn struct {
	batch.Field
	position int
	from     Attribute
}

// SplitAttributes returns the settings that are left to decode the data with, and the columns that it took out.
func (s Settings) SplitAttributes(known AttributeTypes) (Settings, Attributes, error) {
	var a Attributes
	all := s.Schema
	s.Schema = nil
	parse, unread := parseType, 0
	if s.AsFlink() {
		parse = parseSQLType
	}
	for position, column := range all {
		if position -= unread; s.AsFlink() && slices.Contains(s.Flink.Unread, column.Name) {
			unread++
		}
		from := Attribute(column.Value.From)
		types, isAttribute := known[from]
		if !isAttribute {
			s.Schema = append(s.Schema, column)
			continue
		}
		if len(types) == 0 || s.AsFlink() {
			parsed, err := parse(strings.TrimSpace(column.Value.Type))
			if err == nil && len(types) > 0 && !slices.Contains(types, parsed.Type) {
				err = fmt.Errorf("%s cannot be read as %s; use the type %s", from, column.Value.Type, sqltype.OfColumn(types[0], sqltype.TimestampLTZ))
			}
			if err != nil {
				return s, a, operator.At("schema", column.Name).Wrap(err)
			}
			a.columns = append(a.columns, attributeColumn{batch.Field{Name: column.Name, Type: parsed.Type}, position, from})
			continue
		}
		// A timestamp needs no unit, but one does no harm.
		name, _, _ := strings.Cut(strings.TrimSpace(column.Value.Type), "(")
		i := slices.IndexFunc(types, func(t batch.Type) bool { return t.String() == name })
		if i < 0 {
			return s, a, operator.At("schema", column.Name).Errorf("%s cannot be read as %s; use the type %s", from, column.Value.Type, types[0])
		}
		a.columns = append(a.columns, attributeColumn{batch.Field{Name: column.Name, Type: types[i]}, position, from})
	}
	a.only = len(all) > 0 && len(s.Schema) == 0
	return s, a, nil
}

// Only reports whether the schema reads nothing from the data. Whatever is decoded is then left out.
func (a Attributes) Only() bool { return a.only }

// Schema returns all the columns, given the decoded ones.
func (a Attributes) Schema(decoded batch.Schema) batch.Schema {
	return interleave(a, decoded, func(column attributeColumn) batch.Field { return column.Field })
}

// Add gives decoded rows, which may be nil, their other columns. Fill appends a value for each row.
func (a Attributes) Add(rows *batch.Batch, fill func(from Attribute, into *batch.Column)) {
	if rows == nil || len(a.columns) == 0 {
		return
	}
	rows.Columns = interleave(a, rows.Columns, func(column attributeColumn) batch.Column {
		values := batch.Column{Type: column.Type}
		fill(column.from, &values)
		return values
	})
}

func interleave[T batch.Field | batch.Column](a Attributes, decoded []T, build func(attributeColumn) T) []T {
	all := make([]T, 0, len(decoded)+len(a.columns))
	if !a.only {
		all = append(all, decoded...)
	}
	for _, column := range a.columns {
		all = slices.Insert(all, column.position, build(column))
	}
	return all
}

// AsText returns a name that may be any bytes as a string column holds it, with \xe9 for a byte that is not UTF-8.
func AsText(name string) []byte { return escapeInvalid([]byte(name)) }
