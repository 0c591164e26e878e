// Package parquet reads and writes Parquet files.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/where"
)

const (
	magic = "PAR1"
	// maxBatchBytes bounds the text of one column in a batch, give or take a value.
	maxBatchBytes = 1 << 20
	readBytes     = 256 << 10
)

// IsWhole reports whether a file ends as a finished Parquet file does.
func IsWhole(file io.ReaderAt, size int64) bool {
	return size > 2*int64(len(magic)) && hasMagicAt(file, size-int64(len(magic)))
}

func hasMagicAt(file io.ReaderAt, offset int64) bool {
	found := make([]byte, len(magic))
	n, _ := file.ReadAt(found, offset) // A short read says enough.
	return string(found[:n]) == magic
}

// Reader turns the columns that a schema needs into batches.
type Reader struct {
	name   string
	source *watchedReader
	format *format.Format
	schema batch.Schema
	// columns has an entry for each of the schema's, and leaves all that they read.
	columns []*assembler
	leaves  []*leaf
	bad     operator.BadRows

	file *parquet.File
	// begun counts the row groups that have been, and left the current one's unread rows.
	begun int
	left  int64
	// row counts the rows before the next.
	row int64
	// where may be nil, and judged counts the row groups that it has been asked about.
	where  *where.Condition
	judged int
	// warnings go with the first chunk.
	warnings map[string]string
}

// watchedReader remembers a failure to read, which is not the file's fault.
type watchedReader struct {
	io.ReaderAt
	failure error
}

func (w *watchedReader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		w.failure = err
	}
	return n, err
}

// Open starts reading a file after its first rows. Messages call it by name.
func Open(f *format.Format, name string, content io.ReaderAt, size, skip int64) (_ *Reader, err error) {
	r := &Reader{name: name, source: &watchedReader{ReaderAt: content}, format: f, schema: f.Schema(), bad: f.BadRows(), row: skip, warnings: map[string]string{}}
	defer r.explain(&err)
	switch {
	case !hasMagicAt(r.source, 0):
		return nil, fmt.Errorf("%s is not a Parquet file, or is an encrypted one; narrow the paths, or set the format that it has", name)
	case !IsWhole(r.source, size):
		return nil, r.damaged(errors.New("it has no footer"))
	}
	file, err := parquet.OpenFile(r.source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, r.damaged(err)
	}
	if r.columns, err = bind(f, shapeOf(file)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r.file = file
	for _, c := range r.columns {
		if r.leaves = append(r.leaves, c.leaves...); len(c.absences) > 0 {
			r.warnings["absence of "+c.name] = name + ": " + c.absences[0]
		}
	}
	var rows int64
	for _, group := range file.RowGroups() {
		rows += max(0, group.NumRows())
	}
	if stated := file.Metadata().NumRows; stated > 0 && stated != rows {
		return nil, r.damaged(fmt.Errorf("it states %d rows and holds %d", stated, rows))
	}
	if f.PlacesByNearness() {
		return r, r.reread(skip)
	}
	return r, r.nextGroup(skip)
}

// reread decodes the first rows and drops them, so that the times after them are placed as in one straight read.
func (r *Reader) reread(rows int64) error {
	bad := r.bad
	r.row, r.bad = 0, operator.OnError{OnError: "skip"}.BadRows()
	err := r.nextGroup(0)
	for err == nil && r.row < rows && r.left > 0 {
		_, err = r.Read(int(min(rows-r.row, valuesPerRead)))
	}
	r.bad = bad
	return err
}

// explain is deferred, since the library panics on some damaged files.
func (r *Reader) explain(err *error) {
	if cause := recover(); cause != nil {
		*err = r.damaged(fmt.Errorf("%v", cause))
	}
	if r.source.failure != nil {
		*err = r.source.failure
	}
}

func (r *Reader) damaged(cause error) error {
	return fmt.Errorf("%s: the Parquet data is damaged or cut off (%s); copy or write the file again", r.name, cause.Error())
}

// nextGroup begins the row group that has the row after those to skip, if any does.
func (r *Reader) nextGroup(skip int64) error {
	for r.begun < len(r.file.RowGroups()) {
		group, stored := r.file.RowGroups()[r.begun], &r.file.Metadata().RowGroups[r.begun]
		r.begun++
		if skip >= group.NumRows() {
			skip -= max(0, group.NumRows())
			continue
		}
		r.left = group.NumRows() - skip
		for _, c := range r.leaves {
			if err := c.begin(r.source, group, stored, skip); err != nil {
				return r.damaged(err)
			}
		}
		break
	}
	return nil
}

// Row returns the number of rows that have been read or skipped.
func (r *Reader) Row() int64 { return r.row }

// Read returns up to limit rows, good and bad together. It leaves the chunk's
// Position to the caller, and must not be called again after an error.
func (r *Reader) Read(limit int) (_ operator.Chunk, err error) {
	defer r.explain(&err)
	skipped, err := r.skipGroups()
	if err != nil {
		return operator.Chunk{}, err
	}
	rows := batch.New(r.schema)
	rows.Origin.FirstLine = r.row + 1
	faults := map[int]error{}
	for r.left > 0 && rows.Len < limit && rows.Size() < maxBatchBytes {
		count, err := r.appendRows(rows, int(min(r.left, int64(limit-rows.Len))), faults)
		if err != nil {
			return operator.Chunk{}, r.damaged(err)
		}
		rows.Len += count
		r.row += int64(count)
		if r.left -= int64(count); r.left == 0 {
			if err := r.endGroup(); err != nil {
				return operator.Chunk{}, err
			}
			if r.where != nil {
				break
			}
		}
	}
	if rows, err = r.withoutFaults(rows, faults); err != nil {
		return operator.Chunk{}, err
	}
	if rows.Len == 0 {
		rows = nil
	}
	chunk := operator.Chunk{Rows: rows, Errors: r.bad.Take(), Filtered: skipped, Ended: r.left == 0}
	if len(r.warnings) > 0 {
		chunk.Warnings, r.warnings = r.warnings, nil
	}
	return chunk, nil
}

// appendRows adds from 1 to most rows to the columns.
func (r *Reader) appendRows(rows *batch.Batch, most int, faults map[int]error) (count int, err error) {
	var nested []int
	for i, c := range r.columns {
		if c.shape == nil {
			continue
		}
		if c.shape.form != single {
			nested = append(nested, i)
		} else if most, err = c.leaves[0].ready(most); err != nil {
			return 0, err
		}
	}
	// The size of a nested value is known only once it has been read.
	for size := 0; len(nested) > 0 && count < most; count++ {
		for _, i := range nested {
			taken, err := r.columns[i].appendRow(&rows.Columns[i], faults)
			if size += taken; err != nil {
				return 0, err
			}
		}
		if size >= maxBatchBytes {
			most = count + 1
		}
	}
	for i, c := range r.columns {
		if c.shape == nil {
			for range most {
				rows.Columns[i].AppendNull()
			}
		} else if c.shape.form == single {
			c.leaves[0].take(most, &rows.Columns[i], faults)
		}
	}
	return most, nil
}

func (r *Reader) endGroup() error {
	for _, c := range r.leaves {
		if _, err := c.ready(1); err == nil {
			return r.damaged(errors.New("a column has more values than its row group has rows"))
		}
	}
	return r.nextGroup(0)
}

// withoutFaults applies on_error. A bad row is shown as JSON, with null for what did not fit.
func (r *Reader) withoutFaults(rows *batch.Batch, faults map[int]error) (*batch.Batch, error) {
	if len(faults) == 0 {
		return rows, nil
	}
	rows.Origin.Partition.Name = r.name
	writer := batch.NewJSONWriter(r.schema)
	for _, row := range slices.Sorted(maps.Keys(faults)) {
		if err := r.format.Reject(&r.bad, writer.AppendRow(nil, rows, row), rows.Place(row), faults[row]); err != nil {
			return nil, err
		}
	}
	var good []int32
	for row := range rows.Len {
		if faults[row] == nil {
			good = append(good, int32(row))
		}
	}
	return rows.Take(good), nil
}
