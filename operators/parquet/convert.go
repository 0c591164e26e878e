package parquet

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

const maxValueBytes = 4 << 20

// conversion appends a value that is not null, or else appends nothing and says why.
type conversion func(to *batch.Column, value parquet.Value) error

// target is the column of the job's schema, or the part of one, that values go to.
type target struct {
	format.Field
	zone    *time.Location
	cells   *format.Cells
	scratch []byte
}

// parse reads text as a CSV cell would be read.
func (t *target) parse(to *batch.Column, text []byte) error {
	parsed, err := t.cells.Parse(0, text)
	if err == nil {
		to.AppendFrom(parsed, 0)
	}
	return err
}

func (t *target) errorf(format string, args ...any) error {
	return fmt.Errorf("column %q: %w", t.Name, fmt.Errorf(format, args...))
}

func (t *target) mismatch(holds, remedy string) error {
	name := t.Type.String()
	if t.SQL != nil {
		name, remedy = t.SQL.Name(), inSQL(remedy)
	}
	return fmt.Errorf("holds %s, which cannot be read as %s; give the column the type %s", holds, name, remedy)
}

func logicalType(field parquet.Type) parquetformat.LogicalTypeValue {
	if annotation := field.LogicalType(); annotation != nil {
		return annotation.Value
	}
	return nil
}

// conversionOf chooses by a field's logical type, or else by its physical one.
func conversionOf(field parquet.Type, t *target) (conversion, error) {
	logical := logicalType(field)
	_, isDecimal := logical.(*parquetformat.DecimalType)
	if kind := field.Kind(); t.Type == batch.Bytes && !isDecimal && (kind == parquet.ByteArray || kind == parquet.FixedLenByteArray) {
		return t.fromBytes, nil
	}
	switch logical := logical.(type) {
	case *parquetformat.NullType:
		return func(to *batch.Column, _ parquet.Value) error { to.AppendNull(); return nil }, nil
	case *parquetformat.BsonType, *parquetformat.GeometryType, *parquetformat.GeographyType:
		return nil, t.mismatch("binary values", "bytes")
	case *parquetformat.TimestampType:
		if field.Kind() == parquet.Int64 {
			return t.fromTimes(ticksOf(logical.Unit.Value.Duration()), !logical.IsAdjustedToUTC)
		}
	case *parquetformat.DateType:
		return t.fromDates()
	case *parquetformat.TimeType:
		return t.fromTimesOfDay(logical.Unit.Value.Duration())
	case *parquetformat.DecimalType:
		return t.fromDecimals(int(logical.Scale))
	case *parquetformat.IntType:
		return t.fromInts(field.Kind(), logical.IsSigned)
	case *parquetformat.Float16Type:
		return t.fromFloats(halfFloat, 32)
	case *parquetformat.UUIDType:
		return t.fromRendered("UUIDs", appendUUID)
	case *parquetformat.StringType, *parquetformat.EnumType, *parquetformat.JsonType:
		return t.fromText, nil
	case nil:
		return physicalConversionOf(field.Kind(), t)
	}
	return nil, fmt.Errorf("has the type %s, which no column can hold; leave it out", field)
}

func physicalConversionOf(kind parquet.Kind, t *target) (conversion, error) {
	switch kind {
	case parquet.Boolean:
		return t.fromBools()
	case parquet.Int32, parquet.Int64:
		return t.fromInts(kind, true)
	case parquet.Int96:
		return t.fromTimes(int96Micros, false)
	case parquet.Float:
		return t.fromFloats(func(value parquet.Value) float64 { return float64(value.Float()) }, 32)
	case parquet.Double:
		return t.fromFloats(parquet.Value.Double, 64)
	default:
		return t.fromText, nil
	}
}

var (
	errBinary = errors.New("the value is binary, not UTF-8 text; give it the type bytes")
	errLong   = fmt.Errorf("the value is longer than %d MiB; leave the column out", maxValueBytes>>20)
)

func (t *target) fromBytes(to *batch.Column, value parquet.Value) error {
	if len(value.ByteArray()) > maxValueBytes {
		return t.errorf("%w", errLong)
	}
	to.AppendText(value.ByteArray())
	return nil
}

func (t *target) fromText(to *batch.Column, value parquet.Value) error {
	switch text := value.ByteArray(); {
	case len(text) > maxValueBytes:
		return t.errorf("%w", errLong)
	case !utf8.Valid(text):
		return t.errorf("%w", errBinary)
	default:
		return t.parse(to, text)
	}
}

// fromRendered is for values that only a string column can hold.
func (t *target) fromRendered(holds string, render func([]byte, parquet.Value) []byte) (conversion, error) {
	if t.Type != batch.String {
		return nil, t.mismatch(holds, "string")
	}
	return func(to *batch.Column, value parquet.Value) error {
		t.scratch = render(t.scratch[:0], value)
		to.AppendText(t.scratch)
		return nil
	}, nil
}

func (t *target) fromBools() (conversion, error) {
	switch t.Type {
	case batch.Bool, batch.Int:
		return func(to *batch.Column, value parquet.Value) error { to.AppendBool(value.Boolean()); return nil }, nil
	case batch.String:
		return t.fromRendered("bools", func(dst []byte, value parquet.Value) []byte { return strconv.AppendBool(dst, value.Boolean()) })
	default:
		return nil, t.mismatch("bools", "bool")
	}
}

func appendUUID(dst []byte, value parquet.Value) []byte {
	id := value.ByteArray()
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:size]), '-'), id[size:]
	}
	return hex.AppendEncode(dst, id)
}
