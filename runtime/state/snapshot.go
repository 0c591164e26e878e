package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// snapshot is a checkpoint from its barrier until all of its rows have been put.
type snapshot struct {
	floors map[*Table]int64
	serial int64
}

// BeginSnapshot marks a barrier. The checkpoint has all that was put before, and all that is backfilled until EndSnapshot.
func (s *Store) BeginSnapshot() {
	open := &snapshot{floors: map[*Table]int64{}, serial: s.serial}
	for _, t := range s.tables {
		if !t.Scratch {
			t.flush()
			open.floors[t] = t.floor
		}
	}
	s.snapshot = open
}

// EndSnapshot adds the tables to a checkpoint's state, and calls done once the job's pool has all their files.
func (s *Store) EndSnapshot(number uint64, state *pb.InstanceState, done func()) {
	open := s.snapshot
	var tables []*Table
	for _, t := range s.tables {
		if floor, saved := open.floors[t]; saved {
			t.flushBackfilled()
			s.queue, tables = append(s.queue, func() { t.tidy(floor) }), append(tables, t)
		}
	}
	s.queue = append(s.queue, func() {
		state.NextSerial = open.serial
		s.save(number, tables, open.floors, state, done)
	})
	s.snapshot, s.queue, s.later = nil, append(s.queue, s.later...), nil
	s.proceed()
}

// save lets the queue go on while the files are copied.
func (s *Store) save(number uint64, tables []*Table, floors map[*Table]int64, state *pb.InstanceState, done func()) {
	var held []run
	var added []*file
	for _, t := range tables {
		t.flushed, t.expired, t.compacted = 0, 0, 0
		if t.Shared && s.Instance.Index > 0 {
			continue
		}
		for _, f := range filesOf(t.runs) {
			if f.pooled == "" {
				f.pooled, added = checkpoint.PoolName(number, s.Instance, fmt.Sprintf("%d.sst", len(added))), append(added, f)
				state.NewBytes += uint64(f.size)
			}
		}
		if stored := t.describe(floors[t]); len(stored.GetRuns()) > 0 {
			state.Tables, held = append(state.Tables, stored), append(held, t.runs...)
		}
	}
	s.hold(held)
	finish := func(err error) {
		if s.release(held); s.fail(err) == nil {
			done()
		}
	}
	// Until every restored file has been checked, no checkpoint may replace the one that they came from.
	s.afterFetching(func() {
		if len(added) == 0 {
			finish(nil)
			return
		}
		s.host.Beside(func(ctx context.Context) (err error) {
			for i := 0; i < len(added) && err == nil; i++ {
				err = added[i].upload(ctx, checkpoint.Pool(s.Checkpoints))
			}
			return err
		}, finish)
	})
}

func (t *Table) describe(floor int64) *pb.StoredTable {
	stored := &pb.StoredTable{Name: t.Name, Shared: t.Shared}
	for _, r := range t.runs {
		saved := &pb.Run{From: r.from, FirstGroup: uint32(r.firstGroup), LastGroup: uint32(r.lastGroup), Floor: max(r.floor, floor), Generation: r.generation}
		for _, f := range r.files {
			saved.Files = append(saved.Files, &pb.RunFile{
				File:  &pb.StateFile{Name: f.pooled, Size: uint64(f.size), Checksum: f.checksum, Pooled: true},
				First: f.first, Last: f.last, Rows: uint64(f.rows), Deletions: uint64(f.deletions), Expiries: slices.Clip(f.expiries),
			})
		}
		if len(saved.Files) > 0 {
			stored.Runs = append(stored.Runs, saved)
		}
	}
	return stored
}

func (f *file) upload(ctx context.Context, pool checkpoint.Store) (err error) {
	path := *f.path.Load()
	handle, err := f.store.Disk.FS.Open(path)
	if err != nil {
		return lostError(path, err)
	}
	defer func() { err = errors.Join(err, handle.Close()) }()
	// A checkpoint with a damaged file would soon replace all the sound ones.
	var sum xxh3.Hasher
	if _, err := io.Copy(&sum, io.NewSectionReader(handle, 0, f.size)); err != nil || sum.Sum64() != f.checksum {
		return lostError(path, cmp.Or(err, errNotAsWritten))
	}
	if linker, local := pool.(checkpoint.Linker); local && linker.Link(f.pooled, path) == nil {
		return nil
	}
	return pool.Put(ctx, f.pooled, io.NewSectionReader(handle, 0, f.size))
}
