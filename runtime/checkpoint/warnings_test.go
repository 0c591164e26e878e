package checkpoint

import (
	"maps"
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
