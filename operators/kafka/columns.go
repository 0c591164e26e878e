package kafka

import (
	"bytes"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	keyAttribute       format.Attribute = "$key"
	timestampAttribute format.Attribute = "$timestamp"
	partitionAttribute format.Attribute = "$partition"
	offsetAttribute    format.Attribute = "$offset"
	topicAttribute     format.Attribute = "$topic"
)

var recordAttributes = format.AttributeTypes{
	keyAttribute: nil, timestampAttribute: {batch.Timestamp, batch.Int},
	partitionAttribute: {batch.Int}, offsetAttribute: {batch.Int}, topicAttribute: {batch.String},
}

// layout says how a record becomes rows.
type layout struct {
	format                   *format.Format
	schema                   batch.Schema
	attributes               format.Attributes
	keepsTombstones, asFlink bool
	// keys has the columns that come from the key, if any do.
	keys *format.Format
}

func planLayout(settings format.Settings, keepsTombstones bool) (*layout, error) {
	keys, err := planKeys(settings)
	if err != nil {
		return nil, err
	}
	asFlink := settings.AsFlink()
	settings, attributes, err := settings.SplitAttributes(recordAttributes)
	if err != nil {
		return nil, err
	}
	if attributes.Only() {
		settings = format.Settings{Format: "lines", OnError: settings.OnError}
	}
	values, err := settings.CompileRecords()
	if err != nil {
		return nil, err
	}
	return &layout{values, attributes.Schema(values.Schema()), attributes, keepsTombstones, asFlink, keys}, nil
}

// either chooses the words of a remedy.
func (l *layout) either(forJobFiles, forScripts string) string {
	if l.asFlink {
		return forScripts
	}
	return forJobFiles
}

// decoder turns one partition's records into rows.
type decoder struct {
	*layout
	*format.RecordDecoder
	keyReader
}

func (l *layout) newDecoder(id partitionID, learned []byte) (*decoder, error) {
	values, err := l.format.NewRecordDecoder(id.String(), learned)
	return &decoder{l, values, newKeyReader(l.keys)}, err
}

// decode takes as many of the records as fit a chunk, and at least one if there are any.
func (d *decoder) decode(records []*kgo.Record, warnings map[string]string) (_ operator.Chunk, taken int, _ error) {
	d.Expect(len(records))
	d.forgetKeys()
	tombstones := 0
	for ; taken < len(records) && !d.IsFull(); taken++ {
		record := records[taken]
		tombstone := len(bytes.TrimSpace(record.Value)) == 0
		if d.format.Name() == format.Raw {
			tombstone = record.Value == nil
		}
		if tombstone && !d.keepsTombstones {
			tombstones++
		} else if err := d.add(record, tombstone); err != nil {
			return operator.Chunk{}, 0, err
		}
	}
	chunk := d.Take()
	if chunk.PassedOver += tombstones; tombstones > 0 {
		warnings["tombstones"] = "passed over records that have no value" + d.either("; to get a row of nulls for each, set tombstones: keep", ", as Flink does")
	}
	keyColumns := 0
	d.attributes.Add(chunk.Rows, func(from format.Attribute, into *batch.Column) {
		if from == keyAttribute {
			*into = d.keysAt(keyColumns, chunk.Rows.Origin.Lines)
			keyColumns++
		} else {
			appendAttribute(into, from, records, chunk.Rows.Origin.Lines)
		}
	})
	return chunk, taken, nil
}

func (d *decoder) add(record *kgo.Record, tombstone bool) error {
	if err := d.readKey(record); err != nil {
		return d.Reject(record.Value, record.Offset, err)
	}
	if tombstone && slices.ContainsFunc(d.format.Fields(), isNotNull) {
		return d.Reject(nil, record.Offset, format.ErrNull)
	}
	if tombstone || d.attributes.Only() {
		d.AddNulls(record.Offset)
		return nil
	}
	return d.Add(record.Value, record.Offset)
}

func isNotNull(f format.Field) bool { return f.SQL != nil && f.SQL.NotNull }

// appendAttribute adds a row for each of the offsets, which are in the records' order.
func appendAttribute(column *batch.Column, attribute format.Attribute, records []*kgo.Record, offsets []int64) {
	for _, offset := range offsets {
		for records[0].Offset < offset {
			records = records[1:]
		}
		switch record := records[0]; attribute {
		case timestampAttribute:
			appendTime(column, record.Timestamp.UnixMilli())
		case partitionAttribute:
			column.AppendInt(int64(record.Partition))
		case offsetAttribute:
			column.AppendInt(offset)
		case topicAttribute:
			column.AppendString(record.Topic)
		}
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
