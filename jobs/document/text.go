package document

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Text returns a job file as UTF-8, however it was saved.
func Text(data []byte) string { return string(decodeText(data)) }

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
