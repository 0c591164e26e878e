package sink

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var numbers = batch.Schema{{Name: "n", Type: batch.Int}}

// host runs a file sink. Unlike the harness, it can drop one unclosed, as a crash does.
type host struct {
	operator.Context
	t        *testing.T
	instance operator.Instance
	tables   []operator.Table
	warnings map[string]string
	sink     *fileSink
}

func (h *host) Instance() operator.Instance                  { return h.instance }
func (h *host) Await(work func(context.Context) error) error { return work(h.t.Context()) }
func (h *host) Raise(topic string, w operator.Warning)       { h.Warn(topic, w.Message) }
func (h *host) Warn(topic, message string)                   { h.warnings[topic] = message }

func (h *host) Restored(name string) (parts []*batch.Batch) {
	for _, table := range h.tables {
		if table.Name == name && table.Key == nil {
			parts = append(parts, table.Rows)
		}
	}
	return parts
}

func startAs(t *testing.T, folder string, instance operator.Instance, tables []operator.Table) *host {
	settings := newFileSettings()
	settings.Path, settings.Format = folder, "csv"
	return startWith(t, settings, numbers, instance, tables)
}

func startWith(t *testing.T, settings *fileSettings, schema batch.Schema, instance operator.Instance, tables []operator.Table) *host {
	t.Helper()
	h := &host{t: t, instance: instance, tables: tables, warnings: map[string]string{}}
	sink, err := plan(t, settings, schema).New(h)
	must(t, err)
	h.sink = sink.(*fileSink)
	return h
}

func start(t *testing.T, folder string, attempt uint64, index int, tables []operator.Table) *host {
	return startAs(t, folder, operator.Instance{Job: "job", Operator: "out/put", Attempt: attempt, Index: index}, tables)
}

// write puts a row on disk, as a full buffer would.
func (h *host) write(n int) {
	must(h.t, h.sink.Process(0, harness.Rows(numbers, fmt.Sprintf("[%d]", n))))
	must(h.t, h.sink.spill(h.sink.drafts[""]))
}

func (h *host) checkpoint(number uint64) []operator.Table {
	must(h.t, h.sink.Prepare(number))
	tables, err := h.sink.Snapshot()
	must(h.t, err)
	return tables
}

func names(t *testing.T, folder string) (final, hidden []string) {
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		if entry.Name()[0] == '.' {
			hidden = append(hidden, entry.Name())
		} else {
			final = append(final, entry.Name())
		}
	}
	return final, hidden
}

// published returns the rows of the final files, in the order of their names.
func published(t *testing.T, folder string) (rows []int) {
	final, _ := names(t, folder)
	for _, name := range final {
		text, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		lines := strings.Fields(string(text))
		if len(lines) < 2 || lines[0] != "n" {
			t.Fatalf("%s holds %q", name, text)
		}
		for _, line := range lines[1:] {
			n, err := strconv.Atoi(line)
			must(t, err)
			rows = append(rows, n)
		}
	}
	return rows
}

// job feeds the rows 0 to 5 to its instances in turn, with a checkpoint after every two.
type job struct {
	// saved and covered are the last completed checkpoint's state and number of rows.
	saved   []operator.Table
	covered int
}

func (j *job) steps(t *testing.T, folder string, attempt uint64, parallelism int) (hosts []*host, steps []func()) {
	hosts = make([]*host, parallelism)
	for i := range slices.Backward(hosts) {
		steps = append(steps, func() { hosts[i] = start(t, folder, attempt, i, j.saved) })
	}
	for next := j.covered; next < 6; next += 2 {
		var tables []operator.Table
		number := attempt*10 + uint64(next)
		steps = append(steps, func() { hosts[next%parallelism].write(next); hosts[(next+1)%parallelism].write(next + 1) })
		for i := range hosts {
			steps = append(steps, func() { tables = append(tables, hosts[i].checkpoint(number)...) })
		}
		steps = append(steps, func() { j.saved, j.covered = tables, next+2 })
		// The first checkpoint's notice is lost, so the second commits both.
		for i := 0; i < parallelism && next > 0; i++ {
			steps = append(steps, func() { must(t, hosts[i].sink.Commit(number)) })
		}
	}
	return hosts, steps
}

func TestExactlyOnceThroughACrashAtEveryStep(t *testing.T) {
	_, all := new(job).steps(t, "", 1, 2)
	for crashAt := range len(all) + 1 {
		for _, parallelism := range []int{1, 3} {
			folder, j := t.TempDir(), new(job)
			hosts, steps := j.steps(t, folder, 1, 2)
			for _, step := range steps[:crashAt] {
				step()
			}
			for _, h := range hosts {
				if h != nil && parallelism == 3 {
					must(t, h.sink.Close())
				}
			}
			if rows := published(t, folder); len(rows) > 0 && slices.Max(rows) >= j.covered {
				t.Fatalf("step %d published %v, past the checkpoint at %d", crashAt, rows, j.covered)
			}
			// The second attempt crashes as soon as it has recovered.
			start(t, folder, 2, 0, j.saved)
			hosts, steps = j.steps(t, folder, 3, parallelism)
			for _, step := range steps {
				step()
			}
			_, hidden := names(t, folder)
			same(t, slices.Sorted(slices.Values(published(t, folder))), []int{0, 1, 2, 3, 4, 5})
			same(t, hidden, nil)
			same(t, hosts[0].warnings, nil)
		}
	}
}

func TestCommitStopsAtItsCheckpointAndNamesSortInOrder(t *testing.T) {
	folder := t.TempDir()
	h := start(t, folder, 9, 0, nil)
	var tables []operator.Table
	for n := range 12 {
		h.write(n)
		tables = h.checkpoint(uint64(n + 1))
	}
	must(t, h.sink.Commit(2))
	must(t, h.sink.Commit(2))
	same(t, published(t, folder), []int{0, 1})

	next := startAs(t, folder, operator.Instance{Job: "another", Operator: "out", Attempt: 1}, tables)
	next.write(12)
	next.checkpoint(13)
	next.checkpoint(14)
	must(t, next.sink.Commit(14))
	same(t, published(t, folder), []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
}

func TestAZombieHarmsNothing(t *testing.T) {
	folder := t.TempDir()
	zombie := start(t, folder, 1, 0, nil)
	zombie.write(0)
	saved := zombie.checkpoint(1)

	live := start(t, folder, 3, 0, saved)
	live.write(1)
	live.checkpoint(3)

	zombie.write(1)
	zombie.checkpoint(2)
	must(t, zombie.sink.Commit(1))
	zombie.write(2)
	must(t, zombie.sink.Close())
	start(t, folder, 2, 0, saved)

	must(t, live.sink.Commit(3))
	same(t, published(t, folder), []int{0, 1})
}

func TestRecoveryRemovesOnlyItsOwnFiles(t *testing.T) {
	folder := t.TempDir()
	startAs(t, folder, operator.Instance{Job: "other", Operator: "out/put", Attempt: 1}, nil).write(0)
	startAs(t, folder, operator.Instance{Job: "job", Operator: "out", Attempt: 1}, nil).write(0)
	start(t, folder, 2, 1, nil).write(0)
	must(t, os.WriteFile(filepath.Join(folder, ".gitkeep"), nil, 0o600))
	_, before := names(t, folder)
	start(t, folder, 1, 0, nil).write(0)
	start(t, folder, 2, 0, nil)
	_, after := names(t, folder)
	same(t, after, before)
}

func TestRestoreAfterPathsChange(t *testing.T) {
	prepare := func() (old, fresh string, saved []operator.Table) {
		old = t.TempDir()
		h := start(t, old, 1, 0, nil)
		h.write(7)
		return old, filepath.Join(t.TempDir(), "new"), h.checkpoint(1)
	}
	old, fresh, saved := prepare()
	start(t, fresh, 2, 0, saved)
	same(t, published(t, old), []int{7})

	old, fresh, saved = prepare()
	must(t, os.Rename(old, fresh))
	same(t, start(t, fresh, 2, 0, saved).warnings, nil)
	same(t, published(t, fresh), []int{7})

	must(t, os.RemoveAll(fresh))
	warnings := slices.Collect(maps.Values(start(t, fresh, 3, 0, saved).warnings))
	same(t, len(warnings) == 1 && strings.Contains(warnings[0], old), true)
}

func TestLargeOutputSpillsAndCloseRemovesIt(t *testing.T) {
	folder := t.TempDir()
	h := start(t, folder, 1, 0, nil)
	rows := harness.Rows(numbers, slices.Repeat([]string{"[1000000000000000]"}, 1000)...)
	for range appendBytes/16000 + 1 {
		must(t, h.sink.Process(0, rows))
	}
	_, hidden := names(t, folder)
	same(t, len(hidden), 1)
	must(t, h.sink.Close())
	final, hidden := names(t, folder)
	same(t, append(final, hidden...), nil)
}

func TestFailuresNameTheFile(t *testing.T) {
	folder := t.TempDir()
	h := start(t, folder, 1, 0, nil)
	h.write(0)
	h.checkpoint(1)
	h.write(1)
	must(t, os.RemoveAll(folder))
	refused(t, h.sink.Prepare(2), "cannot write", filepath.Join(folder, ".part-0000000000"))
	refused(t, h.sink.Commit(1), "removed", filepath.Join(folder, ".part-0000000001"))
	must(t, h.sink.Close())
}
