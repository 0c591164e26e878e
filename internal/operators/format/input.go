package format

import (
	"bytes"
	"errors"
	"io"
)

const (
	// maxRowBytes bounds the memory that one row can take.
	maxRowBytes = 4 << 20
	bufferBytes = 256 << 10
	// padding lets scanners load words and blocks past the end of the text.
	padding = maxBlockBytes + 64
)

// input is a window on a stream, with UTF-16 turned into UTF-8. The unread text
// is buf[pos:end], and buf[end] is 0, at which every scanner stops.
type input struct {
	source   io.Reader
	encoding encoding
	buf      []byte
	pos, end int
	// ended is set once the window holds all that is left.
	ended bool
	// line is the number of the line at pos.
	line int64
	// afterCR is set if the last line ended with a CR, whose LF may be yet to come.
	afterCR bool

	// counted is the stream's offset of buf[countedTo].
	counted   int64
	countedTo int
	// undecoded holds bytes that are too few to tell the encoding or a character.
	undecoded []byte
}

func (in *input) unread() []byte { return in.buf[in.pos:in.end] }

// offset returns how many of the stream's bytes lie before pos.
func (in *input) offset() int64 {
	in.counted += in.encoding.sizeOf(in.buf[in.countedTo:in.pos])
	in.countedTo = in.pos
	return in.counted
}

// advance consumes n bytes and counts the lines that end in them.
func (in *input) advance(n int) {
	for text := in.buf[in.pos : in.pos+n]; len(text) > 0; {
		length := lineLength(text)
		if length == len(text) {
			in.afterCR = false
			break
		}
		if length > 0 || text[0] == '\r' || !in.afterCR {
			in.line++
		}
		in.afterCR = text[length] == '\r'
		text = text[length+1:]
	}
	in.pos += n
	in.finishLineEnd()
}

// advanceLine consumes n bytes and the line end after them, if there is one.
func (in *input) advanceLine(n int) { in.advance(min(n+1, in.end-in.pos)) }

func (in *input) finishLineEnd() {
	if in.afterCR && in.pos < in.end {
		in.afterCR = false
		if in.buf[in.pos] == '\n' {
			in.pos++
		}
	}
}

// peekLine returns the rest of the current line, if all of it is there.
func (in *input) peekLine() ([]byte, bool) {
	text := in.unread()
	length := lineLength(text)
	return text[:length], length < len(text) || in.ended && length > 0
}

// discardLine consumes the current line, however long it is.
func (in *input) discardLine() error {
	for {
		line, whole := in.peekLine()
		in.advanceLine(len(line))
		if whole || in.ended {
			return nil
		}
		if err := in.fill(); err != nil {
			return err
		}
	}
}

// fillRow is fill, but reads on while a long row cannot have ended, so that the
// row is not scanned from its start again for each small piece.
func (in *input) fillRow() error {
	const longRow = 16 << 10
	for {
		before := in.end - in.pos
		err := in.fill()
		unread := in.unread()
		if err != nil || in.ended || before < longRow || len(unread) <= before || len(unread) >= maxRowBytes || bytes.ContainsAny(unread[before:], "\n\r}]") {
			return err
		}
	}
}

// fill reads from the stream once.
func (in *input) fill() error {
	in.makeRoom()
	room := in.buf[in.end : len(in.buf)-padding]
	if in.encoding != utf8Text {
		// Two bytes of UTF-16 take up to three of UTF-8.
		room = room[:(len(room)+1)/2]
	}
	n, err := in.source.Read(room)
	ended := errors.Is(err, io.EOF)
	if ended {
		err = nil
	}
	if in.encoding == utf8Text {
		in.end += n
	} else {
		in.undecoded = append(in.undecoded, room[:n]...)
		err = errors.Join(err, in.decode(ended))
	}
	in.ended = ended && err == nil
	in.buf[in.end] = 0
	in.finishLineEnd()
	return err
}

func (in *input) makeRoom() {
	in.offset()
	unread := in.unread()
	if size := len(in.buf) - padding; len(unread) > size/2 && size <= maxRowBytes {
		in.buf = make([]byte, min(2*size, maxRowBytes+16)+padding)
	}
	in.pos, in.countedTo, in.end = 0, 0, copy(in.buf, unread)
}

// decode moves what it can from undecoded into the window.
func (in *input) decode(ended bool) error {
	if in.encoding == unknownEncoding {
		detected, mark, err := detectEncoding(in.undecoded, ended)
		if err != nil || detected == unknownEncoding {
			return err
		}
		in.encoding, in.undecoded, in.counted = detected, in.undecoded[mark:], int64(mark)
	}
	if in.encoding == utf8Text {
		in.end += copy(in.buf[in.end:], in.undecoded)
		in.undecoded = nil
		return nil
	}
	text, rest := in.encoding.appendUTF16(in.buf[:in.end], in.undecoded)
	in.end, in.undecoded = len(text), append(in.undecoded[:0], rest...)
	if ended && len(rest) > 0 {
		return errors.New("the UTF-16 text ends in the middle of a character; check that it was copied in full")
	}
	return nil
}

// skipByteOrderMark drops the mark that joining files leaves at the start of a line.
func (in *input) skipByteOrderMark() bool {
	marked := bytes.HasPrefix(in.unread(), []byte(byteOrderMark))
	if marked {
		in.pos += len(byteOrderMark)
	}
	return marked
}
