package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/runtime/harness"
)

// The dedupe is keyed by nested values, and its delay keeps a hundred rows in each checkpoint.
const nestedJob = `checkpoint: 50ms
operators:
  - {id: rows, type: file-source, paths: [in], format: %s, rate: "${RATE}", schema: {%s}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 100s}
  - {id: kept, type: dedupe, input: timed, key: [c0, c1, c2], within: 1ms}
  - {id: out, type: file-sink, input: kept, path: out}
`

func TestNestedValuesSurviveAShuffleAKillAndARescale(t *testing.T) {
	t.Parallel()
	for seed, format := range []string{"json", "csv"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			w, random := newWorkspace(t), rand.New(rand.NewPCG(uint64(seed), 7))
			schema := harness.RandomSchema(random, 12, 3)
			schema[0].Type = batch.ListOf(batch.StructOf(schema[1], schema[2], batch.Field{Name: "m", Type: batch.MapOf(batch.Date, batch.DecimalOf(30, 4))}))
			rows, times := harness.RandomRows(random, schema, 3000), batch.Column{Type: batch.Timestamp}
			if format == "csv" {
				harness.DropEmptyText(rows)
			}
			for row := range rows.Len {
				times.AppendInt(harness.Seconds(float64(row)))
			}
			schema, rows.Columns = append(schema, batch.Field{Name: "ts", Type: batch.Timestamp}), append(rows.Columns, times)
			var columns []string
			for _, field := range schema {
				columns = append(columns, fmt.Sprintf("%s: %q", field.Name, field.Type))
			}
			encoder, err := encode.Settings{Format: format, EscapeFormulas: true}.Encoder(schema)
			if err != nil {
				t.Fatal(err)
			}
			w.write("in", string(encoder.Header)+string(encoder.AppendLines(nil, rows)))
			w.write("job.yaml", fmt.Sprintf(nestedJob, format, strings.Join(columns, ", ")))

			first := w.with("RATE=100").start("run", "job.yaml", "--state", "state", "-n", "2", "-p", "2")
			eventually(t, "committed output", func() bool { return first.hasExited() || len(w.published("out")) > 0 })
			first.kill()
			if before := len(w.published("out")); before == 0 || before == rows.Len {
				t.Fatalf("it ended with %d rows written: %s", before, &first.stderr)
			}
			w.with("RATE=1000000").run(0, "run", "job.yaml", "--state", "state", "-n", "2", "-p", "3")
			want := encode.Encoder{AppendRow: batch.NewJSONWriter(schema).AppendRow}.AppendLines(nil, rows)
			sameRows(t, "the output", w.published("out"), slices.Collect(strings.Lines(string(want))))
		})
	}
}
