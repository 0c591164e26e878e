// Package sqltype has Flink's SQL types, and says which column type holds each. It is not part of the stable API.
package sqltype

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// Kind is a Type without its parameters.
type Kind uint8

// Every kind. Numbers are in the order in which they widen.
const (
	// Null is the literal NULL, until its use gives it a type.
	Null Kind = iota
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Decimal
	// Float is held as the float64 that equals it.
	Float
	Double
	Char
	VarChar
	Binary
	VarBinary
	Date
	// Time is held as microseconds since midnight.
	Time
	// Timestamp is a wall-clock time, held as if it were in UTC. TimestampLTZ is an instant.
	Timestamp
	TimestampLTZ
	// MonthInterval is held as months, and DayInterval as microseconds.
	MonthInterval
	DayInterval
	Array
	Map
	// Multiset is held as a map from each item to its count.
	Multiset
	Row
)

// Unlimited is the length of STRING and BYTES.
const Unlimited = math.MaxInt32

// Type is the type of a value in SQL.
type Type struct {
	Kind    Kind
	NotNull bool
	// Precision is a length, a decimal's digits, or a time's digits after the point.
	Precision, Scale int
	// Fields has a row's fields, the item of an array or a multiset, or a map's key and value.
	Fields []Field
}

// Field is one part of a nested Type, or a column.
type Field struct {
	Name string
	Type Type
}

// The commonest types that have parameters.
var (
	String = Type{Kind: VarChar, Precision: Unlimited}
	Bytes  = Type{Kind: VarBinary, Precision: Unlimited}
)

// Of returns a type that takes no parameters.
func Of(kind Kind) Type { return Type{Kind: kind} }

// Sized returns a type that has a length or a precision.
func Sized(kind Kind, precision int) Type { return Type{Kind: kind, Precision: precision} }

// DecimalOf returns the type with this many digits, of which scale follow the point.
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// ArrayOf returns the type of arrays.
func ArrayOf(item Type) Type { return Type{Kind: Array, Fields: []Field{{Type: item}}} }

// MultisetOf returns the type of multisets.
func MultisetOf(item Type) Type { return Type{Kind: Multiset, Fields: []Field{{Type: item}}} }

// MapOf returns the type of maps.
func MapOf(key, value Type) Type { return Type{Kind: Map, Fields: []Field{{Type: key}, {Type: value}}} }

// RowOf returns the type of rows.
func RowOf(fields ...Field) Type { return Type{Kind: Row, Fields: fields} }

// Item returns the type of an array's or a multiset's items, or of a map's keys.
func (t Type) Item() Type { return t.Fields[0].Type }

// Value returns the type of a map's values.
func (t Type) Value() Type { return t.Fields[1].Type }

// WithNotNull returns the type with or without NOT NULL.
func (t Type) WithNotNull(notNull bool) Type {
	t.NotNull = notNull
	return t
}

// IsInteger reports whether t is one of the four integers.
func (t Type) IsInteger() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsExact reports whether t is an integer or a decimal.
func (t Type) IsExact() bool { return t.Kind >= TinyInt && t.Kind <= Decimal }

// IsNumber reports whether t is exact, a FLOAT or a DOUBLE.
func (t Type) IsNumber() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsApproximate reports whether t is a FLOAT or a DOUBLE.
func (t Type) IsApproximate() bool { return t.Kind == Float || t.Kind == Double }

// IsText reports whether t is CHAR or VARCHAR.
func (t Type) IsText() bool { return t.Kind == Char || t.Kind == VarChar }

// IsBytes reports whether t is BINARY or VARBINARY.
func (t Type) IsBytes() bool { return t.Kind == Binary || t.Kind == VarBinary }

// IsTimestamp reports whether t is a TIMESTAMP or a TIMESTAMP_LTZ.
func (t Type) IsTimestamp() bool { return t.Kind == Timestamp || t.Kind == TimestampLTZ }

// IsTime reports whether t is a date, a time or a timestamp.
func (t Type) IsTime() bool { return t.Kind >= Date && t.Kind <= TimestampLTZ }

// IsInterval reports whether t is an interval of either kind.
func (t Type) IsInterval() bool { return t.Kind == MonthInterval || t.Kind == DayInterval }

// IsNested reports whether t has Fields.
func (t Type) IsNested() bool { return t.Kind >= Array }

// Same reports whether two types differ at most in NOT NULL, at any depth.
func (t Type) Same(other Type) bool {
	return t.Kind == other.Kind && t.Precision == other.Precision && t.Scale == other.Scale &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) })
}

// Holds reports whether t, or a type anywhere within it, is of a kind.
func (t Type) Holds(kind Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Holds(kind) })
}

var kindNames = [...]string{
	Null: "NULL", Boolean: "BOOLEAN", TinyInt: "TINYINT", SmallInt: "SMALLINT", Int: "INT", BigInt: "BIGINT", Decimal: "DECIMAL",
	Float: "FLOAT", Double: "DOUBLE", Char: "CHAR", VarChar: "VARCHAR", Binary: "BINARY", VarBinary: "VARBINARY",
	Date: "DATE", Time: "TIME", Timestamp: "TIMESTAMP", TimestampLTZ: "TIMESTAMP_LTZ",
	MonthInterval: "INTERVAL YEAR TO MONTH", DayInterval: "INTERVAL DAY TO SECOND",
	Array: "ARRAY", Map: "MAP", Multiset: "MULTISET", Row: "ROW",
}

// String gives the type as Parse reads it.
func (t Type) String() string { return t.write(func(Type) string { return "" }) }

// Described gives the type as Flink's TYPEOF does, in full or not.
func (t Type) Described(full bool) string {
	return t.write(func(t Type) string {
		switch {
		case t.Kind == MonthInterval:
			return "INTERVAL MONTH"
		case t.Kind == DayInterval:
			return "INTERVAL SECOND(3)"
		case full && t.Kind == TimestampLTZ:
			return fmt.Sprintf("TIMESTAMP(%d) WITH LOCAL TIME ZONE", t.Precision)
		case full && (t.IsText() || t.IsBytes()):
			return fmt.Sprintf("%s(%d)", kindNames[t.Kind], t.Precision)
		}
		return ""
	})
}

// write spells each part in the usual way, unless otherwise has a text for it.
func (t Type) write(otherwise func(Type) string) string {
	text := kindNames[t.Kind]
	switch other := otherwise(t); {
	case other != "":
		text = other
	case t.Same(String):
		text = "STRING"
	case t.Same(Bytes):
		text = "BYTES"
	case t.Kind == Decimal:
		text += fmt.Sprintf("(%d, %d)", t.Precision, t.Scale)
	case t.IsText(), t.IsBytes(), t.IsTime() && t.Kind != Date:
		text += fmt.Sprintf("(%d)", t.Precision)
	case t.IsNested():
		parts := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			if parts[i] = field.Type.write(otherwise); t.Kind == Row {
				parts[i] = Quote(field.Name) + " " + parts[i]
			}
		}
		text += "<" + strings.Join(parts, ", ") + ">"
	}
	if t.NotNull {
		text += " NOT NULL"
	}
	return text
}

// Name is String without the outermost NOT NULL, for messages.
func (t Type) Name() string { return t.WithNotNull(false).String() }

// Quote writes a name between backquotes.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Column returns the type of column that holds a type which has passed Check.
func (t Type) Column() batch.Type {
	switch t.Kind {
	case Boolean:
		return batch.Bool
	case Decimal:
		return batch.DecimalOf(t.Precision, t.Scale)
	case Float, Double:
		return batch.Float
	case Char, VarChar:
		return batch.String
	case Binary, VarBinary:
		return batch.Bytes
	case Date:
		return batch.Date
	case Timestamp, TimestampLTZ:
		return batch.Timestamp
	case Array:
		return batch.ListOf(t.Item().Column())
	case Map:
		return batch.MapOf(t.Item().Column(), t.Value().Column())
	case Multiset:
		return batch.MapOf(t.Item().Column(), batch.Int)
	case Row:
		return batch.StructOf(Schema(t.Fields)...)
	default:
		return batch.Int
	}
}

// Schema returns the columns that hold some fields.
func Schema(fields []Field) batch.Schema {
	schema := make(batch.Schema, len(fields))
	for i, field := range fields {
		schema[i] = batch.Field{Name: field.Name, Type: field.Type.Column()}
	}
	return schema
}

// OfColumn returns the type that has all of a column's values. Its timestamps are of the given kind.
func OfColumn(t batch.Type, timestamps Kind) Type {
	switch t.Kind() {
	case batch.KindString:
		return String
	case batch.KindBytes:
		return Bytes
	case batch.KindInt:
		return Of(BigInt)
	case batch.KindFloat:
		return Of(Double)
	case batch.KindBool:
		return Of(Boolean)
	case batch.KindDate:
		return Of(Date)
	case batch.KindTimestamp:
		return Sized(timestamps, 6)
	case batch.KindDecimal:
		return DecimalOf(t.Precision(), t.Scale())
	case batch.KindList:
		return ArrayOf(OfColumn(t.Item(), timestamps))
	case batch.KindMap:
		return MapOf(OfColumn(t.Key(), timestamps), OfColumn(t.Value(), timestamps))
	case batch.KindStruct:
	}
	row := Type{Kind: Row}
	for _, field := range t.Fields() {
		row.Fields = append(row.Fields, Field{field.Name, OfColumn(field.Type, timestamps)})
	}
	return row
}
