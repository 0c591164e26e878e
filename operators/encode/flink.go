package encode

import (
	"bytes"
	"cmp"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Flink has the options of Flink's formats.
type Flink struct {
	Types         operator.Named[sqltype.Type] `setting:"types" doc:"The SQL types of columns, such as TIME or TIMESTAMP(3); by default BIGINT, DOUBLE, TIMESTAMP_LTZ and the like."`
	Decimals      string                       `setting:"decimals" oneof:"scientific trimmed padded" doc:"Whether JSON and CSV have the decimal 100.00 as 1E+2 (the default), 100 or 100.00."`
	ISOTimestamps bool                         `setting:"iso_timestamps" doc:"Whether JSON has a T between a date and its time, rather than a space."`
	OmitNulls     bool                         `setting:"omit_nulls" doc:"Whether JSON leaves out fields that are null."`
	Delimiter     string                       `setting:"delimiter" doc:"The character between CSV's fields; a comma by default."`
	Quote         *string                      `setting:"quote" doc:"The character around CSV's fields; a double quote by default, and none if it is empty."`
	Escape        string                       `setting:"escape" doc:"The character that CSV's readers take for an escape, which is therefore doubled."`
	Null          string                       `setting:"null_text" doc:"What CSV has for a null; nothing by default."`
	ItemDelimiter string                       `setting:"item_delimiter" doc:"What CSV has between the parts of a list or a struct; a semicolon by default."`
	Charset       string                       `setting:"charset" doc:"The encoding of raw text; UTF-8 by default."`
	LittleEndian  bool                         `setting:"little_endian" doc:"Whether a raw number starts with its lowest byte."`
	Timestamps    string                       `setting:"parquet_timestamps" oneof:"int96 millis micros nanos" doc:"How Parquet stores timestamps; int96 by default."`
	Prefix        string                       `setting:"prefix" doc:"What starts each line of the print format."`
}

// Fields gives each column its SQL type, even if f is nil. An int may be a TIME, and a timestamp need not be an instant.
func (f *Flink) Fields(schema batch.Schema) ([]sqltype.Field, error) {
	fields := make([]sqltype.Field, len(schema))
	for i, field := range schema {
		fields[i] = sqltype.Field{Name: field.Name, Type: sqltype.OfColumn(field.Type, sqltype.TimestampLTZ)}
	}
	for _, given := range cmp.Or(f, &Flink{}).Types {
		at := []string{"flink", "types", given.Name}
		i, err := operator.Stream{Schema: schema}.Column(given.Name, at...)
		if err != nil {
			return nil, err
		}
		if held := given.Value.Column(); held != schema[i].Type {
			return nil, operator.At(at...).Errorf("%s is held in a column of the type %s, and %q has the type %s; convert it, or give it the SQL type %s",
				given.Value.Name(), held, given.Name, schema[i].Type, fields[i].Type.Name())
		}
		fields[i].Type = given.Value
	}
	return fields, nil
}

// Of returns the same options for other columns, or nil for nil.
func (f *Flink) Of(fields []sqltype.Field) *Flink {
	if f == nil {
		return nil
	}
	narrowed := *f
	narrowed.Types = nil
	for _, field := range fields {
		narrowed.Types = append(narrowed.Types, operator.Entry[sqltype.Type]{Name: field.Name, Value: field.Type})
	}
	return &narrowed
}

// speller writes a value that is not null.
type speller = sqltype.Speller

func ofInt(spell func(dst []byte, n int64) []byte) speller {
	return func(dst []byte, c *batch.Column, row int) []byte { return spell(dst, c.Ints[row]) }
}

func orNull(null string, spell speller) speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		if c.IsNull(row) {
			return append(dst, null...)
		}
		return spell(dst, c, row)
	}
}

// joinItems writes the items of a list, or the entries of a map.
func joinItems(open, between, end string, spell speller) speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		dst = append(dst, open...)
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			if item > c.Offsets[row] {
				dst = append(dst, between...)
			}
			dst = spell(dst, c.Items, int(item))
		}
		return append(dst, end...)
	}
}

// fieldsWriter writes a row of a batch or of a struct.
type fieldsWriter func(dst []byte, columns []batch.Column, row int) []byte

func (w fieldsWriter) ofBatch(dst []byte, rows *batch.Batch, row int) []byte {
	return w(dst, rows.Columns, row)
}

func (w fieldsWriter) ofStruct(dst []byte, c *batch.Column, row int) []byte {
	return w(dst, c.Fields, row)
}

func joinFields(open, between, end string, spellers ...speller) fieldsWriter {
	return func(dst []byte, columns []batch.Column, row int) []byte {
		dst = append(dst, open...)
		for i, spell := range spellers {
			if i > 0 {
				dst = append(dst, between...)
			}
			dst = spell(dst, &columns[i], row)
		}
		return append(dst, end...)
	}
}

func spellersOf(fields []sqltype.Field, of func(sqltype.Type) speller) []speller {
	spellers := make([]speller, len(fields))
	for i, field := range fields {
		spellers[i] = of(field.Type)
	}
	return spellers
}

// asMap gives a multiset as the map that holds it.
func asMap(t sqltype.Type) sqltype.Type {
	if t.Kind == sqltype.Multiset {
		return sqltype.MapOf(t.Item(), sqltype.Of(sqltype.Int))
	}
	return t
}

// plain is how JSON and CSV spell a single value, before any quotes.
func (f *Flink) plain(t sqltype.Type) speller {
	switch t.Kind {
	case sqltype.Boolean, sqltype.Binary, sqltype.VarBinary:
		return func(dst []byte, c *batch.Column, row int) []byte { return c.AppendPlain(dst, row) }
	case sqltype.Decimal:
		return f.decimal(t)
	case sqltype.Timestamp:
		return func(dst []byte, c *batch.Column, row int) []byte { return f.appendTimestamp(dst, c.Ints[row]) }
	case sqltype.TimestampLTZ:
		return func(dst []byte, c *batch.Column, row int) []byte {
			return append(f.appendTimestamp(dst, c.Ints[row]), 'Z')
		}
	case sqltype.TinyInt, sqltype.SmallInt, sqltype.Int, sqltype.BigInt, sqltype.MonthInterval:
		return func(dst []byte, c *batch.Column, row int) []byte { return appendInt(dst, c.Ints[row]) }
	case sqltype.DayInterval:
		return ofInt(func(dst []byte, micros int64) []byte { return appendInt(dst, micros/1000) })
	default:
		return t.Speller(nil)
	}
}

// FolderSpeller spells a single value in the name of a partition's folder.
func FolderSpeller(t sqltype.Type) sqltype.Speller {
	if t.IsTimestamp() {
		return ofInt(appendLocalDateTime)
	}
	return (&Flink{Decimals: "padded"}).csv(t)
}

func appendInt(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) }

func (f *Flink) appendTimestamp(dst []byte, micros int64) []byte {
	between := len(dst) + len(time.DateOnly)
	dst = eventtime.Append(dst, micros)
	if !f.ISOTimestamps {
		// A window's bound may have a longer year.
		for dst[between] != 'T' {
			between++
		}
		dst[between] = ' '
	}
	return dst[:len(dst)-len("Z")]
}

func appendISO(dst []byte, micros int64, digits int) []byte {
	dst = sqltype.AppendTimestamp(dst, micros, digits)
	dst[bytes.LastIndexByte(dst, ' ')] = 'T'
	return dst
}

// appendTimeOfDay is sqltype.AppendTime with a fraction.
func appendTimeOfDay(dst []byte, micros int64, digits int) []byte {
	start := len(dst)
	dst = sqltype.AppendTimestamp(dst, micros, digits)
	return append(dst[:start], dst[bytes.LastIndexByte(dst, ' ')+1:]...)
}
