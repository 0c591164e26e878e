// Package catalog holds the operators and other extensions that a binary can run.
package catalog

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

// Registry is an operator.Extensions. It never changes once made.
type Registry struct {
	byKind map[operator.Kind]map[string]operator.Extension
	added  []string
	guard  func(path string) error
	// missed, unless nil, hears of each capability that is looked for in vain.
	missed func(capability string)
}

// New lets a later extension take the place of an earlier one with its kind and name.
func New(extensions ...operator.Extension) *Registry {
	r := &Registry{byKind: map[operator.Kind]map[string]operator.Extension{}}
	for _, extension := range extensions {
		d := extension.Describe()
		if r.byKind[d.Kind] == nil {
			r.byKind[d.Kind] = map[string]operator.Extension{}
		}
		r.byKind[d.Kind][d.Name] = extension
	}
	return r
}

// Extended is New for what comes with tidemark, followed by what a program adds.
func Extended(builtIn, added []operator.Extension) *Registry {
	r := New(slices.Concat(builtIn, added)...)
	r.added = New(added...).Capabilities()
	return r
}

// Added lists the capabilities that do not come with tidemark, in order.
func (r *Registry) Added() []string { return r.added }

// Guarded returns the same extensions for a node on which jobs may use only the paths that guard allows.
func (r *Registry) Guarded(guard func(path string) error) *Registry {
	return &Registry{byKind: r.byKind, added: r.added, guard: guard}
}

// Allowed is the operator.Planner.Guard of the jobs that are compiled with the registry.
func (r *Registry) Allowed(path string) error {
	if r.guard == nil {
		return nil
	}
	return r.guard(path)
}

// Find returns nil for an unknown name.
func (r *Registry) Find(kind operator.Kind, name string) operator.Extension {
	extension := r.byKind[kind][name]
	if extension == nil && r.missed != nil {
		r.missed(Capability(kind, name))
	}
	return extension
}

// Missing lists the capabilities that use looks for and does not find.
func (r *Registry) Missing(use func(*Registry)) (missing []string) {
	watched := *r
	watched.missed = func(capability string) { missing = append(missing, capability) }
	use(&watched)
	return missing
}

// Names lists the names of a kind in alphabetical order.
func (r *Registry) Names(kind operator.Kind) []string {
	return slices.Sorted(maps.Keys(r.byKind[kind]))
}

// Operator finds a type of operator.
func Operator(in operator.Extensions, name string) (operator.Definition, bool) {
	switch found := in.Find(operator.OperatorKind, name).(type) {
	case operator.Definition:
		return found, true
	case *operator.Definition:
		return *found, true
	}
	return operator.Definition{}, false
}

// Capability names an extension in messages and between nodes, as in "aggregate median".
func Capability(kind operator.Kind, name string) string { return string(kind) + " " + name }

// Capabilities lists all that the registry holds, in order.
func (r *Registry) Capabilities() []string {
	var all []string
	for kind, byName := range r.byKind {
		for name := range byName {
			all = append(all, Capability(kind, name))
		}
	}
	slices.Sort(all)
	return all
}

// Recorder is an operator.Extensions that notes what is found.
type Recorder struct {
	*Registry
	// Found holds capabilities, each once.
	Found []string
}

// Find notes an extension if there is one.
func (r *Recorder) Find(kind operator.Kind, name string) operator.Extension {
	extension := r.Registry.Find(kind, name)
	if capability := Capability(kind, name); extension != nil && !slices.Contains(r.Found, capability) {
		r.Found = append(r.Found, capability)
	}
	return extension
}
