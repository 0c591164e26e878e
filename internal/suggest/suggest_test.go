package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestRemedyGuessesOnlyWhatIsClose(t *testing.T) {
	known := []string{"ts", "readings", "window"}
	for name, want := range map[string]string{
		"reading": `did you mean "readings"?`, "WIDNOW": `did you mean "window"?`,
		"id": "choose from ts, readings, window", "": "choose from ts, readings, window",
	} {
		if got := Remedy(name, known); got != want {
			t.Errorf("%q: %s", name, got)
		}
	}
	if got := Remedy("x", nil); got != "there are none to choose from" {
		t.Error(got)
	}
	if got := Remedy("x", slices.Repeat(known, 11)); !strings.HasSuffix(got, "window and 3 more") {
		t.Error(got)
	}
}
