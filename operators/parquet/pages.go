package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// pages walks a column chunk, and has the library decode only the pages that store values.
// A writer may leave the data of any other page empty, which the library takes for damage.
type pages struct {
	chunk    *io.SectionReader
	input    *bufio.Reader
	optional bool
	// handed is what the library is yet to read.
	handed  handover
	decoded parquet.Pages
	current parquet.Page
	// skip counts the rows that are still to be passed over.
	skip int64
}

// handover gives its bytes once, in order, as the library reads a chunk.
type handover struct{ bytes.Buffer }

func (h *handover) ReadAt(into []byte, _ int64) (int, error) { return h.Read(into) }

func openPages(file io.ReaderAt, chunk *parquet.FileColumnChunk, stored *parquetformat.ColumnMetaData, optional bool, skip int64) *pages {
	p := &pages{chunk: io.NewSectionReader(file, cmp.Or(stored.DictionaryPageOffset, stored.DataPageOffset), stored.TotalCompressedSize), optional: optional, skip: skip}
	p.input = bufio.NewReaderSize(p.chunk, int(min(readBytes, stored.TotalCompressedSize)))
	p.decoded = chunk.PagesFrom(&p.handed)
	return p
}

// next returns the values of the next page that has any rows left. Those of the last are then no longer valid.
func (p *pages) next() (parquet.ValueReader, error) {
	parquet.Release(p.current)
	for p.current = nil; ; {
		start := p.handed.Len()
		var header parquetformat.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(io.TeeReader(p.input, &p.handed))).Decode(&header); err != nil {
			return nil, err
		}
		size, rows := int64(header.CompressedPageSize), rowsOf(&header)
		if size < 0 || rows < 0 {
			return nil, errors.New("a page's header is not valid")
		}
		isDictionary, isAllNull := header.Type == parquetformat.DictionaryPage, p.optional && hasOnlyLevels(&header)
		if isDictionary || rows > p.skip && !isAllNull {
			if _, err := io.CopyN(&p.handed, p.input, size); err != nil {
				return nil, err
			}
			if isDictionary {
				continue
			}
			return p.decode()
		}
		p.handed.Truncate(start)
		if err := p.passOver(size); err != nil {
			return nil, err
		}
		if p.skip -= rows; p.skip < 0 {
			left := nulls(-p.skip)
			p.skip = 0
			return &left, nil
		}
	}
}

// rowsOf counts on the column having one value for each row. It is negative for a header that makes no sense.
func rowsOf(header *parquetformat.PageHeader) int64 {
	switch {
	case header.Type == parquetformat.DataPage && header.DataPageHeader.Valid:
		return int64(header.DataPageHeader.V.NumValues)
	case header.Type == parquetformat.DataPageV2 && header.DataPageHeaderV2.Valid:
		return int64(header.DataPageHeaderV2.V.NumValues)
	case header.Type == parquetformat.DictionaryPage || header.Type == parquetformat.IndexPage:
		return 0
	}
	return -1
}

// hasOnlyLevels reports whether a page is all nulls, with not a byte for its values.
func hasOnlyLevels(header *parquetformat.PageHeader) bool {
	data := header.DataPageHeaderV2.V
	return header.Type == parquetformat.DataPageV2 && data.NumNulls == data.NumValues &&
		header.CompressedPageSize == data.DefinitionLevelsByteLength+data.RepetitionLevelsByteLength
}

func (p *pages) passOver(size int64) (err error) {
	if buffered := int64(p.input.Buffered()); size > buffered {
		_, err = p.chunk.Seek(size-buffered, io.SeekCurrent)
		p.input.Reset(p.chunk)
	} else {
		_, err = p.input.Discard(int(size))
	}
	return err
}

func (p *pages) decode() (_ parquet.ValueReader, err error) {
	if p.current, err = p.decoded.ReadPage(); err != nil {
		return nil, err
	}
	values := p.current.Values()
	for n := 0; p.skip > 0 && err == nil; p.skip -= int64(n) {
		if n, err = values.ReadValues(make([]parquet.Value, min(p.skip, valuesPerRead))); n == 0 {
			return nil, cmp.Or(err, io.ErrNoProgress)
		}
	}
	return values, err
}

// nulls reads as that many.
type nulls int

func (left *nulls) ReadValues(into []parquet.Value) (int, error) {
	if *left == 0 {
		return 0, io.EOF
	}
	n := min(int(*left), len(into))
	clear(into[:n])
	*left -= nulls(n)
	return n, nil
}
