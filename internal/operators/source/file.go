package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/operators/format"
	"github.com/tidemark/tidemark/operator"
)

type fileSettings struct {
	Paths []string `setting:"paths,required" doc:"Files, folders and globs to read; each file is one partition."`
	Rate  *float64 `setting:"rate" doc:"The most rows to read each second from each file; unlimited by default."`
	format.Settings
}

func (s *fileSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := checkPaths(s.Paths); err != nil {
		return nil, err
	}
	if err := checkRate(s.Rate); err != nil {
		return nil, err
	}
	compiled, err := s.Compile(s.Paths...)
	if err != nil {
		return nil, err
	}
	source := &fileSource{dir: p.Dir, paths: s.Paths, rate: s.Rate, format: compiled}
	return &operator.Plan{
		Outputs: decodedOutputs(compiled),
		Source:  &operator.SourcePlan{Source: source, Replayable: true, Stored: true},
	}, nil
}

type fileSource struct {
	dir    string
	paths  []string
	rate   *float64
	format *format.Format
}

func (s *fileSource) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	file, at, err := s.openAt(request.Partition, request.Position)
	if err != nil {
		return nil, err
	}
	decoder, err := s.format.OpenDecoder(request.Partition, file.text, at)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &fileReader{file: file, decoder: decoder, pacer: pacer{rate: s.rate, batchRows: request.Instance.BatchRows}}, nil
}

func (s *fileSource) Verify(_ context.Context, partition string, position []byte, ended bool) error {
	file, _, err := s.openAt(partition, position)
	switch {
	case err == nil:
		return file.Close()
	case ended && errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// openAt opens a partition and checks that it is still what was read up to a position.
func (s *fileSource) openAt(partition string, position []byte) (*openFile, format.Position, error) {
	path := filepath.FromSlash(partition)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	file, err := openRegular(partition, path)
	if err != nil || len(position) == 0 {
		return file, format.Position{}, err
	}
	at, err := checkPosition(file, position)
	if err != nil {
		return nil, at, errors.Join(fmt.Errorf("%s: %w", partition, err), file.Close())
	}
	return file, at, nil
}

// openFile is a partition's file, with the text that it holds.
type openFile struct {
	*os.File
	text io.ReadSeeker
	// packedSize is the size of a compressed file, or 0.
	packedSize int64
}

func openRegular(name, path string) (*openFile, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular(name)
	}
	file, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w; put it back, on every node, or start the job afresh", name, fs.ErrNotExist)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w; allow this user to read it", name, fs.ErrPermission)
	case err != nil:
		return nil, err
	case !isGzip(file):
		return &openFile{File: file, text: file}, nil
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &openFile{File: file, text: &gzipText{packed: io.NewSectionReader(file, 0, info.Size())}, packedSize: info.Size()}, nil
}

func errNotRegular(name string) error {
	return fmt.Errorf("%s is a pipe or a device, not a file that can be read again; use a stdin-source and pipe the rows to tidemark run", name)
}

type fileReader struct {
	file    *openFile
	decoder *format.Decoder
	pacer   pacer
}

func (r *fileReader) Read(ctx context.Context) (operator.Chunk, error) {
	if err := ctx.Err(); err != nil {
		return operator.Chunk{}, err
	}
	chunk, err := r.decoder.Read(r.pacer.limit())
	if err != nil {
		return chunk, err
	}
	if chunk.Position, err = storePosition(r.file, r.decoder.Position()); err != nil {
		return operator.Chunk{}, fmt.Errorf("%s: %w", r.file.Name(), err)
	}
	r.pacer.pace(&chunk)
	return chunk, nil
}

func (r *fileReader) Close() error { return r.file.Close() }
