package source

import (
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func generating(change func(*generatorSettings)) *generatorSettings {
	settings := newGeneratorSettings().(*generatorSettings)
	change(settings)
	return settings
}

// generate returns all rows, sorted, reopening each partition after every chunk.
func generate(t *testing.T, seed int64, partitions, batchRows int) []string {
	t.Helper()
	planned := plan(t, generating(func(s *generatorSettings) {
		s.Rows, s.Seed, s.Partitions, s.Disorder = new(int64(50)), seed, partitions, time.Second
	}), "")
	names, err := planned.Source.Partitions(t.Context())
	must(t, err)
	var rows []string
	for _, name := range names {
		for chunk := (operator.Chunk{}); !chunk.Ended; {
			chunk = read(t, open(t, planned, operator.OpenRequest{Partition: name, Position: chunk.Position, Instance: operator.Instance{BatchRows: batchRows}}))
			rows = append(rows, rowsOf(planned, chunk)...)
			if chunk.Pause != 0 {
				t.Fatal("a generator with rows paused")
			}
		}
	}
	slices.Sort(rows)
	return rows
}

func TestGeneratedRowsDependOnlyOnTheSeed(t *testing.T) {
	rows := generate(t, 1, 1, 4096)
	wantList(t, generate(t, 1, 3, 7), rows...)
	wantList(t, generate(t, 1, 64, 1), rows...)
	if len(rows) != 50 || slices.Equal(rows, generate(t, 2, 1, 4096)) {
		t.Errorf("got %d rows, or the seed changes nothing", len(rows))
	}
	// A restored job replays its rows, so they must be the same in every release.
	wantList(t, rows[:1], `{"key":"key-0","ts":"2025-12-31T23:59:59.880288Z","value":79,"seq":8}`)
}

func TestGeneratorNeedsNoSettings(t *testing.T) {
	planned := plan(t, newGeneratorSettings(), "")
	chunk := read(t, open(t, planned, operator.OpenRequest{Partition: "generator-0", Instance: operator.Instance{BatchRows: 4096}}))
	if planned.Outputs[0].Bounded || chunk.Ended || chunk.Rows.Len != 1 || chunk.Pause != 100*time.Millisecond {
		t.Errorf("got %+v, want one row of an endless ten a second", chunk)
	}
}

func TestGeneratorSettingsAreChecked(t *testing.T) {
	for want, change := range map[string]func(*generatorSettings){
		"0 keys":       func(s *generatorSettings) { s.Keys = 0 },
		"0 partitions": func(s *generatorSettings) { s.Partitions = 0 },
		"not a time":   func(s *generatorSettings) { s.Start = "now" },
		"year 9999":    func(s *generatorSettings) { s.Rows = new(int64(1e15)) },
	} {
		_, err := generating(change).Plan(&operator.Planner{})
		wantError(t, err, want)
	}
}
