package kernel

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlJoiningFunctions() []*Entry {
	allText := func(call SQLCall) (Typing, error) {
		return sqlTakes(sqltype.String, 1, slices.Repeat([]sqltype.Type{sqltype.String}, len(call.Args))...)(call)
	}
	someText := takes(batch.String, more{batch.String})
	return []*Entry{
		sqlFunction("CONCAT", "CONCAT(s, ...)", "The texts as one. Null if any is.", allText, someText.gives(batch.String, perRow(func(c *call, row int) { joinArguments(c, row, c.args, "") }))),
		sqlFunction("CONCAT_WS", "CONCAT_WS(separator, s, ...)", "The texts that are not null, with the separator between them.", allText, someText.handles(batch.String, ofParts(func(c *call, row int) {
			if c.args[0].null(row) {
				c.setNull(row)
			} else {
				joinArguments(c, row, c.args[1:], c.args[0].text(row))
			}
		}))),
		textFunction("REPEAT", "REPEAT(s, n)", "The text `n` times.", givesText, eachText(func(dst []byte, c *call, row int) []byte {
			return appendRepeated(dst, c, row, c.args[0].text(row), c.args[1].int(row))
		}), 2, batch.String, batch.Int),
		sqlFunction("ELT", "ELT(n, x, ...)", "The `n`th of some texts or bytes, counting from 1, or null.", eltRule,
			takes(batch.Int, batch.String, more{batch.String}).handles(batch.String, chooseArgument), takes(batch.Int, batch.Bytes, more{batch.Bytes}).handles(batch.Bytes, chooseArgument)),
		sqlFunction("PRINTF", "PRINTF(format, x, ...)",
			"The values laid out as by Java's `Formatter`, with `%s`, `%d`, `%x`, `%o`, `%f`, `%e`, `%g`, `%c`, `%b`, `%n` and `%%`. Null if they do not suit the format: `%f` needs a `DOUBLE` or a `FLOAT`, not a `DECIMAL`.",
			printfRule, takes(batch.String, more{anything}).binds(batch.String, bindPrintf)),
	}
}

func joinArguments(c *call, row int, parts []*Vector, separator string) {
	room, before := c.room(), ""
	for _, part := range parts {
		if part.null(row) {
			continue
		}
		text := part.text(row)
		if room -= len(before) + len(text); room < 0 {
			c.overspend(row)
			return
		}
		c.out.Bytes, before = append(append(c.out.Bytes, before...), text...), separator
	}
	c.out.AppendString("")
}

// appendRepeated fails the row if the budget cannot hold the result.
func appendRepeated(dst []byte, c *call, row int, text string, times int64) []byte {
	size := len(text) * int(min(max(times, 0), budgetBytes+1))
	if size == 0 || !c.reserve(row, size) {
		return dst
	}
	start := len(dst)
	for dst = append(slices.Grow(dst, size), text...); len(dst) < start+size; {
		dst = append(dst, dst[start:start+min(len(dst)-start, start+size-len(dst))]...)
	}
	return dst
}

func eltRule(call SQLCall) (Typing, error) {
	if len(call.Args) < 2 {
		return Typing{}, call.mismatch()
	}
	result, _ := sqltype.Common(call.Types()[1:]...)
	each := sqltype.String
	if result.IsBytes() {
		each = sqltype.Bytes
	} else if !result.IsText() {
		result = each
	}
	return Typing{Params: append([]sqltype.Type{sqltype.Of(sqltype.BigInt)}, slices.Repeat([]sqltype.Type{each}, len(call.Args)-1)...), Result: result.WithNotNull(false)}, nil
}

var chooseArgument = ofParts(func(c *call, row int) {
	if n := c.args[0].int(row); c.args[0].null(row) || n < 1 || n >= int64(len(c.args)) {
		c.setNull(row)
	} else {
		c.appendFrom(row, &c.args[n].Column, row&c.args[n].mask)
	}
})
