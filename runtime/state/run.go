package state

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/runtime/keys"
)

// run is rows in order, in files that do not overlap. It is as a pb.Run.
type run struct {
	files                 []*file
	from                  []byte
	firstGroup, lastGroup int
	// floor is what the table's was when the run was restored.
	floor      int64
	generation uint64
	// cold is set if reads see it.
	cold bool
	// merge, unless nil, is the compaction that it is an input or the output of.
	merge *compaction
}

func (t *Table) newRun(files []*file) run {
	r := run{files: files, lastGroup: keys.Groups - 1, floor: noFloor}
	if !t.Shared {
		r.firstGroup, r.lastGroup = t.store.groups()
	}
	return r
}

func (s *Store) groups() (first, last int) {
	return keys.Range(s.Instance.Index, s.Instance.Parallelism)
}

// keeping returns the run with only some of its files.
func (r run) keeping(wanted func(*file) bool) run {
	r.files = slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return !wanted(f) })
	return r
}

// startingAt returns the run without the rows before a key.
func (r run) startingAt(key []byte) run {
	if bytes.Compare(key, r.from) > 0 {
		r.from = key
	}
	return r.keeping(func(f *file) bool { return f.reaches(key) })
}

func filesOf(runs []run) iter.Seq2[*run, *file] {
	return func(yield func(*run, *file) bool) {
		for i := range runs {
			for _, f := range runs[i].files {
				if !yield(&runs[i], f) {
					return
				}
			}
		}
	}
}

func sizeOf(runs []run) (size int64) {
	for _, f := range filesOf(runs) {
		size += f.size
	}
	return size
}

func rowsIn(runs []run) (rows, deletions int64) {
	for _, f := range filesOf(runs) {
		rows, deletions = rows+f.rows, deletions+f.deletions
	}
	return rows, deletions
}

// hold keeps the runs' files until release.
func (s *Store) hold(runs []run) {
	for _, f := range filesOf(runs) {
		f.holds++
	}
}

func (s *Store) release(runs []run) {
	var unused []*file
	for _, f := range filesOf(runs) {
		if f.holds--; f.holds == 0 {
			unused = append(unused, f)
		}
	}
	if len(unused) == 0 {
		return
	}
	s.host.Beside(func(context.Context) (err error) {
		for _, f := range unused {
			s.files.forget(f)
			err = errors.Join(err, f.remove())
		}
		return err
	}, func(err error) { _ = s.fail(err) })
}
