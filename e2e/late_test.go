package e2e

import (
	"fmt"
	"testing"
)

func TestTheLateWarningCoversEveryInstance(t *testing.T) {
	w := newWorkspace(t)
	w.write("job.yaml", `
operators:
  - {id: in, type: file-source, paths: [in.csv], schema: {k: int, ts: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: stats, type: window, input: timed, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: unique, type: dedupe, input: timed, key: [k], within: 1s}
  - {id: a, type: discard-sink, input: stats}
  - {id: b, type: discard-sink, input: unique}
`)
	for worst := range 3 {
		rows := fmt.Sprintf("k,ts\n0,50\n%d,5\n", worst)
		for key := range 40 {
			rows += fmt.Sprintf("%d,45\n", key)
		}
		w.write("in.csv", rows)
		contains(t, w.run(0, "run", "job.yaml", "--parallelism", "4").stderr.String(), "; 40.001s more delay", "; 45s more delay")
	}
}
