package format

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// replacement is what a decoder gives for invalid bytes. spoiled is as long, and is not UTF-8.
const replacement, spoiled = "\ufffd", "\xff\xff\xff"

// transcoder turns a stream into UTF-8, and tells how many of its bytes gave the text that has been used.
type transcoder struct {
	// ahead fills the window. behind goes over the same bytes again, as far as they have been used.
	ahead, behind transform.Transformer
	// raw starts where behind stands, and ahead stands at raw[decoded].
	raw     []byte
	decoded int
	ended   bool
	// ownReplacement is how the stream itself would write a replacement character, if it can.
	ownReplacement []byte
	scratch        [1 << 10]byte
}

// newTranscoder follows the mark, or else the charset. It returns nil for UTF-8, which is read where it lies.
func newTranscoder(m mark, charset encoding.Encoding) *transcoder {
	if !m.isUTF16() && (m == utf8Mark || charset == nil) {
		return nil
	}
	newDecoder := func() transform.Transformer {
		decoder := unicode.BOMOverride(cmp.Or(charset, encoding.Nop).NewDecoder())
		_, _, _ = decoder.Transform(nil, []byte(markBytes[m]), true) // A mark gives no text, so this cannot fail.
		return decoder
	}
	t := &transcoder{ahead: newDecoder(), behind: newDecoder()}
	if m == littleEndianMark {
		t.ownReplacement = []byte("\xfd\xff")
	} else if m == bigEndianMark {
		t.ownReplacement = []byte("\xff\xfd")
	} else if twice, err := charset.NewEncoder().String(replacement + replacement); err == nil {
		// An encoder may start with a mark.
		once, _ := charset.NewEncoder().String(replacement)
		t.ownReplacement = []byte(twice[len(once):])
	}
	return t
}

// mostBytesFor returns how many more of a stream's bytes are sure to fit in this much room as text.
func mostBytesFor(room int) int { return room/len(replacement) - utf8.UTFMax }

// decode writes the text of some more bytes, and returns its length. Invalid
// bytes give text that is not UTF-8, so they are refused as they are in a UTF-8 stream.
func (t *transcoder) decode(text, more []byte, ended bool) (length int) {
	t.raw, t.ended = append(t.raw, more...), ended
	holdsOwn := func(raw []byte) bool { return t.ownReplacement != nil && bytes.Contains(raw, t.ownReplacement) }
	step := len(text)
	if holdsOwn(t.raw[t.decoded:]) {
		step = utf8.UTFMax
	}
	for {
		piece, raw := text[length:min(length+step, len(text))], t.raw[t.decoded:]
		// The only errors are for want of bytes or of room.
		written, read, _ := t.ahead.Transform(piece, raw, ended)
		if read == 0 {
			return length
		}
		if piece = piece[:written]; bytes.Contains(piece, []byte(replacement)) && !holdsOwn(raw[:read]) {
			copy(piece, bytes.ReplaceAll(piece, []byte(replacement), []byte(spoiled)))
		}
		length, t.decoded = length+written, t.decoded+read
	}
}

// use returns how many bytes gave the next length bytes of text.
func (t *transcoder) use(length int) (size int) {
	pass := func(room int, raw []byte) bool {
		written, read, _ := t.behind.Transform(t.scratch[:min(room, len(t.scratch))], raw, t.ended && size+len(raw) == len(t.raw))
		length, size = length-written, size+read
		return read > 0
	}
	for more := true; more && length > 1; {
		more = pass(length-1, t.raw[size:])
	}
	// The last character is fed a byte at a time, so that a shift into another character set stays with the text after it.
	for count := 1; length > 0 && size+count <= len(t.raw); count++ {
		if pass(length, t.raw[size:size+count]) {
			count = 0
		}
	}
	t.raw, t.decoded = t.raw[size:], t.decoded-size
	return size
}
