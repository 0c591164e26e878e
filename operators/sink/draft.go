package sink

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

const (
	// appendBytes is how much gathers before it is added to a file.
	appendBytes = 256 << 10
	// maxBufferedBytes bounds an instance's buffers, and so the size of a file
	// that has to be written in one piece.
	maxBufferedBytes = 32 << 20
)

// draft is a part whose checkpoint is not yet known.
type draft struct {
	subfolder string
	serial    int
	buffer    buffer
	// stored is its name in the store, or empty while all of it is in the buffer.
	stored string
}

func (s *fileSink) nameOf(d *draft, checkpoint uint64) string {
	return path.Join(d.subfolder, partName(s.instance, checkpoint, d.serial, s.format.extension))
}

func (s *fileSink) appends() bool { return s.format.joins && s.files.appends() }

func (s *fileSink) Process(_ int, rows *batch.Batch) error {
	written := rows
	if s.kept != nil {
		written = &batch.Batch{Len: rows.Len, Columns: rows.Pick(s.kept)}
	}
	if err := s.format.text.CheckLines(written); err != nil {
		return err
	}
	for from := 0; from < rows.Len; {
		subfolder, to := s.sorter.run(rows, from)
		d := s.drafts[string(subfolder)]
		if d == nil {
			d = &draft{subfolder: string(subfolder), serial: len(s.begun), buffer: s.format.newBuffer(&s.format.text)}
			s.begun, s.drafts[d.subfolder] = append(s.begun, d), d
		}
		before := d.buffer.size()
		d.buffer.add(written, from, to)
		after := d.buffer.size()
		s.buffered, from = s.buffered+after-before, to
		if after >= appendBytes && s.appends() {
			if err := s.spill(d); err != nil {
				return err
			}
		}
	}
	return s.makeRoom()
}

// makeRoom writes out the largest buffers when all of them hold too much.
func (s *fileSink) makeRoom() error {
	if s.buffered < maxBufferedBytes {
		return nil
	}
	for _, d := range slices.SortedFunc(maps.Values(s.drafts), func(a, b *draft) int { return b.buffer.size() - a.buffer.size() }) {
		if s.buffered < maxBufferedBytes/2 {
			break
		}
		if err := s.spill(d); err != nil {
			return err
		}
	}
	return nil
}

func (s *fileSink) spill(d *draft) error {
	if !s.appends() {
		delete(s.drafts, d.subfolder)
	}
	return s.flush(d, hiddenName(s.nameOf(d, 0)))
}

// flush writes a draft's buffer, under this name if it has none yet.
func (s *fileSink) flush(d *draft, name string) error {
	if d.buffer.size() == 0 {
		return nil
	}
	s.buffered -= d.buffer.size()
	create := d.stored == ""
	d.stored = cmp.Or(d.stored, name)
	var data []byte
	err := s.await(func(ctx context.Context) (err error) {
		if data == nil {
			if data, err = d.buffer.take(create); err != nil {
				return err
			}
		}
		return s.files.write(ctx, d.stored, data, create)
	})
	if len(s.begun) > 1 || !s.appends() {
		// Only a lone draft keeps its memory for more rows.
		d.buffer = s.format.newBuffer(&s.format.text)
	}
	return err
}

// finish writes the rest of a draft. Unless that gives it this name, it is durable only once it is renamed.
func (s *fileSink) finish(d *draft, name string) error {
	if d.stored == "" && !s.files.appends() {
		// An object is durable once it is written, and renaming it would copy it.
		return s.flush(d, name)
	}
	return s.flush(d, hiddenName(s.nameOf(d, 0)))
}
