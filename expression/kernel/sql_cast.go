package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errNotOfTypeNull = errors.New("only a null has the type NULL; name the type that the value has")

// CheckSQLCast says why CAST does not convert between two types, and what does, or returns nil.
func CheckSQLCast(from, to sqltype.Type) error {
	if sqlConverter(from, to, time.UTC) != nil {
		return nil
	}
	remedy := "convert it by way of a STRING"
	switch {
	case from.IsNumber() && to.IsTime():
		remedy = "make a time of seconds or milliseconds with TO_TIMESTAMP_LTZ(n, 0) or TO_TIMESTAMP_LTZ(n, 3)"
	case from.IsTime() && to.IsNumber():
		remedy = "count its seconds since 1970 with UNIX_TIMESTAMP(CAST(t AS STRING)), or take a part with EXTRACT"
	case from.IsInterval(), to.IsInterval():
		remedy = "count the units between two times with TIMESTAMPDIFF, or make an interval with n * INTERVAL '1' SECOND"
	case from.IsText() && to.IsNested():
		remedy = "read the text with SPLIT, STR_TO_MAP or JSON_VALUE"
	case from.IsNested(), to.IsNested():
		remedy = "give a type of the same shape, or build the value from its parts"
	}
	return fmt.Errorf("there is no CAST from %s to %s; %s", from.Name(), to.Name(), remedy)
}

// sqlCast makes a kernel that leaves null arguments to strict.
func sqlCast(from, to sqltype.Type, zone *time.Location) (kernel, error) {
	convert := sqlConverter(from, to, zone)
	if convert == nil {
		return nil, CheckSQLCast(from, to)
	}
	if run := castOfColumns(from, to); run != nil {
		return run, nil
	}
	// A short value can grow a long way by padding, and a nested one has any number of those.
	if to.Holds(sqltype.Char) || to.Holds(sqltype.Binary) {
		return perRow(func(c *call, row int) {
			if value := c.args[0]; c.reserve(row, paddingBound(to, &value.Column, row&value.mask)) {
				c.check(row, convert(&c.out, &value.Column, row&value.mask))
			}
		}), nil
	}
	return perRow(func(c *call, row int) { c.check(row, convert(&c.out, &c.args[0].Column, row&c.args[0].mask)) }), nil
}

func isPadded(t sqltype.Type) bool { return t.Kind == sqltype.Char || t.Kind == sqltype.Binary }

// paddingBound returns the most bytes that a value gains when it is cast to a type.
func paddingBound(to sqltype.Type, in *batch.Column, row int) (total int) {
	switch {
	case in.IsNull(row):
	case isPadded(to):
		return to.Precision
	case to.Kind == sqltype.Row:
		for i, field := range to.Fields {
			total += paddingBound(field.Type, &in.Fields[i], row)
		}
	case to.IsNested():
		item := itemType(to)
		for at := in.Offsets[row]; at < in.Offsets[row+1]; at++ {
			total += paddingBound(item, in.Items, int(at))
		}
	}
	return total
}

// itemType returns the type of what a column of arrays, maps or multisets has in its Items.
func itemType(t sqltype.Type) sqltype.Type {
	if t.Kind == sqltype.Array {
		return t.Item()
	}
	value := sqltype.Of(sqltype.Int)
	if t.Kind == sqltype.Map {
		value = t.Value()
	}
	return sqltype.RowOf(sqltype.Field{Name: "key", Type: t.Item()}, sqltype.Field{Name: "value", Type: value})
}

// sqlConverter returns nil if there is no such cast.
func sqlConverter(from, to sqltype.Type, zone *time.Location) converter {
	switch {
	case from.Same(to):
		return copyValue
	case from.Kind == sqltype.Null:
		return func(_, _ *batch.Column, _ int) error { return errNotOfTypeNull }
	case to.IsText():
		return spelling(from.Speller(zone), to)
	case to.IsBytes() && (from.IsBytes() || from.IsText()):
		return spelling(sqltype.String.Speller(zone), to)
	case to.IsTime():
		return timeCaster(from, to, zone)
	case from.IsText():
		return textCaster(to)
	case !to.IsNested():
		return numberCaster(from, to)
	case from.Kind != to.Kind || len(from.Fields) != len(to.Fields):
		return nil
	case to.Kind != sqltype.Row:
		return itemConverter(sqlConverter(itemType(from), itemType(to), zone))
	}
	sources, converters := make([]int, len(to.Fields)), make([]converter, len(to.Fields))
	for i, field := range to.Fields {
		sources[i], converters[i] = i, sqlConverter(from.Fields[i].Type, field.Type, zone)
	}
	if slices.ContainsFunc(converters, func(convert converter) bool { return convert == nil }) {
		return nil
	}
	return convertFields(sources, converters)
}

// spelling writes a value, and cuts or pads it to the length of a type of text or bytes.
func spelling(spell sqltype.Speller, to sqltype.Type) converter {
	return func(out, in *batch.Column, row int) error {
		start := len(out.Bytes)
		out.Bytes = spell(out.Bytes, in, row)
		if text := view(out.Bytes[start:]); len(text) > to.Precision || isPadded(to) {
			kept, missing, pad := min(len(text), to.Precision), to.Precision-len(text), "\x00"
			if to.IsText() {
				kept, missing, pad = byteOffset(text, to.Precision), to.Precision-utf8.RuneCountInString(text), " "
			}
			if out.Bytes = out.Bytes[:start+kept]; missing > 0 && isPadded(to) {
				out.Bytes = append(out.Bytes, strings.Repeat(pad, missing)...)
			}
		}
		out.AppendText(nil)
		return nil
	}
}
