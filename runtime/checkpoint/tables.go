package checkpoint

import (
	"context"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/keys"
)

// rowsPerMessage keeps each protobuf message far below its 2 GiB limit.
const rowsPerMessage = 1 << 16

// WriteTables saves one instance's tables in a job's pool, unless previous already holds
// just these. It writes no file, and returns nil, if the tables are empty.
func WriteTables(ctx context.Context, store Store, number uint64, instance operator.Instance, tables []operator.Table, previous *pb.StateFile) (*pb.StateFile, error) {
	file := &pb.StateFile{Name: PoolName(number, instance, "state"), Pooled: true}
	var messages []proto.Message
	for _, table := range tables {
		key := make([]uint32, len(table.Key))
		for i, column := range table.Key {
			key[i] = uint32(column)
		}
		for from := 0; table.Rows != nil && from < table.Rows.Len; from += rowsPerMessage {
			rows := table.Rows.Slice(from, min(from+rowsPerMessage, table.Rows.Len))
			rows.Origin = batch.Origin{Positions: rows.Origin.Positions}
			messages = append(messages, &pb.Table{Name: table.Name, Key: key, Rows: codec.Encode(rows)})
			file.Shared = file.Shared || len(key) == 0
		}
	}
	if len(messages) == 0 {
		return nil, nil
	}
	if trial := newFileEncoder(stateKind, slices.Clone(messages)...); uint64(trial.Size()) == previous.GetSize() {
		if _, err := io.Copy(io.Discard, trial); err == nil && trial.checksum() == previous.GetChecksum() {
			return previous, nil
		}
	}
	content := newFileEncoder(stateKind, messages...)
	if err := Pool(store).Put(ctx, file.Name, content); err != nil {
		return nil, err
	}
	file.Size, file.Checksum = uint64(content.Size()), content.checksum()
	return file, nil
}

// RowsOf returns the rows of the tables with this name.
func RowsOf(tables []operator.Table, name string) []*batch.Batch {
	var parts []*batch.Batch
	for _, table := range tables {
		if table.Name == name {
			parts = append(parts, table.Rows)
		}
	}
	return parts
}

// Restore is one new instance's share of an operator's saved state. Its zero value holds nothing.
type Restore struct {
	whole       Snapshot
	saved       []*pb.InstanceState
	shape       map[string]string
	keyed       bool
	first, last int
}

// Shape returns the operator's as it was saved, with types as they are now written.
func (r Restore) Shape() map[string]string {
	shape := map[string]string{}
	for setting, text := range r.shape {
		shape[setting] = upgradeTypes(text)
	}
	return shape
}

// IsFresh reports whether no checkpoint has covered the operator.
func (r Restore) IsFresh() bool { return len(r.saved) == 0 }

// overlaps reports whether an old instance had any of the new one's key groups.
func (r Restore) overlaps(old int) bool {
	first, last := keys.Range(old, len(r.saved))
	return first <= r.last && last >= r.first
}

// Predecessor is an instance that the operator had when the snapshot was taken.
type Predecessor struct {
	*pb.InstanceState
	// FirstGroup and LastGroup are those of its key groups that the new instance has.
	// FirstGroup is the greater if there are none.
	FirstGroup, LastGroup int
}

// Predecessors gives them all, in order.
func (r Restore) Predecessors() iter.Seq[Predecessor] {
	return func(yield func(Predecessor) bool) {
		for old, state := range r.saved {
			first, last := keys.Range(old, len(r.saved))
			if !yield(Predecessor{state, max(first, r.first), min(last, r.last)}) {
				return
			}
		}
	}
}

// FolderOf returns the folder that has one of the snapshot's files.
func (r Restore) FolderOf(file *pb.StateFile) Store { return r.whole.FolderOf(file) }

// Watermark returns where the instance's event time starts. With keys it is the
// highest among their old owners, so that no closed window opens again.
func (r Restore) Watermark() int64 {
	watermark := eventtime.None
	for old, state := range r.saved {
		switch {
		case r.keyed && r.overlaps(old):
			watermark = max(watermark, state.GetWatermark())
		case !r.keyed && (old == 0 || state.GetWatermark() < watermark):
			watermark = state.GetWatermark()
		}
	}
	return watermark
}

// HighestWatermark returns the highest at which any instance of another operator starts.
func (r Restore) HighestWatermark(id string) int64 {
	highest := eventtime.None
	for _, state := range r.whole.Operator(id).GetInstances() {
		highest = max(highest, state.GetWatermark())
	}
	return highest
}

// HasState reports whether any old instance saved a file.
func (r Restore) HasState() bool {
	return slices.ContainsFunc(r.saved, func(state *pb.InstanceState) bool { return len(FilesOf(state)) > 0 })
}

// Tables reads the shared tables, and the rows of the others whose keys the instance owns.
func (r Restore) Tables(ctx context.Context) ([]operator.Table, error) {
	var tables []operator.Table
	for old, state := range r.saved {
		file := state.GetFile()
		if file == nil || !file.GetShared() && !r.overlaps(old) {
			continue
		}
		_, messages, err := readState(ctx, r.FolderOf(file), file)
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			table, ok := decodeTable(message)
			if !ok {
				return nil, &DamageError{r.FolderOf(file).Location(file.GetName()), "a table in it makes no sense"}
			}
			if table.Rows = r.ownRows(table); table.Rows.Len > 0 {
				tables = append(tables, table)
			}
		}
	}
	return tables, nil
}

func (r Restore) ownRows(table operator.Table) *batch.Batch {
	if len(table.Key) == 0 {
		return table.Rows
	}
	var owned []int32
	for row, hash := range keys.Hash(nil, table.Rows.Pick(table.Key), table.Rows.Len) {
		if group := keys.Group(hash); group >= r.first && group <= r.last {
			owned = append(owned, int32(row))
		}
	}
	if len(owned) == table.Rows.Len {
		return table.Rows
	}
	return table.Rows.Take(owned)
}

func readState(ctx context.Context, store Store, file *pb.StateFile) (data []byte, messages [][]byte, err error) {
	if data, err = store.Get(ctx, file.GetName()); err != nil {
		return nil, nil, mustExist(store, file.GetName(), err)
	}
	location := store.Location(file.GetName())
	if messages, err = decodeFile(location, stateKind, data); err != nil {
		return nil, nil, err
	}
	if checksumOf(data) != file.GetChecksum() {
		return nil, nil, &DamageError{location, "it is not the file that the manifest lists"}
	}
	return data, messages, nil
}

func decodeTable(message []byte) (operator.Table, bool) {
	var stored pb.Table
	if proto.Unmarshal(message, &stored) != nil {
		return operator.Table{}, false
	}
	rows, err := codec.Decode(stored.GetRows())
	if err != nil {
		return operator.Table{}, false
	}
	table := operator.Table{Name: stored.GetName(), Rows: rows}
	for _, column := range stored.GetKey() {
		if int(column) >= len(rows.Columns) {
			return table, false
		}
		table.Key = append(table.Key, int(column))
	}
	return table, true
}
