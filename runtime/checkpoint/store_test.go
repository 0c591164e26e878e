package checkpoint

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidemark/tidemark/proto/pb"
)

type memory struct {
	files  fstest.MapFS
	folder string
}

func newMemory() memory { return memory{fstest.MapFS{}, "."} }

func (m memory) Location(name string) string { return path.Join(m.folder, name) }
func (m memory) Sub(folder string) Store     { return memory{m.files, m.Location(folder)} }

func (m memory) Put(_ context.Context, name string, content Content) error {
	data, err := io.ReadAll(content)
	if int64(len(data)) != content.Size() {
		return fmt.Errorf("%s has %d bytes, but gives its size as %d", name, len(data), content.Size())
	}
	m.files[m.Location(name)] = &fstest.MapFile{Data: data}
	return err
}

func (m memory) Get(_ context.Context, name string) ([]byte, error) {
	return m.files.ReadFile(m.Location(name))
}

func (m memory) List(context.Context) ([]string, error) {
	names, err := fs.Glob(m.files, m.Location("*"))
	for i, name := range names {
		names[i] = path.Base(name)
	}
	return names, err
}

func (m memory) Remove(_ context.Context, folder string) error {
	maps.DeleteFunc(m.files, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, m.Location(folder)+"/") })
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func TestPruneKeepsTheLastTwoAndAllThatIsNotOlder(t *testing.T) {
	store := newMemory()
	for _, folder := range []string{Folder(1), Folder(3), Folder(4), Folder(5), Folder(6), "checkpoint-mine", "savepoint-1", "2"} {
		must(t, store.Sub(folder).Put(t.Context(), manifestName, strings.NewReader("")))
	}
	must(t, Prune(t.Context(), store, 5, 3))
	got, err := store.List(t.Context())
	if want := []string{"2", Folder(3), Folder(5), Folder(6), "checkpoint-mine", "savepoint-1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("left %v, %v", got, err)
	}
}

func TestAMissingRecordIsAFreshStartOnlyWithNoCheckpoints(t *testing.T) {
	store := newMemory()
	if record, err := ReadRecord(t.Context(), store); record != nil || err != nil {
		t.Fatal(record, err)
	}
	must(t, store.Sub(Folder(1)).Put(t.Context(), manifestName, strings.NewReader("")))
	_, err := ReadRecord(t.Context(), store)
	wantError(t, err, "job is damaged: it is missing")
	must(t, WriteRecord(t.Context(), store, &pb.JobRecord{Checkpoint: 1}))
	if record, err := ReadRecord(t.Context(), store); record.GetCheckpoint() != 1 || err != nil {
		t.Fatal(record, err)
	}
}
