package format

import (
	"errors"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Parquet names the one format that a Decoder does not read, since it is not text.
const Parquet = "parquet"

var errParquetStream = errors.New("a Parquet file is read from its end, so it cannot arrive as a stream; save it and use a file-source, or use format: csv, json or lines")

// Field is a column of the schema, for a reader outside this package.
type Field struct {
	batch.Field
	// From is the field to read: the column's from, or else its name.
	From string
	// Unit is unix_s, unix_ms, unix_us or unix_ns, if the type names one.
	Unit string
	// Layout is the strftime layout, if the type names one.
	Layout string
	// SQL is set under Flink's rules.
	SQL *sqltype.Type
	// Inner holds a list's item, a map's key and value, or a struct's fields.
	Inner []Field

	parsed field
}

// Name returns csv, json, lines, parquet or raw.
func (f *Format) Name() string { return f.name }

// Zone returns the zone of timestamps that name none.
func (f *Format) Zone() *time.Location { return f.zone }

// PlacesByNearness reports whether a row's times may depend on the rows before it.
func (f *Format) PlacesByNearness() bool {
	return slices.ContainsFunc(f.fields, func(f field) bool { return f.placedByNearness })
}

// BadRows returns a new collector that applies on_error.
func (f *Format) BadRows() operator.BadRows { return f.onError.BadRows() }

// Fields returns the schema's columns in order.
func (f *Format) Fields() []Field { return exported(f.fields, "") }

func exported(fields []field, prefix string) (all []Field) {
	for _, field := range fields {
		one := Field{Field: field.Field, From: field.from, SQL: field.sql, Layout: field.layout.text, Inner: exported(field.inner, prefix+field.Name+"."), parsed: field}
		if one.parsed.Name = prefix + field.Name; field.hasUnit {
			one.Unit = unitNames[field.unit]
		}
		all = append(all, one)
	}
	return all
}

// Fold returns a name in the form in which "Device ID", "device_id" and "deviceId" are the same.
func Fold(name string) string { return fold(name) }

// Cells reads values from text by the rules of a CSV cell: nulls, the
// decimal mark, units, layouts and the zone. It is not safe to share.
type Cells struct {
	builder
	converter
}

// NewCells returns a reader for the values of one file.
func (f *Format) NewCells() *Cells { return f.newCells(f.fields) }

// NewCellsOf is NewCells for one of Fields, or one within them at any depth. Its position is 0.
func (f *Format) NewCellsOf(one Field) *Cells { return f.newCells([]field{one.parsed}) }

func (f *Format) newCells(fields []field) *Cells {
	cells := &Cells{newBuilder(fields), newConverter(f)}
	cells.start(1)
	return cells
}

// IgnoreNulls takes no notice of the nulls setting, as suits a map's keys.
func (c *Cells) IgnoreNulls() { c.nulls = nil }

// Parse reads text as the column at this position of the schema. The value is
// row 0 of the result, until the next call. An error names the column.
func (c *Cells) Parse(position int, text []byte) (*batch.Column, error) {
	c.abandon(1)
	c.rowNullBytes = 0
	column := &c.columns[position]
	var err error
	switch {
	case column.kind == kindNested:
		err = c.setCell(column, 0, text)
	case c.flink != nil && c.flink.format == Raw:
		err = c.setRaw(column, 0, text)
	case c.flink != nil:
		err = column.inColumn(c.setSQL(column, 0, text))
	default:
		err = column.inColumn(c.setSingle(column, 0, text, false))
	}
	if err == nil && column.placedByNearness {
		column.trail.Times = column.trail.timesBefore(&column.Column, 1, make([]int64, 0, trailTimes))
	}
	return &column.Column, err
}
