package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

// listening is a source, and what has been read from it since it was last opened.
type listening struct {
	*source
	t           *testing.T
	reader      *reader
	job         string
	attempt     uint64
	rows, aside []string
	position    []byte
}

func testSettings(t *testing.T) *sourceSettings {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	s := newSourceSettings()
	s.Address, s.Schema = fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), operator.Named[format.Column]{{Name: "n", Value: format.Column{Type: "int"}}}
	return s
}

func listen(t *testing.T, s *sourceSettings) *listening {
	plan, err := s.Plan(&operator.Planner{Dir: t.TempDir()})
	must(t, err)
	l := &listening{source: plan.Source.Source.(*source), t: t, job: "job"}
	l.patience = time.Minute
	must(t, l.restart(nil))
	t.Cleanup(func() { must(t, l.reader.Close()) })
	return l
}

func (l *listening) open(position []byte) *reader {
	l.attempt++
	r, err := newReader(l.source, operator.OpenRequest{Position: position, Instance: operator.Instance{Job: l.job, Operator: "in", Attempt: l.attempt, BatchRows: 2}})
	must(l.t, err)
	return r
}

// restart returns once the source listens again.
func (l *listening) restart(position []byte) (err error) {
	if l.reader != nil {
		must(l.t, l.reader.Close())
	}
	l.reader, l.rows = l.open(position), nil
	for l.reader.server == nil && err == nil {
		err = l.read(l.t.Context())
	}
	return err
}

func (l *listening) read(ctx context.Context) error {
	chunk, err := l.reader.Read(ctx)
	if chunk.Rows != nil {
		l.rows = append(l.rows, harness.Lines(l.schema, chunk.Rows)...)
	}
	if chunk.Errors != nil {
		l.aside = append(l.aside, harness.Lines(operator.ErrorsOutput.Schema, chunk.Errors)...)
	}
	l.position = chunk.Position
	return err
}

// while reads for as long as the work lasts.
func (l *listening) while(work func()) {
	ctx, cancel := context.WithCancel(l.t.Context())
	go func() {
		defer cancel()
		work()
	}()
	for l.read(ctx) == nil {
	}
	<-ctx.Done()
}

// send returns the status, any Retry-After, and the body.
func (l *listening) send(method, body string, header ...string) string {
	request, _ := http.NewRequest(method, "http://"+l.address+"/any/path", strings.NewReader(body))
	request.Close = true
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s%s", response.StatusCode, response.Header.Get("Retry-After"), bytes.TrimSpace(text))
}

func (l *listening) post(body string, header ...string) (answer string) {
	l.while(func() { answer = l.send(http.MethodPost, body, header...) })
	return answer
}

func zipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.String()
}

func TestRequestsAreTakenWholeOrRefused(t *testing.T) {
	s := testSettings(t)
	s.MaxBodyBytes = 100
	l := listen(t, s)
	says(t, l.address, "127.0.0.1:")
	same(t, l.post("{\"n\": 1}\n{\"n\": 2}"), `200 {"accepted":2}`)
	same(t, l.post(zipped(`[{"n": 3}]`), "Content-Encoding", "gzip"), `200 {"accepted":1}`)
	same(t, l.post(""), `200 {"accepted":0}`)

	const row = "{\"n\": 9}\n"
	says(t, l.post(row+`{"n": "x"}`), "400", "request:2")
	says(t, l.post(row+`{"n": `), "400", "request:2")
	says(t, l.post(strings.Repeat(row, 12)), "413", "100 bytes")
	says(t, l.post(zipped(strings.Repeat(row, 500)), "Content-Encoding", "gzip"), "413")
	says(t, l.post(zipped(row)[:25], "Content-Encoding", "gzip"), "400", "cut short")
	says(t, l.post(row+row, "Content-Encoding", "gzip"), "400", "not gzip")
	says(t, l.post(row, "Content-Encoding", "br"), "415")
	says(t, l.post(row, "Origin", "null"), "403")
	says(t, l.post(row, "Origin", "http://"+l.address), "403")
	says(t, l.send(http.MethodGet, ""), "405")
	same(t, l.rows, []string{`{"n":1}`, `{"n":2}`, `{"n":3}`})
}

func TestTheTokenIsChecked(t *testing.T) {
	s := testSettings(t)
	s.Token = new(secret)
	l := listen(t, s)
	for _, given := range []string{"", secret, "Bearer ", "Bearer " + secret + "x", "Basic " + secret} {
		says(t, l.post(`{"n": 1}`, "Authorization", given), "401")
	}
	says(t, l.post(`{"n": 2}`, "Authorization", "bearer "+secret), "200")
	same(t, l.rows, []string{`{"n":2}`})
}

func TestARowWithNoTimeIsABadOne(t *testing.T) {
	timed := func(change func(*sourceSettings)) *listening {
		s := testSettings(t)
		s.Format, s.Schema = "csv", append(s.Schema, operator.Entry[format.Column]{Name: "at", Value: format.Column{Type: "timestamp(unix_s)"}})
		change(s)
		return listen(t, s)
	}
	const body = "n,at\n1,1700000000\n2,\n"
	says(t, timed(func(*sourceSettings) {}).post(body), "400", "request:3", "column at has no value")
	same(t, timed(func(s *sourceSettings) { s.Required = &[]string{} }).post(body), `200 {"accepted":2}`)
	skipping := timed(func(s *sourceSettings) { s.OnError.OnError = "skip" })
	same(t, skipping.post(body+"x,1700000000\n"), `200 {"accepted":1,"skipped":2}`)
	says(t, skipping.aside, "request:3", "request:4")
}

func TestBackpressureLeavesNoTrace(t *testing.T) {
	l := listen(t, testSettings(t))
	l.patience = time.Millisecond
	must(t, l.restart(nil))
	says(t, l.send(http.MethodPost, `{"n": 1}`, keyHeader, "k"), "429 1{")
	l.patience = time.Minute
	must(t, l.restart(nil))
	same(t, l.post(`{"n": 1}`, keyHeader, "k"), `200 {"accepted":1}`)
	same(t, l.rows, []string{`{"n":1}`})
}

func TestAnsweredRequestsAreReplayedUntilACheckpointCoversThem(t *testing.T) {
	l := listen(t, testSettings(t))
	start := l.position
	l.post(`{"n": 1}`, keyHeader, "one")
	saved := l.position
	for _, body := range []string{`{"n": 2}`, "", `{"n": 3}`, `{"n": 4}`} {
		l.post(body)
	}
	all := l.rows
	must(t, l.restart(nil))
	same(t, l.rows, all)

	l.reader.Acknowledge(saved)
	l.job = "started-from-a-savepoint"
	must(t, l.restart(saved))
	same(t, l.post(`{"n": 1}`, keyHeader, "one"), `200 {"accepted":1,"duplicate":true}`)
	says(t, l.post(`{"n": 5}`, keyHeader, "one"), "422")
	same(t, l.rows, []string{`{"n":2}`, `{"n":3}`, `{"n":4}`})

	says(t, l.restart(start), "no longer holds", "--discard-state in")
	must(t, os.Remove(l.reader.path()))
	says(t, l.restart(saved), "is missing")
}

func TestRepeatsAtOnceCountOnceUntilTheKeyIsForgotten(t *testing.T) {
	l := listen(t, testSettings(t))
	l.while(func() {
		var clients sync.WaitGroup
		for i := range 100 {
			clients.Go(func() {
				says(t, l.send(http.MethodPost, fmt.Sprintf(`{"n": %d}`, i%5), keyHeader, fmt.Sprint(i%5)), "200")
			})
		}
		clients.Wait()
	})
	same(t, len(l.rows), 5)
	_, err := l.reader.spool.update(0, nil, nil, time.Now().Add(25*time.Hour))
	must(t, err)
	same(t, l.post(`{"n": 0}`, keyHeader, "0"), `200 {"accepted":1}`)
}

func TestASuccessorWaitsForTheSpoolAndThePort(t *testing.T) {
	l := listen(t, testSettings(t))
	wait := func(r *reader) (chunk operator.Chunk, err error) {
		for chunk.Pause == 0 && err == nil {
			chunk, err = r.Read(t.Context())
		}
		must(t, r.Close())
		return chunk, err
	}
	chunk, _ := wait(l.open(l.position))
	says(t, chunk.Warnings, "waiting for another process")
	l.job = "other"
	chunk, _ = wait(l.open(nil))
	says(t, chunk.Warnings, "which is in use")
	l.attempt = 0
	_, err := wait(l.open(nil))
	says(t, err, "cannot listen on "+l.address)

	l.allowed = func(path string) error { return fmt.Errorf("%s is not allowed", path) }
	_, err = wait(l.open(nil))
	says(t, err, ".spool is not allowed")
}

func TestBadSourceSettings(t *testing.T) {
	for want, change := range map[string]func(*sourceSettings){
		"not an address":  func(s *sourceSettings) { s.Address = "localhost" },
		"token is empty":  func(s *sourceSettings) { s.Token = new("") },
		"out of range":    func(s *sourceSettings) { s.MaxBodyBytes = 0 },
		"not a folder":    func(s *sourceSettings) { s.Spool = "s3://bucket" },
		"cannot be Parqu": func(s *sourceSettings) { s.Format = "parquet" },
		`no column "m"`:   func(s *sourceSettings) { s.Required = &[]string{"m"} },
	} {
		s := testSettings(t)
		change(s)
		_, err := s.Plan(&operator.Planner{})
		says(t, err, want)
	}
}

func FuzzPosition(f *testing.F) {
	f.Add(position{number: 300, file: "job-in.spool"}.stored())
	f.Add([]byte("\x01\x00../outside"))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if parsed, err := parsePosition(stored); err == nil {
			again, err := parsePosition(parsed.stored())
			if err != nil || again != parsed || strings.HasPrefix(parsed.file, "../") {
				t.Errorf("%q gave %v, and then %v, %v", stored, parsed, again, err)
			}
		}
	})
}
