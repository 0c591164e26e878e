package state

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/objstorage"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// boundBytes is how much of a file's first and last keys is kept: enough for two times and a hash.
const boundBytes = 1 + 2*timeBytes + hashBytes

// file is an sstable, which never changes. It is as a pb.RunFile.
type file struct {
	store           *Store
	size            int64
	checksum        uint64
	first, last     []byte
	rows, deletions int64
	expiries        []int64

	// Only the task uses these: how many lists of runs have the file, and its name in the job's pool.
	holds  int
	pooled string

	// Only reads use these, and there is one at a time.
	filter      filter
	filterBytes int64

	// origin is where a restored file is read until it has a path on the spill disk.
	origin checkpoint.Store
	listed *pb.StateFile
	path   atomic.Pointer[string]

	lock        sync.Mutex
	source      *source
	reader      *sstable.Reader
	translation *translation
	// readers counts the open entries.
	readers int
}

func bound(key []byte) []byte { return key[:min(len(key), boundBytes)] }

// reaches reports whether the file may have a key at or after this one.
func (f *file) reaches(key []byte) bool { return bytes.Compare(f.last, bound(key)) >= 0 }

func (f *file) lastExpiry() int64 {
	if len(f.expiries) == 0 {
		return eventtime.End
	}
	return f.expiries[len(f.expiries)-1]
}

// expiredBytes estimates how much of the file is below a floor.
func (f *file) expiredBytes(floor int64) int64 {
	passed, _ := slices.BinarySearch(f.expiries, floor)
	if passed == 0 {
		return 0
	}
	if passed == len(f.expiries) {
		return f.size
	}
	low, high := float64(f.expiries[passed-1]), float64(f.expiries[passed])
	return int64(float64(f.size) * (float64(passed-1) + (float64(floor)-low)/max(high-low, 1)) / float64(len(f.expiries)-1))
}

// name is the file's for messages.
func (f *file) name() string {
	if f.origin != nil {
		return f.origin.Location(f.listed.GetName())
	}
	return *f.path.Load()
}

// readError marks a failure to get bytes, as against bytes that make no sense.
type readError struct{ error }

// explain words an error from Pebble.
func (f *file) explain(err error) error {
	if failed, ok := errors.AsType[readError](err); ok {
		return failed.error
	}
	switch {
	case err == nil:
		return nil
	case f.origin == nil:
		return lostError(f.name(), errNotAsWritten)
	}
	return &checkpoint.DamageError{File: f.name(), Cause: "a block in it does not match its checksum"}
}

// leave ends a read. The file stays open for the next, unless too many are.
func (f *file) leave() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.readers--; f.readers > 0 || f.store.Disk.opened.Load() <= f.store.Disk.MostOpen {
		return nil
	}
	return f.close()
}

// close needs the lock.
func (f *file) close() (err error) {
	if f.reader != nil {
		err = f.reader.Close()
		f.store.Disk.opened.Add(-1)
	}
	f.reader, f.source = nil, nil
	return err
}

func (f *file) remove() error {
	f.dropFilter()
	f.lock.Lock()
	err := f.close()
	f.lock.Unlock()
	if path := f.path.Swap(nil); path != nil {
		if failed := f.store.Disk.FS.Remove(*path); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, disk.WriteError(*path, failed))
		}
	}
	return err
}

// source gives Pebble a file's bytes: from its checkpoint at first, and from the spill disk once it is there.
type source struct {
	*file
	lock          sync.Mutex
	remote, local checkpoint.File
}

// current returns the file, and whether it stays open. One read has a file of each run at
// once, so when far too many are open, no more stay so even while they are being read.
func (s *source) current(ctx context.Context) (from checkpoint.File, kept bool, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	d, path, slot := s.store.Disk, s.path.Load(), &s.remote
	if path != nil {
		slot = &s.local
	}
	switch {
	case *slot != nil:
		return *slot, true, nil
	case path != nil:
		from, err = d.open(*path, s.size)
	default:
		from, err = checkpoint.OpenListed(ctx, s.origin, s.listed)
	}
	if kept = err == nil && d.opened.Load() <= 2*d.MostOpen; kept {
		*slot = from
	}
	return from, kept, err
}

func (s *source) ReadAt(ctx context.Context, into []byte, offset int64) error {
	from, kept, err := s.current(ctx)
	if err != nil {
		return readError{err}
	}
	if err = from.ReadAt(ctx, into, offset); !kept {
		err = errors.Join(err, from.Close())
	}
	if err != nil {
		return readError{err}
	}
	return nil
}

func (s *source) Size() int64 { return s.size }

func (s *source) NewReadHandle(objstorage.ReadBeforeSize) objstorage.ReadHandle {
	return new(objstorage.MakeNoopReadHandle(s))
}

func (s *source) Close() (err error) {
	for _, opened := range []checkpoint.File{s.remote, s.local} {
		if opened != nil {
			err = errors.Join(err, opened.Close())
		}
	}
	s.remote, s.local = nil, nil
	return err
}

// fileSet may be used from any goroutine.
type fileSet struct {
	lock  sync.Mutex
	files map[*file]bool
}

func (s *fileSet) add(f *file) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.files == nil {
		s.files = map[*file]bool{}
	}
	s.files[f] = true
}

func (s *fileSet) forget(f *file) {
	s.lock.Lock()
	defer s.lock.Unlock()
	delete(s.files, f)
}

func (s *fileSet) drain() []*file {
	s.lock.Lock()
	defer s.lock.Unlock()
	all := slices.Collect(maps.Keys(s.files))
	clear(s.files)
	return all
}
