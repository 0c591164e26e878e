package sink

import (
	"bytes"
	"errors"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/operators/parquet"
)

// fileFormat says how rows become a file's bytes.
type fileFormat struct {
	extension string
	// joins is set if the pieces that a buffer gives, one after another, make one file.
	joins bool
	// text is unused for Parquet. Each instance gives its own to newBuffer.
	text      encode.Encoder
	newBuffer func(text *encode.Encoder) buffer
}

// buffer holds rows until they are written.
type buffer interface {
	add(rows *batch.Batch, from, to int)
	// size is about how much memory the rows take, and 0 only if there are none.
	size() int
	// take empties the buffer. The result lasts until the next add.
	take(startsFile bool) ([]byte, error)
}

// fileFormat takes the columns that go in the files.
func (s *fileSettings) fileFormat(fields []sqltype.Field) (fileFormat, error) {
	if s.Format == "parquet" {
		return s.parquetFormat(fields)
	}
	settings := encode.Settings{Format: s.Format, EscapeFormulas: s.EscapeFormulas, Flink: s.Flink.Of(fields)}
	encoder, err := settings.Encoder(sqltype.Schema(fields))
	if err != nil {
		return fileFormat{}, err
	}
	var pack func(text []byte) ([]byte, error)
	extension := encoder.Extension
	switch s.Compression {
	case "gzip":
		extension, pack = extension+".gz", packGzip
	case "zstd":
		extension, pack = extension+".zst", packZstd
	case "snappy":
		return fileFormat{}, operator.At("compression").Errorf("snappy is only for Parquet; use gzip or zstd")
	}
	return fileFormat{extension, true, encoder, func(text *encode.Encoder) buffer { return &textBuffer{encoder: text, pack: pack} }}, nil
}

func (s *fileSettings) parquetFormat(fields []sqltype.Field) (_ fileFormat, err error) {
	var encoder parquet.Encoder
	schema := sqltype.Schema(fields)
	if s.Flink == nil {
		encoder = parquet.NewEncoder(schema, s.Compression)
	} else {
		encoder, err = parquet.NewFlinkEncoder(fields, s.Compression, s.Flink.Timestamps)
	}
	newBuffer := func(*encode.Encoder) buffer { return &parquetBuffer{encoder, schema, batch.New(schema)} }
	return fileFormat{extension: "parquet", newBuffer: newBuffer}, operator.At("format").Wrap(err)
}

type textBuffer struct {
	encoder *encode.Encoder
	// pack is nil for plain text.
	pack func(text []byte) ([]byte, error)
	// text starts with the header, unless it is empty.
	text []byte
}

func (b *textBuffer) add(rows *batch.Batch, from, to int) {
	if len(b.text) == 0 {
		b.text = append(b.text, b.encoder.Header...)
	}
	for row := from; row < to; row++ {
		b.text = append(b.encoder.AppendRow(b.text, rows, row), '\n')
	}
}

func (b *textBuffer) size() int { return len(b.text) }

func (b *textBuffer) take(startsFile bool) ([]byte, error) {
	text := b.text
	if b.text = text[:0]; !startsFile {
		text = text[len(b.encoder.Header):]
	}
	if b.pack == nil {
		return text, nil
	}
	return b.pack(text)
}

func packGzip(text []byte) ([]byte, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(text)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil) })

func packZstd(text []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(text, nil), nil
}

type parquetBuffer struct {
	encoder parquet.Encoder
	schema  batch.Schema
	rows    *batch.Batch
}

func (b *parquetBuffer) add(rows *batch.Batch, from, to int) {
	for row := from; row < to; row++ {
		b.rows.AppendRow(rows, row)
	}
}

func (b *parquetBuffer) size() int { return b.rows.Size() }

func (b *parquetBuffer) take(bool) ([]byte, error) {
	rows := b.rows
	b.rows = batch.New(b.schema)
	return b.encoder.AppendFile(nil, rows)
}
