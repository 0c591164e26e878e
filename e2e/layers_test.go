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
	"internal/proto": {},
	"runtime":        {"internal/proto"},
	"operators":      {"runtime"},
	"jobs":           {"internal/proto", "runtime"},
	"cluster":        {"internal/proto", "runtime", "jobs"},
	"cmd/starter":    {"runtime", "operators", "jobs"},
	"cmd/profile":    {"runtime", "operators", "jobs"},
	"cmd/cli":        {"internal/proto", "runtime", "jobs", "cluster", "cmd/starter", "cmd/profile"},
	"operatortest":   {"runtime", "jobs"},
	"tidemark":       {"internal/proto", "runtime", "operators", "jobs", "cluster", "cmd/cli"},
	"cmd/tidemark":   {"tidemark"},
}

func layerOf(path string) string {
	if path+"/" == module {
		return "tidemark"
	}
	parts := strings.Split(strings.TrimPrefix(path, module), "/")
	switch parts[0] {
	case "batch", "eventtime", "operator":
		return "runtime"
	case "expression", "typed":
		return "operators"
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
