package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// Each folder in testdata/stored is a job that a release stopped in mid-stream: its file, input,
// state and output so far. Users have such state, so these files must never change.
func TestStoredStateOfEveryFormatStillOpens(t *testing.T) {
	formats, err := os.ReadDir("testdata/stored")
	must(t, err)
	for _, format := range formats {
		for name, start := range map[string][]string{
			"as state":       {"--state", "state"},
			"as a savepoint": {"--from", "savepoint", "--parallelism", "3"},
		} {
			t.Run(format.Name()+" "+name, func(t *testing.T) {
				w := copyOf(t, filepath.Join("testdata/stored", format.Name()))
				w.with("OUT=want").run(0, "run", "job.yaml")
				if sofar := len(w.published("out/tumbling")); sofar == 0 || sofar >= len(w.published("want/tumbling")) {
					t.Fatalf("with %d results, the job was not stopped in mid-stream", sofar)
				}
				contains(t, w.run(0, append([]string{"run", "job.yaml"}, start...)...).stderr.String(), "resumes from")
				w.sameOutput("out", "want")
			})
		}
	}
}
