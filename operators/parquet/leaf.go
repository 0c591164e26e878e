package parquet

import (
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
)

const valuesPerRead = 1024

// leaf reads one of the columns that a file stores, a page at a time.
type leaf struct {
	column  *parquet.Column
	convert conversion
	// ifNull is set if a null is a fault.
	ifNull error

	pages  *pages
	values parquet.ValueReader
	// unread is the part of buffer that is yet to be taken. Its text lies in the page.
	buffer, unread []parquet.Value
	// rows counts those that pop has entered since begin.
	rows int64
}

// begin moves to a row of a group. Pages left unclosed hold only memory.
func (c *leaf) begin(file io.ReaderAt, group parquet.RowGroup, stored *parquetformat.RowGroup, row int64) error {
	if c.pages != nil {
		if err := c.pages.decoded.Close(); err != nil {
			return err
		}
	}
	chunk, metadata := group.ColumnChunks()[c.column.Index()].(*parquet.FileColumnChunk), &stored.Columns[c.column.Index()].MetaData
	c.values, c.unread, c.rows = nil, nil, 0
	if c.column.MaxRepetitionLevel() == 0 {
		c.pages = openPages(file, c.column, chunk, metadata, row)
		return nil
	}
	// Only the levels say where a row of lists starts.
	c.pages = openPages(file, c.column, chunk, metadata, 0)
	err := c.passRows(row)
	c.rows = 0
	return err
}

// peek returns the next value, which lasts until the one after is peeked at, or nil at the end of the group.
func (c *leaf) peek() (*parquet.Value, error) {
	for len(c.unread) == 0 {
		if c.values == nil && c.pages.left <= 0 {
			return nil, nil
		}
		if err := c.fill(); err != nil {
			return nil, err
		}
	}
	return &c.unread[0], nil
}

// pop drops the value that peek returned.
func (c *leaf) pop() {
	if c.unread[0].RepetitionLevel() == 0 {
		c.rows++
	}
	c.unread = c.unread[1:]
}

// passRows drops values until this many rows since begin are over.
func (c *leaf) passRows(rows int64) error {
	for {
		switch value, err := c.peek(); {
		case err != nil:
			return err
		case value == nil && c.rows < rows:
			return errLevels
		case value == nil || c.rows == rows && value.RepetitionLevel() == 0:
			return nil
		}
		c.pop()
	}
}

// ready returns how many values, from 1 to most, can be taken.
func (c *leaf) ready(most int) (int, error) {
	for len(c.unread) == 0 {
		if err := c.fill(); err != nil {
			return 0, err
		}
	}
	most = min(most, len(c.unread))
	if kind := c.column.Type().Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
		size := 0
		for i, value := range c.unread[:most] {
			if size += len(value.ByteArray()); size >= maxBatchBytes {
				return i + 1, nil
			}
		}
	}
	return most, nil
}

func (c *leaf) fill() (err error) {
	if c.values == nil {
		if c.values, err = c.pages.next(); err != nil {
			return err
		}
	}
	n, err := c.values.ReadValues(c.buffer)
	c.unread = c.buffer[:n]
	switch {
	case errors.Is(err, io.EOF):
		c.values = nil
		return nil
	case err == nil && n == 0:
		return io.ErrNoProgress
	}
	return err
}

// take appends values that are ready, one for each row, and notes each row's first fault.
func (c *leaf) take(count int, to *batch.Column, faults map[int]error) {
	switch to.Type.Layout() {
	case batch.InBytes, batch.InItems:
		to.Offsets = slices.Grow(to.Offsets, count+1)
	case batch.InFloats:
		to.Floats = slices.Grow(to.Floats, count)
	case batch.InWides:
		to.Wides = slices.Grow(to.Wides, count)
	case batch.InInts:
		to.Ints = slices.Grow(to.Ints, count)
	case batch.InFields:
	}
	for _, value := range c.unread[:count] {
		err := c.ifNull
		if !value.IsNull() {
			if err = c.convert(to, value); err == nil {
				continue
			}
		}
		if row := to.Len(); err != nil && faults[row] == nil {
			faults[row] = err
		}
		to.AppendNull()
	}
	c.unread = c.unread[count:]
}
