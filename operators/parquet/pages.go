package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

var errPageHeader = errors.New("a page's header is not valid")

// pages walks a column chunk, and has the library decode only the pages that are needed.
// A writer may leave the data of a page with no values empty, which the library takes for damage.
type pages struct {
	column *parquet.Column
	chunk  *io.SectionReader
	input  *bufio.Reader
	// handed is what the library is yet to read.
	handed  handover
	decoded parquet.Pages
	current parquet.Page
	// skip counts the values that are still to be passed over, and left those in the pages to come.
	skip, left int64
	// body and levels are room for mending a page.
	body   bytes.Buffer
	levels []byte
}

// handover gives its bytes once, in order, as the library reads a chunk.
type handover struct{ bytes.Buffer }

func (h *handover) ReadAt(into []byte, _ int64) (int, error) { return h.Read(into) }

func openPages(file io.ReaderAt, column *parquet.Column, chunk *parquet.FileColumnChunk, stored *parquetformat.ColumnMetaData, skip int64) *pages {
	p := &pages{column: column, chunk: io.NewSectionReader(file, cmp.Or(stored.DictionaryPageOffset, stored.DataPageOffset), stored.TotalCompressedSize), skip: skip, left: stored.NumValues}
	p.input = bufio.NewReaderSize(p.chunk, int(min(readBytes, stored.TotalCompressedSize)))
	// The library would stop at the chunk's stated size, which rewritten headers can exceed.
	stored.TotalCompressedSize = math.MaxInt64
	p.decoded = chunk.PagesFrom(&p.handed)
	stored.TotalCompressedSize = p.chunk.Size()
	return p
}

// next returns the values of the next page that has any left. Those of the last are then no longer valid.
func (p *pages) next() (parquet.ValueReader, error) {
	parquet.Release(p.current)
	for p.current = nil; ; {
		start := p.handed.Len()
		var header parquetformat.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(io.TeeReader(p.input, &p.handed))).Decode(&header); err != nil {
			return nil, err
		}
		size, count := int64(header.CompressedPageSize), valuesIn(&header)
		if size < 0 || count < 0 {
			return nil, errPageHeader
		}
		p.left -= count
		isDictionary := header.Type == parquetformat.DictionaryPage
		if !isDictionary && count <= p.skip {
			p.skip -= count
			p.handed.Truncate(start)
			if err := p.passOver(size); err != nil {
				return nil, err
			}
			continue
		}
		var err error
		if hasOnlyLevels(&header) || header.Type == parquetformat.DataPageV2 && p.isNested() {
			p.handed.Truncate(start)
			err = p.handMended(&header)
		} else {
			_, err = io.CopyN(&p.handed, p.input, size)
		}
		if err != nil {
			return nil, err
		}
		if !isDictionary {
			return p.decode()
		}
	}
}

func (p *pages) isNested() bool {
	return p.column.MaxRepetitionLevel() > 0 || p.column.MaxDefinitionLevel() > 1
}

// handMended gives a page of version 2 a header that the library can go by. Arrow leaves empty lists
// and null groups out of some counts of nulls, and only in the plain encoding do no values take no bytes.
func (p *pages) handMended(header *parquetformat.PageHeader) error {
	p.body.Reset()
	if _, err := io.CopyN(&p.body, p.input, int64(header.CompressedPageSize)); err != nil {
		return err
	}
	data, present := &header.DataPageHeaderV2.V, p.column.MaxDefinitionLevel()
	from, to := int(data.RepetitionLevelsByteLength), int(data.RepetitionLevelsByteLength)+int(data.DefinitionLevelsByteLength)
	if from < 0 || to < from || to > p.body.Len() {
		return errPageHeader
	}
	if present > 0 {
		var err error
		p.levels, err = (&rle.Encoding{BitWidth: bits.Len(uint(present))}).DecodeLevels(p.levels, p.body.Bytes()[from:to])
		if err != nil || len(p.levels) < int(data.NumValues) {
			return cmp.Or(err, errPageHeader)
		}
		data.NumNulls = data.NumValues - int32(bytes.Count(p.levels[:data.NumValues], []byte{byte(present)}))
	}
	if hasOnlyLevels(header) {
		data.Encoding, data.IsCompressed.V, data.IsCompressed.Valid = parquetformat.Plain, false, true
	}
	err := thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&p.handed)).Encode(header)
	p.handed.Write(p.body.Bytes())
	return err
}

// valuesIn counts nulls and empty lists too. It is negative for a header that makes no sense.
func valuesIn(header *parquetformat.PageHeader) int64 {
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
