package parquet

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operators/format"
)

// This file has what differs when columns have SQL's types, and are read as Flink reads them.

// bindAbsent returns an assembler of nulls if no field has exactly a column's name, and otherwise nil.
func bindAbsent(wanted format.Field, path string, names []string) (*assembler, error) {
	if wanted.SQL == nil || slices.Contains(names, wanted.From) {
		return nil, nil
	}
	lack := fmt.Sprintf("column %q: the file has no field %q", path, wanted.From)
	if wanted.SQL.NotNull {
		return nil, fmt.Errorf("%s, and its type is NOT NULL; %s", lack, suggest.Remedy(wanted.From, names))
	}
	return &assembler{name: path, absences: []string{lack + ", so it is NULL; " + suggest.Remedy(wanted.From, names)}}, nil
}

func sqlConversionOf(field parquet.Type, t *target) (convert conversion, err error) {
	logical := logicalType(field)
	timeOfDay, isTime := logical.(*parquetformat.TimeType)
	switch isPlain := logical == nil && field.Kind() == parquet.Int32; {
	case t.SQL.Kind == sqltype.Time && isTime:
		return t.toTimesOfDay(timeOfDay.Unit.Value.Duration()), nil
	case t.SQL.Kind == sqltype.Time && isPlain:
		return t.toTimesOfDay(time.Millisecond), nil
	case t.SQL.Kind == sqltype.Time && field.Kind() != parquet.ByteArray:
		return nil, t.mismatch("no times of day", "that names what it holds")
	case t.SQL.Kind == sqltype.Date && isPlain:
		return t.fromDates()
	}
	if convert, err = conversionOf(field, t); err != nil {
		return nil, err
	}
	stamps, isTimestamp := logical.(*parquetformat.TimestampType)
	switch {
	case t.SQL.IsInteger() && t.SQL.Kind != sqltype.BigInt, t.SQL.Kind == sqltype.Float:
		return t.narrowed(convert), nil
	case !t.SQL.IsTimestamp() || t.SQL.Precision <= 6:
	case field.Kind() == parquet.Int96:
		return t.toMicros(convert, func(value parquet.Value) int64 { return int64(value.Int96()[1])<<32 | int64(value.Int96()[0]) }), nil
	case isTimestamp && stamps.Unit.Value.Duration() == time.Nanosecond:
		return t.toMicros(convert, parquet.Value.Int64), nil
	}
	return convert, nil
}

func (t *target) toTimesOfDay(unit time.Duration) conversion {
	micros := ticksOf(unit)
	return func(to *batch.Column, value parquet.Value) error {
		at := micros(value)
		if at < 0 || at >= eventtime.Day {
			return t.errorf("%d is no time of day; give the column the type BIGINT", value.Int64())
		}
		to.AppendInt(at)
		return nil
	}
}

func (t *target) toMicros(convert conversion, nanos func(parquet.Value) int64) conversion {
	return func(to *batch.Column, value parquet.Value) error {
		if nanos(value)%1000 != 0 {
			return t.errorf("the time %w", format.ErrNanoseconds)
		}
		return convert(to, value)
	}
}

// narrowed checks the range of a narrow integer, or rounds to a FLOAT.
func (t *target) narrowed(convert conversion) conversion {
	greatest := format.Greatest(t.SQL)
	return func(to *batch.Column, value parquet.Value) error {
		row := to.Len()
		if err := convert(to, value); err != nil {
			return err
		}
		if t.Type == batch.Int && to.Ints[row] <= greatest && to.Ints[row] >= -greatest-1 {
			return nil
		}
		if t.Type == batch.Float {
			if narrow := float64(float32(to.Floats[row])); !math.IsInf(narrow, 0) || narrow == to.Floats[row] {
				to.Floats[row] = narrow
				return nil
			}
		}
		err := t.errorf("%s does not fit the type %s; give the column a wider type", to.AppendPlain(nil, row), t.SQL.Name())
		to.Truncate(row)
		return err
	}
}

// inSQL rewords the types of a remedy.
func inSQL(remedy string) string {
	if t, err := batch.ParseType(remedy); err == nil {
		return sqltype.OfColumn(t, sqltype.Timestamp).Name()
	}
	switch {
	case strings.HasPrefix(remedy, "timestamp("):
		return "BIGINT, and compute the time with TO_TIMESTAMP_LTZ"
	case strings.HasPrefix(remedy, "int,"):
		return "BIGINT, DOUBLE or DECIMAL"
	}
	return remedy
}
