package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/keys"
)

// RestoredWatermark returns the watermark that a key had when it was saved. After a rescale that
// may be below the instance's, and the first Advance must then catch the key up.
func (s *Store) RestoredWatermark(hash uint64) int64 {
	for old := range s.Restore.Predecessors() {
		if group := keys.Group(hash); old.FirstGroup <= group && group <= old.LastGroup {
			return old.GetWatermark()
		}
	}
	return eventtime.None
}

// LowestRestoredWatermark returns the lowest of those.
func (s *Store) LowestRestoredWatermark() int64 {
	lowest := s.Restore.Watermark()
	for old := range s.Restore.Predecessors() {
		if old.FirstGroup <= old.LastGroup {
			lowest = min(lowest, old.GetWatermark())
		}
	}
	return lowest
}

// restore returns the runs that have the instance's keys. Their files are read where they are until they have been fetched.
func (t *Table) restore() []run {
	var lists [][]run
	for old := range t.store.Restore.Predecessors() {
		for _, stored := range old.GetTables() {
			if stored.GetName() != t.Name || t.Scratch {
				continue
			}
			if stored.GetShared() {
				old.FirstGroup, old.LastGroup = 0, keys.Groups-1
			}
			lists = append(lists, t.restoreRuns(stored.GetRuns(), old))
		}
	}
	runs := t.interleave(lists)
	t.store.fetch(runs)
	return runs
}

func (t *Table) restoreRuns(saved []*pb.Run, old checkpoint.Predecessor) (runs []run) {
	s := t.store
	for _, stored := range saved {
		r := run{
			from: stored.GetFrom(), floor: stored.GetFloor(), generation: stored.GetGeneration(), cold: true,
			firstGroup: max(int(stored.GetFirstGroup()), old.FirstGroup), lastGroup: min(int(stored.GetLastGroup()), old.LastGroup),
		}
		if r.firstGroup > r.lastGroup {
			continue
		}
		for _, listed := range stored.GetFiles() {
			f := &file{
				store: s, listed: listed.GetFile(), origin: s.Restore.FolderOf(listed.GetFile()),
				size: int64(listed.GetFile().GetSize()), checksum: listed.GetFile().GetChecksum(), first: listed.GetFirst(), last: listed.GetLast(),
				rows: int64(listed.GetRows()), deletions: int64(listed.GetDeletions()), expiries: listed.GetExpiries(),
			}
			if f.isFromOwnPool() {
				f.pooled = f.listed.GetName()
			}
			if f.lastExpiry() >= r.floor && (!t.layout.byHash() || keys.Group(hashOf(f.first)) <= r.lastGroup) {
				r.files = append(r.files, f)
			}
		}
		if start := hashStart(keys.FirstHash(r.firstGroup)); t.layout.byHash() && r.firstGroup > 0 && bytes.Compare(start, r.from) > 0 {
			r = r.startingAt(start)
		}
		if len(r.files) > 0 {
			runs = append(runs, r)
		}
	}
	return runs
}

// interleave joins the runs of several old instances, which have no key in common, so that those of one size are together.
func (t *Table) interleave(lists [][]run) (runs []run) {
	for {
		if lists = slices.DeleteFunc(lists, func(list []run) bool { return len(list) == 0 }); len(lists) == 0 {
			return runs
		}
		largest := 0
		for i, list := range lists {
			if sizeOf(list[:1]) > sizeOf(lists[largest][:1]) {
				largest = i
			}
		}
		list, count := lists[largest], 1
		for t.Combine != nil && count < len(list) && list[count].generation == list[0].generation {
			count++
		}
		for _, r := range list[:count] {
			r.generation = t.generation
			runs = append(runs, r)
		}
		if lists[largest] = list[count:]; t.Combine != nil {
			t.generation++
		}
	}
}

// fetch brings restored files to the spill disk, and checks them, while rows flow.
func (s *Store) fetch(runs []run) {
	if len(runs) == 0 {
		return
	}
	for _, f := range filesOf(runs) {
		s.files.add(f)
	}
	if s.Disk.ReadsInPlace {
		return
	}
	s.hold(runs)
	s.fetching++
	s.host.Beside(func(ctx context.Context) error {
		// The newest are the smallest, and spare the most remote reads for their size.
		for _, r := range slices.Backward(runs) {
			for _, f := range r.files {
				if err := f.fetch(ctx); err != nil {
					return err
				}
			}
		}
		return nil
	}, func(err error) {
		s.release(runs)
		if s.fetching--; s.fail(err) == nil && s.fetching == 0 {
			for _, waiting := range s.fetched {
				waiting()
			}
			s.fetched = nil
		}
	})
}

func (s *Store) afterFetching(next func()) {
	if s.fetching == 0 {
		next()
	} else {
		s.fetched = append(s.fetched, next)
	}
}

func (f *file) isFromOwnPool() bool {
	job := f.store.Checkpoints
	return job != nil && f.listed.GetPooled() && f.origin.Location("") == checkpoint.Pool(job).Location("")
}

// fetch copies a savepoint's small files, since the job's checkpoints would otherwise share their fate.
func (f *file) fetch(ctx context.Context) error {
	s := f.store
	if _, local := f.origin.(checkpoint.Linker); local && (f.isFromOwnPool() || f.size >= checkpoint.LeastLinked) {
		path, err := s.Disk.newPath(s.Instance.Operator)
		if err != nil {
			return err
		}
		if s.Disk.FS.Link(f.name(), path) == nil {
			f.path.Store(&path)
			// After a rescale, many instances have a share of one file.
			_, err, _ = s.Disk.checks.Do(fmt.Sprint(s.Instance.Job, " ", s.Instance.Attempt, " ", f.name()), func() (any, error) {
				return nil, checkpoint.Copy(ctx, io.Discard, f.origin, f.listed)
			})
			return err
		}
	}
	path, handle, err := s.create(f)
	if err != nil {
		return err
	}
	err = checkpoint.Copy(ctx, spillWriter{handle, path}, f.origin, f.listed)
	if err = cmp.Or(err, disk.WriteError(path, handle.Close())); err != nil {
		return errors.Join(err, s.Disk.FS.Remove(path))
	}
	f.path.Store(&path)
	return nil
}

type spillWriter struct {
	to   io.Writer
	path string
}

func (w spillWriter) Write(part []byte) (int, error) {
	n, err := w.to.Write(part)
	return n, disk.WriteError(w.path, err)
}
