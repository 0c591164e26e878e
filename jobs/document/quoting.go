package document

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const cutAtComment = "YAML takes the # in this value for the start of a comment"

var (
	// yamlMarker and blockMarker match the values that start with punctuation and mean it as YAML does.
	yamlMarker  = regexp.MustCompile(`^(\*[\pL\pN_][\pL\pN_.-]*$|&[\pL\pN_][\pL\pN_.-]*(\s|$)|!!str\s)`)
	blockMarker = regexp.MustCompile(`^[|>][-+0-9]*$`)
	nestedType  = regexp.MustCompile(`^(?i:list|map|struct) ?<`)
)

// unquotedError is text that YAML misreads. Most are never shown, so it is put into words only on demand.
type unquotedError struct {
	cause   string
	start   int
	written []rune
}

func (e unquotedError) Error() string {
	return fmt.Sprintf("%s; quote the whole value: %s", e.cause, quote(string(e.written)))
}

func (p *parser) quoteIt(cause string, start, end int) error {
	return unquotedError{cause, start, p.text[start:end]}
}

func leading(char rune) string {
	return "YAML gives a leading " + string(char) + " a meaning of its own"
}

func quote(text string) string {
	if !strings.ContainsAny(text, `"\`) {
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// needsQuotes passes and returns the next value if YAML would cut it up or swallow it, and else returns nil.
func (p *parser) needsQuotes(in place, parent int) *syntax {
	if p.next() == '{' || p.atIndicator('-') || p.atExplicitKey() {
		return nil
	}
	end, cause := p.misreading(in, parent)
	if cause == "" {
		return nil
	}
	value := &syntax{form: misreadForm, start: p.at, end: end, misread: p.quoteIt(cause, p.at, end)}
	p.at, p.unquoted = end, append(p.unquoted, Problem{value.start, value.misread})
	p.count()
	return value
}

// misreading compares how YAML reads the next value with what a person would
// take it to be. If they differ it returns the latter's end, and why.
func (p *parser) misreading(in place, parent int) (end int, cause string) {
	isType := nestedType.MatchString(string(p.text[p.at:min(p.at+len("struct <"), len(p.text))]))
	end, balanced := p.intendedEnd(len(p.text), in, isType)
	// No expression ends as a type does, so this tells map<string, int> from map<5, b: c>1.
	if isType && (!balanced || p.text[end-1] != '>') {
		isType = false
		end, balanced = p.intendedEnd(len(p.text), in, false)
	}
	intended := string(p.text[p.at:end])
	switch {
	case intended == "":
		return 0, ""
	case p.nextIn("!*&%@`|>"):
		if yamlMarker.MatchString(intended) || in == inBlock && blockMarker.MatchString(intended) {
			return 0, ""
		}
		return end, leading(p.next())
	case !balanced:
		return 0, ""
	case p.next() == '[':
		if !strings.ContainsAny(intended[strings.LastIndex(intended, "]")+1:], "=<>?&|") {
			return 0, ""
		}
		return end, "YAML takes a leading [ for a list"
	}
	ahead := *p
	value := ahead.single(in, parent)
	if ahead.fatal != nil || end <= value.end {
		return 0, ""
	}
	rest := strings.TrimLeft(string(p.text[value.end:end]), " \t")
	next, _ := utf8.DecodeRuneInString(rest)
	_, complete := p.intendedEnd(value.end, in, isType)
	switch quoted := value.form == quotedForm; {
	case next == ':' && (quoted || complete && !bytes.ContainsRune(value.text.literal, '?')):
		return 0, "" // a key
	case quoted && (next == '"' || next == '\'' || in != inBlock && strings.Contains(rest, ": ") && !strings.Contains(intended, "?")):
		return 0, "" // a missing comma
	case quoted:
		return end, "YAML ends a value that starts with a quote at the closing quote"
	case next == '#':
		return end, cutAtComment
	}
	return end, fmt.Sprintf("YAML cuts this value at the %q", string(next))
}

// intendedEnd reads the line up to a limit as an expression or a type, in which quotes
// and brackets protect what they hold, and reports whether all of them were closed.
func (p *parser) intendedEnd(limit int, in place, isType bool) (end int, balanced bool) {
	opening, closing := "([{", ")]}"
	if isType {
		opening, closing = "([{<", ")]}>"
	}
	var closers []rune
	var quoteMark rune
	i, end := p.at, p.at
	defer func() { p.lookahead += i - p.at }()
	for ; i < limit && p.text[i] != '\n'; i++ {
		char := p.text[i]
		switch r, isReference := p.referenceAt(i); {
		case isReference:
			i = r.end - 1
		case isBlank(char):
			continue
		case quoteMark == '"' && char == '\\':
			i++
		case char == quoteMark && char != 0:
			quoteMark = 0
		case quoteMark != 0:
		case len(closers) == 0 && (in != inBlock && strings.ContainsRune(",]}", char) || char == '#' && i > p.at && isBlank(p.text[i-1])):
			return end, true
		case p.opensQuote(i):
			quoteMark = char
		case strings.ContainsRune(opening, char):
			closers = append(closers, rune(closing[strings.IndexRune(opening, char)]))
		case strings.ContainsRune(closing, char) && len(closers) > 0:
			if char != closers[len(closers)-1] {
				return end, false
			}
			closers = closers[:len(closers)-1]
		}
		end = min(i+1, limit)
	}
	return end, len(closers) == 0 && quoteMark == 0
}

// opensQuote tells a quote from an apostrophe or an inch sign.
func (p *parser) opensQuote(offset int) bool {
	before := p.charAt(offset - 1)
	return strings.ContainsRune("\"'`", p.text[offset]) && !unicode.IsLetter(before) && !unicode.IsDigit(before)
}

// cutByComment reports unquoted text that stops at an operator just before a #.
func (p *parser) cutByComment(value *syntax) error {
	ahead := *p
	if ahead.skipSpaces(); ahead.next() != '#' || !strings.ContainsRune("=<>+-*/%&|?(,", p.charAt(value.end-1)) {
		return nil
	}
	return p.quoteIt(cutAtComment, value.start, lineEnd(p.text, value.end))
}
