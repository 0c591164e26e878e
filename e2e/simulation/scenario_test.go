package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// A scenario is a small job with a known answer, which it must give under every seed.

const (
	byTS       = "time: ts"
	perRecord  = "time: ts, emit: per-record"
	idling     = "time: ts, idle_after: 1s"
	tenSeconds = "tumbling: 10s"
)

// at returns rows with these times, in seconds.
func at(seconds ...int64) (rows []row) {
	for _, s := range seconds {
		rows = append(rows, row{k: "a", ts: s * second})
	}
	return rows
}

// every returns rows from one time up to another, in seconds.
func every(step, from, to int64) (rows []row) {
	for s := from; s <= to; s += step {
		rows = append(rows, at(s)...)
	}
	return rows
}

func later(arrives time.Duration, rows []row) []row {
	for i := range rows {
		rows[i].arrives = arrives
	}
	return rows
}

// trickle has rows arrive one at a time.
func trickle(gap time.Duration, rows []row) []row {
	for i := range rows {
		rows[i].arrives = time.Duration(i) * gap
	}
	return rows
}

func ending(rows ...[]row) *partition { return &partition{rows: slices.Concat(rows...)} }

func endless(rows ...[]row) *partition {
	return &partition{rows: slices.Concat(rows...), endless: true}
}

func files(partitions ...*partition) *script {
	for i, p := range partitions {
		p.name = fmt.Sprint("p", i)
	}
	return &script{partitions: partitions}
}

func live(partitions ...*partition) *script {
	s := files(partitions...)
	s.live = true
	return s
}

// clocked is a source, with the settings of the watermark operator that follows it.
type clocked struct {
	*script
	settings string
}

// counting returns a job that counts the rows of its sources in windows. Source i
// is in<i> and its watermark operator timed<i>; more holds further operators.
func counting(t *testing.T, seed uint64, window string, sources []clocked, more ...string) *world {
	t.Helper()
	text, timed, bad, scripts := "operators:\n", "", "", map[string]*script{}
	for i, source := range sources {
		scripts[fmt.Sprint("in", i)] = source.script
		text += fmt.Sprintf("  - {id: in%d, type: script}\n  - {id: timed%[1]d, type: watermark, input: in%[1]d, %s}\n", i, source.settings)
		timed, bad = timed+fmt.Sprintf("timed%d, ", i), bad+fmt.Sprintf("timed%d.errors, ", i)
	}
	for _, line := range append(more,
		fmt.Sprintf("{id: counts, type: window, input: [%s], key: [k], %s, aggregate: {n: count()}}", timed, window),
		"{id: results, type: ledger, input: counts}",
		"{id: late, type: ledger, input: counts.late}",
		fmt.Sprintf("{id: errors, type: ledger, input: [%s]}", bad),
	) {
		text += "  - " + line + "\n"
	}
	w := newWorld(t, seed, text, scripts)
	w.rescaleAtRandom()
	return w
}

// maker makes a job that counts one source's rows, given its operators' settings.
type maker func(s *script, watermark, window string) *world

func forSeeds(t *testing.T, run func(count maker)) {
	t.Helper()
	t.Parallel()
	for _, seed := range seeds(20) {
		run(func(s *script, watermark, window string) *world {
			t.Helper()
			return counting(t, seed, window, []clocked{{s, watermark}})
		})
	}
}

func (w *world) run() *world {
	w.t.Helper()
	w.start()
	w.finish()
	return w
}

// publishAt runs until this long after dawn, and has the sinks publish what they have.
func (w *world) publishAt(elapsed time.Duration) {
	w.t.Helper()
	w.runTo(elapsed)
	w.checkpoint()
}

// published is any row that a counting job's sinks hold.
type published struct {
	Start        time.Time `json:"window_start"`
	End          time.Time `json:"window_end"`
	TS           time.Time
	K            string
	N            int
	Place, Cause string
}

func (w *world) published(sink string) []published {
	w.t.Helper()
	rows := make([]published, len(w.ledger.published[sink]))
	for i, line := range w.ledger.published[sink] {
		w.must(json.Unmarshal([]byte(line), &rows[i]))
	}
	return rows
}

// expectWindows takes results such as "[0, 10) 2", in any order.
func (w *world) expectWindows(want ...string) {
	w.t.Helper()
	var got []string
	for _, r := range w.published("results") {
		got = append(got, fmt.Sprintf("[%d, %d) %d", r.Start.Unix(), r.End.Unix(), r.N))
	}
	w.expectLines("results", got, want)
}

func (w *world) expectLate(seconds ...int64) {
	w.t.Helper()
	var got []int64
	for _, r := range w.published("late") {
		got = append(got, r.TS.Unix())
	}
	slices.Sort(got)
	if counted := w.counts("counts")[operator.Late]; !slices.Equal(got, seconds) || counted != int64(len(got)) {
		w.fatalf("the late rows are %v, counted as %d; want %v", got, counted, seconds)
	}
}

func (w *world) expectErrorsAt(places ...string) {
	w.t.Helper()
	var got []string
	for _, r := range w.published("errors") {
		got = append(got, r.Place)
	}
	w.expectLines("errors", got, places)
}

// hostsOf returns an operator's running instances.
func (w *world) hostsOf(id string) []*host {
	return w.current.hosts[slices.IndexFunc(w.current.hosts, func(hosts []*host) bool { return hosts[0].id() == id })]
}
