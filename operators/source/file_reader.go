package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
	"github.com/tidemark/tidemark/operators/parquet"
)

const outageTopic = "outage"

// fileReader reads a file or an object to its end.
type fileReader struct {
	source   *fileSource
	name     string
	position []byte
	pacer    Pacer
	// mayRepeat is set, until its first row, for a local file that appeared after the job began.
	mayRepeat bool

	// file is nil before an object's first read, and after one that met an outage.
	file *openFile
	// watch is nil for an object.
	watch  *watch
	decode func(limit int) (operator.Chunk, filePosition, error)
	refine func(*operator.Chunk) error
	// stop, if set, ends decode's work in the background.
	stop func()
	// failures counts the reads in a row that have met an outage.
	failures int
}

// openUnread opens a local file that has no position, unless it is read under another name.
func (r *fileReader) openUnread(ctx context.Context, later bool) (operator.Reader, error) {
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	earlier, found, err := r.source.ledger.earlierName(r.name, r.file, later)
	if found || err != nil {
		return repeatReader{earlier}, errors.Join(err, r.Close())
	}
	r.mayRepeat = later
	return r, nil
}

func (r *fileReader) open(ctx context.Context) error {
	file, at, err := r.source.openAt(ctx, r.name, r.position, false)
	if err != nil {
		return err
	}
	if r.file = file; file.local != nil {
		if r.watch, err = newWatch(file, at); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", r.name, err), r.Close())
		}
	}
	if err := r.begin(at); err != nil {
		return errors.Join(err, r.Close())
	}
	return nil
}

func (r *fileReader) begin(at filePosition) (err error) {
	r.halt()
	if r.refine, err = r.source.refiner(r.name, r.file); err != nil {
		return err
	}
	if at.isParquet {
		return r.beginParquet(r.file, at)
	}
	return r.beginText(r.file, at)
}

func (r *fileReader) beginText(file *openFile, at filePosition) error {
	text := file.text
	if file.local != nil && file.packed == nil {
		if text = r.watch.sums; r.source.Rate == nil {
			return r.beginParallel(text, file.size, at)
		}
	}
	decoder, err := r.source.format.OpenDecoder(r.name, io.NewSectionReader(text, 0, math.MaxInt64), at.text)
	r.decode = func(limit int) (operator.Chunk, filePosition, error) {
		chunk, err := r.refined(decoder.Read(limit))
		return chunk, filePosition{text: decoder.Position()}, err
	}
	return err
}

func (r *fileReader) refined(chunk operator.Chunk, err error) (operator.Chunk, error) {
	if err == nil {
		err = r.refine(&chunk)
	}
	return chunk, err
}

// beginParallel lets a file use the cores that the source's other open files leave.
func (r *fileReader) beginParallel(text io.ReaderAt, size int64, at filePosition) error {
	open := &r.source.openFiles
	decoder, err := r.source.format.OpenParallel(r.name, text, size, at.text, func() int { return runtime.GOMAXPROCS(0) / int(open.Load()) })
	if err != nil {
		return err
	}
	open.Add(1)
	r.stop = func() {
		decoder.Stop()
		open.Add(-1)
	}
	decoder.Refine(r.refine)
	r.decode = func(limit int) (operator.Chunk, filePosition, error) {
		chunk, err := decoder.Read(limit)
		return chunk, filePosition{text: decoder.Position()}, err
	}
	return nil
}

func (r *fileReader) beginParquet(file *openFile, at filePosition) error {
	if file.packed != nil {
		return fmt.Errorf("%s is compressed with %s as a whole, and Parquet cannot be read that way; decompress it first", r.name, file.packed.name)
	}
	reader, err := parquet.Open(r.source.format, r.name, file.raw, file.size, at.rows)
	if err != nil {
		return err
	}
	reader.Skip(r.source.where)
	r.decode = func(limit int) (operator.Chunk, filePosition, error) {
		chunk, err := r.refined(reader.Read(limit))
		return chunk, filePosition{isParquet: true, rows: reader.Row()}, err
	}
	return nil
}

// Read waits out an outage itself. A Pause would count as silence, and could let
// the watermark pass rows that are only out of reach.
func (r *fileReader) Read(ctx context.Context) (operator.Chunk, error) {
	if r.failures > 0 {
		if err := outage.Sleep(ctx, outage.Backoff(r.failures)); err != nil {
			return operator.Chunk{}, err
		}
	}
	chunk, err := r.read(ctx)
	switch {
	case ctx.Err() != nil && err != nil:
		return operator.Chunk{}, ctx.Err()
	case operator.IsTransient(err):
		r.failures++
		return operator.Chunk{Warnings: map[string]string{outageTopic: "waiting for S3: " + err.Error()}, Outage: outageTopic}, r.Close()
	case err == nil && r.failures > 0:
		r.failures = 0
		addWarning(&chunk, outageTopic, "")
	}
	return chunk, err
}

func (r *fileReader) read(ctx context.Context) (operator.Chunk, error) {
	err := ctx.Err()
	if err == nil && r.file == nil {
		err = r.open(ctx)
	}
	if err != nil {
		return operator.Chunk{}, err
	}
	if r.file.object != nil {
		r.file.object.ctx = ctx
	}
	chunk, at, err := r.decode(r.pacer.Limit())
	var changed error
	switch {
	case r.watch == nil && err == nil:
		at.fingerprint, changed = at.fingerprintOf(r.file)
	case r.watch == nil:
	case err == nil:
		at, changed = r.watch.advance(at, chunk.Ended)
	default:
		// A change to the file may be the real cause.
		changed = r.watch.look()
	}
	switch {
	case errors.Is(changed, errRewind):
		if err := r.begin(r.watch.at); err != nil {
			return operator.Chunk{}, err
		}
		return r.read(ctx)
	case changed != nil:
		return operator.Chunk{}, fmt.Errorf("%s: %w", r.name, changed)
	case err != nil:
		return chunk, err
	case r.mayRepeat && (chunk.Rows != nil || chunk.Filtered > 0):
		if err := r.source.ledger.likelyRepeat(r.name, r.file); err != nil {
			return operator.Chunk{}, err
		}
		r.mayRepeat = false
	}
	if chunk.Position = at.stored(); r.watch != nil && (chunk.Ended || len(r.position) == 0) {
		e := entry{name: r.name, stamp: at.proof.stamp}
		if chunk.Ended {
			e.end = chunk.Position
		}
		r.source.ledger.note(e, at.fingerprint)
	}
	r.position = chunk.Position
	r.pacer.Pace(&chunk)
	return chunk, nil
}

func (r *fileReader) halt() {
	if r.stop != nil {
		r.stop()
		r.stop = nil
	}
}

func (r *fileReader) Close() error {
	r.halt()
	file := r.file
	if r.file, r.decode = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}

func addWarning(chunk *operator.Chunk, topic, message string) {
	if chunk.Warnings == nil {
		chunk.Warnings = map[string]string{}
	}
	chunk.Warnings[topic] = message
}
