// Package workload holds the input and jobs that tidemark is measured on. It serves
// the project's benchmarks, and may change in any release.
package workload

import (
	"fmt"
	"strings"
)

// Workload is a count, a sum and a maximum for each key and window of an Input.
type Workload struct {
	Name, Format, Key string
	// Shape is tumbling, sliding or session.
	Shape string
	// Seconds is the window's size or the session's gap.
	Seconds, SlideSeconds int
}

// The workloads of the comparison with Flink.
var (
	CSVTumbling  = Workload{Name: "csv-tumbling", Format: "csv", Key: "id", Shape: "tumbling", Seconds: 10}
	JSONTumbling = Workload{Name: "json-tumbling", Format: "json", Key: "id", Shape: "tumbling", Seconds: 10}
	CSVSliding   = Workload{Name: "csv-sliding", Format: "csv", Key: "id", Shape: "sliding", Seconds: 60, SlideSeconds: 2}
	CSVManyKeys  = Workload{Name: "csv-many-keys", Format: "csv", Key: "user", Shape: "tumbling", Seconds: 60}
	CSVSession   = Workload{Name: "csv-session", Format: "csv", Key: "user", Shape: "session", Seconds: 5}

	All = []Workload{CSVTumbling, JSONTumbling, CSVSliding, CSVManyKeys, CSVSession}
)

// Job returns a job file that reads one folder and writes another. Each step is the
// type and settings of an operator to put before the window.
func (w Workload) Job(input, output string, steps ...string) string {
	format, shape := w.Format, fmt.Sprintf("%ds", w.Seconds)
	if format == "csv" {
		format += ", header: false"
	}
	if w.Shape == "sliding" {
		shape = fmt.Sprintf("{size: %s, slide: %ds}", shape, w.SlideSeconds)
	}
	operators := []string{
		fmt.Sprintf("type: file-source, paths: [%q], format: %s, schema: {id: string, user: string, ts: timestamp(unix_ms), temp: float, qty: int}", input, format),
		"type: watermark, time: ts, delay: 3s",
	}
	operators = append(operators, steps...)
	operators = append(operators,
		fmt.Sprintf("type: window, key: [%s], %s: %s, aggregate: {n: count(), total: sum(qty), hi: max(temp)}", w.Key, w.Shape, shape),
		fmt.Sprintf("type: file-sink, path: %q, format: json", output))

	var job strings.Builder
	fmt.Fprintf(&job, "name: %s\nparallelism: 2\noperators:\n  - {id: step-0, %s}\n", w.Name, operators[0])
	for i, settings := range operators[1:] {
		fmt.Fprintf(&job, "  - {id: step-%d, input: step-%d, %s}\n", i+1, i, settings)
	}
	return job.String()
}

// Script returns the same job in SQL, as it would be written for Flink.
func (w Workload) Script(input, output string) string {
	size := fmt.Sprintf("INTERVAL '%d' SECOND", w.Seconds)
	windows := map[string]string{
		"tumbling": "TUMBLE(TABLE readings, DESCRIPTOR(rt), " + size + ")",
		"sliding":  fmt.Sprintf("HOP(TABLE readings, DESCRIPTOR(rt), INTERVAL '%d' SECOND, %s)", w.SlideSeconds, size),
		"session":  fmt.Sprintf("SESSION(TABLE readings PARTITION BY `%s`, DESCRIPTOR(rt), %s)", w.Key, size),
	}[w.Shape]
	return strings.NewReplacer("$key", "`"+w.Key+"`", "$user", "`user`", "$windows", windows, "$format", w.Format, "$input", input, "$output", output).Replace(`
SET 'parallelism.default' = '2';
CREATE TABLE readings (id STRING, $user STRING, ts BIGINT, temp DOUBLE, qty BIGINT,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt - INTERVAL '3' SECOND)
WITH ('connector' = 'filesystem', 'path' = '$input', 'format' = '$format');
CREATE TABLE stats ($key STRING, window_start TIMESTAMP(3), window_end TIMESTAMP(3), n BIGINT, total BIGINT, hi DOUBLE)
WITH ('connector' = 'filesystem', 'path' = '$output', 'format' = 'json');
INSERT INTO stats SELECT $key, window_start, window_end, COUNT(*), SUM(qty), MAX(temp)
FROM TABLE($windows) GROUP BY $key, window_start, window_end;
`)
}
