package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/internal/memory"
)

// memoryFlags are the flags of every command that runs jobs.
type memoryFlags struct {
	size, spillFolder string
	// budget is set by resolve.
	budget int64
}

func (f *memoryFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.size, "memory", "", "the `size`, such as 512MB, beyond which a node's state goes to disk (default: half of the machine's memory, shared among the nodes started)")
	flags.StringVar(&f.spillFolder, "spill-folder", "", "the `folder` for state that goes to disk (default: $TMPDIR or /var/tmp)")
}

// resolve checks the flags of a command that starts this many nodes, and fills in their defaults.
func (f *memoryFlags) resolve(nodes int, state string) (err error) {
	if f.size == "" {
		f.budget = max(memory.DefaultBudget()/int64(nodes), memory.LeastBudget)
	} else if f.budget, err = memory.ParseSize(f.size, memory.LeastBudget); err != nil {
		return wrong(fmt.Errorf("--memory: %w", err))
	}
	if strings.Contains(f.spillFolder, "://") {
		return wrong(fmt.Errorf("--spill-folder %s is a URL; name a folder on a local disk", f.spillFolder))
	}
	if f.spillFolder, err = spill.Parent(f.spillFolder, state); err != nil {
		return wrong(fmt.Errorf("--spill-folder: %w", err))
	}
	return nil
}

func (f *memoryFlags) forChild() []string {
	return []string{"--memory", fmt.Sprint(f.budget), "--spill-folder", f.spillFolder}
}

// claim returns the ledger of this process's node, and holds the process to its budget.
func (f *memoryFlags) claim() *memory.Ledger {
	limitMemory(f.budget)
	return memory.NewLedger(f.budget)
}
