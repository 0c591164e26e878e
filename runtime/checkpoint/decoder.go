package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/encoding/protowire"
)

// fileDecoder reads what a fileEncoder wrote, one message at a time.
type fileDecoder struct {
	location string
	kind     kind
	content  Content
	// admit, unless nil, waits until a message of this size may be held.
	admit func(size int64) (release func(), err error)
}

// decode returns the file's checksum. That comes last, so what use has been given counts only
// if there is no error. use reports whether a message makes sense.
func (d fileDecoder) decode(use func(message []byte) bool) (checksum uint64, err error) {
	left := d.content.Size() - int64(headerSize+checksumSize)
	if left < 0 {
		return 0, &DamageError{d.location, "it is cut short"}
	}
	var sum xxh3.Hasher
	body := bufio.NewReaderSize(io.TeeReader(io.LimitReader(d.content, int64(headerSize)+left), &sum), int(min(left, copyStep)))
	header, trailer := make([]byte, headerSize), make([]byte, checksumSize)
	if _, err := io.ReadFull(body, header); err != nil {
		return 0, err
	}
	if !bytes.HasPrefix(header, append([]byte(magic), byte(d.kind))) {
		return 0, &DamageError{d.location, "it does not start as such a file does"}
	}
	version := binary.LittleEndian.Uint32(header[headerSize-4:])
	sensible := version <= Version
	for sensible && left > 0 {
		if sensible, err = d.next(body, &left, use); err != nil {
			return 0, err
		}
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return 0, err
	}
	switch _, err := io.ReadFull(d.content, trailer); {
	case err != nil:
		return 0, err
	case sum.Sum64() != checksumOf(trailer):
		return 0, &DamageError{d.location, "its checksum does not match"}
	case version > Version:
		return 0, fmt.Errorf("%s has storage format %d, and this tidemark reads up to %d; use the release that wrote it, or a later one", d.location, version, Version)
	case !sensible:
		return 0, &DamageError{d.location, "its contents make no sense"}
	}
	return sum.Sum64(), nil
}

func (d fileDecoder) next(body *bufio.Reader, left *int64, use func([]byte) bool) (sensible bool, _ error) {
	start, err := body.Peek(int(min(*left, binary.MaxVarintLen64)))
	if err != nil {
		return false, err
	}
	size, width := protowire.ConsumeVarint(start)
	if width < 0 || size > uint64(*left)-uint64(width) {
		return false, nil
	}
	if d.admit != nil {
		release, err := d.admit(int64(size))
		if err != nil {
			return false, err
		}
		defer release()
	}
	framed := make([]byte, width+int(size))
	if _, err := io.ReadFull(body, framed); err != nil {
		return false, err
	}
	*left -= int64(len(framed))
	return use(framed[width:]), nil
}

// contentOf reads a file from its start.
func contentOf(ctx context.Context, file File) Content {
	return io.NewSectionReader(readerAt{ctx, file}, 0, file.Size())
}

type readerAt struct {
	ctx  context.Context
	file File
}

func (r readerAt) ReadAt(into []byte, offset int64) (int, error) {
	if err := r.file.ReadAt(r.ctx, into, offset); err != nil {
		return 0, err
	}
	return len(into), nil
}
