// Tidemark is a distributed event-time stream processor.
package main

import (
	"os"

	"github.com/tidemark/tidemark/internal/cli"
	"github.com/tidemark/tidemark/internal/operators/builtin"
)

func main() {
	os.Exit(cli.Main(builtin.Registry(), os.Args[1:]))
}
