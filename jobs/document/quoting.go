package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

// mostUnquoted bounds the work, since each one found costs a pass of the lexer.
const mostUnquoted = 20

// yamlMarker matches the values that start with punctuation and mean it as YAML does.
var yamlMarker = regexp.MustCompile(`^(\*[\pL\pN_][\pL\pN_.-]*$|&[\pL\pN_][\pL\pN_.-]*( |$)|!!str |[|>][-+0-9]*$)`)

// hideUnquoted finds the first value that YAML would cut up or swallow, and
// masks it with an error. It reports whether there was one.
func (s *source) hideUnquoted() bool {
	var brackets []token.Type
	expectsValue := false
	for _, t := range s.tokens {
		if t.Type == token.CommentType {
			continue
		}
		if at := s.spans[t]; expectsValue {
			if end, cause := s.misreading(t, len(brackets) > 0); cause != "" {
				err := s.quoteIt(cause, span{at.start, end})
				s.hide(end, mask{offset: at.start, err: err})
				s.unquoted = append(s.unquoted, Problem{Offset: at.start, Err: err})
				return true
			}
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			if brackets = append(brackets, t.Type); len(brackets) > maxDepth {
				return false
			}
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(len(brackets)-1, 0)]
		}
		inList := len(brackets) > 0 && brackets[len(brackets)-1] == token.SequenceStartType
		expectsValue = t.Type == token.MappingValueType || t.Type == token.SequenceEntryType ||
			inList && (t.Type == token.SequenceStartType || t.Type == token.CollectEntryType)
	}
	return false
}

// misreading compares the token that starts a value with what a person would
// take the value to be. If they differ it returns the latter's end, and why.
func (s *source) misreading(t *token.Token, inFlow bool) (end int, cause string) {
	at := s.spans[t]
	if at.start == len(s.masked) || t.Type == token.MappingStartType || t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType {
		return 0, ""
	}
	end, balanced := intendedEnd(s.masked, at.start, inFlow)
	first, intended := s.masked[at.start], string(s.masked[at.start:end])
	switch {
	case intended == "":
		return 0, ""
	case strings.ContainsRune("!*&%@`|>", first):
		if yamlMarker.MatchString(intended) {
			return 0, ""
		}
		return end, fmt.Sprintf("YAML gives a leading %c a meaning of its own", first)
	case !balanced || end <= at.end || t.Type == token.InvalidType:
		return 0, ""
	case first == '[':
		if closer := strings.LastIndex(intended, "]"); closer < 0 || !strings.ContainsAny(intended[closer:], "=<>?&|") {
			return 0, ""
		}
		return end, "YAML takes a leading [ for a list"
	}
	rest := strings.TrimLeft(string(s.masked[at.end:end]), " \t")
	next, _ := utf8.DecodeRuneInString(rest)
	_, complete := intendedEnd(s.masked[:at.end], at.start, inFlow)
	switch quoted := first == '"' || first == '\''; {
	case next == ':' && (quoted || complete && !strings.Contains(t.Value, "?")):
		return 0, "" // a key
	case quoted && (next == '"' || next == '\'' || inFlow && strings.Contains(rest, ": ") && !strings.Contains(intended, "?")):
		return 0, "" // a missing comma
	case quoted:
		return end, "YAML ends a value that starts with a quote at the closing quote"
	case next == '#':
		return end, "YAML takes the # in this value for the start of a comment"
	}
	return end, fmt.Sprintf("YAML cuts this value at the %q", string(next))
}

// intendedEnd reads one line as an expression, in which quotes and brackets
// protect what they hold, and reports whether all of them were closed.
func intendedEnd(text []rune, start int, inFlow bool) (end int, balanced bool) {
	var closers []rune
	end = start
	for i := start; i < len(text) && text[i] != '\n'; i++ {
		switch r := text[i]; {
		case isBlank(r):
			continue
		case len(closers) == 0 && (inFlow && strings.ContainsRune(",]}", r) || r == '#' && i > start && isBlank(text[i-1])):
			return end, true
		case opensQuote(text, i):
			after := closingQuote(text, i)
			if after < 0 || slices.Contains(text[i:after], '\n') {
				return i + 1, false
			}
			i = after - 1
		case strings.ContainsRune("([{", r):
			closers = append(closers, rune(")]}"[strings.IndexRune("([{", r)]))
		case strings.ContainsRune(")]}", r) && len(closers) > 0:
			if r != closers[len(closers)-1] {
				return end, false
			}
			closers = closers[:len(closers)-1]
		}
		end = i + 1
	}
	return end, len(closers) == 0
}

// opensQuote tells a quote from an apostrophe or an inch sign.
func opensQuote(text []rune, i int) bool {
	return strings.ContainsRune("\"'`", text[i]) && (i == 0 || !unicode.IsLetter(text[i-1]) && !unicode.IsDigit(text[i-1]))
}

func (s *source) quoteIt(cause string, at span) error {
	return fmt.Errorf("%s; quote the whole value: %s", cause, quote(string(s.written[at.start:at.end])))
}

func quote(text string) string {
	if !strings.ContainsAny(text, `"\`) {
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// cutByComment reports unquoted text that stops at an operator just before a #.
func (s *source) cutByComment(t *token.Token) error {
	at := s.spans[t]
	if t.Next == nil || t.Next.Type != token.CommentType || at.end == at.start || !strings.ContainsRune("=<>+-*/%&|?(,", s.masked[at.end-1]) {
		return nil
	}
	end := lineEnd(s.masked, at.end)
	if s.spans[t.Next].start >= end {
		return nil
	}
	return s.quoteIt("YAML takes the # in this value for the start of a comment", span{at.start, end})
}
