package source

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdSkipMagic starts the files of pzstd, whose first frame holds no text.
	zstdSkipMagic = "\x50\x2a\x4d\x18"
	magicBytes    = 4
)

type packing struct {
	name, magic string
	// unpack's result holds nothing but memory, and so needs no closing.
	unpack func(io.Reader) (io.Reader, error)
}

var packings = []*packing{
	{"gzip", gzipMagic, func(raw io.Reader) (io.Reader, error) { return gzip.NewReader(raw) }},
	{"zstd", zstdMagic, unpackZstd},
	{"zstd", zstdSkipMagic, unpackZstd},
}

// packingByName knows the further kinds that Flink reads, whose first bytes could be text.
func (s *fileSource) packingByName(name string) *packing {
	switch extension := strings.ToLower(path.Ext(name)); {
	case !s.AsFlink():
	case extension == ".bz2":
		return &packing{name: "bzip2", unpack: func(raw io.Reader) (io.Reader, error) { return bzip2.NewReader(raw), nil }}
	case extension == ".deflate":
		return &packing{name: "deflate", unpack: func(raw io.Reader) (io.Reader, error) { return zlib.NewReader(raw) }}
	}
	return nil
}

func unpackZstd(raw io.Reader) (io.Reader, error) {
	return zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
}

func packingOf(start []byte) *packing {
	for _, p := range packings {
		if strings.HasPrefix(string(start), p.magic) {
			return p
		}
	}
	return nil
}

// mayBecomePacked reports whether a whole file is no more than the start of a magic number.
func mayBecomePacked(content []byte) bool {
	return strings.HasPrefix(gzipMagic, string(content)) || strings.HasPrefix(zstdMagic, string(content))
}

var errDamagedArchive = errors.New("data is damaged or cut off")

// packedText is the text in a compressed file. Reading backwards unpacks it from its start.
type packedText struct {
	*packing
	raw  io.ReaderAt
	size int64

	// unpacker is nil at the start, and otherwise gives the text from offset.
	unpacker io.Reader
	offset   int64
	// rawFailure is a failure to read, which is not the file's fault.
	rawFailure error
}

func (p *packedText) ReadAt(into []byte, offset int64) (n int, err error) {
	if p.unpacker == nil || offset < p.offset {
		p.offset, p.rawFailure = 0, nil
		p.unpacker, err = p.unpack(bufio.NewReaderSize(io.NewSectionReader(readerAtFunc(p.readRaw), 0, p.size), 32<<10))
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, p.unpacker, offset-p.offset)
	}
	// io.ReadFull would make a clean end look like one that was cut off.
	for err == nil && n < len(into) {
		var more int
		more, err = p.unpacker.Read(into[n:])
		n += more
	}
	if p.offset = offset + int64(n); err != nil {
		p.unpacker = nil
	}
	switch {
	case p.rawFailure != nil && err != nil:
		return n, p.rawFailure
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	}
	return n, fmt.Errorf("the %s %w (%s); copy or compress the file again", p.name, errDamagedArchive, err.Error())
}

func (p *packedText) readRaw(into []byte, offset int64) (int, error) {
	n, err := p.raw.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		p.rawFailure = err
	}
	return n, err
}

type readerAtFunc func(into []byte, offset int64) (int, error)

func (f readerAtFunc) ReadAt(into []byte, offset int64) (int, error) { return f(into, offset) }
