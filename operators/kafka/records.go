package kafka

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
)

const (
	// partBytes is about how much of a transaction is kept in one batch.
	partBytes = 1 << 20
	// framingBytes is the most that a record batch of one adds to its key and value.
	framingBytes = 85
	// scalarBytes is the most text that a number or a time takes.
	scalarBytes = 41
)

// The columns of a part. That of the key is there only if the sink has one. With a key_format, the key's bytes follow it.
const valueColumn, keyColumn = 0, 1

// records are those of one transaction, kept so that they can be written again. A key
// stays as the input had it, which lets a restore hand its records to its new owner.
type records struct {
	parts []*batch.Batch
	// growing is the last part, while it takes more.
	growing *batch.Batch
	// largest is the size of the largest on the wire.
	bytes, largest int
}

// wireBytes takes nil keys for records that have none.
func wireBytes(value []byte, keys *batch.Column, row int) int {
	switch size := framingBytes + len(value); {
	case keys == nil || keys.IsNull(row):
		return size
	case keys.Type.Layout() == batch.InBytes:
		return size + len(keys.Text(row))
	case keys.Type.IsNested():
		return size + len(keys.AppendPlain(nil, row))
	default:
		return size + scalarBytes
	}
}

// add takes the columns that follow the value's in a part, and a nil value for a null.
func (r *records) add(value []byte, keys []batch.Column, row int) {
	if r.growing == nil || len(r.growing.Columns[valueColumn].Bytes) >= partBytes {
		r.growing = &batch.Batch{Columns: []batch.Column{{Type: batch.String}}}
		for i := range keys {
			r.growing.Columns = append(r.growing.Columns, batch.Column{Type: keys[i].Type})
		}
		r.parts = append(r.parts, r.growing)
	}
	if value == nil {
		r.growing.Columns[valueColumn].AppendNull()
	} else {
		r.growing.Columns[valueColumn].AppendText(value)
	}
	for i := range keys {
		r.growing.Columns[keyColumn+i].AppendFrom(&keys[i], row)
	}
	r.growing.Len++
	r.measure(wireBytes(value, sentKeys(keys), row))
}

// adopt adds a part that is complete, without copying it.
func (r *records) adopt(part *batch.Batch) {
	r.parts, r.growing = append(r.parts, part), nil
	for row := range part.Len {
		r.measure(wireBytes(part.Columns[valueColumn].Text(row), keysOf(part), row))
	}
}

func (r *records) measure(wireBytes int) {
	const offsetBytes = 16
	r.bytes, r.largest = r.bytes+wireBytes-framingBytes+offsetBytes, max(r.largest, wireBytes)
}

func keysOf(part *batch.Batch) *batch.Column { return sentKeys(part.Columns[keyColumn:]) }

func sentKeys(keys []batch.Column) *batch.Column {
	if len(keys) == 0 {
		return nil
	}
	return &keys[len(keys)-1]
}

// cursor is a place among records.
type cursor struct{ part, row int }

// next returns some of the records after the cursor, which it moves, or none at the end.
func (r *records) next(at *cursor) []kgo.Record {
	if at.part+1 < len(r.parts) && at.row == r.parts[at.part].Len {
		*at = cursor{part: at.part + 1}
	}
	if at.part == len(r.parts) {
		return nil
	}
	part := r.parts[at.part]
	made, keys, text := make([]kgo.Record, part.Len-at.row), keysOf(part), []byte{}
	for i := range made {
		if made[i].Value = valueOf(&part.Columns[valueColumn], at.row); keys != nil {
			text, made[i].Key = keyOf(text, keys, at.row)
		}
		at.row++
	}
	return made
}

// valueOf keeps an empty value from being nil, which would delete its key.
func valueOf(values *batch.Column, row int) []byte {
	switch text := values.Text(row); {
	case values.IsNull(row):
		return nil
	case len(text) > 0:
		return text
	}
	return []byte{}
}

// keyOf may append the key to text, which it returns.
func keyOf(text []byte, column *batch.Column, row int) (_, key []byte) {
	start := len(text)
	switch {
	case column.IsNull(row):
		return text, nil
	case column.Type == batch.Bytes:
		text = append(text, column.Text(row)...)
	default:
		text = column.AppendPlain(text, row)
	}
	return text, text[start:]
}
