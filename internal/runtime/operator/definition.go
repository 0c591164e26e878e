package operator

import (
	"fmt"
	"maps"
	"slices"
)

// Settings is a pointer to a struct that a job file fills in. A field is a
// setting if it has these tags:
//
//	setting:"name"            its name; add ",required" if it has no default, and
//	                          ",shorthand" if a lone value may stand for the struct
//	doc:"One sentence."       what it does
//	oneof:"a b c"             for a string, the values allowed
//
// A field may be a string, bool, int, int64, float64, time.Duration, Expression,
// encoding.TextUnmarshaler, Named, or a struct, slice or pointer of these. A lone
// value stands for a slice of one. Embedded structs add their fields, and a
// pointer stays nil if its setting is absent.
type Settings interface {
	// Plan checks the settings against the inputs. Errors made with At are shown
	// at that setting's line and column.
	Plan(p *Planner) (*Plan, error)
}

// Expression is the text of a setting in expr-lang's syntax.
type Expression string

// Named is a mapping in a job file, in the order that it was written.
type Named[T any] []Entry[T]

// Entry is one name and value of a Named.
type Entry[T any] struct {
	Name  string
	Value T
}

// Definition is a type of operator.
type Definition struct {
	// Type is the name that job files use.
	Type    string
	Summary string
	// Inputs names the settings that connect it to other operators, usually just
	// "input". A source has none.
	Inputs []string
	// Settings returns new settings that hold the defaults.
	Settings func() Settings
}

// Registry holds the types of operator that a binary can run.
type Registry struct {
	byType map[string]Definition
}

// NewRegistry panics if two definitions share a type, which is a mistake in the program.
func NewRegistry(definitions ...Definition) *Registry {
	registry := &Registry{byType: make(map[string]Definition, len(definitions))}
	for _, definition := range definitions {
		if _, taken := registry.byType[definition.Type]; taken {
			panic(fmt.Sprintf("operator type %q is defined twice", definition.Type))
		}
		registry.byType[definition.Type] = definition
	}
	return registry
}

// Lookup finds a type's definition.
func (r *Registry) Lookup(operatorType string) (Definition, bool) {
	definition, ok := r.byType[operatorType]
	return definition, ok
}

// Types lists the types in alphabetical order.
func (r *Registry) Types() []string { return slices.Sorted(maps.Keys(r.byType)) }
