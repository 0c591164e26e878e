package format

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (s *jsonScanner) string(at int) int {
	text := s.text
	s.plain = true
	for at++; ; {
		word := wordAt(text, at)
		mask := maskEqual(word, '"') | maskEqual(word, '\\') | maskUnusual(word)
		if at += firstMatch(mask); mask == 0 {
			continue
		}
		switch c := text[at]; {
		case c == '"':
			return at + 1
		case c < ' ' && (!s.asFlink || c == 0 || isLineEnd(c)):
			return s.fault(at)
		case c == '\\':
			if at = s.escape(at + 1); at < 0 {
				return -1
			}
		default:
			at++
		}
		s.plain = false
	}
}

const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

func (s *jsonScanner) escape(at int) int {
	if strings.IndexByte(escapeLetters, s.text[at]) >= 0 {
		return at + 1
	}
	if s.text[at] != 'u' {
		return s.fault(at)
	}
	for i := at + 1; i <= at+4; i++ {
		if c := s.text[i]; !isDigit(c) && (c|0x20)-'a' >= 6 {
			return s.fault(i)
		}
	}
	return at + 5
}

// unescape decodes the inside of a string that has been checked.
func (s *jsonScanner) unescape(text []byte) []byte {
	before, rest, escaped := bytes.Cut(text, []byte{'\\'})
	if !escaped {
		return text
	}
	out := s.unescaped[:0]
	for ; escaped; before, rest, escaped = bytes.Cut(rest, []byte{'\\'}) {
		out = append(out, before...)
		if rest[0] != 'u' {
			out, rest = append(out, escapedBytes[strings.IndexByte(escapeLetters, rest[0])]), rest[1:]
			continue
		}
		r := hexRune(rest[1:5])
		if rest = rest[5:]; utf16.IsSurrogate(r) && bytes.HasPrefix(rest, []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, hexRune(rest[2:6])); pair != utf8.RuneError {
				r, rest = pair, rest[6:]
			}
		}
		out, s.halfPair = utf8.AppendRune(out, r), s.halfPair || utf16.IsSurrogate(r)
	}
	out = append(out, before...)
	s.unescaped = out
	return out
}

func hexRune(digits []byte) rune {
	value, _ := strconv.ParseUint(string(digits), 16, 16) // escape has checked them.
	return rune(value)
}
