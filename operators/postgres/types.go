package postgres

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// serverTypes returns the type that holds every value of t, as the server prints it,
// and all that may take t, by their names in the catalog.
func serverTypes(t batch.Type) (exact string, fitting []string) {
	switch t.Kind() {
	case batch.KindString:
		exact, fitting = "text", []string{"text", "varchar", "bpchar", "citext", "enum", "uuid", "inet", "cidr", "macaddr", "time", "json", "jsonb"}
	case batch.KindInt:
		exact, fitting = "bigint", []string{"int8", "int4", "int2", "numeric", "float8", "float4"}
	case batch.KindFloat:
		exact, fitting = "double precision", []string{"float8", "float4", "numeric"}
	case batch.KindBool:
		exact, fitting = "boolean", []string{"bool"}
	case batch.KindTimestamp:
		exact, fitting = "timestamp with time zone", []string{"timestamptz", "timestamp"}
	case batch.KindDate:
		exact, fitting = "date", []string{"date", "timestamp"}
	case batch.KindBytes:
		exact, fitting = "bytea", []string{"bytea"}
	case batch.KindDecimal:
		exact, fitting = fmt.Sprintf("numeric(%d,%d)", t.Precision(), t.Scale()), []string{"numeric", "int8", "int4", "int2"}
	case batch.KindList, batch.KindMap, batch.KindStruct:
		exact, fitting = "jsonb", []string{"jsonb", "json"}
	}
	return exact, fitting
}

// exactType is the type of a column that tidemark creates.
func exactType(t batch.Type) string {
	if t.IsList() && !t.Item().IsNested() {
		return exactType(t.Item()) + "[]"
	}
	exact, _ := serverTypes(t)
	return exact
}

func (c *column) isJSON() bool { return !c.IsArray && (c.Kind == "json" || c.Kind == "jsonb") }

// element returns the type of what the column's Kind would hold: its arrays' items, or else its values.
func (c *column) element(t batch.Type) batch.Type {
	if c.IsArray {
		return t.Item()
	}
	return t
}

// takes refuses lists of lists for an array, whose dimensions cannot be ragged.
func (c *column) takes(t batch.Type) bool {
	_, fitting := serverTypes(c.element(t))
	return (!c.IsArray || t.IsList() && !t.Item().IsList()) && slices.Contains(fitting, c.Kind)
}

// digits returns the precision and scale of a numeric that has them. Either may be the larger, and the scale negative.
func (c *column) digits() (precision, scale int, bounded bool) {
	const header, scaleSign = 4, 1 << 10
	packed := c.Modifier - header
	return packed >> 16, (packed&(2*scaleSign-1) ^ scaleSign) - scaleSign, c.Kind == "numeric" && packed >= 0
}

// mapElements applies an expression to a value of the column, or to each item if that is an array.
func (c *column) mapElements(value, format string) string {
	if !c.IsArray {
		return fmt.Sprintf(format, value)
	}
	return fmt.Sprintf("CASE WHEN %[1]s IS NOT NULL THEN ARRAY(SELECT %[2]s FROM unnest(%[1]s) WITH ORDINALITY items(item, place) ORDER BY place) END",
		value, fmt.Sprintf(format, "item"))
}
