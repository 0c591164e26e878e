package harness

import (
	"cmp"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

// Limits is what an instance's store has to make do with. Its zero value is plenty, and never fails.
type Limits struct {
	// Budget is that for state in memory.
	Budget int64
	// Fault, unless nil, is asked before each write to the spill disk or a checkpoint, and may fail it.
	Fault func() error
}

// storage is a store's surroundings. Work beside the store waits until the operator does.
type storage struct {
	Limits
	// Saved is what the last snapshot would put in a manifest.
	Saved *pb.InstanceState
	// SavedShape is the Plan.Shape that a restore takes its tables to have been saved with.
	SavedShape  map[string]string
	account     *memory.Account
	folder      checkpoint.MemoryStore
	checkpoints uint64
	saving      *saving
	deferred    state.Deferred
	failure     error
}

// storeTable has a row for an instance's pb.InstanceState, with no name, and then one for each of its files.
const storeTable = "the store"

var storeSchema = batch.Schema{{Name: "instance", Type: batch.Int}, {Name: "of", Type: batch.Int}, {Name: "name", Type: batch.String}, {Name: "content", Type: batch.Bytes}}

func (h *Harness) export(saved *pb.InstanceState) operator.Table {
	rows := batch.New(storeSchema)
	add := func(name string, content []byte) {
		rows.Columns[0].AppendInt(int64(h.instance.Index))
		rows.Columns[1].AppendInt(int64(h.instance.Parallelism))
		rows.Columns[2].AppendString(name)
		rows.Columns[3].AppendText(content)
		rows.Len++
	}
	encoded, err := proto.Marshal(saved)
	if err != nil {
		h.t.Fatal(err)
	}
	add("", encoded)
	for _, file := range checkpoint.FilesOf(saved) {
		add(file.GetName(), h.folder.Files[checkpoint.Pool(h.folder).Location(file.GetName())])
	}
	return operator.Table{Name: storeTable, Rows: rows}
}

// openStore starts from a folder that has just the files in some tables.
func (h *Harness) openStore(tables []operator.Table) {
	h.folder = checkpoint.MemoryStore{Files: map[string][]byte{}}
	disk := state.MemoryDisk()
	if h.Fault != nil {
		h.folder.Fault = func(write bool) error { return h.faultIf(write) }
		disk.FS = errorfs.Wrap(disk.FS, errorfs.InjectorFunc(func(op errorfs.Op) error { return h.faultIf(op.Kind.ReadOrWrite() == errorfs.OpIsWrite) }))
	}
	saved := &pb.OperatorState{Id: h.instance.Operator, Shape: h.SavedShape}
	for _, rows := range checkpoint.RowsOf(tables, storeTable) {
		for len(saved.Instances) < int(rows.Columns[1].Ints[0]) {
			saved.Instances = append(saved.Instances, &pb.InstanceState{})
		}
		if err := proto.Unmarshal(rows.Columns[3].Text(0), saved.Instances[rows.Columns[0].Ints[0]]); err != nil {
			h.t.Fatal(err)
		}
		for row := 1; row < rows.Len; row++ {
			name := string(rows.Columns[2].Text(row))
			h.folder.Files[checkpoint.Pool(h.folder).Location(name)] = rows.Columns[3].Text(row)
			// Harnesses count attempts apart, so only the checkpoint's number keeps new names from old ones.
			number, _ := checkpoint.PoolNumber(name)
			h.checkpoints = max(h.checkpoints, number)
		}
	}
	snapshot := checkpoint.Snapshot{Store: h.folder.Sub(checkpoint.Folder(h.checkpoints)), Manifest: &pb.Manifest{Operators: []*pb.OperatorState{saved}}}
	const plenty = 1 << 40
	h.account = memory.NewLedger(cmp.Or(h.Budget, plenty)).Open(0, func() {})
	h.saving, h.deferred, h.failure = nil, state.Deferred{}, nil
	h.Store = state.New(state.Config{
		Instance: h.instance, Disk: disk, Memory: h.account, Checkpoints: h.folder,
		Restore: snapshot.RestoreOf(h.instance.Operator, true, h.instance.Index, h.instance.Parallelism),
	}, storeHost{&h.deferred, h})
}

func (h *Harness) faultIf(write bool) error {
	if !write {
		return nil
	}
	return h.Fault()
}

// Spill has the operator spill, if it can, as when another has filled the budget.
func (h *Harness) Spill() error {
	if !h.Store.Attached() {
		return nil
	}
	return h.Store.Spill()
}

// Tidy does all the store's work that is waiting, such as compaction.
func (h *Harness) Tidy() error {
	h.deferred.Finish()
	return h.failure
}

type storeHost struct {
	*state.Deferred
	h *Harness
}

func (s storeHost) FinishSnapshot() {
	for !s.h.ContinueSnapshot() {
		continue
	}
}

func (s storeHost) Fail(err error) { s.h.failure = err }
