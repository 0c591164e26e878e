package sqlsuite

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

// example is a script, and then perhaps what it prints.
var example = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:\n```(json|text)\n(.*?)```)?")

func printedBy(t *testing.T, path string) string {
	t.Helper()
	var printed strings.Builder
	if _, err := tidemark.Run(t.Context(), must(tidemark.ReadJob(path)), tidemark.RunOptions{Stdout: &printed}); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}

func inShop(t *testing.T, script string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../examples/shop")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "job.sql"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	return printedBy(t, filepath.Join(folder, "job.sql"))
}

func TestTheManualsExamplesPrintWhatItShows(t *testing.T) {
	reference := example.FindAllStringSubmatch(string(must(os.ReadFile("../../docs/sql.md"))), -1)
	examples := example.FindAllStringSubmatch(string(must(os.ReadFile("../../README.md"))), -1)
	for _, e := range reference[1:] {
		examples = append(examples, []string{"", reference[0][1] + e[1], e[2], e[3]})
	}
	for _, e := range examples {
		got, want := strings.Split(inShop(t, e[1]), "\n"), strings.Split(e[3], "\n")
		if e[2] == "json" {
			slices.Sort(got)
			slices.Sort(want)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\nprints\n%s", strings.TrimPrefix(e[1], reference[0][1]), strings.Join(got, "\n"))
		}
	}
}

var timeSpelling = regexp.MustCompile(`"(\d{4}-\d\d-\d\d)[ T]([\d:.]+)Z?"`)

// comparableRows leaves out some columns, and spells times and numbers alike.
func comparableRows(printed string, without ...string) (rows []string) {
	for line := range strings.Lines(timeSpelling.ReplaceAllString(printed, `"$1 $2"`)) {
		var row map[string]any
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			panic(err)
		}
		for _, column := range without {
			delete(row, column)
		}
		rows = append(rows, string(must(json.Marshal(row))))
	}
	slices.Sort(rows)
	return rows
}

func TestEachExamplesScriptGivesTheRowsOfItsJobFile(t *testing.T) {
	// A bad row's cause speaks the language of its job, and only the job file lists each visit's pages.
	for name, differing := range map[string][]string{"sensors": {"cause"}, "unpaid-orders": nil, "user-sessions": {"path"}, "hottest-pages": nil} {
		folder := filepath.Join("../../examples", name)
		got, want := comparableRows(printedBy(t, folder+"/job.sql"), differing...), comparableRows(printedBy(t, folder+"/job.yaml"), differing...)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: only the script has %v, and only the job file %v", name, without(got, want), without(want, got))
		}
	}
}
