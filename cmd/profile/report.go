package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
)

// Report is a job's profile. Its JSON names are for ever.
type Report struct {
	Job string `json:"job"`
	// RowsRead counts what the sources gave. Disorder is summed over the watermark operators.
	RowsRead int64 `json:"rows_read"`
	Disorder
	// Sample is set if some of the input was not read.
	Sample bool `json:"sample"`
	// Exact is set if a run over the same input gives the same counts. If not, Caveats say why.
	Exact      bool        `json:"exact"`
	Caveats    []string    `json:"caveats"`
	Keep       Share       `json:"keep"`
	Findings   []Finding   `json:"findings"`
	Watermarks []Watermark `json:"watermarks"`
}

// Disorder describes rows. One's lag is how far it is behind the highest time before it in its partition.
type Disorder struct {
	Rows       int64 `json:"rows"`
	OutOfOrder int64 `json:"out_of_order_rows"`
	MaxLag     Span  `json:"max_lag_ms"`
}

func (d *Disorder) add(other Disorder) {
	d.Rows, d.OutOfOrder, d.MaxLag = d.Rows+other.Rows, d.OutOfOrder+other.OutOfOrder, max(d.MaxLag, other.MaxLag)
}

// Finding is something odd about the input.
type Finding struct {
	Kind     string `json:"kind"`
	Operator string `json:"operator"`
	// Message gives the cause, and a remedy if there is one.
	Message string `json:"message"`
}

// Watermark is the profile of one watermark operator's rows.
type Watermark struct {
	ID string `json:"id"`
	// Table is set in a script, and is the one whose WATERMARK this is.
	Table string `json:"table,omitempty"`
	// Delay is the job's.
	Delay Span `json:"delay_ms"`
	Disorder
	// These are of the rows that are out of order.
	MedianLag  Span        `json:"median_lag_ms"`
	P99Lag     Span        `json:"p99_lag_ms"`
	Stragglers []Straggler `json:"stragglers"`
	// Skew is the distance between the highest times of the partitions furthest ahead and behind.
	Skew Span `json:"skew_ms"`
	// Step is how far the watermark usually moves at once, in the partition where that is most.
	Step Span `json:"step_ms"`

	// Judges are the operators in which its rows can be late. With none, Late counts rows behind the watermark.
	Judges      []Judge     `json:"operators"`
	Recommended Recommended `json:"recommended"`
	Candidates  []Candidate `json:"delays"`
	// Partitions are in order of falling lag.
	Partitions []Partition `json:"partitions"`
}

// Straggler is a row far behind its partition.
type Straggler struct {
	Partition string `json:"partition"`
	Line      int64  `json:"line"`
	Time      Time   `json:"time"`
	Lag       Span   `json:"lag_ms"`
}

// Judge is an operator that can find rows late.
type Judge struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

// Recommended holds the smallest delays that do each thing.
type Recommended struct {
	// Keep leaves every operator Report.Keep of its rows.
	Keep   Span `json:"keep_ms"`
	NoLate Span `json:"no_late_ms"`
	// Lossless also puts each row in all of its windows. It is NoLate unless they overlap.
	Lossless Span `json:"lossless_ms"`
}

// Candidate is what one delay would cost.
type Candidate struct {
	Delay Span `json:"delay_ms"`
	// Late is summed over the operators, as in a run's summary. So is Partial, the rows that miss only some of their windows.
	Late    int64            `json:"late_rows"`
	LateIn  map[string]int64 `json:"late_rows_by_operator"`
	Partial int64            `json:"partly_late_rows"`
	// Kept is the share of its rows that the operator which loses most keeps.
	Kept float64 `json:"kept"`
	// Wait is about how far event time goes past a window's end before its result comes.
	Wait Span `json:"wait_ms"`
}

// Partition is the profile of one partition. One with no rows has no times.
type Partition struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	Disorder
	Earliest *Time `json:"earliest"`
	Latest   *Time `json:"latest"`
	// Behind is how far Latest is below that of the partition furthest ahead.
	Behind     Span `json:"behind_ms"`
	LongestGap Span `json:"longest_gap_ms"`
	// LongestSilence is by the wall clock, and only for a live source.
	LongestSilence Span `json:"longest_silence_ms,omitempty"`
}

func (r *reading) report() *Report {
	report := &Report{Job: r.graph.Name, RowsRead: r.rows, Sample: r.sampled, Keep: r.options.Keep, Caveats: r.caveats(), Findings: []Finding{}}
	for s := range r.each {
		report.Findings = append(report.Findings, s.findings()...)
		if s.timeline != nil {
			w := s.timeline.report()
			report.add(w.Disorder)
			report.Caveats = append(report.Caveats, s.timeline.doubtCaveats(w)...)
			report.Watermarks, report.Findings = append(report.Watermarks, w), append(report.Findings, s.timeline.findings(w)...)
		}
	}
	report.Exact = len(report.Caveats) == 0
	return report
}

func (t *timeline) report() Watermark {
	w := Watermark{ID: t.assigner.node.ID, Delay: Span(t.probe.Delay), Stragglers: append([]Straggler{}, t.stragglers...), Partitions: []Partition{}}
	w.Table = strings.Join(t.assigner.Subject().Tables, ", ")
	front := eventtime.None
	for _, c := range t.clocks {
		c.end()
		front = max(front, c.times.highest)
	}
	for _, c := range t.clocks {
		p := Partition{
			Source: c.Source, Name: c.Name, Disorder: Disorder{c.rows, c.outOfOrder, c.maxLag},
			LongestGap: c.times.longest.length(), LongestSilence: SpanOf(c.silence),
		}
		if c.rows > 0 {
			p.Earliest, p.Latest, p.Behind = new(Time(c.lowest)), new(Time(c.times.highest)), Span(front-c.times.highest)
		}
		w.add(p.Disorder)
		w.Partitions, w.Skew, w.Step = append(w.Partitions, p), max(w.Skew, p.Behind), max(w.Step, c.beats.usual())
	}
	slices.SortStableFunc(w.Partitions, func(a, b Partition) int { return cmp.Compare(b.MaxLag, a.MaxLag) })
	w.MedianLag, w.P99Lag = min(t.lags.leaving(w.OutOfOrder/2), w.MaxLag), min(t.lags.leaving(w.OutOfOrder/100), w.MaxLag)
	t.weighDelays(&w)
	return w
}
