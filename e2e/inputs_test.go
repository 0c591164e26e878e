package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each case's job file starts with its rule. It gives the rows of expected.jsonl, or fails as refusal.txt's pattern says.
func TestInputs(t *testing.T) {
	t.Parallel()
	cases, err := os.ReadDir("testdata/inputs")
	must(t, err)
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			w := copyOf(t, filepath.Join("testdata/inputs", c.Name()))
			if len(w.glob("refusal.txt")) > 0 {
				refusal := regexp.MustCompile(strings.TrimSpace(w.read("refusal.txt")))
				if said := w.run(1, "run", "job.yaml").stderr.String(); !refusal.MatchString(said) {
					t.Errorf("%q does not match %s", said, refusal)
				}
				return
			}
			want := parseRows(t, linesOf(t, w.glob("expected.jsonl")))
			got := parseRows(t, slices.Collect(strings.Lines(w.run(0, "run", "job.yaml").stdout.String())))
			columns := slices.Sorted(maps.Keys(want[0]))
			sameRows(t, "the output", project(got, columns), project(want, columns))
		})
	}
}

func TestLinesPassedOverStayInTheAccounts(t *testing.T) {
	t.Parallel()
	const job = `checkpoint: 50ms
operators:
  - {id: rows, type: file-source, paths: [in.csv], follow: true, schema: {k: string, ts: timestamp}}
  - {id: out, type: file-sink, input: rows, path: out}
`
	w := newWorkspace(t)
	w.write("job.yaml", job)
	w.write("in.csv", "Sales\nk,ts\n---,---\na,2026-03-01\n")
	c := startCluster(w, 1)
	id := c.submit("job.yaml")
	c.until(id, "the first row", func(s jobStatus) bool { return s.Read == 3 })
	c.run(0, "rescale", id, "2")
	w.appendTo("in.csv", ",\nb,2026-03-02\n")
	c.until(id, "the second row", func(s jobStatus) bool { return s.Read >= 5 })
	c.run(0, "drain", id)

	var got struct {
		Operators []struct {
			In         int `json:"rows_in"`
			PassedOver int `json:"passed_over"`
			Counted    int
		}
	}
	must(t, json.Unmarshal([]byte(c.run(0, "status", id, "--json").stdout.String()), &got))
	if rows := got.Operators[0]; rows.In != 5 || rows.PassedOver != 3 || rows.Counted != 2 {
		t.Errorf("got %+v", rows)
	}
	w.write("job.yaml", strings.Replace(job, "follow: true, ", "", 1))
	contains(t, w.run(0, "run", "job.yaml", "--overwrite").stderr.String(), "rows: 3 passed over + 2 counted = 5 in; 2 out")
}
