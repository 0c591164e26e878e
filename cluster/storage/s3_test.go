package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, location string) checkpoint.Store {
	store, err := storage.Open(location)
	must(t, err)
	return store
}

// newPrefix returns a URL outside which nothing is allowed.
func newPrefix(t *testing.T) string {
	b := s3test.New(t)
	b.UseOnly("mine/")
	return b.URL("mine")
}

func TestAStoreNeedsOnlyItsOwnPrefix(t *testing.T) {
	store := open(t, newPrefix(t))
	var latest checkpoint.Snapshot
	for number := uint64(1); number <= 3; number++ {
		tables := []operator.Table{{Name: "numbers", Rows: &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{1}}}}}}
		file, err := checkpoint.WriteTables(t.Context(), store, number, operator.Instance{Operator: "small"}, tables, nil)
		must(t, err)
		saved := []*pb.OperatorState{{Instances: []*pb.InstanceState{{File: file}}}}
		latest = checkpoint.Snapshot{Store: store.Sub(checkpoint.Folder(number)), Manifest: &pb.Manifest{Checkpoint: number, Previous: number - 1, Operators: saved}}
		must(t, latest.Complete(t.Context(), checkpoint.Snapshot{}, 1))
	}
	must(t, (&checkpoint.Pruner{Job: store}).Prune(t.Context(), latest, checkpoint.Retention{Keep: 2}))
	for i, want := range []error{fs.ErrNotExist, nil, nil} {
		number := uint64(i + 1)
		_, manifestErr := store.Sub(checkpoint.Folder(number)).Get(t.Context(), "manifest")
		_, fileErr := checkpoint.Pool(store).Get(t.Context(), checkpoint.PoolName(number, operator.Instance{Operator: "small"}, "state"))
		if !errors.Is(manifestErr, want) || !errors.Is(fileErr, want) {
			t.Errorf("checkpoint %d: got %v and %v, want %v", number, manifestErr, fileErr, want)
		}
	}
}

// stale is a store as it was listed before anyone wrote to it.
type stale struct {
	checkpoint.Store
	checkpoint.Reserver
}

func (stale) List(context.Context) ([]string, error) { return nil, nil }

func TestTwoSavepointsCannotShareAPrefix(t *testing.T) {
	store := open(t, newPrefix(t))
	save := func(job string) error {
		return checkpoint.Snapshot{Manifest: &pb.Manifest{Job: job, Checkpoint: 7}}.CopyTo(t.Context(), stale{store, store.(checkpoint.Reserver)})
	}
	must(t, save("first"))
	if err := save("second"); !strings.Contains(fmt.Sprint(err), "taken by checkpoint 7 of first") {
		t.Errorf("the second got %v", err)
	}
}

// Beyond 16 MiB, a state file is uploaded in parts while it is being encoded.
func TestALargeStateIsTheSameInS3AsInAFolder(t *testing.T) {
	numbers := make([]int64, 2_500_000)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	tables := []operator.Table{{Name: "numbers", Rows: &batch.Batch{Len: len(numbers), Columns: []batch.Column{{Type: batch.Int, Ints: numbers}}}}}
	var stored [][]byte
	for _, location := range []string{newPrefix(t), t.TempDir()} {
		store := open(t, location)
		file, err := checkpoint.WriteTables(t.Context(), store, 1, operator.Instance{Operator: "large"}, tables, nil)
		must(t, err)
		data, err := checkpoint.Pool(store).Get(t.Context(), file.GetName())
		must(t, err)
		if len(data) < 8*len(numbers) || uint64(len(data)) != file.GetSize() {
			t.Errorf("%s holds %d bytes, and the manifest would say %d", location, len(data), file.GetSize())
		}
		stored = append(stored, data)
	}
	if !slices.Equal(stored[0], stored[1]) {
		t.Error("the two files differ")
	}
}
