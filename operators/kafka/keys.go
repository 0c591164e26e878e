package kafka

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

// planKeys returns the format of the columns that come from $key, or nil if none does.
func planKeys(values format.Settings) (*format.Format, error) {
	keys := format.Settings{Format: "csv", Timezone: values.Timezone, DateOrder: values.DateOrder, Decimal: values.Decimal}
	if values.AsFlink() {
		keys = format.Settings{Format: format.Raw, Flink: &format.Flink{}}
	}
	for _, column := range values.Schema {
		if format.Attribute(column.Value.From) == keyAttribute {
			column.Value.From = ""
			keys.Schema = append(keys.Schema, column)
		}
	}
	if len(keys.Schema) == 0 {
		return nil, nil
	}
	return keys.Compile()
}

// keyReader gathers the keys of a chunk's records, in each type that a column gives them.
type keyReader struct {
	cells   *format.Cells
	columns []batch.Column
	offsets []int64
	// raw is set if a key is read as the format raw reads it, and required if there must be one.
	raw, required bool
}

func newKeyReader(keys *format.Format) keyReader {
	if keys == nil {
		return keyReader{}
	}
	return keyReader{cells: keys.NewCells(), columns: batch.New(keys.Schema()).Columns, raw: keys.Name() == format.Raw, required: isNotNull(keys.Fields()[0])}
}

func (k *keyReader) forgetKeys() {
	k.offsets = k.offsets[:0]
	k.dropUnfinished()
}

func (k *keyReader) dropUnfinished() {
	for i := range k.columns {
		k.columns[i].Truncate(len(k.offsets))
	}
}

func (k *keyReader) readKey(record *kgo.Record) error {
	for i := range k.columns {
		if err := k.appendKey(i, record.Key); err != nil {
			k.dropUnfinished()
			return err
		}
	}
	if len(k.columns) > 0 {
		k.offsets = append(k.offsets, record.Offset)
	}
	return nil
}

func (k *keyReader) appendKey(position int, key []byte) error {
	switch column := &k.columns[position]; {
	case key == nil && k.required:
		return fmt.Errorf("the key: %w", format.ErrNull)
	case key != nil && k.raw:
		return k.appendParsed(position, key)
	case key == nil || len(key) == 0 && column.Type.Layout() != batch.InBytes:
		column.AppendNull()
	case column.Type != batch.Bytes && !utf8.Valid(key):
		return fmt.Errorf("the key %.40q is not UTF-8 text; read $key as bytes", key)
	case column.Type.Layout() == batch.InBytes:
		column.AppendText(key)
	case column.Type == batch.Int:
		// A cell's rules are too lenient for what may be an integer in binary.
		number, err := strconv.ParseInt(string(key), 10, 64)
		if err != nil {
			return fmt.Errorf("the key %.40q is not an int in digits; read $key as a string, or as bytes", key)
		}
		column.AppendInt(number)
	default:
		return k.appendParsed(position, key)
	}
	return nil
}

func (k *keyReader) appendParsed(position int, key []byte) error {
	parsed, err := k.cells.Parse(position, key)
	if err != nil {
		return fmt.Errorf("the key does not fit %w", err)
	}
	k.columns[position].AppendFrom(parsed, 0)
	return nil
}

// keysAt returns one of the columns, with a row for each of these offsets.
func (k *keyReader) keysAt(position int, offsets []int64) batch.Column {
	rows := make([]int32, len(offsets))
	for i, offset := range offsets {
		row, _ := slices.BinarySearch(k.offsets, offset)
		rows[i] = int32(row)
	}
	return k.columns[position].Take(rows)
}
