package kernel

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/javaregex"
)

func sqlSplittingFunctions() []*Entry {
	const text = batch.String
	textMap, whole := sqltype.MapOf(sqltype.String, sqltype.String), sqltype.Of(sqltype.BigInt)
	return []*Entry{
		textFunction("SPLIT", "SPLIT(s, separator)", "An array of the parts between separators, or of the characters if the separator is empty. Empty text has no parts.",
			nullIfAny(sqltype.ArrayOf(sqltype.String)), eachRow(splitIntoArray), 2, text, text),
		sqlFunction("SPLIT_INDEX", "SPLIT_INDEX(s, separator, i)", "One of those parts, counting from 0, or null. The separator may be a character's code. An empty one stands for any white space.",
			func(call SQLCall) (Typing, error) {
				separator := sqltype.String
				if len(call.Args) > 1 && call.Args[1].Type.IsInteger() {
					separator = whole
				}
				typing, err := sqlTakes(sqltype.String, 3, sqltype.String, separator, whole)(call)
				typing.Result.NotNull = false
				return typing, err
			},
			takes(text, text, batch.Int).gives(text, perRow(func(c *call, row int) { appendNthPart(c, row, c.args[1].text(row)) })),
			takes(text, batch.Int, batch.Int).gives(text, perRow(func(c *call, row int) {
				if code := c.args[1].int(row); code < 1 || code > unicode.MaxLatin1 {
					c.setNull(row)
				} else {
					appendNthPart(c, row, string(rune(code)))
				}
			}))),
		textFunction("STR_TO_MAP", "STR_TO_MAP(s); STR_TO_MAP(s, between_entries, after_key)",
			"A map of text such as `a=1,b=2`. The separators are regular expressions. A key alone has a null value, and the last of a repeated key wins.",
			maybeNull(textMap), bindTextToMap, 1, text, text, text),
	}
}

func splitIntoArray(c *call, row int) {
	if text := c.args[0].text(row); text != "" {
		for part := range strings.SplitSeq(text, c.args[1].text(row)) {
			if c.out.OpenItems().AppendString(part); !c.reserve(row, 0) {
				return
			}
		}
	}
	c.out.EndList()
}

// isJavaSpace is Character.isWhitespace, which leaves out the spaces that do not break a line.
func isJavaSpace(char rune) bool {
	return char >= 0x1c && char <= 0x1f || unicode.IsSpace(char) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", char)
}

func appendNthPart(c *call, row int, separator string) {
	text, index := c.args[0].text(row), c.args[2].int(row)
	for more := text != "" && index >= 0; more; index-- {
		var part string
		if separator != "" {
			part, text, more = strings.Cut(text, separator)
		} else if at := strings.IndexFunc(text, isJavaSpace); at >= 0 {
			_, width := utf8.DecodeRuneInString(text[at:])
			part, text = text[:at], text[at+width:]
		} else {
			part, more = text, false
		}
		if index == 0 {
			c.out.AppendString(part)
			return
		}
	}
	c.setNull(row)
}

type textEntry struct {
	key, value string
	hasValue   bool
}

func bindTextToMap(args []Argument) (kernel, error) {
	usual, constants := [...]string{",", "="}, map[string]*javaregex.Pattern{}
	for i, source := range usual {
		if i+1 < len(args) {
			source, _ = args[i+1].text()
		}
		var err error
		if constants[source], err = javaregex.Compile(source); err != nil {
			return nil, err
		}
	}
	return strict(func(c *call) {
		compile := remembering(javaregex.Compile)
		var entries []textEntry
		perRow(func(c *call, row int) {
			var separators [len(usual)]*javaregex.Pattern
			var err error
			for i := range separators {
				source := c.textOr(i+1, row, usual[i])
				if separators[i] = constants[source]; separators[i] == nil && err == nil {
					separators[i], err = compile(source)
				}
			}
			if c.check(row, err) {
				entries = splitEntries(entries[:0], c, row, separators[0], separators[1])
				appendTextMap(&c.out, entries)
			}
		})(c)
	}), nil
}

// nextSeparator passes over an empty match at the start, as Java's split does.
func nextSeparator(m *javaregex.Matcher) (from, to int, found bool) {
	for to == 0 {
		if !m.Find() {
			return 0, 0, false
		}
		from, to = m.Span()
	}
	return from, to, true
}

func splitEntries(entries []textEntry, c *call, row int, betweenEntries, afterKey *javaregex.Pattern) []textEntry {
	const eachEntry = 64
	text, start := c.args[0].text(row), 0
	m := c.search(betweenEntries, text)
	for from, to, found := nextSeparator(m); found; from, to, found = nextSeparator(m) {
		if entries, start = append(entries, textEntry{key: text[start:from]}), to; !c.reserve(row, eachEntry*len(entries)) {
			return nil
		}
	}
	c.check(row, m.Err())
	for entries = append(entries, textEntry{key: text[start:]}); len(entries) > 0 && entries[len(entries)-1].key == ""; {
		entries = entries[:len(entries)-1]
	}
	for i, entry := range entries {
		if from, to, found := nextSeparator(c.search(afterKey, entry.key)); found {
			entries[i] = textEntry{entry.key[:from], entry.key[to:], true}
		}
		c.check(row, m.Err())
	}
	return entries
}

func appendTextMap(out *batch.Column, entries []textEntry) {
	slices.SortStableFunc(entries, func(a, b textEntry) int { return strings.Compare(a.key, b.key) })
	for i, entry := range entries {
		if i+1 < len(entries) && entries[i+1].key == entry.key {
			continue
		}
		fields := out.OpenItems().OpenFields()
		if fields[keyField].AppendString(entry.key); entry.hasValue {
			fields[valueField].AppendString(entry.value)
		} else {
			fields[valueField].AppendNull()
		}
		out.Items.EndStruct()
	}
	out.EndList()
}
