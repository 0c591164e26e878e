package encode

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/decimal"
)

// This file spells values as Java's toString does, which is what Flink's print connector shows.

// inserted marks a row that is new, and any ROW within one.
const inserted = "+I"

func (f *Flink) printEncoder(fields []sqltype.Field) Encoder {
	return Encoder{Extension: "txt", AppendRow: joinFields(f.Prefix+inserted+"[", ", ", "]", spellersOf(fields, printed)...).ofBatch}
}

func printed(t sqltype.Type) speller { return orNull("null", javaString(t)) }

func javaString(t sqltype.Type) speller {
	switch t = asMap(t); t.Kind {
	case sqltype.Row:
		return joinFields(inserted+"[", ", ", "]", spellersOf(t.Fields, printed)...).ofStruct
	case sqltype.Array:
		return joinItems("[", ", ", "]", printed(t.Item()))
	case sqltype.Map:
		return joinEntries(t.Item(), joinFields("", "=", "", spellersOf(t.Fields, printed)...).ofStruct)
	case sqltype.Boolean:
		return func(dst []byte, c *batch.Column, row int) []byte { return c.AppendJSON(dst, row) }
	case sqltype.Decimal:
		return func(dst []byte, c *batch.Column, row int) []byte { return AppendBigDecimal(dst, c.Decimal(row), false) }
	case sqltype.Binary, sqltype.VarBinary:
		return appendByteArray
	case sqltype.Time:
		return ofInt(func(dst []byte, micros int64) []byte {
			return dropZeroSeconds(appendTimeOfDay(dst, micros, digitsInThrees(micros)), micros)
		})
	case sqltype.Timestamp:
		return ofInt(appendLocalDateTime)
	case sqltype.TimestampLTZ:
		return ofInt(func(dst []byte, micros int64) []byte {
			return append(appendISO(dst, micros, digitsInThrees(micros)), 'Z')
		})
	case sqltype.MonthInterval:
		return ofInt(appendPeriod)
	case sqltype.DayInterval:
		return ofInt(appendDuration)
	default:
		return t.Speller(nil)
	}
}

// appendLocalDateTime writes a wall-clock time as Java does: 2024-03-01T13:05, or 2024-03-01T13:05:09.250.
func appendLocalDateTime(dst []byte, micros int64) []byte {
	return dropZeroSeconds(appendISO(dst, micros, digitsInThrees(micros)), micros)
}

func digitsInThrees(micros int64) int {
	switch {
	case micros%1e6 == 0:
		return 0
	case micros%1e3 == 0:
		return 3
	}
	return 6
}

func dropZeroSeconds(dst []byte, micros int64) []byte {
	if micros%60e6 == 0 {
		return dst[:len(dst)-len(":00")]
	}
	return dst
}

func appendByteArray(dst []byte, c *batch.Column, row int) []byte {
	dst = append(dst, '[')
	for i, b := range c.Text(row) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendInt(dst, int64(int8(b)))
	}
	return append(dst, ']')
}

func appendPeriod(dst []byte, months int64) []byte {
	if months == 0 {
		return append(dst, "P0D"...)
	}
	return append(appendInt(append(dst, 'P'), months), 'M')
}

func appendDuration(dst []byte, micros int64) []byte {
	dst = append(dst, "PT"...)
	if hours := micros / 3600e6; hours != 0 {
		dst = append(appendInt(dst, hours), 'H')
	}
	if minutes := micros / 60e6 % 60; minutes != 0 {
		dst = append(appendInt(dst, minutes), 'M')
	}
	if micros%60e6 == 0 && micros != 0 {
		return dst
	}
	return append(appendTrimmed(dst, batch.Decimal{Unscaled: decimal.FromInt64(micros % 60e6), Scale: 6}), 'S')
}
