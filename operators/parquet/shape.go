package parquet

import (
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// form is what kind of value a field holds.
type form uint8

const (
	single form = iota
	group
	list
	// mapping is a list whose items are groups of a key and a value.
	mapping
)

func (f form) String() string { return [...]string{"single values", "groups", "lists", "maps"}[f] }

// shape is a field of a file as its writer meant it, without the groups that only lay out lists and maps.
type shape struct {
	name string
	form form
	// column is the field itself, or the repeated one of a list or mapping.
	column *parquet.Column
	// defined is the definition level from which the value is not null. A list has items from the next.
	defined int
	// parts are a group's fields, or the one item of a list or mapping.
	parts []*shape
}

// annotations holds the form that each group is marked with.
type annotations map[*parquet.Column]form

func shapeOf(file *parquet.File) *shape {
	marked := annotations{}
	marked.note(file.Root(), file.Metadata().Schema)
	return marked.group(file.Root())
}

// note takes the schema's elements from a column's on, and returns those after its last descendant's.
func (a annotations) note(column *parquet.Column, elements []parquetformat.SchemaElement) []parquetformat.SchemaElement {
	_, isList := elements[0].LogicalType.Value.(*parquetformat.ListType)
	_, isMap := elements[0].LogicalType.Value.(*parquetformat.MapType)
	switch old := elements[0].ConvertedType; {
	case isList || old.Valid && old.V == deprecated.List:
		a[column] = list
	case isMap || old.Valid && (old.V == deprecated.Map || old.V == deprecated.MapKeyValue):
		a[column] = mapping
	}
	elements = elements[1:]
	for _, child := range column.Columns() {
		elements = a.note(child, elements)
	}
	return elements
}

// field takes a repeated field that no list or map encloses for a list that is never null.
func (a annotations) field(column *parquet.Column) *shape {
	if !column.Repeated() {
		return a.value(column)
	}
	return &shape{name: column.Name(), form: list, column: column, defined: column.MaxDefinitionLevel() - 1, parts: []*shape{a.value(column)}}
}

// value describes one occurrence of a field.
func (a annotations) value(column *parquet.Column) *shape {
	s := &shape{name: column.Name(), column: column, defined: column.MaxDefinitionLevel()}
	children := column.Columns()
	switch {
	case column.Leaf():
		return s
	case a[column] == single || len(children) != 1 || !children[0].Repeated():
		return a.group(column)
	}
	s.form, s.column = list, children[0]
	switch inner := s.column.Columns(); {
	case a[column] == mapping && len(inner) == 2:
		entry := a.group(s.column)
		entry.parts[0].name, entry.parts[1].name = "key", "value"
		s.form, s.parts = mapping, []*shape{entry}
	case len(inner) != 1 || inner[0].Repeated() || s.column.Name() == "array" || s.column.Name() == column.Name()+"_tuple":
		// By the format's rules for older files, the repeated field is itself the item.
		s.parts = []*shape{a.value(s.column)}
	default:
		s.parts = []*shape{a.value(inner[0])}
	}
	return s
}

func (a annotations) group(column *parquet.Column) *shape {
	s := &shape{name: column.Name(), form: group, column: column, defined: column.MaxDefinitionLevel()}
	for _, child := range column.Columns() {
		s.parts = append(s.parts, a.field(child))
	}
	return s
}

// paths lists all that lies within a group and in no list, under dotted names.
func (s *shape) paths() (names []string, found []*shape) {
	for _, part := range s.parts {
		names, found = append(names, part.name), append(found, part)
		if part.form == group {
			inner, shapes := part.paths()
			for _, name := range inner {
				names = append(names, part.name+"."+name)
			}
			found = append(found, shapes...)
		}
	}
	return names, found
}
