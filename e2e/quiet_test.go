package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestEmptyWindowsBehindAFilterDoNotDependOnTiming(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("a.csv", "ts,level\n12,ok\n31,error\n45,ok\n")
	w.write("b.csv", "ts,level\n25,ok\n33,error\n68,ok\n1,ok\n")
	w.write("job.yaml", `
operators:
  - {id: rows, type: file-source, paths: ["*.csv"], rate: "${RATE}", schema: {ts: timestamp(unix_s), level: string}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 5s, emit: "${EMIT}"}
  - {id: errors, type: filter, input: timed, where: level == "error"}
  - {id: counts, type: window, input: errors, tumbling: 10s, emit_empty: true, aggregate: {n: count()}}
  - {id: shown, type: map, input: counts, keep: [n], set: {at: window_start.Unix()}}
  - {id: results, type: stdout-sink, input: shown}
`)
	var want []string
	for i, n := range []int{0, 0, 2, 0, 0, 0} {
		want = append(want, fmt.Sprintf(`{"n":%d,"at":%d}`, n, 10+10*i))
	}
	for _, timing := range [][]string{{"EMIT=1h", "RATE=1000"}, {"EMIT=per-record", "RATE=1000"}, {"EMIT=per-record", "RATE=20"}} {
		for _, nodes := range []string{"1", "3"} {
			got := w.with(timing...).run(0, "run", "job.yaml", "-n", nodes, "-p", nodes).stdout.String()
			sameRows(t, fmt.Sprint(timing, " on ", nodes), strings.Fields(got), want)
		}
	}
}
