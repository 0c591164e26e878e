package format

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/operator"
)

// quoting is how a CSV field can hold a delimiter, a quote or a line end.
type quoting struct {
	// quote and escape are 0 if there is none.
	quote, escape byte
}

var usualQuoting = quoting{quote: '"'}

func (f *Format) compileSyntax(s *Settings) error {
	f.quoting, f.quoteIsGiven = usualQuoting, s.Quote != ""
	switch {
	case s.Quote == "none":
		f.quote = 0
	case isPunctuation(s.Quote):
		f.quote = s.Quote[0]
	case s.Quote != "":
		return operator.At("quote").Errorf(`%q cannot stand around fields; use one punctuation mark, such as "'", or none`, s.Quote)
	}
	switch {
	case s.Escape == "" || s.Escape == "none" || s.Escape == string(f.quote):
	case isPunctuation(s.Escape):
		f.escape = s.Escape[0]
	default:
		return operator.At("escape").Errorf(`%q cannot escape a quote; use one punctuation mark, such as '\'`, s.Escape)
	}
	if f.delimiter = strings.ReplaceAll(s.Delimiter, `\t`, "\t"); f.delimiter == "tab" {
		f.delimiter = "\t"
	}
	switch {
	case f.delimiter == "":
	case strings.ContainsAny(f.delimiter, "\r\n\x00") || !strings.ContainsFunc(f.delimiter, canDelimit) || !utf8.ValidString(f.delimiter):
		return operator.At("delimiter").Errorf(`%q cannot separate fields; use punctuation, such as ";" or "||", or tab`, s.Delimiter)
	case strings.ContainsAny(f.delimiter, string([]byte{f.quote, f.escape})):
		return operator.At("delimiter").Errorf("%q holds the quote or the escape; change one of them", s.Delimiter)
	}
	return nil
}

func isPunctuation(text string) bool {
	return len(text) == 1 && text[0] > ' ' && (text[0] == '"' || canDelimit(rune(text[0]))) && !strings.Contains(usualDelimiters, text)
}

func canDelimit(r rune) bool {
	return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("\".-+\r\n\x00", r)
}

// usualLength returns how much of the text reads the same with the usual quoting.
func (q quoting) usualLength(text []byte) int {
	for _, c := range [...]byte{'"', q.quote, q.escape} {
		if at := bytes.IndexByte(text, c); at >= 0 {
			text = text[:at]
		}
	}
	return len(text)
}

// escapedLength returns how much of the text after an escape it applies to. Before
// anything else it stands for itself, as in \N.
func (q quoting) escapedLength(text []byte, delimiter string) int {
	switch {
	case len(text) == 0:
		return 0
	case startsWith(text, "\r\n"):
		return 2
	case startsWith(text, delimiter):
		return len(delimiter)
	case isLineEnd(text[0]) || text[0] == q.escape || q.isQuote(text[0]):
		return 1
	}
	return 0
}

func (q quoting) isQuote(c byte) bool  { return c == q.quote && c != 0 }
func (q quoting) isEscape(c byte) bool { return c == q.escape && c != 0 }

func startsWith(text []byte, start string) bool {
	return len(text) >= len(start) && text[0] == start[0] && (len(start) == 1 || string(text[:len(start)]) == start)
}
