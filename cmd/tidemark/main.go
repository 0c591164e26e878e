// Tidemark is a distributed event-time stream processor.
package main

import (
	"os"

	"github.com/tidemark/tidemark/internal/cli"
	"github.com/tidemark/tidemark/internal/operators/builtin"
	"github.com/tidemark/tidemark/internal/runtime/operator"
)

func main() {
	os.Exit(cli.Main(operator.NewRegistry(builtin.Definitions()...), os.Args[1:]))
}
