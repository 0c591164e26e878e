package kafka

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// attributeTypes gives the types that each of a record's attributes can be read as.
var attributeTypes = map[string][]batch.Type{
	"$key": {batch.String, batch.Int}, "$timestamp": {batch.Timestamp, batch.Int},
	"$partition": {batch.Int}, "$offset": {batch.Int}, "$topic": {batch.String},
}

// layout says how a record becomes rows.
type layout struct {
	format *format.Format
	schema batch.Schema
	// attributes has an entry for each column, which is empty for one that comes from the value.
	attributes                  []string
	readsValue, keepsTombstones bool
	// keyTypes lists the types that the key must fit.
	keyTypes []batch.Type
}

func planLayout(settings format.Settings, keepsTombstones bool) (*layout, error) {
	l := &layout{keepsTombstones: keepsTombstones}
	all := settings.Schema
	settings.Schema = slices.DeleteFunc(slices.Clone(all), func(c operator.Entry[format.Column]) bool { return attributeTypes[c.Value.From] != nil })
	if l.readsValue = len(settings.Schema) > 0 || len(all) == 0; !l.readsValue {
		settings = format.Settings{Format: "lines", OnError: settings.OnError}
	}
	var err error
	if l.format, err = settings.CompileRecords(); err != nil {
		return nil, err
	}
	values := l.format.Schema()
	if len(all) == 0 {
		l.schema, l.attributes = values, make([]string, len(values))
	}
	for _, column := range all {
		from, types := column.Value.From, attributeTypes[column.Value.From]
		if types == nil {
			l.schema, l.attributes = append(l.schema, values[values.Index(column.Name)]), append(l.attributes, "")
			continue
		}
		// A record's timestamp needs no unit, but one does no harm.
		name, _, _ := strings.Cut(strings.TrimSpace(column.Value.Type), "(")
		i := slices.IndexFunc(types, func(t batch.Type) bool { return t.String() == name })
		if i < 0 {
			return nil, operator.At("schema", column.Name).Errorf("%s cannot be read as %s; use the type %s", from, column.Value.Type, types[0])
		}
		l.schema, l.attributes = append(l.schema, batch.Field{Name: column.Name, Type: types[i]}), append(l.attributes, from)
		if from == "$key" {
			l.keyTypes = append(l.keyTypes, types[i])
		}
	}
	return l, nil
}

// decoder turns one partition's records into rows.
type decoder struct {
	*layout
	*format.RecordDecoder
}

func (l *layout) newDecoder(id partitionID, learned []byte) (*decoder, error) {
	values, err := l.format.NewRecordDecoder(id.String(), learned)
	return &decoder{l, values}, err
}

// decode takes as many of the records as fit a chunk, and at least one if there are any.
func (d *decoder) decode(records []*kgo.Record, warnings map[string]string) (_ operator.Chunk, taken int, _ error) {
	d.Expect(len(records))
	tombstones := 0
	for ; taken < len(records) && !d.IsFull(); taken++ {
		record := records[taken]
		tombstone := len(bytes.TrimSpace(record.Value)) == 0
		if tombstone && !d.keepsTombstones {
			tombstones++
		} else if err := d.add(record, tombstone); err != nil {
			return operator.Chunk{}, 0, err
		}
	}
	chunk := d.Take()
	if chunk.PassedOver += tombstones; tombstones > 0 {
		warnings["tombstones"] = "passed over records that have no value; to get a row of nulls for each, set tombstones: keep"
	}
	if rows := chunk.Rows; rows != nil {
		values := rows.Columns
		rows.Columns = make([]batch.Column, len(d.schema))
		for i, attribute := range d.attributes {
			if attribute == "" {
				rows.Columns[i], values = values[0], values[1:]
			} else {
				rows.Columns[i] = attributeColumn(attribute, d.schema[i].Type, records, rows.Origin.Lines)
			}
		}
	}
	return chunk, taken, nil
}

func (d *decoder) add(record *kgo.Record, tombstone bool) error {
	for _, keyType := range d.keyTypes {
		if !utf8.Valid(record.Key) {
			return d.Reject(record.Value, record.Offset, fmt.Errorf("the key %.40q is not UTF-8 text; read no column from $key", record.Key))
		}
		if keyType != batch.Int || len(record.Key) == 0 {
			continue
		}
		if _, err := strconv.ParseInt(string(record.Key), 10, 64); err != nil {
			return d.Reject(record.Value, record.Offset, fmt.Errorf("the key %.40q is not an int in digits; read $key as a string", record.Key))
		}
	}
	if tombstone || !d.readsValue {
		d.AddNulls(record.Offset)
		return nil
	}
	return d.Add(record.Value, record.Offset)
}

// attributeColumn has a row for each of the offsets, which are in the records' order.
func attributeColumn(attribute string, as batch.Type, records []*kgo.Record, offsets []int64) batch.Column {
	column := batch.Column{Type: as}
	for _, offset := range offsets {
		for records[0].Offset < offset {
			records = records[1:]
		}
		switch record := records[0]; attribute {
		case "$key":
			appendKey(&column, record.Key)
		case "$timestamp":
			appendTime(&column, record.Timestamp.UnixMilli())
		case "$partition":
			column.AppendInt(int64(record.Partition))
		case "$offset":
			column.AppendInt(offset)
		case "$topic":
			column.AppendString(record.Topic)
		}
	}
	return column
}

func appendKey(column *batch.Column, key []byte) {
	switch {
	case key == nil || len(key) == 0 && column.Type == batch.Int:
		column.AppendNull()
	case column.Type == batch.Int:
		// Decoding has checked it.
		number, _ := strconv.ParseInt(string(key), 10, 64)
		column.AppendInt(number)
	default:
		column.AppendText(key)
	}
}

func appendTime(column *batch.Column, millis int64) {
	switch {
	case millis < 0 || millis > eventtime.Latest/1000:
		column.AppendNull()
	case column.Type == batch.Int:
		column.AppendInt(millis)
	default:
		column.AppendInt(millis * 1000)
	}
}
