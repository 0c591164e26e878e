package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// encoding is how a stream stores characters. Positions store these numbers.
type encoding uint8

const (
	unknownEncoding encoding = iota
	// utf8Text also covers Windows-1252, which is told apart value by value.
	utf8Text
	utf16LittleEndian
	utf16BigEndian
)

const byteOrderMark = "\xef\xbb\xbf"

var signatures = []struct{ start, what, remedy string }{
	{"\x1f\x8b", "compressed with gzip", "decompress it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "decompress it first"},
	{"\xfd7zXZ", "compressed with xz", "decompress it first"},
	{"BZh91AY", "compressed with bzip2", "decompress it first"},
	{"\x04\x22\x4d\x18", "compressed with lz4", "decompress it first"},
	{"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "a workbook", "save it as CSV"},
	{"%PDF-", "a PDF document", "export its table as CSV"},
	{"\x89PNG", "an image", "name a file of CSV, JSON or lines"},
	{"PAR1\x15", "Parquet", "read it with a file-source and format: parquet"},
	{"\xff\xfe\x00\x00", "UTF-32", "save it as UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32", "save it as UTF-8"},
}

// detectEncoding returns the encoding and the size of its mark, or
// unknownEncoding if it takes more bytes to tell. The answer does not depend on how
// the stream is cut up, and never waits for more than the first row.
func detectEncoding(head []byte, ended bool) (encoding, int, error) {
	const mostBytes = 512
	start := string(head[:min(len(head), mostBytes)])
	undecided := len(start) < 2 || len(start) < 4 && strings.Contains(start[:2], "\x00") || len(start) < 3 && strings.HasPrefix(byteOrderMark, start)
	for _, signature := range signatures {
		if strings.HasPrefix(start, signature.start) {
			return 0, 0, fmt.Errorf("the input is %s; %s", signature.what, signature.remedy)
		}
		undecided = undecided || strings.HasPrefix(signature.start, start)
	}
	firstLine := head[:lineLength(head[:len(start)])]
	switch opening := strings.TrimLeft(start, " \t"); {
	case undecided && !ended:
		return unknownEncoding, 0, nil
	case strings.HasPrefix(start, byteOrderMark):
		return utf8Text, len(byteOrderMark), nil
	case strings.HasPrefix(start, "\xff\xfe"):
		return utf16LittleEndian, 2, nil
	case strings.HasPrefix(start, "\xfe\xff"):
		return utf16BigEndian, 2, nil
	case startsAsUTF16(start, 0):
		return utf16LittleEndian, 0, nil
	case startsAsUTF16(start, 1):
		return utf16BigEndian, 0, nil
	case strings.IndexAny(opening, "{[") == 0:
		// A row of JSON can be whole before its line is.
	case len(firstLine) == len(start) && len(start) < mostBytes && !ended:
		return unknownEncoding, 0, nil
	case bytes.IndexByte(firstLine, 0) >= 0 || !utf8.Valid(firstLine) && bytes.ContainsFunc(firstLine, isBinaryControl):
		return 0, 0, errors.New("the input is binary, not text; decompress it, or convert it to CSV or JSON")
	}
	return utf8Text, 0, nil
}

func isBinaryControl(r rune) bool { return r < ' ' && r != '\t' && r != '\x1b' }

// startsAsUTF16 looks for two Latin characters whose low byte is at this position.
func startsAsUTF16(start string, low int) bool {
	for at := 0; at < 4 && at+1 < len(start); at += 2 {
		if start[at+low] < '\t' || start[at+1-low] != 0 {
			return false
		}
	}
	return len(start) >= 2
}

// appendUTF16 converts all the whole characters of raw. Unlike x/text's decoder,
// it gives one character for each unpaired surrogate, which sizeOf relies on.
func (e encoding) appendUTF16(text, raw []byte) (converted, rest []byte) {
	var order binary.ByteOrder = binary.LittleEndian
	if e == utf16BigEndian {
		order = binary.BigEndian
	}
	for len(raw) >= 2 {
		r, size := rune(order.Uint16(raw)), 2
		if r&0xfc00 == 0xd800 {
			if len(raw) < 4 {
				break
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(raw[2:]))); r != utf8.RuneError {
				size = 4
			}
		}
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text, raw
}

// sizeOf returns how many bytes of the stream gave this text.
func (e encoding) sizeOf(text []byte) int64 {
	if e == utf8Text {
		return int64(len(text))
	}
	var size int64
	for _, c := range text {
		switch {
		case c >= 0xf0:
			size += 4
		case utf8.RuneStart(c):
			size += 2
		}
	}
	return size
}
