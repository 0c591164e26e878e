package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// linesOf returns the lines of the files, sorted.
func linesOf(t testing.TB, paths []string) []string {
	var lines []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	slices.Sort(lines)
	return lines
}

// published returns the rows in a sink's final files.
func (w *workspace) published(folder string) []string {
	return linesOf(w.t, w.glob(folder+"/[^.]*"))
}

func sameRows(t testing.TB, what string, got, want []string) {
	t.Helper()
	surplus := map[string]int{}
	for _, row := range got {
		surplus[row]++
	}
	for _, row := range want {
		surplus[row]--
	}
	for row, n := range surplus {
		if n != 0 {
			t.Errorf("%s has %d rows and should have %d; for one, it has %+d of %s", what, len(got), len(want), n, row)
			return
		}
	}
}

// sameOutput compares two folders of sinks' folders, none of which may be empty.
//
//nolint:unparam // Naming both folders keeps the calls readable.
func (w *workspace) sameOutput(got, want string) {
	w.t.Helper()
	sinks := w.glob(want + "/*")
	if len(sinks) == 0 {
		w.t.Fatalf("%s holds nothing to compare with", want)
	}
	for _, sink := range sinks {
		name := filepath.Base(sink)
		expected := w.published(want + "/" + name)
		if len(expected) == 0 {
			w.t.Errorf("%s has no rows, so it tests nothing", name)
		}
		sameRows(w.t, name, w.published(got+"/"+name), expected)
	}
}
