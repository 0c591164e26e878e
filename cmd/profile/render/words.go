// Package render shows a profile to people, on a terminal or as a page.
package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tidemark/tidemark/cmd/profile"
	"github.com/tidemark/tidemark/internal/advice"
)

// table is what both forms show of a list. The first column holds names, and the others numbers.
type table struct {
	Header []string
	Rows   [][]string
	// More counts the rows left out.
	More int64
}

func count(rows int64) string { return humanize.Comma(rows) }

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	if part > 0 && share < 0.01 {
		return "<0.01%"
	}
	return humanize.FtoaWithDigits(math.Round(share*100)/100, 2) + "%"
}

// kept rounds down, so that it never shows a loss as 100%.
func kept(share float64) string {
	if share == 1 {
		return "100%"
	}
	return strconv.FormatFloat(min(math.Floor(share*1e5+1e-6), 1e5-1)/1e3, 'f', 3, 64) + "%"
}

func extent(r *profile.Report) string {
	if r.Sample {
		return "a sample of " + plural(r.RowsRead, "row")
	}
	return "all of its input, " + plural(r.RowsRead, "row")
}

func lags(w profile.Watermark) string {
	if w.OutOfOrder == 0 {
		return "Every row is in order."
	}
	return fmt.Sprintf("%s out of order (%s): half by up to %s, 99%% by up to %s, and the worst by %s.",
		plural(w.OutOfOrder, "row"), percent(w.OutOfOrder, w.Rows), w.MedianLag.Rough(), w.P99Lag.Rough(), w.MaxLag)
}

func judges(w profile.Watermark) string {
	if len(w.Judges) == 0 {
		return "No window, join, match or dedupe reads these rows, so this counts those behind the watermark."
	}
	names := make([]string, len(w.Judges))
	for i, judge := range w.Judges {
		names[i] = fmt.Sprintf("%s (%s)", judge.ID, judge.Type)
	}
	return "What each delay would cost " + strings.Join(names, ", ") + "."
}

// choice is a delay that deserves a mention.
type choice struct {
	profile.Candidate
	// Setting is what to write in the job to have it.
	Label, Setting string
	// Role is "current", "keep" or "safe".
	Role string
}

func (c choice) Cost() string {
	cost := plural(c.Late, "row") + " late"
	if c.Partial > 0 {
		cost += ", " + count(c.Partial) + " partly late"
	}
	return cost + "; results wait about " + c.Wait.Rough()
}

func setting(w profile.Watermark, delay profile.Span) string {
	if w.Table == "" {
		return "delay: " + delay.String()
	}
	return "- " + advice.Interval(int64(delay))
}

// title follows the word "watermark".
func title(w profile.Watermark) string {
	if w.Table == "" {
		return w.ID
	}
	return "of " + w.Table
}

func choices(r *profile.Report, w profile.Watermark) []choice {
	var all []choice
	add := func(delay profile.Span, label, role string) {
		for _, c := range w.Candidates {
			if c.Delay == delay {
				all = append(all, choice{c, label, setting(w, delay), role})
			}
		}
	}
	best := w.Recommended
	add(w.Delay, "the job now", "current")
	add(best.Keep, "keeps "+r.Keep.String(), "keep")
	if best.NoLate != best.Lossless {
		add(best.NoLate, "no row late", "safe")
	}
	add(best.Lossless, "loses nothing", "safe")
	return all
}

// marked returns a candidate with the labels of all the choices that it is, and the role of the last.
func marked(candidate profile.Candidate, among []choice) choice {
	var labels []string
	result := choice{Candidate: candidate}
	for _, c := range among {
		if c.Delay == candidate.Delay {
			labels, result.Role = append(labels, c.Label), c.Role
		}
	}
	result.Label = strings.Join(labels, ", ")
	return result
}

// mostColumns is how many operators get a column of their own.
const mostColumns = 4

func overlaps(w profile.Watermark) bool {
	return slices.ContainsFunc(w.Candidates, func(c profile.Candidate) bool { return c.Partial > 0 })
}

const partlyLate = "A partly late row misses some of its overlapping windows, and counts in the others."

func delayTable(w profile.Watermark) table {
	judges := w.Judges
	if len(judges) < 2 || len(judges) > mostColumns {
		judges = nil
	}
	t := table{Header: []string{"Delay", "Late"}}
	for _, judge := range judges {
		t.Header = append(t.Header, "in "+judge.ID)
	}
	if overlaps(w) {
		t.Header = append(t.Header, "Partly late")
	}
	t.Header = append(t.Header, "Kept", "Results wait")
	for _, c := range w.Candidates {
		row := []string{c.Delay.String(), count(c.Late)}
		for _, judge := range judges {
			row = append(row, count(c.LateIn[judge.ID]))
		}
		if overlaps(w) {
			row = append(row, count(c.Partial))
		}
		t.Rows = append(t.Rows, append(row, kept(c.Kept), c.Wait.Rough()))
	}
	return t
}

func mostLate(w profile.Watermark) float64 { return float64(max(w.Candidates[0].Late, 1)) }

func partitionTable(w profile.Watermark, limit int) table {
	t := table{Header: []string{"Partition", "Rows", "Out of order", "Largest lag", "Longest gap", "Behind"}, More: int64(max(len(w.Partitions)-limit, 0))}
	sources := map[string]bool{}
	for _, p := range w.Partitions {
		sources[p.Source] = true
	}
	for _, p := range w.Partitions[:min(len(w.Partitions), limit)] {
		if len(sources) > 1 {
			p.Name = p.Source + ": " + p.Name
		}
		row := []string{p.Name, "0", "-", "-", "-", "-"}
		if p.Rows > 0 {
			row = []string{p.Name, count(p.Rows), percent(p.OutOfOrder, p.Rows), p.MaxLag.Rough(), p.LongestGap.Rough(), p.Behind.Rough()}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

const exactly = "The counts are exact: a run over this input gives the same, at any parallelism."
