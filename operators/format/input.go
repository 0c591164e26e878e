package format

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
)

const (
	// maxRowBytes bounds the memory that one row can take.
	maxRowBytes = 4 << 20
	bufferBytes = 256 << 10
	// padding lets scanners load words and blocks past the end of the text.
	padding = maxBlockBytes + 64
)

// input is a window on a stream, as UTF-8. The unread text
// is buf[pos:end], and buf[end] is 0, at which every scanner stops.
type input struct {
	source io.Reader
	// charset is the encoding of a stream with no mark, or nil for UTF-8.
	charset encoding.Encoding
	mark    mark
	// transcoder is nil if the stream is UTF-8.
	transcoder *transcoder
	buf        []byte
	pos, end   int
	// ended is set once the window holds all that is left.
	ended bool
	// still is set while the last read gave ErrStill.
	still bool
	// row is for a parser that looks at a row's lines before it consumes them.
	row rowScan
	// line is the number of the line at pos.
	line int64
	// afterCR is set if the last line ended with a CR, whose LF may be yet to come.
	afterCR bool

	// counted is the stream's offset of buf[countedTo].
	counted   int64
	countedTo int
	// head holds the first bytes while they are too few to tell the mark.
	head []byte
}

func (in *input) unread() []byte { return in.buf[in.pos:in.end] }

// offset returns how many of the stream's bytes lie before pos.
func (in *input) offset() int64 {
	size := in.pos - in.countedTo
	if in.transcoder != nil {
		size = in.transcoder.use(size)
	}
	in.counted, in.countedTo = in.counted+int64(size), in.pos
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
	inPlace := in.mark != unknownMark && in.transcoder == nil
	if !inPlace {
		room = room[:mostBytesFor(len(room))]
	}
	n, err := in.source.Read(room)
	ended := errors.Is(err, io.EOF)
	if in.still = errors.Is(err, ErrStill); ended || in.still {
		err = nil
	}
	if inPlace {
		in.end += n
	} else {
		in.decode(room[:n], ended)
	}
	in.ended = ended
	in.buf[in.end] = 0
	in.finishLineEnd()
	return err
}

func (in *input) makeRoom() {
	in.offset()
	unread := in.unread()
	if size := len(in.buf) - padding; len(unread) > size/2 && size <= maxRowBytes {
		in.buf = make([]byte, min(2*size, maxRowBytes+64)+padding)
	}
	in.pos, in.countedTo, in.end = 0, 0, copy(in.buf, unread)
}

// follow reads the rest of the stream as one that started with this mark.
func (in *input) follow(m mark) { in.mark, in.transcoder = m, newTranscoder(m, in.charset) }

// decode adds the text of some more bytes to the window.
func (in *input) decode(raw []byte, ended bool) {
	if in.mark == unknownMark {
		if in.head != nil {
			raw = append(in.head, raw...)
		}
		found := markOf(raw, ended)
		if found == unknownMark {
			in.head = bytes.Clone(raw)
			return
		}
		in.follow(found)
		raw, in.head, in.counted = raw[len(markBytes[found]):], nil, int64(len(markBytes[found]))
	}
	if room := in.buf[in.end : len(in.buf)-padding]; in.transcoder == nil {
		in.end += copy(room, raw)
	} else {
		in.end += in.transcoder.decode(room, raw, ended)
	}
}
