package source

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// tail stands in for the runtime, and for the programs that write logs. It needs synctest's clock.
type tail struct {
	t        *testing.T
	dir      string
	settings fileSettings

	plan            *operator.Plan
	partitions      map[string]*tailed
	started, listed bool
	rows            []int64
	printed         []string
	skipped         int
	warnings        map[string]string
	failure         error
	// written counts the rows made so far, which are numbered from 0.
	written int
}

type tailed struct {
	reader       operator.Reader
	position     []byte
	later, ended bool
}

func newTail(t *testing.T, paths string) *tail {
	w := &tail{t: t, dir: t.TempDir(), partitions: map[string]*tailed{}, warnings: map[string]string{}}
	w.settings = fileSettings{Paths: []string{paths}, Follow: true, Settings: numbers}
	t.Cleanup(w.stop)
	return w
}

func (w *tail) stop() {
	w.plan = nil
	w.closeReaders()
}

func (w *tail) closeReaders() {
	for _, p := range w.partitions {
		if p.reader != nil {
			must(w.t, p.reader.Close())
			p.reader = nil
		}
	}
}

// poll restores the job if it is stopped, and reads each partition up to this many times.
func (w *tail) poll(reads int) {
	time.Sleep(pollEvery)
	if w.plan == nil {
		w.plan = plan(w.t, new(w.settings), w.dir)
		w.failure = cmp.Or(w.failure, w.restore())
		w.listed = false
	}
	var names []string
	if w.failure == nil && (w.settings.Follow || !w.listed) {
		names, w.failure = w.plan.Source.Partitions(w.t.Context())
		w.listed = true
	}
	for _, name := range names {
		if w.partitions[name] == nil {
			w.partitions[name] = &tailed{later: w.started}
		}
	}
	w.started = true
	for _, name := range slices.Sorted(maps.Keys(w.partitions)) {
		for range reads {
			if p := w.partitions[name]; p.ended || w.failure != nil || !w.read(name, p) {
				break
			}
		}
	}
}

func (w *tail) restore() (err error) {
	var saved []operator.SavedPartition
	for _, name := range slices.Sorted(maps.Keys(w.partitions)) {
		saved = append(saved, operator.SavedPartition{Name: name, Position: w.partitions[name].position, Ended: w.partitions[name].ended})
	}
	w.plan.Source.Source.(operator.Recaller).Recall(saved)
	for _, p := range saved {
		if len(p.Position) > 0 && err == nil {
			err = w.plan.Source.Source.(operator.Verifier).Verify(w.t.Context(), p.Name, p.Position, p.Ended)
		}
	}
	return err
}

func (w *tail) read(name string, p *tailed) (more bool) {
	if p.reader == nil {
		reader, err := w.plan.Source.Open(w.t.Context(), operator.OpenRequest{Partition: name, Position: p.position, Later: p.later && p.position == nil, Instance: operator.Instance{BatchRows: 300}})
		if w.failure = err; err != nil {
			return false
		}
		// An anchored source's first read gives only a position.
		if p.reader = reader; p.position == nil && w.plan.Source.Anchored && !w.read(name, p) {
			return false
		}
	}
	chunk, err := p.reader.Read(w.t.Context())
	if w.failure = err; err != nil {
		return false
	}
	if chunk.Rows != nil {
		w.rows = append(w.rows, chunk.Rows.Columns[0].Ints...)
		if w.settings.RowStart != "" {
			w.printed = append(w.printed, rowsOf(w.plan, chunk)...)
		}
	}
	if chunk.Errors != nil {
		w.skipped += chunk.Errors.Len
	}
	maps.Copy(w.warnings, chunk.Warnings)
	p.position, p.ended = chunk.Position, chunk.Ended
	return chunk.Pause == 0
}

// settle reads for longer than the follower waits for anything but an archive.
func (w *tail) settle() {
	for range 8 {
		w.poll(1000)
		time.Sleep(time.Second)
	}
}

func (w *tail) live() (names []string) {
	for name, p := range w.partitions {
		if !p.ended {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// wantAll checks that every row written has been read once, in order.
func (w *tail) wantAll() {
	w.t.Helper()
	must(w.t, w.failure)
	for i, row := range w.rows {
		if row != int64(firstRow+i) {
			w.t.Fatalf("row %d is %d, of %d read and %d written", i, row-firstRow, len(w.rows), w.written)
		}
	}
	if len(w.rows) != w.written {
		w.t.Fatalf("read %d rows of %d; warnings: %v", len(w.rows), w.written, w.warnings)
	}
}

// firstRow makes every row long enough to be cut in two.
const firstRow = 100000

func (w *tail) lines(count int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintln(&text, firstRow+w.written)
		w.written++
	}
	return text.String()
}

func (w *tail) path(name string) string { return filepath.Join(w.dir, name) }

func (w *tail) add(name, text string) {
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	file, err := os.OpenFile(w.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	must(w.t, err)
	_, err = file.WriteString(text)
	must(w.t, err)
	must(w.t, file.Close())
}

func (w *tail) text(name string) string {
	text, err := os.ReadFile(w.path(name))
	must(w.t, err)
	return string(text)
}

func (w *tail) rename(from, to string) {
	must(w.t, os.MkdirAll(filepath.Dir(w.path(to)), 0o755))
	must(w.t, os.Rename(w.path(from), w.path(to)))
}

func (w *tail) remove(name string)   { must(w.t, os.Remove(w.path(name))) }
func (w *tail) truncate(name string) { must(w.t, os.Truncate(w.path(name), 0)) }
