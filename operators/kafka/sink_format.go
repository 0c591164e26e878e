package kafka

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
)

// recordFormat says how a row becomes a record's key and value.
type recordFormat struct {
	value, key encode.Encoder
	// keyAt is the key's position, or -1, and encodesKey is set if there is a key_format.
	keyAt      int
	encodesKey bool
	buffer     []byte
}

func (s *sinkSettings) recordFormat(input operator.Stream) (f recordFormat, err error) {
	f.keyAt, f.encodesKey = -1, s.KeyFormat != nil
	if s.Key != "" {
		if f.keyAt, err = input.Column(s.Key, "key"); err != nil {
			return f, err
		}
	}
	values := input.Schema
	if f.encodesKey {
		if s.Key == "" || values[f.keyAt].Type.Kind() != batch.KindStruct {
			return f, operator.At("key_format").Errorf("this needs a key that is a struct; make one with a map, as in k: \"{id: id}\", and set key: k")
		}
		if f.key, err = s.KeyFormat.Encoder(values[f.keyAt].Type.Fields()); err != nil {
			if blamed, ok := errors.AsType[*operator.SettingError](err); ok {
				blamed.Path = slices.Concat([]string{"key_format"}, blamed.Path)
			}
			return f, err
		}
		values = slices.Concat(values[:f.keyAt], values[f.keyAt+1:])
	}
	f.value, err = s.Encoder(values)
	return f, err
}

func (f recordFormat) of(ctx operator.Context) recordFormat {
	f.value, f.key, f.buffer = f.value.For(ctx), f.key.For(ctx), []byte{}
	return f
}

// encode returns nil for a null, or else bytes that last until the next call.
func (f *recordFormat) encode(encoder encode.Encoder, rows *batch.Batch, row int) []byte {
	if encoder.IsAbsent(rows, row) {
		return nil
	}
	f.buffer = encoder.AppendRow(f.buffer[:0], rows, row)
	return f.buffer
}

// split returns the columns of the values, and those that a part keeps of the keys.
func (f *recordFormat) split(rows *batch.Batch) (values *batch.Batch, keys []batch.Column) {
	switch {
	case f.keyAt < 0:
		return rows, nil
	case !f.encodesKey:
		return rows, rows.Columns[f.keyAt : f.keyAt+1]
	}
	key, encoded := &rows.Columns[f.keyAt], batch.Column{Type: batch.Bytes}
	fields := &batch.Batch{Len: rows.Len, Columns: key.Fields}
	for row := range rows.Len {
		if key.IsNull(row) || f.key.IsAbsent(fields, row) {
			encoded.AppendNull()
		} else {
			encoded.AppendText(f.encode(f.key, fields, row))
		}
	}
	return &batch.Batch{Len: rows.Len, Columns: slices.Concat(rows.Columns[:f.keyAt], rows.Columns[f.keyAt+1:])}, []batch.Column{*key, encoded}
}
