package kernel

import (
	"errors"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlPositionFunctions() []*Entry {
	const text, number = batch.String, batch.Int
	part := textResult(noLongerThanFirst).orNull()
	locate := eachRow(func(c *call, row int) {
		c.out.AppendInt(nthPosition(c.args[1].text(row), c.args[0].text(row), c.intOr(2, row, 1), 1))
	})
	return []*Entry{
		textFunction("SUBSTRING", "SUBSTRING(s FROM start); SUBSTRING(s FROM start FOR length); SUBSTR(s, start); SUBSTR(s, start, length)",
			"A part of the text. The first character is at 1 or 0, and the last at -1. Null if the length is negative.", part, eachRow(substringOf), 2, text, number, number).alias("SUBSTR"),
		textFunction("LEFT", "LEFT(s, n)", "The first `n` characters.", part, eachRow(func(c *call, row int) {
			c.out.AppendString(firstCharacters(c.args[0].text(row), c.args[1].int(row)))
		}), 2, text, number),
		textFunction("RIGHT", "RIGHT(s, n)", "The last `n` characters.", part, eachRow(func(c *call, row int) {
			last, _ := lastCharacters(c.args[0].text(row), c.args[1].int(row))
			c.out.AppendString(last)
		}), 2, text, number),
		textFunction("POSITION", "POSITION(part IN s); POSITION(part IN s FROM start)", "Where the part first is, counting from 1, or 0.", givesCount, locate, 2, text, text, number),
		textFunction("LOCATE", "LOCATE(part, s); LOCATE(part, s, start)", "The same as `POSITION`.", givesCount, locate, 2, text, text, number),
		textFunction("INSTR", "INSTR(s, part); INSTR(s, part, start); INSTR(s, part, start, n)", "Where the part is for the `n`th time, or 0. A negative start searches backwards.",
			givesCount, eachRow(findOccurrence), 2, text, text, number, number),
		textFunction("OVERLAY", "OVERLAY(s PLACING new FROM start); OVERLAY(s PLACING new FROM start FOR length)",
			"With a part replaced, by default one as long as `new`. A length below 1 replaces all the rest. It counts UTF-16 units.", overlayType, eachText(overlayText), 3, text, text, number, number),
		textFunction("LPAD", "LPAD(s, length, padding)", "Padded at the start, or cut short, to a length in UTF-16 units. Null if that is negative or the padding is empty.",
			paddedType, eachText(padText(true)), 3, text, number, text),
		textFunction("RPAD", "RPAD(s, length, padding)", "The same, padded at the end.", paddedType, eachText(padText(false)), 3, text, number, text),
	}
}

func firstCharacters(text string, count int64) string {
	n := int(min(max(count, 0), int64(len(text))))
	if n == len(text) || allASCII(text[:n]) {
		return text[:n]
	}
	return text[:byteOffset(text, n)]
}

// lastCharacters gives all the text if it has not enough.
func lastCharacters(text string, count int64) (last string, enough bool) {
	from := len(text)
	for ; count > 0 && from > 0; count-- {
		_, width := utf8.DecodeLastRuneInString(text[:from])
		from -= width
	}
	return text[from:], count <= 0
}

func substringOf(c *call, row int) {
	text, start, length := c.args[0].text(row), c.args[1].int(row), c.intOr(2, row, math.MaxInt64)
	if length < 0 {
		c.setNull(row)
		return
	}
	if start >= 0 {
		text = text[len(firstCharacters(text, start-1)):]
	} else if last, enough := lastCharacters(text, -max(start, -math.MaxInt64)); enough {
		text = last
	} else {
		text = ""
	}
	c.out.AppendString(firstCharacters(text, length))
}

// nthPosition counts occurrences that overlap. An empty part is at 1, wherever the search starts.
func nthPosition(text, part string, start, n int64) int64 {
	if part == "" {
		return 1
	}
	for from := len(firstCharacters(text, max(start, 1)-1)); ; from++ {
		skipped := strings.Index(text[from:], part)
		if skipped < 0 {
			return 0
		}
		if from, n = from+skipped, n-1; n == 0 {
			return int64(characterCount(text[:from])) + 1
		}
	}
}

// nthLastPosition passes over some characters at the end first.
func nthLastPosition(text, part string, skipped, n int64) int64 {
	if part == "" {
		return int64(characterCount(text)) + 1
	}
	last, _ := lastCharacters(text, skipped)
	for to := len(text) - len(last); ; {
		at := strings.LastIndex(text[:to], part)
		if at < 0 {
			return 0
		}
		if to, n = at+len(part)-1, n-1; n == 0 {
			return int64(characterCount(text[:at])) + 1
		}
	}
}

var errNoOccurrence = errors.New("occurrences count from 1; give a positive number")

func findOccurrence(c *call, row int) {
	switch text, part, start, n := c.args[0].text(row), c.args[1].text(row), c.intOr(2, row, 1), c.intOr(3, row, 1); {
	case n <= 0:
		c.fail(row, errNoOccurrence)
	case start > 0:
		c.out.AppendInt(nthPosition(text, part, start, n))
	case start < 0:
		c.out.AppendInt(nthLastPosition(text, part, -(start + 1), n))
	default:
		c.out.AppendInt(0)
	}
}

func utf16Length(text string) (units int64) {
	if allASCII(text) {
		return int64(len(text))
	}
	for _, char := range text {
		units += int64(utf16.RuneLen(char))
	}
	return units
}

// appendUnits appends a range of a text's UTF-16 units. Half a character becomes ?, as when Java encodes it.
func appendUnits(dst []byte, text string, from, to int64) []byte {
	if allASCII(text) {
		return append(dst, text[min(from, int64(len(text))):min(to, int64(len(text)))]...)
	}
	var at int64
	for _, char := range text {
		end := at + int64(utf16.RuneLen(char))
		if at >= from && end <= to {
			dst = utf8.AppendRune(dst, char)
		} else if max(at, from) < min(end, to) {
			dst = append(dst, '?')
		}
		at = end
	}
	return dst
}

func overlayType(call SQLCall) sqltype.Type {
	t := noLongerThanFirst(call)
	t.Precision = min(t.Precision+call.Args[1].Type.Precision, sqltype.Unlimited)
	return t
}

func overlayText(dst []byte, c *call, row int) []byte {
	text, replacement, start := c.args[0].text(row), c.args[1].text(row), c.args[2].int(row)
	units, length := utf16Length(text), c.intOr(3, row, utf16Length(replacement))
	if start <= 0 || start > units {
		return append(dst, text...)
	}
	if dst = append(appendUnits(dst, text, 0, start-1), replacement...); length > 0 && length <= units-start {
		dst = appendUnits(dst, text, start-1+length, units)
	}
	return dst
}

func paddedType(call SQLCall) sqltype.Type {
	length, known := call.Args[1].argument().int()
	padding, _ := call.Args[2].argument().text()
	return sqltype.String.WithNotNull(call.NeverNull() && known && length >= 0 && padding != "")
}

func padText(atStart bool) func(dst []byte, c *call, row int) []byte {
	return func(dst []byte, c *call, row int) []byte {
		text, length, padding := c.args[0].text(row), c.args[1].int(row), c.args[2].text(row)
		if length < 0 || padding == "" {
			c.setNull(row)
			return dst
		}
		missing, each := max(length-utf16Length(text), 0), utf16Length(padding)
		if !atStart {
			dst = appendUnits(dst, text, 0, length)
		}
		if dst = appendUnits(appendRepeated(dst, c, row, padding, missing/each), padding, 0, missing%each); atStart {
			dst = appendUnits(dst, text, 0, length)
		}
		return dst
	}
}
