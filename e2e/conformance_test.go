package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each case's job file says where its expected rows came from.
func TestConformance(t *testing.T) {
	cases, err := os.ReadDir("testdata/conformance")
	must(t, err)
	for _, c := range cases {
		for _, shape := range [][2]string{{"1", "1"}, {"1", "4"}, {"3", "3"}} {
			t.Run(fmt.Sprintf("%s/%sx%s", c.Name(), shape[0], shape[1]), func(t *testing.T) {
				t.Parallel()
				w := copyOf(t, filepath.Join("testdata/conformance", c.Name()))
				w.run(0, "run", "job.yaml", "--nodes", shape[0], "--parallelism", shape[1])
				files := w.glob("expected/*.jsonl")
				if len(files) == 0 {
					t.Fatal("the case expects nothing")
				}
				for _, file := range files {
					sink := strings.TrimSuffix(filepath.Base(file), ".jsonl")
					want, got := parseRows(t, linesOf(t, []string{file})), finalRevisions(parseRows(t, w.published("out/"+sink)))
					var columns []string
					if len(want) > 0 {
						columns = slices.Sorted(maps.Keys(want[0]))
					}
					sameRows(t, sink, project(got, columns), project(want, columns))
				}
			})
		}
	}
}

// row holds each column's JSON text, with a window's bounds in milliseconds.
type row map[string]string

func parseRows(t *testing.T, lines []string) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		var columns map[string]json.RawMessage
		must(t, json.Unmarshal([]byte(line), &columns))
		rows[i] = row{}
		for name, value := range columns {
			rows[i][name] = string(value)
			if bound := (time.Time{}); strings.HasPrefix(name, "window_") && bound.UnmarshalJSON(value) == nil {
				rows[i][name] = fmt.Sprint(bound.UnixMilli())
			}
		}
	}
	return rows
}

func finalRevisions(rows []row) []row {
	if len(rows) == 0 || rows[0]["revision"] == "" {
		return rows
	}
	latest := map[[3]string]row{}
	for _, r := range rows {
		window := [3]string{r["key"], r["window_start"], r["window_end"]}
		if fmt.Sprintf("%20s", r["revision"]) > fmt.Sprintf("%20s", latest[window]["revision"]) {
			latest[window] = r
		}
	}
	return slices.Collect(maps.Values(latest))
}

func project(rows []row, columns []string) []string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		for _, column := range columns {
			lines[i] += column + "=" + r[column] + " "
		}
	}
	return lines
}
