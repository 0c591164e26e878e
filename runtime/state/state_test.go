package state_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/state"
)

// numbered returns rows whose keys and times count up.
func numbered(from, to int) *batch.Batch {
	list := make([]row, 0, to-from)
	for n := from; n < to; n++ {
		list = append(list, row{identity{int64(n), "id-" + strconv.Itoa(n)}, 1})
	}
	return rowsOf(list...)
}

func readAll(cursor *state.Cursor) (parts []*batch.Batch, err error) {
	for {
		found, err := cursor.Next()
		if found == nil {
			return parts, err
		}
		parts = append(parts, found.Batch)
	}
}

func totalBytes(h *harness.Harness) (total uint64) {
	for _, file := range checkpoint.FilesOf(h.Saved) {
		total += file.GetSize()
	}
	return total
}

func TestACheckpointWritesWhatHasChanged(t *testing.T) {
	const rows = 150_000
	h := launch(t, byKey, 1, harness.Limits{}, nil)[0]
	must(t, tableOf(h).Put(numbered(0, rows)))
	h.Snapshot()
	first := totalBytes(h)
	for round := range 150 {
		// Each round adds 1% and lets 1% expire.
		from := rows + round*rows/100
		must(t, tableOf(h).Put(numbered(from, from+rows/100)))
		tableOf(h).DropBefore(int64(from + rows/100 - rows))
		h.Snapshot()
		if written, total := h.Saved.GetNewBytes(), totalBytes(h); written > total/20 || total > first*5/2 || len(h.Saved.GetTables()[0].GetRuns()) > 30 {
			t.Fatalf("round %d wrote %d of %d bytes, in %d runs; there were %d at first", round, written, total, len(h.Saved.GetTables()[0].GetRuns()), first)
		}
	}
	if h.Snapshot(); h.Saved.GetNewBytes() > 0 {
		t.Errorf("with nothing changed, it wrote %d bytes", h.Saved.GetNewBytes())
	}
	saved := h.Snapshot()
	h.Restore(saved)
	if h.Snapshot(); h.Saved.GetNewBytes() > 0 {
		t.Errorf("after a restore, it wrote %d bytes", h.Saved.GetNewBytes())
	}
}

func TestExpiryAndDeletionFreeTheDisk(t *testing.T) {
	const rows = 20_000
	for name, remove := range map[string]func(*bare){
		"expiry":   func(b *bare) { b.DropBefore(rows * 9 / 10) },
		"deletion": func(b *bare) { must(t, b.Delete(numbered(0, rows*9/10))) },
	} {
		h := launch(t, byKey, 1, harness.Limits{Budget: 10e6}, nil)[0]
		must(t, errors.Join(tableOf(h).Put(numbered(0, rows)), h.Spill(), h.Tidy()))
		full := h.Store.DiskBytes()
		remove(tableOf(h))
		must(t, h.Tidy())
		h.Snapshot()
		must(t, errors.Join(h.Store.Grew(0), h.Tidy()))
		if left := h.Store.DiskBytes(); left > full/5 || left == 0 {
			t.Errorf("%s of 90%% left %d of %d bytes", name, left, full)
		}
	}
}

func TestRunsAreMergedOnlyIfTheyOverlapOrAreSmall(t *testing.T) {
	for _, test := range []struct {
		spec   state.Spec
		rows   int
		merged bool
	}{{byTime, 500, false}, {byTime, 5, true}, {byKey, 500, true}} {
		h := launch(t, test.spec, 1, harness.Limits{Budget: 1e6}, nil)[0]
		for run := range 18 {
			must(t, errors.Join(tableOf(h).Put(numbered(run*test.rows, (run+1)*test.rows)), h.Spill(), h.Tidy()))
		}
		if count := h.Store.Activity.Compactions; (count > 0) != test.merged {
			t.Errorf("%d compactions of runs of %d rows, in the order of %v", count, test.rows, test.spec.Before)
		}
	}
}

func TestAReadOpensOnlyTheRunsThatItReaches(t *testing.T) {
	const runs, rows = 18, 500
	h := launch(t, byTime, 1, harness.Limits{Budget: 1e6}, nil)[0]
	for run := range runs {
		must(t, errors.Join(tableOf(h).Put(numbered(run*rows, (run+1)*rows)), h.Spill(), h.Tidy()))
	}
	opened := map[string]bool{}
	h.Store.Disk.FS = errorfs.Wrap(h.Store.Disk.FS, errorfs.InjectorFunc(func(op errorfs.Op) error {
		opened[op.Path] = true
		return nil
	}))
	found, err := tableOf(h).Read(state.Query{Ranges: 1, Limit: 10}).Next()
	if err != nil || found.Len != 10 || len(opened) != 1 {
		t.Errorf("it opened %v: %v", opened, err)
	}
}

func TestASmallBudgetMakesNoTinyFiles(t *testing.T) {
	h := launch(t, byKey, 1, harness.Limits{Budget: 10e3}, nil)[0]
	h.Store.Disk.LeastBytes = 64 << 10
	must(t, errors.Join(tableOf(h).Put(numbered(0, 500)), h.Spill()))
	if names, err := h.Store.Disk.FS.List("/"); err != nil || len(names) != 1 {
		t.Errorf("it made %q, %v", names, err)
	}
}

func TestValuesOfEveryTypeComeBack(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		schema := batch.Schema{{Name: "n", Type: batch.Int}}
		for i := range 10 {
			schema = append(schema, batch.Field{Name: strconv.Itoa(i), Type: harness.RandomType(random, 2)})
		}
		rows := harness.RandomRows(random, schema, 30)
		rows.Columns[0] = numbered(0, rows.Len).Columns[timeColumn]
		h := launch(t, state.Spec{Name: "all", Schema: schema, Before: []int{0}, Key: []int{1}, After: []int{2}}, 1, harness.Limits{}, nil)[0]
		must(t, errors.Join(tableOf(h).Put(rows), h.Spill()))
		parts, err := readAll(tableOf(h).Scan())
		must(t, err)
		if got, want := harness.Lines(schema, parts...), harness.Lines(schema, rows); !slices.Equal(got, want) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	old := launch(t, byTime, 1, harness.Limits{}, nil)[0]
	must(t, tableOf(old).Put(numbered(0, 2)))
	saved, edited := old.Snapshot(), byTime
	edited.Schema = batch.Schema{{Name: "note", Type: batch.String}, schema[amountColumn], schema[timeColumn], schema[keyColumn]}
	edited.Before, edited.Key = []int{2}, []int{3}
	parts, err := readAll(tableOf(launch(t, edited, 1, harness.Limits{}, saved)[0]).Scan())
	want := []string{`{"note":null,"amount":1,"time":0,"key":"id-0"}`, `{"note":null,"amount":1,"time":1,"key":"id-1"}`}
	if got := harness.Lines(edited.Schema, parts...); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	edited.Key = []int{1}
	if _, err := tableOf(launch(t, edited, 1, harness.Limits{}, saved)[0]).Scan().Next(); err == nil || !strings.Contains(err.Error(), "--discard-state") {
		t.Errorf("with another key: %v", err)
	}
}

func TestADamagedFileIsNamedAndNeverCheckpointed(t *testing.T) {
	old := launch(t, byKey, 1, harness.Limits{}, nil)[0]
	must(t, tableOf(old).Put(numbered(0, 500)))
	saved := old.Snapshot()
	name, content := string(saved[0].Rows.Columns[2].Text(1)), saved[0].Rows.Columns[3].Text(1)
	for at := 0; at < len(content); at += 97 {
		content[at] ^= 0x10
		h := launch(t, byKey, 1, harness.Limits{}, saved)[0]
		_, err := h.TrySnapshot()
		if damage, ok := errors.AsType[*checkpoint.DamageError](err); !ok || !strings.HasSuffix(damage.File, name) {
			t.Fatalf("byte %d: %v", at, err)
		}
		if parts, err := readAll(tableOf(h).Scan()); err == nil && len(harness.Lines(schema, parts...)) != 500 || err != nil && !strings.Contains(err.Error(), name) {
			t.Fatalf("reading with byte %d changed: %v", at, err)
		}
		content[at] ^= 0x10
	}
}

func TestADamagedSpillIsNamedAndNeverCheckpointed(t *testing.T) {
	h := launch(t, byKey, 1, harness.Limits{}, nil)[0]
	must(t, errors.Join(tableOf(h).Put(numbered(0, 500)), h.Spill()))
	names, err := h.Store.Disk.FS.List("/")
	must(t, err)
	spilled, err := h.Store.Disk.FS.OpenReadWrite("/"+names[0], vfs.WriteCategoryUnspecified)
	must(t, err)
	_, err = spilled.WriteAt([]byte("damage"), 1000)
	must(t, errors.Join(err, spilled.Close()))
	_, unread := readAll(tableOf(h).Scan())
	_, unsaved := h.TrySnapshot()
	for _, err := range []error{unread, unsaved} {
		if err == nil || !strings.Contains(err.Error(), names[0]) || !strings.Contains(err.Error(), "resume the job") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyTheFirstInstanceSavesASharedTable(t *testing.T) {
	shared := byKey
	shared.Shared = true
	var saved []operator.Table
	for index, h := range launch(t, shared, 3, harness.Limits{}, nil) {
		must(t, tableOf(h).Put(numbered(0, 100)))
		if saved = append(saved, h.Snapshot()...); (totalBytes(h) > 0) != (index == 0) {
			t.Errorf("instance %d saved %d bytes", index, totalBytes(h))
		}
	}
	for _, h := range launch(t, shared, 2, harness.Limits{}, saved) {
		parts, err := readAll(tableOf(h).Fetch(numbered(0, 100).Pick([]int{keyColumn}), 100))
		if found := len(harness.Lines(schema, parts...)); err != nil || found != 100 {
			t.Errorf("found %d, %v", found, err)
		}
	}
}

// BenchmarkNewKeys looks each key up and then adds it, as a dedupe does.
func BenchmarkNewKeys(b *testing.B) {
	const batchRows, perSpill = 4096, 128
	h := launch(b, state.Spec{Name: "kept", Schema: schema, Key: []int{keyColumn}, Expiry: "time"}, 1, harness.Limits{Budget: 512e6}, nil)[0]
	for n := 0; n*batchRows < b.N; n++ {
		rows := numbered(n*batchRows, (n+1)*batchRows)
		if found, err := tableOf(h).Fetch(rows.Pick([]int{keyColumn}), rows.Len).Next(); found != nil || err != nil {
			b.Fatal(found, err)
		}
		if tableOf(h).PutAll(slices.Values([]*batch.Batch{rows})); n%perSpill == perSpill-1 {
			must(b, h.Spill())
		}
	}
}

func BenchmarkStoredKeys(b *testing.B) {
	const batchRows, stored = 4096, 4 << 20
	h := launch(b, state.Spec{Name: "kept", Schema: schema, Key: []int{keyColumn}, Expiry: "time"}, 1, harness.Limits{Budget: 512e6}, nil)[0]
	must(b, errors.Join(tableOf(h).Put(numbered(0, stored)), h.Spill(), h.Tidy()))
	b.ResetTimer()
	for n := 0; n < b.N; n += batchRows {
		rows := numbered(n%stored, n%stored+batchRows)
		if found, err := tableOf(h).Fetch(rows.Pick([]int{keyColumn}), rows.Len).Next(); err != nil || found.Len != batchRows {
			b.Fatal(found, err)
		}
	}
}
