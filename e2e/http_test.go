package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// postRows returns the answer's status, or 0 if there was none.
func postRows(port int, key, body string) int {
	request, _ := http.NewRequest(http.MethodPost, fmt.Sprint("http://127.0.0.1:", port), strings.NewReader(body))
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	return response.StatusCode
}

// webhook is a server that acts once on each idempotency key.
type webhook struct {
	*httptest.Server
	down   atomic.Bool
	lock   sync.Mutex
	bodies map[string]string
}

func startWebhook(t *testing.T) *webhook {
	hook := &webhook{bodies: map[string]string{}}
	hook.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil || hook.down.Load() {
			http.Error(w, "back soon", http.StatusServiceUnavailable)
			return
		}
		hook.lock.Lock()
		defer hook.lock.Unlock()
		key := request.Header.Get("Idempotency-Key")
		if earlier, repeated := hook.bodies[key]; repeated && earlier != string(body) {
			t.Errorf("the key %q stood for %q and for %q", key, earlier, body)
		}
		hook.bodies[key] = string(body)
	}))
	t.Cleanup(hook.Close)
	return hook
}

func (h *webhook) rows() (rows []string) {
	h.lock.Lock()
	defer h.lock.Unlock()
	for _, body := range h.bodies {
		rows = slices.AppendSeq(rows, strings.Lines(body))
	}
	return rows
}

const httpRelay = `
checkpoint: {interval: "${INTERVAL}"}
operators:
  - {id: posted, type: http-source, address: "${PORT}", schema: {n: int}}
  - {id: relayed, type: http-sink, input: posted, url: "${HOOK}", batch_rows: 7}
  - {id: kept, type: file-sink, input: posted, path: out}
`

func relayWorkspace(t *testing.T) (w *workspace, port int, hook *webhook) {
	port, hook = freePort(), startWebhook(t)
	w = newWorkspace(t).with(fmt.Sprint("PORT=", port), "HOOK="+hook.URL)
	w.write("job.yaml", httpRelay)
	return w, port, hook
}

func TestAnsweredRowsSurviveKillsAndCountOnce(t *testing.T) {
	w, port, hook := relayWorkspace(t)
	var next, answered atomic.Int64
	var enough atomic.Bool
	var clients sync.WaitGroup
	defer clients.Wait()
	defer enough.Store(true)
	row := func(n int64) string { return fmt.Sprintf("{\"n\":%d}\n", n) }
	for range 4 {
		clients.Go(func() {
			for !enough.Load() {
				n := next.Add(1)
				for postRows(port, fmt.Sprint(n), row(n)+row(-n)) != http.StatusOK && !t.Failed() {
					time.Sleep(10 * time.Millisecond)
				}
				answered.Add(1)
			}
		})
	}
	// With the long interval, nothing but the spool holds what was answered.
	for i, interval := range []string{"1h", "20ms", "20ms", "1h", "20ms"} {
		job := w.with("INTERVAL="+interval).start("run", "job.yaml", "--state", "state", "--parallelism", fmt.Sprint(1+i%3))
		wanted, sent := answered.Load()+100, len(hook.rows())
		eventually(t, "answers", func() bool { return answered.Load() >= wanted && (interval == "1h" || len(hook.rows()) > sent) })
		job.kill()
	}
	job := w.with("INTERVAL=20ms").start("run", "job.yaml", "--state", "state")
	enough.Store(true)
	clients.Wait()
	var want []string
	for n := range next.Load() {
		want = append(want, row(n+1), row(-n-1))
	}
	eventually(t, "every row", func() bool { return len(hook.rows()) >= len(want) && len(w.published("out")) >= len(want) })
	job.signal(os.Interrupt)
	job.exitStatus()
	sameRows(t, "the webhook", hook.rows(), want)
	sameRows(t, "the files", w.published("out"), want)
}

func TestAJobWaitsForItsWebhookAndPushesBack(t *testing.T) {
	w, port, hook := relayWorkspace(t)
	w.write("job.yaml", strings.NewReplacer("batch_rows: 7", "batch_rows: 1e6", "n: int", "n: string").Replace(httpRelay))
	hook.down.Store(true)
	c := startCluster(w.with("INTERVAL=20ms"), 1)
	id := c.submit("job.yaml")
	want := []string{"{\"n\":\"first\"}\n"}
	eventually(t, "the source", func() bool { return postRows(port, "first", want[0]) == http.StatusOK })
	eventually(t, "a warning", func() bool {
		return strings.Contains(c.run(0, "status", id).stdout.String(), "503 Service Unavailable")
	})
	eventually(t, "a 429", func() bool {
		row := fmt.Sprintf("{\"n\":\"%d%s\"}\n", len(want), strings.Repeat("x", 200_000))
		status := postRows(port, "", row)
		if status == http.StatusOK {
			want = append(want, row)
		}
		return status == http.StatusTooManyRequests
	})
	hook.down.Store(false)
	c.run(0, "drain", id)
	c.untilState(id, "finished")
	if sameRows(t, "the webhook", hook.rows(), want); strings.Contains(c.run(0, "status", id).stdout.String(), "waiting") {
		t.Error("the warning stayed")
	}
}

func TestHTTPSourceNeedsNoStateAndOutlivesBadRows(t *testing.T) {
	w, port := newWorkspace(t), freePort()
	w.write("job.yaml", fmt.Sprintf(`
operators:
  - {id: posted, type: http-source, address: ":%d", format: csv, schema: {k: string, ts: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: posted, time: ts}
  - {id: counts, type: window, input: timed, key: [k], tumbling: 1m, aggregate: {n: count()}}
  - {id: shown, type: stdout-sink, input: counts}
`, port))
	job := w.start("run", "job.yaml", "--parallelism", "2")
	eventually(t, "the source", func() bool {
		return postRows(port, "", "k,ts\n"+strings.Repeat("a,1700000000\n", 100_000)) == http.StatusOK
	})
	for _, bad := range []string{"a,soon", "a,"} {
		if status := postRows(port, "", "k,ts\na,1700000000\n"+bad); status != http.StatusBadRequest {
			t.Errorf("%q got %d", bad, status)
		}
	}
	postRows(port, "", "k,ts\na,1700000100")
	if n := job.await(&job.stdout, `"n":(\d+)}`); n != "100000" {
		t.Errorf("the window counted %s", n)
	}
}
