package document

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// decodeText reads UTF-8 or UTF-16, with or without a byte order mark, and ends
// every line with \n. What it cannot decode becomes U+FFFD.
func decodeText(data []byte) []rune {
	littleEndian := bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || len(data) > 1 && data[1] == 0
	bigEndian := bytes.HasPrefix(data, []byte{0xFE, 0xFF}) || len(data) > 1 && data[0] == 0
	if littleEndian || bigEndian {
		if decoded, err := unicode.UTF16(unicode.Endianness(littleEndian), unicode.IgnoreBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	return []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

func lineStart(text []rune, offset int) int {
	for offset > 0 && text[offset-1] != '\n' {
		offset--
	}
	return offset
}

func lineEnd(text []rune, offset int) int {
	for offset < len(text) && text[offset] != '\n' {
		offset++
	}
	return offset
}

func lineNumber(text []rune, offset int) int {
	return strings.Count(string(text[:offset]), "\n") + 1
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }

// closingQuote returns the offset after the quote that matches the one at
// start, or -1. Within double quotes a backslash escapes.
func closingQuote(text []rune, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] == text[start]:
			return i + 1
		case text[i] == '\\' && text[start] == '"':
			i++
		}
	}
	return -1
}
