package web

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	decodeRows = 4096
	// mostDecodedBytes bounds a body of tiny rows that are wide, or bad, once decoded.
	mostDecodedBytes = 128 << 20
)

var errTooManyRows = fmt.Errorf("the request's rows take more than %d MiB once decoded; send fewer at a time", mostDecodedBytes>>20)

// decoding turns a request's body into rows.
type decoding struct {
	format       *format.Format
	schema       batch.Schema
	required     []int
	onError      operator.OnError
	maxBodyBytes int
}

// decoded is a request's rows, and what the partition knew of its times and keys before and after them.
type decoded struct {
	chunk         operator.Chunk
	before, after format.Position
}

// decode returns all of the rows or none, in one chunk, so that no checkpoint or drain splits a request.
func (d *decoding) decode(body []byte, known format.Position) (decoded, error) {
	var whole operator.Chunk
	decoder, bad := d.format.NewSequel(partition, bytes.NewReader(body), known), d.onError.BadRows()
	for ended := false; !ended; {
		part, err := decoder.Read(decodeRows)
		if err != nil {
			return decoded{}, err
		}
		if part.Rows, err = d.dropIncomplete(part.Rows, &bad); err != nil {
			return decoded{}, err
		}
		merge(&whole, part)
		merge(&whole, operator.Chunk{Errors: bad.Take()})
		if ended = part.Ended; sizeOf(whole) > mostDecodedBytes {
			return decoded{}, errTooManyRows
		}
	}
	return decoded{whole, known, decoder.Position().Sequel()}, nil
}

func (d *decoding) dropIncomplete(rows *batch.Batch, bad *operator.BadRows) (*batch.Batch, error) {
	if rows == nil || !slices.ContainsFunc(d.required, func(column int) bool { return rows.Columns[column].Nulls != nil }) {
		return rows, nil
	}
	rows.Origin.Partition.Name = partition
	var complete []int32
	writer := batch.NewJSONWriter(d.schema)
	for row := range rows.Len {
		missing := slices.IndexFunc(d.required, func(column int) bool { return rows.Columns[column].IsNull(row) })
		if missing < 0 {
			complete = append(complete, int32(row))
			continue
		}
		cause := errors.New("the column " + d.schema[d.required[missing]].Name + " has no value; send one, or leave the column out of the source's required setting")
		if err := bad.Reject(writer.AppendRow(nil, rows, row), rows.Place(row), cause); err != nil {
			return nil, err
		}
	}
	return rows.Take(complete), nil
}

func merge(into *operator.Chunk, part operator.Chunk) {
	into.Rows, into.Errors = concatenate(into.Rows, part.Rows), concatenate(into.Errors, part.Errors)
	into.PassedOver, into.Nulled = into.PassedOver+part.PassedOver, into.Nulled+part.Nulled
	for topic, message := range part.Warnings {
		if into.Warnings == nil {
			into.Warnings = map[string]string{}
		}
		into.Warnings[topic] = message
	}
}

// concatenate copies rows, since a decoder's columns may share memory and so cannot grow.
func concatenate(into, rows *batch.Batch) *batch.Batch {
	if lengthOf(rows) == 0 {
		return into
	}
	if into == nil {
		into = &batch.Batch{Columns: rows.Take(nil).Columns}
	}
	for row := range rows.Len {
		into.AppendRow(rows, row)
		into.Origin.Lines = append(into.Origin.Lines, rows.Line(row))
	}
	return into
}

func lengthOf(rows *batch.Batch) int {
	if rows == nil {
		return 0
	}
	return rows.Len
}

func sizeOf(chunk operator.Chunk) (size int) {
	for _, rows := range []*batch.Batch{chunk.Rows, chunk.Errors} {
		if rows != nil {
			size += rows.Size()
		}
	}
	return size
}
