package kernel

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/javaregex"
)

// patternTest appends whether a row's text fits a pattern.
type patternTest func(c *call, row int)

const noEscape rune = -1

var errEscapeLength = errors.New("the ESCAPE is not one character; give one, as in ESCAPE '!'")

// escapingWithBackslash gives LIKE the escape that Flink uses when none is written. Its shortcuts for constants use none.
func (e *Entry) escapingWithBackslash() *Entry {
	plain := e.SQL
	e.SQL = func(call SQLCall) (Typing, error) {
		typing, err := plain(call)
		if len(call.Args) == 2 {
			if pattern, known := call.Args[1].argument().text(); !known || strings.Contains(pattern, "_") && strings.Contains(pattern, `\`) {
				typing.Settings = []string{`\`}
			}
		}
		return typing, err
	}
	return e
}

func bindEscaped(compile func(pattern string, escape rune) (patternTest, error)) binder {
	run := func(c *call, row int, test patternTest) { test(c, row) }
	compileWith := func(pattern, escape string) (patternTest, error) {
		char, _ := utf8.DecodeRuneInString(escape)
		if utf8.RuneCountInString(escape) != 1 {
			return nil, errEscapeLength
		}
		return compile(pattern, char)
	}
	return func(args []Argument) (kernel, error) {
		if len(args) == 2 {
			return preparing(func(pattern string) (patternTest, error) { return compile(pattern, noEscape) }, run)(args)
		}
		if escape, known := args[2].text(); known {
			return preparing(func(pattern string) (patternTest, error) { return compileWith(pattern, escape) }, run)(args)
		}
		return strict(perRow(func(c *call, row int) {
			if test, err := compileWith(c.args[1].text(row), c.args[2].text(row)); c.check(row, err) {
				test(c, row)
			}
		})), nil
	}
}

// nextPatternCharacter takes one character, or an escape and the special character after it.
func nextPatternCharacter(pattern string, escape rune, specials string) (char rune, escaped bool, rest string, err error) {
	char, width := utf8.DecodeRuneInString(pattern)
	if rest = pattern[width:]; char != escape {
		return char, false, rest, nil
	}
	if char, width = utf8.DecodeRuneInString(rest); width == 0 || char != escape && !strings.ContainsRune(specials, char) {
		err = fmt.Errorf("in the pattern, the escape %c is not followed by itself or one of %s; double it, or choose another with ESCAPE", escape, specials)
	}
	return char, true, rest[width:], err
}

func compileLike(pattern string, escape rune) (patternTest, error) {
	var regex, piece strings.Builder
	var pieces []string
	hasBlank := false
	for pattern != "" {
		char, escaped, rest, err := nextPatternCharacter(pattern, escape, "%_")
		switch pattern = rest; {
		case err != nil:
			return nil, err
		case char == '%' && !escaped:
			pieces = append(pieces, piece.String())
			piece.Reset()
			regex.WriteString(".*")
		case char == '_' && !escaped:
			hasBlank = true
			regex.WriteString(".")
		default:
			piece.WriteRune(char)
			regex.WriteString(javaregex.Quote(string(char)))
		}
	}
	if hasBlank {
		return matchingWhole(regex.String())
	}
	last := piece.String()
	if pieces == nil {
		return func(c *call, row int) { c.out.AppendBool(c.args[0].text(row) == last) }, nil
	}
	return func(c *call, row int) { c.out.AppendBool(hasPieces(c.args[0].text(row), pieces[0], pieces[1:], last)) }, nil
}

func hasPieces(text, first string, between []string, last string) bool {
	if len(text) < len(first)+len(last) || !strings.HasPrefix(text, first) || !strings.HasSuffix(text, last) {
		return false
	}
	text, found := text[len(first):len(text)-len(last)], true
	for i := 0; found && i < len(between); i++ {
		_, text, found = strings.Cut(text, between[i])
	}
	return found
}

func matchingWhole(regex string) (patternTest, error) {
	pattern, err := javaregex.Compile(`\A(?s:` + regex + `)\z`)
	return func(c *call, row int) { appendWhetherFound(c, row, pattern) }, err
}

var similarClasses = map[string]string{
	"ALPHA": `\p{Alpha}`, "UPPER": `\p{Upper}`, "LOWER": `\p{Lower}`, "DIGIT": `\d`, "SPACE": " ", "WHITESPACE": `\s`, "ALNUM": `\p{Alnum}`,
}

func compileSimilar(pattern string, escape rune) (patternTest, error) {
	const specials = "[]()|^-+*_%?{}"
	var regex strings.Builder
	for inClass := false; pattern != ""; {
		char, escaped, rest, err := nextPatternCharacter(pattern, escape, specials)
		next := string(char)
		switch pattern = rest; {
		case err != nil:
			return nil, err
		case escaped, !inClass && (char == '\\' || char == '$'):
			next = javaregex.Quote(next)
		case inClass && char == '[' && strings.HasPrefix(rest, ":"):
			name, after, _ := strings.Cut(rest[1:], ":]")
			if next, pattern = similarClasses[strings.ToUpper(name)], after; next == "" {
				return nil, fmt.Errorf("the pattern has the unknown class %.30q; use ALPHA, UPPER, LOWER, DIGIT, ALNUM, SPACE or WHITESPACE", name)
			}
		case char == '[' && !inClass, char == ']' && inClass:
			inClass = !inClass
		case char == ']', inClass && char != '-' && char != '^' && strings.ContainsRune(specials, char):
			return nil, fmt.Errorf("the pattern has a %c out of place; put an escape before it, and name that with ESCAPE", char)
		case char == '%':
			next = ".*"
		case char == '_':
			next = "."
		}
		regex.WriteString(next)
	}
	// Alone, a ) that closes nothing is found.
	if _, err := javaregex.Compile(regex.String()); err != nil {
		return nil, err
	}
	return matchingWhole(regex.String())
}
