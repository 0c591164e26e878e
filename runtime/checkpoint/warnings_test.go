package checkpoint

import (
	"maps"
	"os"
	"testing"
)

func wantMessages(t *testing.T, warnings Warnings, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for topic, warning := range warnings {
		got[topic] = warning.GetMessage()
	}
	if !maps.Equal(got, want) {
		t.Errorf("the warnings are %v, not %v", got, want)
	}
}

func TestARestoredWarningCanGo(t *testing.T) {
	saved := Warnings{
		"service": {Message: "S3 is down", Outage: true}, "withdrawn": {Message: "was odd"},
		"shared": {Message: "was odd"}, "kept": {Message: "waiting rows were lost"},
	}
	got := saved.Lasting().Merge([]Warnings{{"withdrawn": {}, "shared": {}}, nil, {"shared": {Message: "is odd"}}})
	wantMessages(t, got, map[string]string{"shared": "is odd", "kept": "waiting rows were lost"})
}

func TestTheLargestShortfallIsShown(t *testing.T) {
	small, large := Warnings{"late": {Message: "small", Shortfall: 9}}, Warnings{"late": {Message: "large", Shortfall: 10}}
	for _, got := range []Warnings{
		large.Merge([]Warnings{small}), small.Merge([]Warnings{large}),
		Warnings{}.Merge([]Warnings{small, large}), Warnings{}.Merge([]Warnings{large, small}),
	} {
		wantMessages(t, got, map[string]string{"late": "large"})
	}
}

// The first release wrote this manifest while its source waited for a file.
func TestFormat1KeepsItsWarningsButNotItsOutages(t *testing.T) {
	manifest, err := os.ReadFile("testdata/format-1-warnings.manifest")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := Open(t.Context(), MemoryStore{Files: map[string][]byte{manifestName: manifest}})
	if err != nil {
		t.Fatal(err)
	}
	wantMessages(t, snapshot.Operator("in").GetWarnings(), nil)
	wantMessages(t, snapshot.Operator("stats").GetWarnings(), map[string]string{
		"late": "late rows went to stats.late and are not in the results; 20.001s more delay on their watermark would have kept them all",
	})
}
