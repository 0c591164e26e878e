package state

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/runtime/keys"
)

// write sorts changes into runs, of a buffer each.
func (t *Table) write(ctx context.Context, list []change, floor int64) (runs []run, err error) {
	defer t.store.ledger.Sorting()()
	var sorted buffer
	drain := func() error {
		files, err := t.writeSorted(&sorted)
		if sorted = (buffer{entries: sorted.entries[:0]}); len(files) > 0 {
			runs = append(runs, t.newRun(files))
		}
		return cmp.Or(err, ctx.Err())
	}
	l, limit := t.layout, max(t.store.ledger.BufferBytes(), t.store.Disk.LeastBytes)
	var hashes []uint64
	var key, value []byte
	for i, c := range list {
		list[i] = change{}
		for rows := range c.parts {
			hashes = l.hashes(hashes, rows)
			for row, hash := range hashes {
				if l.expiry != noExpiry && rows.Columns[l.expiry].Ints[row] < floor {
					continue
				}
				key, value = l.appendKey(key[:0], rows.Columns, row, hash), l.appendValue(value[:0], rows.Columns, row, keys.Group(hash), c.deleted)
				if sorted.add(key, value); sorted.bytes >= limit {
					if err := drain(); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	err = drain()
	return runs, err
}

func (t *Table) writeSorted(b *buffer) (files []*file, err error) {
	b.sort()
	for left := b.entries; len(left) > 0; {
		w := t.newWriter(int64(len(b.entries)))
		for ; len(left) > 0 && w.size() < t.store.fileBytes(); left = left[1:] {
			if len(left)%touchedAtOnce == 0 {
				b.touch(left[:touchedAtOnce])
			}
			if key, value := b.get(left[0]); len(left) == 1 || !bytes.Equal(key, b.key(left[1])) {
				w.add(key, value)
			}
		}
		if files, err = w.finish(files); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (s *Store) fileBytes() int64 {
	return min(max(s.ledger.BufferBytes()*2, s.Disk.LeastBytes), 32<<20)
}

// writer makes one file, once it has been given an entry.
type writer struct {
	table *Table
	// runRows is about how many rows the file's run will have.
	runRows int64
	file    *file
	output  *output
	sstable *sstable.Writer
	bytes   int64
	last    []byte
	hashes  []uint64
	expiries
	err error
}

func (t *Table) newWriter(runRows int64) *writer { return &writer{table: t, runRows: runRows} }

// size is about that of the file so far, or too large once it has failed.
func (w *writer) size() int64 {
	if w.err != nil {
		return 1 << 62
	}
	return w.bytes
}

func (w *writer) begin(key []byte) error {
	s := w.table.store
	w.file = &file{store: s, first: slices.Clone(bound(key))}
	path, handle, err := s.create(w.file)
	if err != nil {
		return err
	}
	w.file.path.Store(&path)
	w.output = &output{handle: handle}
	// A vfs.File may change the bytes that it is given, so the checksum comes first.
	w.output.buffer = bufio.NewWriterSize(io.MultiWriter(&w.output.sum, handle), int(min(s.fileBytes(), 256<<10)))
	// Keys start with a hash, and a lookup reads a block for one row, so compression costs more than it saves.
	w.sstable = sstable.NewWriter(w.output, sstable.WriterOptions{TableFormat: sstable.TableFormatPebblev2, Compression: sstable.NoCompression})
	described, err := proto.Marshal(w.table.layout.describe())
	return cmp.Or(err, w.sstable.Set([]byte{layoutEntry}, described))
}

// add takes entries in the order of their keys.
func (w *writer) add(key, value []byte) {
	if w.file == nil {
		w.err = w.begin(key)
	}
	if w.err != nil {
		return
	}
	l := w.table.layout
	if l.byHash() && (len(w.hashes) == 0 || w.hashes[len(w.hashes)-1] != hashOf(key)) {
		w.hashes = append(w.hashes, hashOf(key))
	}
	if l.expiry != noExpiry {
		expiry, _ := l.split(key, value)
		w.note(expiry)
	}
	if w.file.rows++; isDeleted(value) {
		w.file.deletions++
	}
	const trailerBytes = 8
	w.last, w.bytes = append(w.last[:0], bound(key)...), w.bytes+int64(len(key)+len(value)+trailerBytes)
	w.err = w.sstable.Set(key, value)
}

// finish adds the file, if there is one, to a list.
func (w *writer) finish(files []*file) ([]*file, error) {
	if w.sstable == nil {
		return files, w.err
	}
	if w.err == nil && w.hashes != nil {
		w.err = newFilter(w.hashes, bitsPerKey(w.runRows)).store(w.sstable.Set)
	}
	f := w.file
	if err := cmp.Or(w.err, w.sstable.Close()); err != nil {
		return nil, disk.WriteError(f.name(), cmp.Or(w.output.err, err))
	}
	f.size, f.checksum, f.last, f.expiries = w.output.size, w.output.sum.Sum64(), w.last, w.quartiles()
	return append(files, f), nil
}

// output is where Pebble writes a file. It is synced only if a checkpoint takes it.
type output struct {
	handle vfs.File
	buffer *bufio.Writer
	sum    xxh3.Hasher
	size   int64
	err    error
}

func (o *output) Write(part []byte) error {
	_, o.err = o.buffer.Write(part)
	o.size += int64(len(part))
	return o.err
}

func (o *output) Finish() error {
	o.err = cmp.Or(o.buffer.Flush(), o.handle.Close())
	return o.err
}

func (o *output) Abort() { o.err = cmp.Or(o.err, o.handle.Close(), errAborted) }

var errAborted = errors.New("its rows are out of order")

// expiries samples those of a file's rows evenly.
type expiries struct {
	lowest, highest int64
	sample          []int64
	seen, stride    int
}

func (e *expiries) note(expiry int64) {
	const mostSampled = 256
	if e.seen == 0 {
		e.lowest, e.highest, e.stride = expiry, expiry, 1
	}
	e.lowest, e.highest = min(e.lowest, expiry), max(e.highest, expiry)
	if e.seen&(e.stride-1) == 0 {
		if e.sample = append(e.sample, expiry); len(e.sample) == mostSampled {
			for i := range mostSampled / 2 {
				e.sample[i] = e.sample[2*i]
			}
			e.sample, e.stride = e.sample[:mostSampled/2], 2*e.stride
		}
	}
	e.seen++
}

func (e *expiries) quartiles() []int64 {
	if e.seen == 0 {
		return nil
	}
	slices.Sort(e.sample)
	n := len(e.sample)
	return []int64{e.lowest, e.sample[n/4], e.sample[n/2], e.sample[3*n/4], e.highest}
}
