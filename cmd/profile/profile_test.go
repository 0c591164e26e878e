package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/runtime/state"
)

const epoch = 1_700_000_000

// seconds gives a file's rows, counting from epoch.
func seconds(times ...int) (lines string) {
	for _, at := range times {
		lines += fmt.Sprintln(epoch + at)
	}
	return lines
}

func run(from, to int) (times []int) {
	for at := from; at < to; at++ {
		times = append(times, at)
	}
	return times
}

// profileJob puts the files in a folder named in.
func profileJob(t *testing.T, operators string, files []string, options Options, extensions ...operator.Extension) *Report {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "in"), 0o777))
	for i, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, "in", fmt.Sprintf("%d.csv", i)), []byte("ts\n"+text), 0o666))
	}
	registry := builtin.Registry(extensions...)
	g, err := jobs.Compile(jobs.Definition{Text: []byte("operators:" + operators), File: "job.yaml", Dir: dir}, registry)
	must(t, err)
	options.Keep, err = ParseShare("99.9%")
	must(t, err)
	// So little that all state spills.
	options.Memory, options.Disk = memory.NewLedger(4<<10), state.MemoryDisk()
	report, err := Run(t.Context(), g, registry, options)
	must(t, err)
	return report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const files = "\n- {id: in, type: file-source, paths: [in], format: csv, schema: {ts: timestamp(unix_s)}, on_error: skip}"

func windowed(watermark, window string) string {
	return files + `
- {id: timed, type: watermark, input: in, ` + watermark + `}
- {id: stats, type: window, input: timed, aggregate: {n: count()}, ` + window + `}
- {id: out, type: discard-sink, input: stats}`
}

func TestFindings(t *testing.T) {
	var jittery []int
	for at := range 300 {
		jittery = append(jittery, 2*at+1, 2*at)
	}
	for _, c := range []struct {
		name, watermark, kind, text string
		files                       []string
	}{
		{name: "nothing odd", files: []string{seconds(1, 4, 5, 2, 3, 6, 4, 7, 8, 4), seconds(run(0, 20)...)}},
		{name: "times that count from zero", files: []string{"0\n900\n1800\n2700\n3600\n4500\n"}},
		{name: "wide disorder", files: []string{seconds(0, 300, 10, 301, 20, 302, 5, 303, 15, 304, 305)}},
		{name: "a wrong unit", kind: "unit", text: "2023-11-14T22:13:20Z but for seconds read as milliseconds", files: []string{"1700000\n1700000.001\n"}},
		{name: "mixed units", kind: "unit", text: "mixes units", files: []string{seconds(1, 2) + "1700000\n"}},
		{name: "the future", kind: "future", text: "max_future", files: []string{"99999999999\n"}},
		{name: "newest first", kind: "reversed", text: "oldest first", files: []string{seconds(9, 8, 7, 6, 5, 4)}},
		{name: "a lone jump", kind: "outlier", text: "in/0.csv:4 jumps", files: []string{seconds(1, 2, 80000, 3, 4)}},
		{name: "a wrong clock", kind: "outlier", text: "in/0.csv:4 is at 2023-11-15T23:13:20Z, 1d1h ahead of the next row", files: []string{seconds(1, 2, 90000, 3, 4)}},
		{name: "a jump in the first row", kind: "outlier", text: "in/0.csv:2 jumps", files: []string{seconds(90000, 1, 2, 3)}},
		{name: "a jump in the second row", kind: "outlier", text: "in/0.csv:3 jumps", files: []string{seconds(1, 80000, 2, 3)}},
		{name: "a jump set aside", watermark: ", max_jump: 1h", kind: "skipped", text: "1 row went to timed.errors", files: []string{seconds(1, 2, 90000, 3, 4)}},
		{name: "a real gap", kind: "gap", text: "silent for 1d1h", files: []string{seconds(1, 2, 90000, 90001, 90002)}},
		{name: "a straggler", kind: "straggler", text: "in/0.csv:602", files: []string{seconds(append(jittery, 0)...)}},
		{name: "empty files", kind: "empty", text: "(2 of 3 partitions", files: []string{"", seconds(1), ""}},
		{name: "skew", kind: "skew", text: "in/0.csv is 8m10s behind in/1.csv", files: []string{seconds(run(0, 10)...), seconds(run(0, 500)...)}},
		{name: "another zone", kind: "skew", text: "time zones", files: []string{seconds(run(0, 10)...), seconds(run(7200, 7210)...)}},
		{name: "no punctuation", watermark: ", strategy: punctuated, when: ts == nil", kind: "punctuation", text: "satisfies when", files: []string{seconds(1, 2)}},
		{name: "a bad row", kind: "skipped", text: "in/0.csv:3", files: []string{seconds(1) + "soon\n"}},
	} {
		found := profileJob(t, windowed("time: ts"+c.watermark, "tumbling: 10s"), c.files, Options{}).Findings
		if c.kind == "" && len(found) > 0 || c.kind != "" && (len(found) != 1 || found[0].Kind != c.kind || !strings.Contains(found[0].Message, c.text)) {
			t.Errorf("%s: got %v", c.name, found)
		}
	}
}

func TestWrongClockMakesNoRowLate(t *testing.T) {
	const year = 365 * 86400
	report := profileJob(t, windowed("time: ts", "tumbling: 10s"), []string{seconds(1, 12, year, 13, 8, 14)}, Options{})
	w := report.Watermarks[0]
	if w.Disorder != (Disorder{Rows: 6, OutOfOrder: 1, MaxLag: 5 * second}) || w.Recommended.Lossless != 3001*millisecond || !report.Exact {
		t.Errorf("got %+v and %+v, with the caveats %q", w.Disorder, w.Recommended, report.Caveats)
	}
	if latest := *w.Partitions[0].Latest; latest != (epoch+14)*1e6 {
		t.Errorf("the partition has got to %s", latest)
	}
}

func TestDelaysThatBelieveOtherRowsAreEstimates(t *testing.T) {
	const days = 86400
	rows := []string{seconds(0, 3*days, 1, 2)}
	for _, c := range []struct {
		watermark, caveat string
		asked             []Span
	}{
		{"time: ts", "", []Span{day}},
		{"time: ts", "of 1d23h59m59s or more", []Span{2 * day}},
		{"time: ts, delay: 5d", "below 2d", nil},
	} {
		report := profileJob(t, windowed(c.watermark, "tumbling: 10s"), rows, Options{Delays: c.asked})
		if got := strings.Join(report.Caveats, "\n"); report.Exact != (c.caveat == "") || !strings.Contains(got, c.caveat) {
			t.Errorf("%s: want %q, got %q", c.watermark, c.caveat, got)
		}
	}
}

func TestLosslessCoversOverlappingWindows(t *testing.T) {
	// With the watermark at 21, the 12 has missed [5, 15) and [10, 20). The 16 has missed only the latter.
	w := profileJob(t, windowed("time: ts", "sliding: {size: 10s, slide: 5s}"), []string{seconds(21, 12, 16)}, Options{}).Watermarks[0]
	if want := (Recommended{Keep: 1001 * millisecond, NoLate: 1001 * millisecond, Lossless: 6001 * millisecond}); w.Recommended != want {
		t.Errorf("got %+v", w.Recommended)
	}
	if c := w.Candidates[0]; c.Late != 1 || c.Partial != 1 {
		t.Errorf("with no delay: %+v", c)
	}
}

func TestResultsWaitForPunctuation(t *testing.T) {
	job := windowed(`time: ts, delay: 2s, strategy: punctuated, when: 'ts in [date("2023-11-14T22:13:20Z"), date("2023-11-14T22:13:50Z")]'`, "tumbling: 10s")
	w := profileJob(t, job, []string{seconds(run(0, 40)...)}, Options{}).Watermarks[0]
	if last := w.Candidates[len(w.Candidates)-1]; last.Delay != 2*second || last.Wait != 32*second {
		t.Errorf("got %+v", last)
	}
}

// holdSettings is a user's operator that keeps rows back until the watermark moves.
type holdSettings struct{}

type hold struct {
	ctx  operator.Context
	held []*batch.Batch
}

func (*holdSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: p.Inputs[0]}}, NeedsTime: true,
		New: func(ctx operator.Context) (operator.Operator, error) { return &hold{ctx: ctx}, nil },
	}, nil
}

func (h *hold) Process(_ int, rows *batch.Batch) error {
	h.held = append(h.held, rows)
	return nil
}

func (h *hold) Advance(watermark int64) (int64, error) {
	for _, rows := range h.held {
		h.ctx.Emit(0, rows)
	}
	h.held = nil
	return watermark, nil
}

func TestCaveats(t *testing.T) {
	own := operator.Definition{Type: "hold", Inputs: []string{"input"}, Settings: func() operator.Settings { return &holdSettings{} }}
	between := func(operators string) string {
		return strings.Replace(windowed("time: ts", "tumbling: 10s"), "window, input: timed", "window, input: between", 1) + operators
	}
	for _, c := range []struct {
		job, caveat string
		late        int64
	}{
		{windowed("time: ts, idle_after: 1s", "tumbling: 10s"), "", 1},
		{windowed("time: ts", "tumbling: 10s, late_rule: arrival"), "late_rule: arrival", 1},
		{windowed("time: ingestion", "tumbling: 10s"), "ingestion time", 0},
		{between("\n- {id: between, type: hold, input: timed}"), "between is your own operator", 1},
		{between(strings.Replace(files, "id: in", "id: all", 1) + `
- {id: clock, type: watermark, input: all, time: ts}
- {id: distinct, type: dedupe, input: clock, key: [ts], within: 1h}
- {id: between, type: lookup, input: timed, table: distinct, key: {ts: ts}, kind: inner}`), "distinct feeds a lookup's table", 1},
	} {
		report := profileJob(t, c.job, []string{seconds(1, 12, 2)}, Options{}, own)
		if got := strings.Join(report.Caveats, "\n"); report.Exact != (c.caveat == "") || !strings.Contains(got, c.caveat) {
			t.Errorf("want %q, got %q", c.caveat, got)
		}
		if late := report.Watermarks[0].Candidates[0].LateIn["stats"]; late != c.late {
			t.Errorf("%q: %d rows are late, not %d", c.caveat, late, c.late)
		}
	}
}

// sleeper counts its wake-ups.
type sleeper struct {
	hold
	wakes int
}

func (s *sleeper) Wake(time.Time) error {
	s.wakes++
	return nil
}

func TestWorkThatReturnsKeepsALaterWakeUp(t *testing.T) {
	own, start := &sleeper{}, time.Unix(epoch, 0)
	s := &stage{pipeline: &pipeline{}, instance: own, workReturned: true}
	s.WakeAt(start.Add(time.Minute))
	for i, want := range []int{1, 1, 2, 2} {
		if s.wakeIfDue(start.Add(time.Duration(i) * 30 * time.Second)); own.wakes != want {
			t.Errorf("after %d half minutes it was woken %d times, not %d", i, own.wakes, want)
		}
	}
}

func TestManyPartitionsTakeTurns(t *testing.T) {
	const partitions, each = 3 * openStored, 3 * batchRows
	job := fmt.Sprintf(`
- {id: in, type: generator-source, partitions: %d, rows: %d, step: 1ms, disorder: 1s}
- {id: timed, type: watermark, input: in, time: ts}
- {id: out, type: discard-sink, input: timed}`, partitions, partitions*each)
	whole, inTurns := profileJob(t, job, nil, Options{}), profileJob(t, job, nil, Options{Rows: 2 * partitions * each})
	a, b := whole.Watermarks[0], inTurns.Watermarks[0]
	if whole.Rows != partitions*each || a.Disorder != b.Disorder || a.Recommended != b.Recommended || !slices.Equal(a.Stragglers, b.Stragglers) || inTurns.Sample {
		t.Errorf("read whole: %+v %+v\nin turns: %+v %+v", a.Disorder, a.Recommended, b.Disorder, b.Recommended)
	}
	if a.Candidates[0].Late != a.OutOfOrder || a.Recommended.Lossless != a.MaxLag.ceil(millisecond) {
		t.Errorf("with no window, the rows behind the watermark should count: %+v", a.Candidates[0])
	}
}
