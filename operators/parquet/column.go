package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operators/format"
)

const valuesPerRead = 1024

// column reads one leaf of a file's schema, a page at a time.
type column struct {
	leaf    *parquet.Column
	convert conversion

	pages  *pages
	values parquet.ValueReader
	// unread is the part of buffer that is yet to be taken. Its text lies in the page.
	buffer, unread []parquet.Value
}

// bind finds the leaf for each column of the schema.
func bind(f *format.Format, root *parquet.Column) ([]*column, error) {
	leaves := appendLeaves(nil, root)
	names := make([]string, len(leaves))
	for i, leaf := range leaves {
		names[i] = strings.Join(leaf.Path(), ".")
	}
	cells := f.NewCells()
	var columns []*column
	for position, field := range f.Fields() {
		found, err := find(field.From, names, leaves)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		convert, err := conversionOf(found.Type(), &target{Field: field, zone: f.Zone(), cells: cells, position: position})
		if err != nil {
			return nil, fmt.Errorf("column %q: the field %q %w", field.Name, field.From, err)
		}
		columns = append(columns, &column{leaf: found, convert: convert, buffer: make([]parquet.Value, valuesPerRead)})
	}
	return columns, nil
}

func appendLeaves(leaves []*parquet.Column, group *parquet.Column) []*parquet.Column {
	for _, child := range group.Columns() {
		if child.Leaf() {
			leaves = append(leaves, child)
		}
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

// find takes the field with just this name, or else the only one that differs in case or spacing.
func find(from string, names []string, leaves []*parquet.Column) (*parquet.Column, error) {
	at := slices.Index(names, from)
	if at >= 0 && slices.Contains(names[at+1:], from) {
		return nil, fmt.Errorf("the file has two fields named %q; write it again with another name for one", from)
	}
	for i := 0; i < len(names) && (at < 0 || names[at] != from); i++ {
		if format.Fold(names[i]) != format.Fold(from) {
			continue
		}
		if at >= 0 {
			return nil, fmt.Errorf("both %q and %q could be the field; choose one with from", names[at], names[i])
		}
		at = i
	}
	inside := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, from+".") })
	switch {
	case at >= 0 && leaves[at].MaxRepetitionLevel() == 0:
		return leaves[at], nil
	case at >= 0 || inside >= 0 && leaves[inside].MaxRepetitionLevel() > 0:
		return nil, fmt.Errorf("the field %q holds lists or maps, and a column holds one value for each row; leave it out, or flatten it when the file is written", from)
	case inside >= 0:
		return nil, fmt.Errorf("the field %q is a group; name one of its fields, as in from: %s", from, names[inside])
	}
	return nil, fmt.Errorf("the file has no field %q; %s", from, suggest.Remedy(from, names))
}

// begin moves to a row of a group. Pages left unclosed hold only memory.
func (c *column) begin(file io.ReaderAt, group parquet.RowGroup, stored *parquetformat.RowGroup, row int64) (err error) {
	if c.pages != nil {
		err = c.pages.decoded.Close()
	}
	chunk := group.ColumnChunks()[c.leaf.Index()].(*parquet.FileColumnChunk)
	c.pages = openPages(file, chunk, &stored.Columns[c.leaf.Index()].MetaData, c.leaf.MaxDefinitionLevel() > 0, row)
	c.values, c.unread = nil, nil
	return err
}

// ready returns how many values, from 1 to most, can be taken.
func (c *column) ready(most int) (int, error) {
	for len(c.unread) == 0 {
		if err := c.fill(); err != nil {
			return 0, err
		}
	}
	most = min(most, len(c.unread))
	if kind := c.leaf.Type().Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
		size := 0
		for i, value := range c.unread[:most] {
			if size += len(value.ByteArray()); size >= maxBatchBytes {
				return i + 1, nil
			}
		}
	}
	return most, nil
}

func (c *column) fill() (err error) {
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

// take appends values that are ready, and notes each row's first fault.
func (c *column) take(count int, to *batch.Column, faults map[int]error) {
	switch to.Type {
	case batch.String:
		to.Offsets = slices.Grow(to.Offsets, count+1)
	case batch.Float:
		to.Floats = slices.Grow(to.Floats, count)
	default:
		to.Ints = slices.Grow(to.Ints, count)
	}
	for _, value := range c.unread[:count] {
		if value.IsNull() {
			to.AppendNull()
		} else if err := c.convert(to, value); err != nil {
			if row := to.Len(); faults[row] == nil {
				faults[row] = err
			}
			to.AppendNull()
		}
	}
	c.unread = c.unread[count:]
}
