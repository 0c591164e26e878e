// Package tidemark is a distributed event-time stream processor, as a library.
//
// [Main] makes a binary that has every tidemark command and your own extensions,
// which package typed helps to write. [NewJob] builds a job in Go, [Run] runs one
// inside this process, and a [Client] sends one to a cluster.
//
// The stable API is this package, batch, eventtime, operator, expression, typed and operatortest.
package tidemark

import (
	"fmt"
	"os"

	"github.com/tidemark/tidemark/cmd/cli"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// Main runs the tidemark command line with these extensions added, and exits.
// Local clusters start this same binary again, so call it first thing in main.
func Main(extensions ...operator.Extension) {
	registry, err := newRegistry(extensions)
	if err != nil {
		fmt.Fprintln(os.Stderr, "tidemark:", err)
		os.Exit(1)
	}
	os.Exit(cli.Main(registry, os.Args[1:]))
}

// Builtin returns a built-in type of operator, for package operatortest. It panics if there is none of that name.
func Builtin(name string) operator.Definition {
	registry := builtin.Registry()
	definition, found := catalog.Operator(registry, name)
	if !found {
		panic(fmt.Sprintf("there is no built-in operator %q; %s", name, suggest.Remedy(name, registry.Names(operator.OperatorKind))))
	}
	return definition
}

func newRegistry(extensions []operator.Extension) (*catalog.Registry, error) {
	seen := map[string]bool{}
	for _, extension := range extensions {
		d := extension.Describe()
		name := catalog.Capability(d.Kind, d.Name)
		if seen[name] {
			return nil, fmt.Errorf("this program adds the %s twice; give each a name of its own", name)
		}
		seen[name] = true
	}
	return builtin.Registry(extensions...), nil
}
