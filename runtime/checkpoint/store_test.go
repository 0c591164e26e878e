package checkpoint

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/proto/pb"
)

func newMemory() MemoryStore { return MemoryStore{Files: map[string][]byte{}} }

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
