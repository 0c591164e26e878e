package render

import (
	"io"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cmd/profile"
)

const hostile = "<script>alert(1)</script>\x1b[2J\n"

func shown(t *testing.T, write func(io.Writer, *profile.Report) error) string {
	keep, _ := profile.ParseShare("99.9%")
	w := profile.Watermark{
		ID: "timed", Disorder: profile.Disorder{Rows: 5000, OutOfOrder: 1},
		Stragglers: []profile.Straggler{{Partition: hostile}}, Candidates: []profile.Candidate{{Late: 1, Kept: 0.9999999}},
	}
	for i := range profile.Time(5000) {
		w.Partitions = append(w.Partitions, profile.Partition{Name: hostile, Disorder: profile.Disorder{Rows: 1}, Earliest: &i, Latest: &i})
	}
	w.Partitions[1] = profile.Partition{Name: "empty"}
	var out strings.Builder
	if err := write(&out, &profile.Report{
		Job: hostile, Keep: keep, Caveats: []string{hostile}, Findings: []profile.Finding{{Message: hostile}},
		Watermarks: []profile.Watermark{w, {ID: "unused", Candidates: []profile.Candidate{{}}}},
	}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextIsShortAndHarmless(t *testing.T) {
	text := shown(t, Text)
	if strings.Count(text, "\n") > 50 || strings.Contains(text, "\x1b") || !strings.Contains(text, "4,990 more") || !strings.Contains(text, "99.999%") {
		t.Errorf("got:\n%s", text)
	}
}

func TestPageIsShortAndHarmless(t *testing.T) {
	page := shown(t, HTML)
	for _, unwanted := range []string{"<script", "http:", "https:", "url(", "ZgotmplZ", "NaN"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
	if len(page) > 50_000 || !strings.Contains(page, "&lt;script&gt;") || !strings.Contains(page, "4,950 more") {
		t.Errorf("got:\n%s", page)
	}
}
