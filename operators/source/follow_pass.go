package source

import (
	"bytes"
	"errors"
	"io"

	"github.com/tidemark/tidemark/operators/format"
)

// errCaughtUp stops a decoder without telling it that its last line is whole.
var errCaughtUp = errors.New("there is no more text yet")

// ending is what a pass tells its decoder after the text.
type ending uint8

const (
	endsForNow ending = iota
	// endsStill lets a row of whole lines count, though more may be written.
	endsStill
	endsForGood
)

// pass is the text of a followed file, up to where a survey has vouched for it.
type pass struct {
	file *openFile
	name string
	lead []byte
	hole int64
	mark mark
	// sums reads the file.
	sums *summer
	// size is the file's stored size when the pass began.
	size   int64
	ending ending
	// saidStill is set once format.ErrStill has been returned.
	saidStill bool

	offset   int64
	lastByte byte
	decoder  *format.Decoder
}

func (p *pass) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	p.offset, p.lastByte = offset, 0
	return offset, nil
}

func (p *pass) Read(into []byte) (n int, err error) {
	if p.offset < int64(len(p.lead)) {
		n = copy(into, p.lead[p.offset:])
	} else {
		n, err = p.readText(into, p.offset-int64(len(p.lead))+p.hole)
	}
	switch {
	case n > 0:
		// Any error comes up again, once the decoder has used these bytes.
		p.offset, p.lastByte = p.offset+int64(n), into[n-1]
		return n, nil
	case !errors.Is(err, io.EOF) || p.ending == endsForGood:
		return 0, err
	case p.ending == endsStill && !p.saidStill:
		p.saidStill = true
		return 0, format.ErrStill
	}
	return 0, errCaughtUp
}

func (p *pass) readText(into []byte, offset int64) (int, error) {
	if p.file.packed != nil {
		return p.file.text.ReadAt(into, offset)
	}
	return p.sums.ReadAt(into, offset)
}

func (p *pass) readFile(into []byte, offset int64) (int, error) {
	if offset >= p.size {
		return 0, io.EOF
	}
	n, err := p.file.text.ReadAt(into[:min(int64(len(into)), p.size-offset)], offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	// If the file still has its mark, then it was not truncated before the read.
	switch likeness, err := p.mark.compare(p.file.text); {
	case err != nil:
		return 0, err
	case likeness != continues || n == 0:
		return 0, errMoved
	}
	return n, nil
}

// endsMidLine takes a zero byte for the end of a newline in UTF-16.
func (p *pass) endsMidLine(at format.Position) bool {
	return at.Offset < p.offset && p.lastByte != '\n' && p.lastByte != '\r' && p.lastByte != 0
}

// maxLeadBytes is the longest row.
const maxLeadBytes = 4 << 20

// from returns the start of the text from an offset.
func (p *pass) from(offset int64) ([]byte, error) {
	p.offset, p.ending = offset, endsForGood
	return io.ReadAll(io.LimitReader(p, maxLeadBytes))
}

// firstLine returns nil if no line is whole yet.
func (p *pass) firstLine() ([]byte, error) {
	text, err := p.from(0)
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return bytes.Clone(text[:end+1]), nil
	}
	return nil, err
}

func (s *fileSource) hasHeader() bool {
	return s.format.Name() == "csv" && (s.Header == nil || *s.Header)
}

// faultIn returns what the decoder would say if a file held just this text.
func (s *fileSource) faultIn(name string, text []byte) error {
	_, err := s.format.NewDecoder(name, bytes.NewReader(text)).Read(1)
	return err
}

// leadAfter returns what a writer whose file was truncated takes to be written already:
// the header, unless it writes another, and the start of the row that it was in.
func (s *fileSource) leadAfter(copied *pass, c *cursor, next *pass) (lead []byte, known bool, err error) {
	if s.hasHeader() {
		first, err := next.firstLine()
		if first == nil {
			return nil, false, err
		}
		// A blank line is what is left of one that was cut just before its newline.
		isHeader := len(bytes.TrimSpace(first)) > 0 && s.faultIn("", first) == nil
		if lead, err = copied.firstLine(); lead == nil || isHeader || s.faultIn("", lead) != nil {
			return nil, true, err
		}
	}
	if c.holdsRow() {
		first, err := next.firstLine()
		if first == nil || s.format.StartsRow(first) {
			return nil, first != nil, err
		}
	}
	if c.state != midLine {
		return lead, true, nil
	}
	rest, err := copied.from(c.at.Offset)
	if c.at.Offset == 0 {
		return rest, true, err
	}
	return append(lead, rest...), true, err
}
