package expression

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
)

var (
	oneString    = params{batch.String}
	twoStrings   = params{batch.String, batch.String}
	threeStrings = params{batch.String, batch.String, batch.String}
)

func defineText() {
	operators.add("+", twoStrings, batch.String, buildText(func(dst []byte, c *call, row int) []byte {
		first, second := c.args[0].text(row), c.args[1].text(row)
		if !c.affords(len(first) + len(second)) {
			c.overspend(row)
			return dst
		}
		return append(append(dst, first...), second...)
	}))
	operators.add("[:]", params{batch.String, batch.Int, batch.Int}, batch.String, perRow(sliceText))
	operators.addBound("matches", twoStrings, batch.Bool, bindMatches)
	operators.add("contains", twoStrings, batch.Bool, testText(strings.Contains))
	operators.add("startsWith", twoStrings, batch.Bool, testText(strings.HasPrefix))
	operators.add("endsWith", twoStrings, batch.Bool, testText(strings.HasSuffix))
	functions["hasPrefix"], functions["hasSuffix"] = operators["startsWith"], operators["endsWith"]

	functions.add("len", oneString, batch.Int, perRow(func(c *call, row int) {
		c.out.AppendInt(int64(utf8.RuneCountInString(c.args[0].text(row))))
	}))
	functions.add("lower", oneString, batch.String, mapCharacters(unicode.ToLower))
	functions.add("upper", oneString, batch.String, mapCharacters(unicode.ToUpper))
	functions.add("trim", oneString, batch.String, perRow(func(c *call, row int) {
		c.out.AppendString(strings.TrimSpace(c.args[0].text(row)))
	}))
	for name, trim := range map[string]func(string, string) string{"trim": strings.Trim, "trimPrefix": strings.TrimPrefix, "trimSuffix": strings.TrimSuffix} {
		functions.add(name, twoStrings, batch.String, perRow(func(c *call, row int) {
			c.out.AppendString(trim(c.args[0].text(row), c.args[1].text(row)))
		}))
	}
	for name, find := range map[string]func(string, string) int{"indexOf": strings.Index, "lastIndexOf": strings.LastIndex} {
		functions.add(name, twoStrings, batch.Int, perRow(func(c *call, row int) {
			text := c.args[0].text(row)
			at := find(text, c.args[1].text(row))
			if at > 0 {
				at = utf8.RuneCountInString(text[:at])
			}
			c.out.AppendInt(int64(at))
		}))
	}
	functions.add("replace", threeStrings, batch.String, buildText(replace))
	functions.add("split", twoStrings, batch.ListOf(batch.String), split)
	functions.add("split", params{batch.String, batch.String, batch.Int}, batch.ListOf(batch.String), split)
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

func bindMatches(args []node) (kernel, error) {
	if source, ok := args[1].literalText(); ok {
		pattern, err := compilePattern(source)
		if err != nil {
			return nil, err
		}
		return strict(testText(func(text, _ string) bool { return pattern.MatchString(text) })), nil
	}
	return strict(func(c *call) {
		patterns := map[string]*regexp.Regexp{}
		perRow(func(c *call, row int) {
			source := c.args[1].text(row)
			if patterns[source] == nil {
				var err error
				if patterns[source], err = compilePattern(source); err != nil {
					c.fail(row, err)
					return
				}
			}
			c.out.AppendBool(patterns[source].MatchString(c.args[0].text(row)))
		})(c)
	}), nil
}

func compilePattern(source string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%w; write the pattern in RE2 syntax", err)
	}
	return pattern, nil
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
