package web

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
	"github.com/tidemark/tidemark/runtime/harness"
)

var numbers = batch.Schema{{Name: "n", Type: batch.Int}}

// receiver records requests, and gives its answers in turn, and then 200.
type receiver struct {
	*httptest.Server
	lock         sync.Mutex
	answers      []http.HandlerFunc
	keys, bodies []string
	last         *http.Request
}

func newReceiver(t *testing.T, answers ...http.HandlerFunc) *receiver {
	r := &receiver{answers: answers}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.lock.Lock()
		defer r.lock.Unlock()
		r.keys, r.bodies, r.last = append(r.keys, request.Header.Get(keyHeader)), append(r.bodies, string(body)), request
		if len(r.bodies) <= len(r.answers) {
			r.answers[len(r.bodies)-1](w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func answering(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		http.Error(w, "no such field; you sent "+request.Header.Get("Authorization")+" to "+request.URL.String()+strings.Repeat(".", 5000), status)
	}
}

func planSink(url string, change func(*sinkSettings)) (*operator.Plan, error) {
	s := newSinkSettings()
	s.URL, s.Headers = url+"/hook/"+secret, operator.Named[string]{{Name: "authorization", Value: "Bearer " + secret}}
	change(s)
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: numbers}}})
}

func startSink(t *testing.T, url string, change func(*sinkSettings)) *harness.Harness {
	plan, err := planSink(url, change)
	must(t, err)
	return harness.Start(t, plan, operator.Instance{})
}

func usual(*sinkSettings) {}

func sendRows(t *testing.T, h *harness.Harness, rows ...string) error {
	must(t, h.Operator.Process(0, harness.Rows(numbers, rows...)))
	must(t, h.Operator.(*sink).Prepare(1))
	return h.Operator.(*sink).Commit(1)
}

func TestBodiesAndHeaders(t *testing.T) {
	for _, test := range []struct {
		change      func(*sinkSettings)
		contentType string
		bodies      []string
	}{
		{usual, "application/x-ndjson", []string{"{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n"}},
		{func(s *sinkSettings) { s.BatchRows = 1 }, "application/json", []string{"{\"n\":1}\n", "{\"n\":2}\n", "{\"n\":3}\n"}},
		{func(s *sinkSettings) { s.Array, s.BatchBytes = true, 17 }, "application/json", []string{`[{"n":1},{"n":2}]`, `[{"n":3}]`}},
		{func(s *sinkSettings) { s.Format, s.BatchRows = "csv", 2 }, "text/csv; charset=utf-8", []string{"n\n1\n2\n", "n\n3\n"}},
	} {
		r := newReceiver(t)
		must(t, sendRows(t, startSink(t, r.URL, test.change), "[1]", "[2]", "[3]"))
		same(t, r.bodies, test.bodies)
		same(t, []string{r.last.Method, r.last.Header.Get("Content-Type"), r.last.Header.Get("Authorization")}, []string{"POST", test.contentType, "Bearer " + secret})
	}
}

func TestOnlyWhatACheckpointHoldsIsSentAndItsKeyLasts(t *testing.T) {
	r := newReceiver(t, answering(503), answering(429))
	h := startSink(t, r.URL, func(s *sinkSettings) { s.BatchRows = 1 })
	s := h.Operator.(*sink)
	must(t, s.Process(0, harness.Rows(numbers, "[1]")))
	must(t, s.Prepare(1))
	saved := h.Snapshot()
	must(t, s.Process(0, harness.Rows(numbers, "[2]", "[3]")))
	same(t, r.bodies, nil)
	must(t, s.Commit(1))
	same(t, h.Warnings["outage"], "")

	h.Restore(saved)
	must(t, h.Sleep(time.Second))
	same(t, len(r.bodies), 4)
	h.Restore(saved)
	must(t, sendRows(t, h, "[2]"))
	same(t, r.bodies, append(slices.Repeat([]string{"{\"n\":1}\n"}, 5), "{\"n\":2}\n"))
	if keys := slices.Compact(slices.Clone(r.keys)); len(keys) != 2 || r.keys[4] != keys[0] || keys[0] == "" {
		t.Errorf("the keys were %q", r.keys)
	}
}

func TestARefusalFailsTheJobWithTheStartOfTheAnswer(t *testing.T) {
	r := newReceiver(t, answering(400))
	err := sendRows(t, startSink(t, r.URL, usual), "[1]")
	if says(t, err, r.URL, "400 Bad Request", "no such field"); len(err.Error()) > 600 || operator.IsTransient(err) {
		t.Errorf("got %v", err)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := newReceiver(t)
	for _, status := range []int{302, 307} {
		says(t, sendRows(t, startSink(t, newReceiver(t, answering(status, "Location", elsewhere.URL)).URL, usual), "[1]"), "redirects are not followed")
	}
	same(t, elsewhere.bodies, nil)
}

func TestWhichFailuresAreTriedAgain(t *testing.T) {
	try := func(url string) (*outage.Error, error) {
		s := startSink(t, url, usual).Operator.(*sink)
		err := s.endpoint.send(context.Background(), s.client, message{key: "k"})
		passing, _ := errors.AsType[*outage.Error](err)
		return passing, err
	}
	r := newReceiver(t, answering(429, "Retry-After", "7"))
	if passing, err := try(r.URL); passing == nil || passing.Wait != 7*time.Second {
		t.Errorf("got %v", err)
	}
	r.Close()
	passing, _ := try(r.URL)
	says(t, passing, "refused")

	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	passing, err := try(untrusted.URL)
	says(t, err, "cannot trust")
	same(t, passing == nil, true)

	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{"": 0, "-1": 0, "99999999999999": time.Hour, "Thu, 01 Jan 2026 00:01:00 GMT": time.Minute} {
		same(t, parseRetryAfter(text, now), want)
	}
}

func TestBadSinkSettings(t *testing.T) {
	header := func(name, value string) func(*sinkSettings) {
		return func(s *sinkSettings) { s.Headers = operator.Named[string]{{Name: name, Value: value}} }
	}
	for want, change := range map[string]func(*sinkSettings){
		"not an HTTP URL":     func(s *sinkSettings) { s.URL = "ftp://me:" + secret + "@127.0.0.1" },
		"line break":          header("X-A", secret+"\r\nX-B: 1"),
		"not a header's name": header("X-A: 1\r\nX-B", "1"),
		"sets Idempotency":    header("idempotency-key", "1"),
		"no arrays":           func(s *sinkSettings) { s.Format, s.Array = "csv", true },
		"1 or more":           func(s *sinkSettings) { s.BatchRows = 0 },
	} {
		_, err := planSink("http://127.0.0.1", change)
		says(t, err, want)
	}
}
