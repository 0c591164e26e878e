// Package batch holds rows as typed columns, the unit in which they travel
// between operators and are saved in checkpoints.
package batch

import (
	"slices"
	"strings"
)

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
