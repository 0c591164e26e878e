package catalog

import (
	"reflect"
	"slices"
	"strings"
)

// Added lists the capabilities that do not come with tidemark, in order.
func (r *Registry) Added() []string {
	var added []string
	for kind, byName := range r.byKind {
		for name, extension := range byName {
			if !isBuiltIn(reflect.TypeOf(extension.Describe().Defaults)) {
				added = append(added, Capability(kind, name))
			}
		}
	}
	slices.Sort(added)
	return added
}

// isBuiltIn goes by where settings are declared, since a program's own operator may take a built-in's name.
func isBuiltIn(settings reflect.Type) bool {
	builtIns := strings.TrimSuffix(reflect.TypeFor[Registry]().PkgPath(), "runtime/catalog") + "operators/"
	return settings != nil && settings.Kind() == reflect.Pointer && strings.HasPrefix(settings.Elem().PkgPath(), builtIns)
}
