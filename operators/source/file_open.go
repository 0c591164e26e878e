package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// openFile is a local file or an object in S3.
type openFile struct {
	// raw reads the bytes as they are stored, and text reads them unpacked.
	raw, text io.ReaderAt
	// size is the stored size when it was opened.
	size     int64
	modified time.Time
	// stamp is a local file's, as it was just after the time opened.
	stamp  stamp
	opened time.Time
	// packed is nil unless it is compressed.
	packed *packedText
	// Just one of local and object is set.
	local  *os.File
	object *objectReader
}

func (s *fileSource) openLocal(name, path string) (*openFile, error) {
	if err := s.planner.Allowed(path); err != nil {
		return nil, err
	}
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular(name)
	}
	local, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w; put it back, on every node, or start the job afresh", name, fs.ErrNotExist)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w; allow this user to read it", name, fs.ErrPermission)
	case err != nil:
		return nil, err
	}
	file := &openFile{raw: local, local: local, opened: time.Now()}
	info, err := local.Stat()
	if err == nil {
		file.size, file.modified, file.stamp = info.Size(), info.ModTime(), stampOf(info)
		err = file.findText(s.packingByName(name))
	}
	if err != nil {
		return nil, errors.Join(err, local.Close())
	}
	return file, nil
}

// findText tells a compressed file by its first bytes, unless its name has.
func (f *openFile) findText(named *packing) error {
	start := make([]byte, magicBytes)
	n, err := f.raw.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	f.text = f.raw
	if packing := cmp.Or(packingOf(start[:n]), named); packing != nil && n > 0 {
		f.packed = &packedText{packing: packing, raw: f.raw, size: f.size}
		f.text = f.packed
	}
	return nil
}

func (f *openFile) Close() error {
	if f.local == nil {
		return nil
	}
	return f.local.Close()
}

func errNotRegular(name string) error {
	return fmt.Errorf("%s is a pipe or a device, not a file that can be read again; use a stdin-source and pipe the rows to tidemark run", name)
}
