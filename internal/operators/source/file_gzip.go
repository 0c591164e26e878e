package source

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const gzipMagic = "\x1f\x8b"

// isGzip leaves a file that cannot be read to its decoder, which says why.
func isGzip(file io.ReaderAt) bool {
	start := make([]byte, len(gzipMagic))
	_, err := file.ReadAt(start, 0)
	return err == nil && string(start) == gzipMagic
}

// gzipText is the text in a gzip file. Seeking unpacks all that lies before the offset.
type gzipText struct {
	packed *io.SectionReader
	// unpacker is nil at the start.
	unpacker *gzip.Reader
}

func (g *gzipText) Read(into []byte) (n int, err error) {
	if g.unpacker == nil {
		g.unpacker, err = gzip.NewReader(io.NewSectionReader(g.packed, 0, g.packed.Size()))
	}
	if err == nil {
		n, err = g.unpacker.Read(into)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut off (%w); copy or compress the file again", err)
	}
	return n, err
}

func (g *gzipText) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	g.unpacker = nil
	return io.CopyN(io.Discard, g, offset)
}
