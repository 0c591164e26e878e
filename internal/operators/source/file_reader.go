package source

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/tidemark/tidemark/internal/operators/format"
	"github.com/tidemark/tidemark/internal/operators/outage"
	"github.com/tidemark/tidemark/internal/operators/parquet"
	"github.com/tidemark/tidemark/operator"
)

const outageTopic = "outage"

// fileReader reads a file or an object to its end.
type fileReader struct {
	source   *fileSource
	name     string
	position []byte
	pacer    Pacer

	// file is nil before an object's first read, and after one that met an outage.
	file   *openFile
	decode func(limit int) (operator.Chunk, filePosition, error)
	// stop, if set, ends decode's work in the background.
	stop func()
	// failures counts the reads in a row that have met an outage.
	failures int
}

func (r *fileReader) open(ctx context.Context) error {
	file, at, err := r.source.openAt(ctx, r.name, r.position)
	if err != nil {
		return err
	}
	if r.source.isParquet() {
		err = r.beginParquet(file, at)
	} else {
		err = r.beginText(file, at)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	r.file = file
	return nil
}

func (r *fileReader) beginText(file *openFile, at filePosition) error {
	if file.local != nil && file.packed == nil && r.source.Rate == nil {
		return r.beginParallel(file, at)
	}
	decoder, err := r.source.format.OpenDecoder(r.name, file.stream(), at.text)
	r.decodeText(decoder)
	return err
}

type textDecoder interface {
	Read(limit int) (operator.Chunk, error)
	Position() format.Position
}

func (r *fileReader) decodeText(decoder textDecoder) {
	r.decode = func(limit int) (operator.Chunk, filePosition, error) {
		chunk, err := decoder.Read(limit)
		return chunk, filePosition{text: decoder.Position()}, err
	}
}

// beginParallel lets a file use the cores that the source's other open files leave.
func (r *fileReader) beginParallel(file *openFile, at filePosition) error {
	open := &r.source.openFiles
	decoder, err := r.source.format.OpenParallel(r.name, file.raw, file.size, at.text, func() int { return runtime.GOMAXPROCS(0) / int(open.Load()) })
	if err != nil {
		return err
	}
	open.Add(1)
	r.stop = func() {
		decoder.Stop()
		open.Add(-1)
	}
	r.decodeText(decoder)
	return nil
}

func (r *fileReader) beginParquet(file *openFile, at filePosition) error {
	if file.packed != nil {
		return fmt.Errorf("%s is compressed with %s as a whole, and Parquet cannot be read that way; decompress it first", r.name, file.packed.name)
	}
	reader, err := parquet.Open(r.source.format, r.name, file.raw, file.size, at.rows)
	r.decode = func(limit int) (operator.Chunk, filePosition, error) {
		chunk, err := reader.Read(limit)
		return chunk, filePosition{isParquet: true, rows: reader.Row()}, err
	}
	return err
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
		return operator.Chunk{Warnings: map[string]string{outageTopic: "waiting for S3: " + err.Error()}}, r.Close()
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
	if err != nil {
		return chunk, err
	}
	if chunk.Position, err = at.store(r.file); err != nil {
		return operator.Chunk{}, fmt.Errorf("%s: %w", r.name, err)
	}
	r.position = chunk.Position
	r.pacer.Pace(&chunk)
	return chunk, nil
}

func (r *fileReader) Close() error {
	if r.stop != nil {
		r.stop()
		r.stop = nil
	}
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
