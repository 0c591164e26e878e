package render

import (
	_ "embed"
	"html/template"
	"io"
	"math"

	"github.com/tidemark/tidemark/cmd/profile"
)

const pagePartitions = 50

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	pageStyle string

	page = template.Must(template.New("page").Funcs(template.FuncMap{
		"count": count, "plural": plural, "percent": percent, "extent": extent, "section": newSection,
		"style":   func() template.CSS { return template.CSS(pageStyle) },
		"exactly": func() string { return exactly },
	}).Parse(pageText))
)

// HTML writes a report as one page that has no scripts and fetches nothing.
func HTML(to io.Writer, r *profile.Report) error { return page.Execute(to, r) }

// section is the part of the page about one watermark operator.
type section struct {
	profile.Watermark
	Lags, Cost, Note string
	Choices          []choice
	Delays, Parts    table
	// Columns has an entry for each row of Delays, and Reaches for each of Parts.
	Columns []column
	Reaches []reach
	// From and To bound the Reaches.
	From, To profile.Time
}

// column is a candidate in the chart, which is 900 wide and has its baseline at 200.
type column struct {
	choice
	Middle, Left, Width, Top, Height float64
}

const chartLeft, chartWidth, chartBase, chartHeight, widestColumn = 50, 850, 200, 175, 44

// reach is the stretch of event time that a partition covers, in percent of all.
type reach struct {
	profile.Partition
	Left, Width float64
}

func newSection(r *profile.Report, w profile.Watermark) section {
	s := section{Watermark: w, Lags: lags(w), Cost: judges(w), Choices: choices(r, w), Delays: delayTable(w), Parts: partitionTable(w, pagePartitions)}
	if overlaps(w) {
		s.Note = partlyLate
	}
	slot := chartWidth / float64(len(w.Candidates))
	for i, candidate := range w.Candidates {
		c := column{choice: marked(candidate, s.Choices), Middle: tenths(chartLeft + slot*(float64(i)+0.5)), Width: tenths(min(0.6*slot, widestColumn))}
		if candidate.Late > 0 {
			c.Height = tenths(max(chartHeight*float64(candidate.Late)/mostLate(w), 2))
		}
		c.Left, c.Top = tenths(c.Middle-c.Width/2), tenths(chartBase-c.Height)
		s.Columns = append(s.Columns, c)
	}
	s.From, s.To = math.MaxInt64, math.MinInt64
	for _, p := range w.Partitions {
		if p.Rows > 0 {
			s.From, s.To = min(s.From, *p.Earliest), max(s.To, *p.Latest)
		}
	}
	for _, p := range w.Partitions[:len(s.Parts.Rows)] {
		covered := reach{Partition: p}
		if p.Rows > 0 {
			scale := 99 / float64(max(s.To-s.From, 1))
			covered.Left, covered.Width = tenths(float64(*p.Earliest-s.From)*scale), tenths(float64(*p.Latest-*p.Earliest)*scale+1)
		}
		s.Reaches = append(s.Reaches, covered)
	}
	return s
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }
