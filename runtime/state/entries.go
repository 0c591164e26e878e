package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
)

// entries goes through one file. Its key and value last until it moves.
type entries struct {
	file        *file
	translation *translation
	iterator    sstable.Iterator
	key, value  []byte
}

// open returns the file's entries, whose blocks are read into a pool.
func (f *file) open(ctx context.Context, l *layout, pool *block.BufferPool) (*entries, error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.reader != nil {
		return f.iterate(ctx, f.reader, pool)
	}
	f.source = &source{file: f}
	reader, err := sstable.NewReader(ctx, f.source, sstable.ReaderOptions{})
	if err != nil {
		return nil, errors.Join(f.explain(err), f.source.Close())
	}
	opened, err := f.iterate(ctx, reader, pool)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	var stored pb.RunLayout
	if !opened.seek([]byte{layoutEntry}, false) || proto.Unmarshal(opened.value, &stored) != nil {
		err = f.explain(cmp.Or(opened.iterator.Error(), errOtherOrder))
	} else if f.translation, err = l.translate(&stored); err != nil {
		err = fmt.Errorf("cannot read %s: %w", f.name(), err)
	}
	if err != nil {
		f.readers--
		_ = opened.iterator.Close()
		return nil, errors.Join(err, reader.Close())
	}
	f.reader, opened.translation = reader, f.translation
	f.store.Disk.opened.Add(1)
	return opened, nil
}

func (f *file) iterate(ctx context.Context, reader *sstable.Reader, pool *block.BufferPool) (*entries, error) {
	iterator, err := reader.NewPointIter(ctx, sstable.IterOptions{
		Env: sstable.ReadEnv{Block: block.ReadEnv{BufferPool: pool}}, BlobContext: sstable.AssertNoBlobHandles,
	})
	if err != nil {
		return nil, f.explain(err)
	}
	f.readers++
	return &entries{file: f, translation: f.translation, iterator: iterator}, nil
}

// seek goes to the first entry at or after a key. onward promises that none such has been passed.
func (e *entries) seek(key []byte, onward bool) bool {
	found := seekWith(e.iterator.SeekGE, key, onward)
	if found != nil {
		e.key, e.value = found.K.UserKey, found.InPlaceValue()
	}
	return found != nil
}

// seekWith gets at flags whose type Pebble does not export.
func seekWith[Flags interface{ EnableTrySeekUsingNext() Flags }, Entry any](seek func([]byte, Flags) Entry, key []byte, onward bool) Entry {
	var flags Flags
	if onward {
		flags = flags.EnableTrySeekUsingNext()
	}
	return seek(key, flags)
}

func (e *entries) next() bool {
	found := e.iterator.Next()
	if found != nil {
		e.key, e.value = found.K.UserKey, found.InPlaceValue()
	}
	return found != nil
}

// close returns the error, if any, that ended the entries.
func (e *entries) close() error {
	return cmp.Or(e.file.explain(cmp.Or(e.iterator.Error(), e.iterator.Close())), e.file.leave())
}
