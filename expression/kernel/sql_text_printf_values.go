package kernel

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// append makes the row null if its value does not suit the conversion.
func (f *printfField) append(dst []byte, c *call, row int, types []sqltype.Type) []byte {
	dst = append(dst, f.before...)
	start, suits := len(dst), true
	switch {
	case !c.reserve(row, len(dst)+max(f.width, f.precision, 0)), f.conversion == 0:
		return dst
	case f.conversion == 'n':
		dst = append(dst, '\n')
	case f.conversion == '%':
		dst = append(dst, '%')
	case f.value >= len(types):
		suits = false
	default:
		value := c.args[1+f.value]
		dst, suits = f.appendValue(dst, types[f.value], &value.Column, row&value.mask)
	}
	if !suits {
		c.setNull(row)
		return dst
	}
	if f.upper {
		dst = append(dst[:start], cases.Upper(language.Und).Bytes(dst[start:])...)
	}
	missing := f.width - int(utf16Length(view(dst[start:])))
	if f.has('-') {
		start = len(dst)
	}
	return insertRepeated(dst, start, ' ', missing)
}

func insertRepeated(dst []byte, at int, b byte, count int) []byte {
	if count <= 0 {
		return dst
	}
	dst = slices.Grow(dst, count)[:len(dst)+count]
	copy(dst[at+count:], dst[at:])
	for i := range count {
		dst[at+i] = b
	}
	return dst
}

// javaIntegerBits has the types that Flink hands over as the Java integers that hold them.
var javaIntegerBits = map[sqltype.Kind]uint{
	sqltype.TinyInt: 8, sqltype.SmallInt: 16, sqltype.Int: 32, sqltype.BigInt: 64, sqltype.Date: 32, sqltype.Time: 32, sqltype.MonthInterval: 32, sqltype.DayInterval: 64,
}

func (f *printfField) appendValue(dst []byte, t sqltype.Type, column *batch.Column, row int) (_ []byte, suits bool) {
	bits := javaIntegerBits[t.Kind]
	var whole int64
	if bits > 0 {
		if whole = column.Ints[row]; t.Kind == sqltype.Time || t.Kind == sqltype.DayInterval {
			whole /= 1000
		}
	}
	start := len(dst)
	switch {
	case f.conversion == 'b':
		dst = strconv.AppendBool(dst, !column.IsNull(row) && (t.Kind != sqltype.Boolean || column.Ints[row] != 0))
	case column.IsNull(row):
		dst = append(dst, "null"...)
	case f.conversion == 's' && bits > 0:
		dst = strconv.AppendInt(dst, whole, 10)
	case f.conversion == 's':
		dst = appendJavaString(dst, t, column, row)
	case f.conversion == 'c':
		return utf8.AppendRune(dst, rune(whole)), bits > 0 && bits < 64 && whole >= 0 && whole <= utf8.MaxRune
	case f.conversion == 'd', f.conversion == 'o', f.conversion == 'x':
		return f.appendWhole(dst, whole, bits), bits > 0
	case t.Kind == sqltype.Float, t.Kind == sqltype.Double:
		return f.appendReal(dst, column.Floats[row]), true
	default:
		return dst, false
	}
	if f.precision >= 0 {
		// This copies text onto itself, or a shorter text.
		dst = appendUnits(dst[:start], view(dst[start:]), 0, int64(f.precision))
	}
	return dst, true
}

func appendJavaString(dst []byte, t sqltype.Type, column *batch.Column, row int) []byte {
	switch {
	case t.Kind == sqltype.Float:
		return sqltype.AppendFloat(dst, column.Floats[row])
	case t.Kind == sqltype.Double:
		return sqltype.AppendDouble(dst, column.Floats[row])
	case !t.IsTimestamp():
		return column.AppendPlain(dst, row)
	}
	// LocalDateTime leaves out seconds that are 0, and has digits after the point in threes.
	switch micros := column.Ints[row]; {
	case micros%60e6 == 0:
		dst = appendISOTimestamp(dst, micros, 0)
		return dst[:len(dst)-len(":00")]
	case micros%1e6 == 0:
		return appendISOTimestamp(dst, micros, 0)
	case micros%1e3 == 0:
		return appendISOTimestamp(dst, micros, 3)
	default:
		return appendISOTimestamp(dst, micros, 6)
	}
}

func appendISOTimestamp(dst []byte, micros int64, digits int) []byte {
	dst = sqltype.AppendTimestamp(dst, micros, digits)
	dst[bytes.LastIndexByte(dst, ' ')] = 'T'
	return dst
}
