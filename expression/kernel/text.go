package kernel

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
)

var (
	oneString    = takes(batch.String)
	twoStrings   = takes(batch.String, batch.String)
	threeStrings = takes(batch.String, batch.String, batch.String)
	stringList   = batch.ListOf(batch.String)
)

func textOperators() []*Entry {
	return []*Entry{
		operation("contains", "a contains b", "Whether a string has a part, a list an item, or a map a key.",
			twoStrings.gives(batch.Bool, testText(strings.Contains))).or(searches(1, 0)...),
		operation("startsWith", "s startsWith prefix", "Whether a string starts so.", twoStrings.gives(batch.Bool, testText(strings.HasPrefix))),
		operation("endsWith", "s endsWith suffix", "Whether a string ends so.", twoStrings.gives(batch.Bool, testText(strings.HasSuffix))),
		operation("matches", "s matches pattern", "Whether an RE2 pattern is found anywhere in a string.", twoStrings.binds(batch.Bool, withPattern(matches))),
	}
}

func textFunctions() []*Entry {
	trimming := func(trim func(string, string) string) signature {
		return twoStrings.gives(batch.String, perRow(func(c *call, row int) { c.out.AppendString(trim(c.args[0].text(row), c.args[1].text(row))) }))
	}
	return []*Entry{
		function("len", "len(x)", "The characters of a string, the bytes of bytes, or the items of a list or a map.",
			oneString.gives(batch.Int, perRow(func(c *call, row int) { c.out.AppendInt(int64(utf8.RuneCountInString(c.args[0].text(row)))) })),
			takes(batch.Bytes).gives(batch.Int, length), takes(listT).gives(batch.Int, length), takes(mapKV).gives(batch.Int, length)),
		function("lower", "lower(s)", "In lower case.", oneString.gives(batch.String, mapCharacters(unicode.ToLower))),
		function("upper", "upper(s)", "In upper case.", oneString.gives(batch.String, mapCharacters(unicode.ToUpper))),
		function("trim", "trim(s); trim(s, characters)", "Without spaces, or those characters, at either end.",
			oneString.gives(batch.String, perRow(func(c *call, row int) { c.out.AppendString(strings.TrimSpace(c.args[0].text(row))) })), trimming(strings.Trim)),
		function("trimPrefix", "trimPrefix(s, prefix)", "Without that start, if it has it.", trimming(strings.TrimPrefix)),
		function("trimSuffix", "trimSuffix(s, suffix)", "Without that end, if it has it.", trimming(strings.TrimSuffix)),
		function("hasPrefix", "hasPrefix(s, prefix)", "The same as `startsWith`.", twoStrings.gives(batch.Bool, testText(strings.HasPrefix))),
		function("hasSuffix", "hasSuffix(s, suffix)", "The same as `endsWith`.", twoStrings.gives(batch.Bool, testText(strings.HasSuffix))),
		function("indexOf", "indexOf(s, part)", "How many characters come before the first such part, or -1.", twoStrings.gives(batch.Int, findText(strings.Index))),
		function("lastIndexOf", "lastIndexOf(s, part)", "The same for the last.", twoStrings.gives(batch.Int, findText(strings.LastIndex))),
		function("replace", "replace(s, old, new)", "With every `old` replaced.", threeStrings.gives(batch.String, buildText(replace))),
		function("split", "split(s, separator); split(s, separator, most)", "A list of the parts between separators.",
			twoStrings.gives(stringList, split), takes(batch.String, batch.String, batch.Int).gives(stringList, split)),
		function("join", "join(list, separator)", "A list's strings as one, without its null items.", takes(stringList, batch.String).gives(batch.String, buildText(join))),
	}
}

var joinTwo = buildText(func(dst []byte, c *call, row int) []byte {
	first, second := c.args[0].text(row), c.args[1].text(row)
	if len(c.out.Bytes)+len(first)+len(second) > budgetBytes-c.budget.spent {
		c.overspend(row)
		return dst
	}
	return append(append(dst, first...), second...)
})

func findText(find func(text, part string) int) kernel {
	return perRow(func(c *call, row int) {
		text := c.args[0].text(row)
		at := find(text, c.args[1].text(row))
		if at > 0 {
			at = utf8.RuneCountInString(text[:at])
		}
		c.out.AppendInt(int64(at))
	})
}

// join writes a third argument, if there is one, for each null item.
func join(dst []byte, c *call, row int) []byte {
	list, separator := c.args[0], ""
	for at, to := list.items(row); at < to && c.reserve(row, len(dst)); at++ {
		if !list.Items.IsNull(at) {
			dst = append(append(dst, separator...), list.Items.Text(at)...)
			separator = c.args[1].text(row)
		} else if len(c.args) > 2 {
			dst = append(append(dst, separator...), c.args[2].text(row)...)
			separator = c.args[1].text(row)
		}
	}
	return dst
}

func sliceBytes(c *call, row int) {
	value := c.args[0].text(row)
	from, to := sliceBounds(c, row, len(value))
	c.out.AppendString(value[from:to])
}

// buildText makes a kernel of a function that appends one row's text to an empty buffer, or fails the row.
func buildText(build func(dst []byte, c *call, row int) []byte) kernel {
	return func(c *call) {
		var text []byte
		perRow(func(c *call, row int) {
			if text = build(text[:0], c, row); !c.isNull(row) {
				c.out.AppendText(text)
			}
		})(c)
	}
}

func testText(test func(text, part string) bool) kernel {
	return perRow(func(c *call, row int) { c.out.AppendBool(test(c.args[0].text(row), c.args[1].text(row))) })
}

func mapCharacters(convert func(rune) rune) kernel {
	return buildText(func(dst []byte, c *call, row int) []byte {
		for _, char := range c.args[0].text(row) {
			dst = utf8.AppendRune(dst, convert(char))
		}
		return dst
	})
}

func sliceText(c *call, row int) {
	text := c.args[0].text(row)
	length := utf8.RuneCountInString(text)
	from, to := sliceBounds(c, row, length)
	if length != len(text) {
		from, to = byteOffset(text, from), byteOffset(text, to)
	}
	c.out.AppendString(text[from:to])
}

// sliceBounds counts negative positions from the end, and keeps both within length.
func sliceBounds(c *call, row, length int) (from, to int) {
	clamp := func(position int64) int {
		if position < 0 {
			position += int64(length)
		}
		return int(min(max(position, 0), int64(length)))
	}
	from, to = clamp(c.args[1].int(row)), clamp(c.args[2].int(row))
	return min(from, to), to
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}

func replace(dst []byte, c *call, row int) []byte {
	text, old, replacement := c.args[0].text(row), c.args[1].text(row), c.args[2].text(row)
	if growth := len(replacement) - len(old); growth > 0 && !c.affords(len(text)+growth*(len(text)+1)) && !c.affords(len(text)+growth*strings.Count(text, old)) {
		c.overspend(row)
		return dst
	}
	if old == "" {
		return append(dst, strings.ReplaceAll(text, old, replacement)...)
	}
	for {
		before, after, found := strings.Cut(text, old)
		if dst = append(dst, before...); !found {
			return dst
		}
		dst, text = append(dst, replacement...), after
	}
}

func split(c *call) {
	parts := batch.Column{Type: batch.String}
	perRow(func(c *call, row int) {
		text, separator := c.args[0].text(row), c.args[1].text(row)
		limit := int64(-1)
		if len(c.args) > 2 {
			limit = c.args[2].int(row)
		}
		parts.Truncate(0)
		used := 0
		for part := range strings.SplitSeq(text, separator) {
			if limit == 0 {
				break
			}
			if limit--; limit == 0 {
				part = text[used:]
			}
			parts.AppendString(part)
			used += len(part) + len(separator)
		}
		c.out.AppendList(&parts)
	})(c)
}
