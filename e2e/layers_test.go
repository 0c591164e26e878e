package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tidemark/tidemark/"

// mayImport gives, for each layer, the others that it may import.
var mayImport = map[string][]string{
	"internal/proto":     {},
	"internal/runtime":   {"internal/proto"},
	"internal/operators": {"internal/runtime"},
	"internal/jobs":      {"internal/proto", "internal/runtime"},
	"internal/cluster":   {"internal/proto", "internal/runtime", "internal/jobs"},
	"internal/starter":   {"internal/runtime", "internal/operators", "internal/jobs"},
	"internal/profile":   {"internal/runtime", "internal/operators", "internal/jobs"},
	"internal/cli":       {"internal/proto", "internal/runtime", "internal/jobs", "internal/cluster", "internal/starter", "internal/profile"},
	"operatortest":       {"internal/runtime", "internal/jobs"},
	"tidemark":           {"internal/proto", "internal/runtime", "internal/operators", "internal/jobs", "internal/cluster", "internal/cli"},
	"cmd/tidemark":       {"tidemark"},
}

func layerOf(path string) string {
	if path+"/" == module {
		return "tidemark"
	}
	parts := strings.Split(strings.TrimPrefix(path, module), "/")
	switch parts[0] {
	case "batch", "eventtime", "operator":
		return "internal/runtime"
	case "expression", "typed":
		return "internal/operators"
	}
	return strings.Join(parts[:min(len(parts), 2)], "/")
}

func TestImportsFollowTheLayers(t *testing.T) {
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	must(t, err)
	checked := 0
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		if strings.HasPrefix(from, "examples/") {
			if strings.Contains(line, module+"internal/") {
				t.Errorf("%s imports what users cannot", paths[0])
			}
			continue
		}
		for _, imported := range paths[1:] {
			if to := layerOf(imported); strings.HasPrefix(imported+"/", module) && to != from {
				if checked++; !slices.Contains(mayImport[from], to) {
					t.Errorf("%s imports %s", paths[0], imported)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no imports between layers")
	}
}
