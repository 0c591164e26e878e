package kernel

import (
	"errors"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/javaregex"
)

func sqlPatternFunctions() []*Entry {
	const text = batch.String
	countOrNull := maybeNull(sqltype.Of(sqltype.Int))
	return []*Entry{
		textFunction("LIKE", "s LIKE pattern; s LIKE pattern ESCAPE character",
			"Whether all the text fits a pattern, in which `%` is any text and `_` any one character. Without `ESCAPE`, a backslash escapes, unless the pattern is a constant with no `_`.",
			givesTruth, bindEscaped(compileLike), 2, text, text, text).escapingWithBackslash(),
		textFunction("SIMILAR_TO", "s SIMILAR TO pattern; s SIMILAR TO pattern ESCAPE character",
			"The same, for a pattern that may also have `\\|`, `*`, `+`, `?`, `{n,m}`, `.`, round brackets, and classes such as `[a-z]` or `[[:DIGIT:]]`.",
			givesTruth, bindEscaped(compileSimilar), 2, text, text, text),
		textFunction("REGEXP", "REGEXP(s, pattern)",
			"Whether a [regular expression](#regular-expressions) is found in the text. A pattern that is empty or not valid gives false here; one that is not valid gives null in the functions below.",
			givesTruth, preparing(compileJavaPattern, containsMatch), 2, text, text),
		textFunction("REGEXP_EXTRACT", "REGEXP_EXTRACT(s, pattern); REGEXP_EXTRACT(s, pattern, group)", "The first match, or a group of it, or null.",
			textOrNull, searching(appendFirstMatch), 2, text, text, batch.Int),
		textFunction("REGEXP_EXTRACT_ALL", "REGEXP_EXTRACT_ALL(s, pattern); REGEXP_EXTRACT_ALL(s, pattern, group)", "An array with a group of every match: by default the first, and for 0 the whole match.",
			maybeNull(sqltype.ArrayOf(sqltype.String)), searching(appendEveryMatch), 2, text, text, batch.Int),
		textFunction("REGEXP_SUBSTR", "REGEXP_SUBSTR(s, pattern)", "The first match, or null.", textOrNull, searching(appendFirstMatch), 2, text, text),
		textFunction("REGEXP_INSTR", "REGEXP_INSTR(s, pattern)", "Where the first match is, counting UTF-16 units from 1, or 0.", countOrNull, searching(appendMatchPosition), 2, text, text),
		textFunction("REGEXP_COUNT", "REGEXP_COUNT(s, pattern)", "The number of matches.", countOrNull, searching(countMatches), 2, text, text),
		textFunction("REGEXP_REPLACE", "REGEXP_REPLACE(s, pattern, new)", "With every match replaced. `new` is taken as it is, so `$1` does not stand for a group.",
			replacedType, searching(replaceEveryMatch), 3, text, text, text),
	}
}

// compileJavaPattern gives nil for a pattern that is not valid, which Flink does not take as an error.
func compileJavaPattern(source string) (*javaregex.Pattern, error) {
	pattern, err := javaregex.Compile(source)
	if errors.Is(err, javaregex.ErrSyntax) {
		return nil, nil
	}
	return pattern, err
}

// search ends any earlier search of the call.
func (c *call) search(pattern *javaregex.Pattern, text string) *javaregex.Matcher {
	if c.matcher == nil {
		c.matcher = new(javaregex.Matcher)
	}
	c.matcher.Reset(pattern, text)
	return c.matcher
}

// searching binds a step that searches the first argument for the second. It reports whether it has appended a value.
func searching(step func(c *call, row int, m *javaregex.Matcher, groups int64) bool) binder {
	return preparing(compileJavaPattern, func(c *call, row int, pattern *javaregex.Pattern) {
		if pattern == nil {
			c.setNull(row)
			return
		}
		m := c.search(pattern, c.args[0].text(row))
		if appended := step(c, row, m, int64(pattern.Groups())); c.check(row, m.Err()) && !appended {
			c.setNull(row)
		}
	})
}

func appendWhetherFound(c *call, row int, pattern *javaregex.Pattern) {
	m := c.search(pattern, c.args[0].text(row))
	if found := m.Find(); c.check(row, m.Err()) {
		c.out.AppendBool(found)
	}
}

func containsMatch(c *call, row int, pattern *javaregex.Pattern) {
	if pattern == nil || c.args[1].text(row) == "" {
		c.out.AppendBool(false)
	} else {
		appendWhetherFound(c, row, pattern)
	}
}

func appendFirstMatch(c *call, row int, m *javaregex.Matcher, groups int64) bool {
	group := c.intOr(2, row, 0)
	if group < 0 || group > groups || !m.Find() {
		return false
	}
	text, matched := m.Group(int(group))
	c.out.AppendString(text)
	return matched
}

func appendEveryMatch(c *call, row int, m *javaregex.Matcher, groups int64) bool {
	group := c.intOr(2, row, 1)
	if group < 0 || group > groups {
		return false
	}
	for m.Find() {
		if text, matched := m.Group(int(group)); matched {
			c.out.OpenItems().AppendString(text)
		} else {
			c.out.OpenItems().AppendNull()
		}
		if !c.reserve(row, 0) {
			return false
		}
	}
	c.out.EndList()
	return true
}

func appendMatchPosition(c *call, row int, m *javaregex.Matcher, _ int64) bool {
	var position int64
	if m.Find() {
		from, _ := m.Span()
		position = utf16Length(c.args[0].text(row)[:from]) + 1
	}
	if m.Err() == nil {
		c.out.AppendInt(position)
	}
	return true
}

func countMatches(c *call, _ int, m *javaregex.Matcher, _ int64) bool {
	var count int64
	for m.Find() {
		count++
	}
	if m.Err() == nil {
		c.out.AppendInt(count)
	}
	return true
}

func replacedType(call SQLCall) sqltype.Type {
	source, known := call.Args[1].argument().text()
	_, err := javaregex.Compile(source)
	return sqltype.String.WithNotNull(call.NeverNull() && known && err == nil)
}

func replaceEveryMatch(c *call, row int, m *javaregex.Matcher, _ int64) bool {
	text, replacement, copied := c.args[0].text(row), c.args[2].text(row), 0
	for m.Find() {
		if !c.reserve(row, len(replacement)) {
			return false
		}
		from, to := m.Span()
		c.out.Bytes, copied = append(append(c.out.Bytes, text[copied:from]...), replacement...), to
	}
	c.out.AppendString(text[copied:])
	return true
}
