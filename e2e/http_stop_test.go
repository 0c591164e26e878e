package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestAnInterruptedRunWithNoStateKeepsEveryAnsweredRow(t *testing.T) {
	w, port := newWorkspace(t), freePort()
	w.write("job.yaml", fmt.Sprintf(`
operators:
  - {id: posted, type: http-source, address: %d, schema: {ts: timestamp(unix_s)}}
  - {id: kept, type: file-sink, input: posted, path: out}
  - {id: timed, type: watermark, input: posted, time: ts}
  - {id: counts, type: window, input: timed, tumbling: 1m, aggregate: {n: count()}}
  - {id: shown, type: stdout-sink, input: counts}
`, port))
	job := w.start("run", "job.yaml")
	var answered atomic.Int64
	var clients sync.WaitGroup
	post := func() bool { return postRows(port, "", `{"ts": 1700000000}`) == http.StatusOK && answered.Add(1) > 0 }
	eventually(t, "the source", post)
	for range 4 {
		clients.Go(func() {
			for post() {
			}
		})
	}
	eventually(t, "answers", func() bool { return answered.Load() > 50 })
	job.signal(syscall.SIGTERM)
	contains(t, job.wait(130).stderr.String(), "fired early")
	clients.Wait()
	rows := len(w.published("out"))
	if rows < int(answered.Load()) || !strings.HasSuffix(job.stdout.String(), fmt.Sprintf("\"n\":%d}\n", rows)) {
		t.Errorf("%d answered, %d written, and the window gave %s", answered.Load(), rows, &job.stdout)
	}
}
