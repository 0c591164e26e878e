// Package batch holds rows as typed columns, the unit in which they travel
// between operators and are saved in checkpoints.
package batch

import (
	"slices"
	"strings"
)

// Type is a column's type. Checkpoints store these numbers.
type Type uint8

// The types of single values.
const (
	String    Type = 1
	Int       Type = 2
	Float     Type = 3
	Bool      Type = 4
	Timestamp Type = 5

	listFlag Type = 0x80
)

// ListOf returns the type of lists of single values of type item.
func ListOf(item Type) Type { return item | listFlag }

// IsList reports whether t came from ListOf.
func (t Type) IsList() bool { return t&listFlag != 0 }

// Item returns the type of a list's items.
func (t Type) Item() Type { return t &^ listFlag }

func (t Type) valid() bool { return t.Item() >= String && t.Item() <= Timestamp }

func (t Type) String() string {
	switch {
	case !t.valid():
		return "unknown"
	case t.IsList():
		return "list of " + t.Item().String()
	}
	return [...]string{String: "string", Int: "int", Float: "float", Bool: "bool", Timestamp: "timestamp"}[t]
}

// Field names and types one column.
type Field struct {
	Name string
	Type Type
}

// Schema lists a stream's columns in order.
type Schema []Field

// Index returns the position of the named column, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(f Field) bool { return f.Name == name })
}

// Names returns the columns' names in order.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, field := range s {
		names[i] = field.Name
	}
	return names
}

// Pick returns the schema of the columns at these positions.
func (s Schema) Pick(positions []int) Schema {
	picked := make(Schema, len(positions))
	for i, position := range positions {
		picked[i] = s[position]
	}
	return picked
}

func (s Schema) String() string {
	fields := make([]string, len(s))
	for i, field := range s {
		fields[i] = field.Name + ": " + field.Type.String()
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
