package format

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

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
}

// refuseBinary fails a stream whose first line shows that it is not text at all, and so has no rows to skip.
func (d *Decoder) refuseBinary(line []byte) error {
	if d.in.line != 1 || d.inRecords || d.format.name == Raw {
		return nil
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(line, []byte(signature.start)) {
			if d.flink != nil && signature.what == "Parquet" {
				signature.remedy = "set 'format' = 'parquet'"
			}
			return d.fail(fmt.Errorf("the input is %s; %s", signature.what, signature.remedy))
		}
	}
	if line = startOf(line); d.flink != nil {
		if len(line) > 3 && isRiddledWithNULs(line) {
			return d.fail(fmt.Errorf("the input %w", errNotUTF8))
		}
	} else if bytes.IndexByte(line, 0) >= 0 || !utf8.Valid(line) && bytes.ContainsFunc(line, isBinaryControl) {
		return d.fail(errors.New("the input is binary, or text in another encoding; decompress it, convert it to CSV or JSON in UTF-8, or set encoding, such as encoding: utf-16le"))
	}
	return nil
}

func isBinaryControl(r rune) bool { return r < ' ' && r != '\t' && r != '\x1b' }

// skipFiller drops what may stand before a row: the mark that joining files leaves, and
// the NULs that a log starts with if it was truncated under its writer.
func (d *Decoder) skipFiller() bool {
	in := &d.in
	text := in.unread()
	rest := bytes.TrimPrefix(text, []byte(byteOrderMark))
	if len(rest) > 0 && rest[0] == 0 && !d.inRecords {
		if rest = bytes.TrimLeft(rest, "\x00"); in.line > 1 && !d.warned["NULs"] {
			d.warn("NULs", "line %d starts with NUL bytes, as a truncation or a crash leaves them; if it was a crash, rows may be missing there", in.line)
		}
	}
	in.pos += len(text) - len(rest)
	return len(rest) < len(text)
}
