package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tidemark/tidemark"

// restsOn is the picture in docs/architecture.md. A layer may import those that it rests on, and what they may.
var restsOn = map[string][]string{
	"internal":     {},
	"proto":        {},
	"eventtime":    {"internal"},
	"batch":        {"eventtime"},
	"operator":     {"batch"},
	"expression":   {"operator"},
	"runtime":      {"expression", "proto"},
	"operators":    {"runtime"},
	"jobs":         {"runtime"},
	"typed":        {"operators"},
	"operatortest": {"jobs"},
	"cluster":      {"jobs"},
	"cmd":          {"cluster", "operators"},
	"the root":     {"cmd"},
	"cmd/tidemark": {"the root"},
	"e2e":          {"the root", "typed", "operatortest"},
}

// stableAPI is all that users' programs, and so the examples, may import.
var stableAPI = []string{"", "/batch", "/eventtime", "/operator", "/expression", "/typed", "/operatortest"}

// layerOf takes an import path without the module.
func layerOf(path string) string {
	switch path {
	case "":
		return "the root"
	case "/cmd/tidemark":
		return path[1:]
	}
	return strings.Split(path, "/")[1]
}

func mayImport(from, to string) bool {
	return from == to || slices.ContainsFunc(restsOn[from], func(below string) bool { return mayImport(below, to) })
}

func TestImportsFollowTheLayers(t *testing.T) {
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{ne .Doc ""}} {{join .Imports " "}}`, module+"/...").Output()
	must(t, err)
	documented := map[string]bool{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		path := strings.TrimPrefix(fields[0], module)
		from := layerOf(path)
		if _, known := restsOn[from]; !known && from != "examples" {
			t.Errorf("%s is in no layer", fields[0])
		}
		if path == "" || path == "/"+from {
			documented[from] = fields[1] == "true"
		}
		for _, imported := range fields[2:] {
			target, ours := strings.CutPrefix(imported, module)
			if ours && !mayImport(from, layerOf(target)) && (from != "examples" || !slices.Contains(stableAPI, target)) {
				t.Errorf("%s imports %s", fields[0], imported)
			}
		}
	}
	for layer := range restsOn {
		if !documented[layer] {
			t.Errorf("%s has no package doc", layer)
		}
	}
}
