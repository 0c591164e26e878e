package starter

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

var seeds = flag.Int("seeds", 3, "of every 100 inputs of these tests, for how many the script is run beside the job file")

// draftBoth is Draft for a job file. For some inputs it also checks that the script gives the same.
func draftBoth(t testing.TB, request Request, content string) (*Job, error) {
	t.Helper()
	if len(content) > 1<<20 && *seeds < 100 || int(crc32.ChecksumIEEE([]byte(content))%100) >= *seeds {
		return Draft(t.Context(), request)
	}
	in := &input{ctx: t.Context(), Request: request}
	d, err := in.decide()
	if err != nil {
		return nil, err
	}
	job, err := in.jobFile(d)
	if err == nil {
		compareScript(t, in, d, job)
	}
	return job, err
}

func compareScript(t testing.TB, in *input, d *draft, job *Job) *Job {
	t.Helper()
	script, err := in.script(d)
	if err != nil {
		t.Fatal(err)
	}
	// Each question gets its first answer.
	jobText, scriptText := job.Text, script.Text
	for _, setting := range []string{"date_order", "decimal", "on_error"} {
		jobText, scriptText = strings.Replace(jobText, "    # "+setting+": ", "    "+setting+": ", 1), strings.Replace(scriptText, "-- , '"+setting+"'", ", '"+setting+"'", 1)
	}
	if jobText = strings.Replace(jobText, "    # time: ", "    time: ", 1); d.asksTime {
		scriptText = strings.Replace(scriptText, "  -- , ", "  , ", 1)
	}
	onClock := len(d.timings[0].fields) == 0
	if got, want := results(t, in.Dir, scriptText, onClock), results(t, in.Dir, jobText, onClock); !slices.Equal(got, want) {
		t.Errorf("the script gives\n%q\nand the job file\n%q\n%s\n%s", got, want, scriptText, jobText)
	}
	return script
}

// results runs a job, and returns its counts and its rows without the spellings of their values.
func results(t testing.TB, dir, text string, countsOnly bool) []string {
	self, err := node.Start(node.Config{
		Name: "test", Coordinator: true, Worker: true, FailureTimeout: time.Minute, Registry: registry, OpenStore: storage.Open, Log: slog.New(slog.DiscardHandler), SpillFolder: dir,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer self.Stop()
	var printed bytes.Buffer
	request := &pb.SubmitRequest{Definition: &pb.JobDefinition{Text: text, Dir: dir}, Overwrite: true}
	job, err := self.Coordinator.Submit(t.Context(), coordinator.Submission{Request: request, Console: operator.Console{Out: &printed, Err: io.Discard}})
	if err == nil {
		job, err = self.Coordinator.Follow(t.Context(), job.GetId(), func(*pb.Job) {})
	}
	if err != nil || job.GetState() != "finished" {
		t.Fatalf("%v %s\n%s", err, job.GetMessage(), text)
	}
	var rows []string
	windows, counted := 0.0, 0.0
	for line := range strings.Lines(printed.String()) {
		var row map[string]any
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		count, _ := row["count"].(float64)
		windows, counted = windows+1, counted+count
		for name, value := range row {
			if bound, ok := value.(string); ok && strings.HasPrefix(name, "window_") {
				whole, fraction, _ := strings.Cut(strings.TrimSuffix(strings.Replace(bound, "T", " ", 1), "Z"), ".")
				row[name] = whole + "." + strings.TrimRight(fraction, "0")
			} else if mean, ok := value.(float64); ok && strings.HasPrefix(name, "avg_") {
				// The two round the mean of decimals to different scales.
				row[name] = fmt.Sprintf("%.5g", mean)
			}
		}
		if !countsOnly {
			rows = append(rows, fmt.Sprint(row))
		}
	}
	slices.Sort(rows)
	return append(rows, fmt.Sprint(counted, " counted, ", job.GetLate(), " late, ", job.GetWritten()-windows, " kept"))
}

func TestScripts(t *testing.T) {
	const flinks, own = "'connector' = 'filesystem'", "'connector' = 'file-source'"
	for name, c := range map[string][]string{
		"plain.csv":   {"id,ts,value¶a,1700000005,1¶b,1700000002,2¶a,1700000006,4", flinks, "`value` BIGINT,", "AS TO_TIMESTAMP_LTZ(ts, 0),", "- INTERVAL '5' SECOND", "AVG(CAST(`value` AS DOUBLE))"},
		"iso.tsv":     {"the time\tv¶2026-03-01T09:30:00.5Z\t¶2026-03-01T10:00:05Z\t1.5", flinks, "REPLACE(REPLACE(`the time`, 'T', ' '), 'Z', '')", `'\t'`, "'csv.null-literal' = ''"},
		"nested.json": {`{"at":"2026-01-01T00:00:00Z","m":{"n":5}}¶{"at":"2026-01-02T00:00:00Z","m":{"n":7}}`, flinks, "m ROW<n BIGINT>", "WATERMARK FOR `at` AS", "MAX(m.n) AS max_m_n"},
		"untimed.csv": {"ts,v¶,1¶2026-01-01 10:00:00,2¶,3¶2026-01-01 10:01:00,4", flinks, "WHERE ts IS NOT NULL", "out/untimed-untimed"},
		"german.csv":  {"Bericht;;¶;;¶Zeit;Menge;Ort¶17.01.2026 09:00;1.234,5;Köln¶18.01.2026 10:00;2,5;Bonn", own, "'decimal' = 'comma'", "WATERMARK FOR Zeit"},
		"joined.csv":  {"Date,Time,v¶1/17/2026,9:00 PM,1¶1/17/2026,8:59 PM,2", own, "READ_TIMESTAMP(WRITE_TIMESTAMP(`Date`, '%F ') || `Time`)"},
		"a,b.log":     {`::1 - - [17/Jan/2019:09:43:15 +0000] "GET / HTTP/1.1" 200 5`, own, "'preset' = 'apache'\n)"},
		"odd.csv":     {"ts,window_time,${X},it's,a\x01b¶2026-01-01,1,2,3,4¶soon,1,2,3,4¶2026-01-02,1,2,3,4¶2026-01-03,1,2,3,4", own, "FROM `odd$errors`", "'$${X}'"},
		"asks.csv":    {"day,n¶02/03/2026,1¶01/04/2026,5", own, "Remove the -- before the date_order", "-- , 'date_order' = 'mdy'"},
	} {
		t.Run(name, func(t *testing.T) {
			in := &input{ctx: t.Context(), Request: Request{Path: name, Dir: t.TempDir(), SQL: true, Registry: registry}}
			if err := os.WriteFile(filepath.Join(in.Dir, name), []byte(strings.ReplaceAll(c[0], "¶", "\n")+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			d, err := in.decide()
			if err != nil {
				t.Fatal(err)
			}
			script := compareScript(t, in, d, d.write())
			for _, part := range c[1:] {
				if !strings.Contains(strings.ReplaceAll(script.Text, "\n-- ", " "), part) {
					t.Errorf("%s is not in\n%s", part, script.Text)
				}
			}
		})
	}
}
