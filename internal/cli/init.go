package cli

import (
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/runtime/catalog"
)

func initCommands(*catalog.Registry) []*cobra.Command { return nil }
