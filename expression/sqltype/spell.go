package sqltype

import (
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// Speller appends a row of a column as text.
type Speller func(dst []byte, column *batch.Column, row int) []byte

// Speller returns how CAST to STRING spells the type, with a TIMESTAMP_LTZ as it reads in the zone. A null is NULL.
func (t Type) Speller(zone *time.Location) Speller {
	spell := t.valueSpeller(zone)
	return func(dst []byte, c *batch.Column, row int) []byte {
		if c.IsNull(row) {
			return append(dst, "NULL"...)
		}
		return spell(dst, c, row)
	}
}

func (t Type) valueSpeller(zone *time.Location) Speller {
	switch t.Kind {
	case Boolean:
		return func(dst []byte, c *batch.Column, row int) []byte {
			if c.Ints[row] != 0 {
				return append(dst, "TRUE"...)
			}
			return append(dst, "FALSE"...)
		}
	case Decimal:
		return func(dst []byte, c *batch.Column, row int) []byte { return c.Decimal(row).Append(dst) }
	case Float:
		return func(dst []byte, c *batch.Column, row int) []byte { return AppendFloat(dst, c.Floats[row]) }
	case Double:
		return func(dst []byte, c *batch.Column, row int) []byte { return AppendDouble(dst, c.Floats[row]) }
	case Char, VarChar:
		return func(dst []byte, c *batch.Column, row int) []byte { return append(dst, c.Text(row)...) }
	case Binary, VarBinary:
		return func(dst []byte, c *batch.Column, row int) []byte { return AppendUTF8(dst, c.Text(row)) }
	case Date:
		return intSpeller(eventtime.AppendDate)
	case Time:
		return intSpeller(AppendTime)
	case Timestamp:
		return intSpeller(func(dst []byte, micros int64) []byte { return AppendTimestamp(dst, micros, t.Precision) })
	case TimestampLTZ:
		return intSpeller(func(dst []byte, micros int64) []byte {
			_, ahead := time.UnixMicro(micros).In(zone).Zone()
			return AppendTimestamp(dst, micros+int64(ahead)*1e6, t.Precision)
		})
	case MonthInterval:
		return intSpeller(appendMonths)
	case DayInterval:
		return intSpeller(appendDays)
	case Array:
		return itemSpeller('[', ']', t.Item().Speller(zone))
	case Map:
		return itemSpeller('{', '}', fieldSpeller("", "=", "", zone, t.Fields))
	case Multiset:
		return MapOf(t.Item(), Of(Int)).valueSpeller(zone)
	case Row:
		return fieldSpeller("(", ", ", ")", zone, t.Fields)
	default:
		return intSpeller(func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) })
	}
}

func intSpeller(spell func([]byte, int64) []byte) Speller {
	return func(dst []byte, c *batch.Column, row int) []byte { return spell(dst, c.Ints[row]) }
}

func itemSpeller(open, end byte, spell Speller) Speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		dst = append(dst, open)
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			if item > c.Offsets[row] {
				dst = append(dst, ", "...)
			}
			dst = spell(dst, c.Items, int(item))
		}
		return append(dst, end)
	}
}

func fieldSpeller(open, between, end string, zone *time.Location, fields []Field) Speller {
	spellers := make([]Speller, len(fields))
	for i, field := range fields {
		spellers[i] = field.Type.Speller(zone)
	}
	return func(dst []byte, c *batch.Column, row int) []byte {
		dst = append(dst, open...)
		for i, spell := range spellers {
			if i > 0 {
				dst = append(dst, between...)
			}
			dst = spell(dst, &c.Fields[i], row)
		}
		return append(dst, end...)
	}
}

// AppendUTF8 writes bytes as text, with U+FFFD for each sequence that is broken or cut short.
func AppendUTF8(dst, encoded []byte) []byte {
	if utf8.Valid(encoded) {
		return append(dst, encoded...)
	}
	for len(encoded) > 0 {
		char, width := utf8.DecodeRune(encoded)
		for char == utf8.RuneError && width < len(encoded) && !utf8.FullRune(encoded[:width+1]) {
			width++
		}
		dst, encoded = utf8.AppendRune(dst, char), encoded[width:]
	}
	return dst
}

const microsInDay = 24 * 60 * 60 * 1e6

// AppendTime writes microseconds since midnight as 13:05:09. Flink's TIME shows no fraction.
func AppendTime(dst []byte, micros int64) []byte {
	seconds := micros / 1e6
	dst = append(appendTwoDigits(dst, seconds/3600), ':')
	dst = append(appendTwoDigits(dst, seconds/60%60), ':')
	return appendTwoDigits(dst, seconds%60)
}

// AppendTimestamp writes a wall-clock time as 2024-03-01 13:05:09.250, with at least this many digits after the point.
func AppendTimestamp(dst []byte, micros int64, digits int) []byte {
	days, rest := micros/microsInDay, micros%microsInDay
	if rest < 0 {
		days, rest = days-1, rest+microsInDay
	}
	return appendFraction(AppendTime(append(eventtime.AppendDate(dst, days), ' '), rest), rest%1e6, digits)
}

func appendFraction(dst []byte, micros int64, digits int) []byte {
	nanos := micros * 1000
	if nanos != 0 || digits > 0 {
		dst = append(dst, '.')
	}
	for ; nanos != 0 || digits > 0; nanos, digits = nanos%1e8*10, digits-1 {
		dst = append(dst, byte('0'+nanos/1e8))
	}
	return dst
}

func appendTwoDigits(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendSign(dst []byte, n int64) (signed []byte, size uint64) {
	if n < 0 {
		return append(dst, '-'), uint64(-n)
	}
	return append(dst, '+'), uint64(n)
}

func appendMonths(dst []byte, months int64) []byte {
	dst, size := appendSign(dst, months)
	return appendTwoDigits(append(strconv.AppendUint(dst, size/12, 10), '-'), int64(size%12))
}

func appendDays(dst []byte, micros int64) []byte {
	dst, size := appendSign(dst, micros)
	rest := int64(size % microsInDay)
	return appendFraction(AppendTime(append(strconv.AppendUint(dst, size/microsInDay, 10), ' '), rest), rest%1e6, 3)
}
