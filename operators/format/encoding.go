package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tidemark/tidemark/internal/charsets"
	"github.com/tidemark/tidemark/operator"
)

// ErrNotText follows a value or a line that is not valid in the input's encoding.
var ErrNotText = errors.New("is not valid text in the input's encoding, which is UTF-8 by default; set encoding to the one that it was saved in, such as encoding: windows-1252")

// parseEncoding returns nil for UTF-8.
func parseEncoding(name string) (encoding.Encoding, error) {
	charset, known := charsets.Find(name)
	if !known {
		return nil, operator.At("encoding").Errorf("%q is not an encoding that can be read; use an IANA name such as windows-1252, shift_jis or utf-16le, or convert the input to UTF-8", name)
	}
	return charset, nil
}

// mark is the byte order mark with which a stream starts. Positions store these numbers.
type mark uint8

const (
	unknownMark mark = iota
	noMark
	littleEndianMark
	bigEndianMark
	utf8Mark
)

const byteOrderMark = "\xef\xbb\xbf"

var markBytes = []string{noMark: "", littleEndianMark: "\xff\xfe", bigEndianMark: "\xfe\xff", utf8Mark: byteOrderMark}

func (m mark) isUTF16() bool { return m == littleEndianMark || m == bigEndianMark }

// markOf returns unknownMark while it takes more bytes to tell.
func markOf(head []byte, ended bool) mark {
	_, size, err := unicode.BOMOverride(transform.Nop).Transform(nil, head, ended || len(head) > 0 && head[0] < byteOrderMark[0])
	if size == 0 && errors.Is(err, transform.ErrShortSrc) {
		return unknownMark
	}
	return noMark + mark(slices.Index(markBytes[noMark:], string(head[:size])))
}

// escapeInvalid writes each byte that is not UTF-8 as \xe9, so that a bad row can be kept as text.
func escapeInvalid(raw []byte) []byte {
	if utf8.Valid(raw) {
		return raw
	}
	var text []byte
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, raw[0])
		} else {
			text = append(text, raw[:size]...)
		}
		raw = raw[size:]
	}
	return text
}

// isRiddledWithNULs is true of UTF-16 that is read as UTF-8, though it is valid.
func isRiddledWithNULs(line []byte) bool { return 3*bytes.Count(line, []byte{0}) > len(line) }

// blameEncoding adds to the cause of a bad line that its text is not valid, which may be all that is wrong.
func blameEncoding(line []byte, cause error) error {
	if utf8.Valid(line) && !isRiddledWithNULs(line) || errors.Is(cause, ErrNotText) {
		return cause
	}
	return fmt.Errorf("the line %w; as it is read, %w", ErrNotText, cause)
}
