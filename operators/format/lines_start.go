package format

import (
	"bytes"
	"errors"
	"regexp"
	"time"

	"github.com/tidemark/tidemark/operator"
)

const usualRowTimeout = 5 * time.Second

// ErrStill is for a stream to return, in place of waiting on, when it has had nothing for the
// RowTimeout. The row whose lines it has given is then whole, and the stream may be read again.
var ErrStill = errors.New("the stream is still")

// rowStart tells the first line of a row from those that continue it.
type rowStart struct {
	// pattern is nil if each line is a row.
	pattern *regexp.Regexp
	timeout time.Duration
	// orphaned says what is wrong with lines that have no first line.
	orphaned string
}

func (f *Format) compileRowStart(s *Settings) (err error) {
	text, start := s.RowStart, &f.rowStart
	start.timeout, start.orphaned = usualRowTimeout, "does not match row_start, and there is no row for it to continue; correct row_start"
	if ofPreset := presets[s.Preset].rowStart; text == "" && ofPreset != "" {
		text, start.timeout, start.orphaned = ofPreset, presetRowTimeout, f.misfit
	}
	switch {
	case s.RowTimeout == nil:
	case text == "":
		return operator.At("row_timeout").Errorf("each line is a row, so none is waited for; remove row_timeout, or add row_start")
	case *s.RowTimeout <= 0:
		return operator.At("row_timeout").Errorf("a row's further lines need some time to come; give a duration such as 5s")
	default:
		start.timeout = *s.RowTimeout
	}
	if text == "" {
		*start = rowStart{}
	} else if start.pattern, err = regexp.Compile(text); err != nil {
		return operator.At("row_start").Errorf("%w; write it in RE2's syntax, inside single quotes", err)
	}
	return nil
}

// RowTimeout returns how long endless input must be still for its last row to be whole, or 0 if rows show their own end.
func (f *Format) RowTimeout() time.Duration { return f.rowStart.timeout }

// StartsRow reports whether a stream that starts with this line starts with a row.
func (f *Format) StartsRow(text []byte) bool {
	in := input{charset: f.charset, buf: make([]byte, len(replacement)*len(text)+1+padding)}
	in.decode(text, true)
	lines := in.unread()
	return f.rowStart.pattern == nil || f.rowStart.matches(lines[:lineLength(lines)])
}

func (r *rowStart) matches(line []byte) bool {
	line = withoutFiller(line[:min(len(line), maxRowBytes)])
	return len(trimSpace(line)) > 0 && r.pattern.Match(line)
}

// withoutFiller drops what skipFiller does.
func withoutFiller(line []byte) []byte { return bytes.TrimLeft(line, "\x00"+byteOrderMark) }

// cut returns where the first row starts that follows a line end in some text, or -1.
func (r *rowStart) cut(text []byte) int {
	for at := 0; ; {
		end := bytes.IndexByte(text[at:], '\n')
		if end < 0 {
			return -1
		}
		at += end + 1
		if r.pattern == nil {
			return at
		}
		if length := lineLength(text[at:]); at+length < len(text) && r.matches(text[at:at+length]) {
			return at
		}
	}
}
