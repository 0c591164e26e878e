package checkpoint

import (
	"context"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/keys"
)

// Restore is one new instance's share of an operator's saved state. Its zero value holds nothing.
type Restore struct {
	whole       Snapshot
	saved       []*pb.InstanceState
	shape       map[string]string
	keyed       bool
	first, last int
	nulls       *nulls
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

// TablesFile returns the file of an old instance's plain tables if that is in a job's pool, for WriteTables to use again.
func (r Restore) TablesFile(job Store, index int) *pb.StateFile {
	if job == nil || index >= len(r.saved) {
		return nil
	}
	if file := r.saved[index].GetFile(); file.GetPooled() && r.FolderOf(file).Location("") == Pool(job).Location("") {
		return file
	}
	return nil
}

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
		err := readTables(ctx, r.FolderOf(file), file, func(table operator.Table) {
			if table.Rows = r.ownRows(table); table.Rows.Len > 0 {
				tables = append(tables, table)
			}
		})
		if err != nil {
			return nil, err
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
