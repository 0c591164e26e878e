package format

import (
	"bytes"
	"cmp"
	"fmt"
)

// rowScan is what is known of the row at the position, so that no line is matched twice.
type rowScan struct {
	// length covers its lines so far with their ends, and textLength stops at the last that is not blank.
	length, textLength int
	// started is set if its first line is known to match.
	started bool
}

// multilineParser reads rows that run from one line that matches row_start to the next. It
// consumes nothing of a row until it is whole, so a position is always at a row's first line.
type multilineParser struct {
	*lineParser
	joined []byte
	// checkedReach is set once a row of several lines has been held against the pattern.
	checkedReach bool
}

func (p *multilineParser) step() error {
	in := &p.in
	if in.row.length == 0 {
		if p.skipFiller() {
			return nil
		}
		line, whole := in.peekLine()
		if !whole {
			return errStarved
		}
		if err := p.refuseBinary(line); err != nil {
			return err
		}
		if len(trimSpace(line)) == 0 {
			in.advanceLine(len(line))
			return nil
		}
		started := in.row.started || p.format.rowStart.matches(line)
		in.row = rowScan{length: min(len(line)+1, in.end-in.pos), textLength: len(line), started: started}
	}
	whole, followed := p.scan()
	switch {
	case in.row.length > maxRowBytes && !p.inRecords:
		return p.rejectOverlong()
	case !whole:
		return errStarved
	}
	if err := p.accept(p.join(in.unread()[:in.row.textLength])); err != nil {
		return err
	}
	in.advance(in.row.length)
	in.row = rowScan{started: followed}
	return nil
}

// scan takes further lines into the row, and reports whether it is whole, and whether that is because the next has begun.
func (p *multilineParser) scan() (whole, followed bool) {
	in := &p.in
	for row := &in.row; row.length <= maxRowBytes || p.inRecords; {
		rest := in.unread()[row.length:]
		if len(rest) == 0 {
			return in.ended || in.still, false
		}
		line := rest[:lineLength(rest)]
		if len(line) == len(rest) && !in.ended && len(line) < maxRowBytes {
			// A writer with a buffer stops in the middle of the next row's first line.
			return in.still && p.format.rowStart.matches(line), false
		}
		if p.format.rowStart.matches(line) {
			return true, true
		}
		if len(trimSpace(withoutFiller(line))) > 0 {
			row.textLength = row.length + len(line)
		}
		row.length += min(len(line)+1, len(rest))
	}
	return false, false
}

// join returns a row's lines with LF between them, whatever they end in.
func (p *multilineParser) join(lines []byte) []byte {
	if bytes.IndexByte(lines, '\r') < 0 {
		return lines
	}
	for p.joined = p.joined[:0]; ; {
		line, rest, found := bytes.Cut(lines, []byte("\r"))
		if p.joined = append(p.joined, line...); !found {
			return p.joined
		}
		p.joined, lines = append(p.joined, '\n'), bytes.TrimPrefix(rest, []byte("\n"))
	}
}

func (p *multilineParser) accept(row []byte) error {
	first := row[:lineLength(row)]
	if !p.in.row.started {
		cause := fmt.Errorf("the line %s %s", quote(first), p.format.rowStart.orphaned)
		if p.endless && !p.inRecords && p.in.line > 1 {
			cause = fmt.Errorf("%w, or if it came late for its row, raise row_timeout", cause)
		}
		return p.reject(row, cmp.Or(p.checkText(row), cause))
	}
	if cause := p.store(row); cause != nil {
		return p.reject(row, cause)
	}
	if pattern := p.format.shape.pattern; len(first) < len(row) && !p.checkedReach && pattern != nil {
		if match := pattern.FindIndex(row); match != nil && match[1] <= len(first) && !p.warned["pattern"] {
			p.warn("pattern", "the pattern reads only the first line of a row; to keep the others, %s", dotRemedy)
		}
		p.checkedReach = true
	}
	p.commit(p.in.line, 1)
	return nil
}

const dotRemedy = "start the pattern with (?s), so that a dot matches a line end too"

// overlong is called when the window is full, which it may be of a row that fits and the line after it.
func (p *multilineParser) overlong() error {
	in := &p.in
	if in.row.length == 0 {
		return p.rejectOverlong()
	}
	if size := 2*maxRowBytes + 64 + padding; len(in.buf) < size {
		in.buf = append(in.buf, make([]byte, size-len(in.buf))...)
	}
	if err := in.fillRow(); err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	return nil
}

// rejectOverlong rejects the row, and drops its lines however many they are.
func (p *multilineParser) rejectOverlong() error {
	in := &p.in
	line, _ := in.peekLine()
	if err := p.refuseBinary(line); err != nil {
		return err
	}
	if err := p.reject(p.join(startOf(in.unread())), errOverlong("check that row_start matches the first line of each row")); err != nil {
		return err
	}
	in.row = rowScan{}
	err := in.discardLine()
	for err == nil {
		switch line, whole := in.peekLine(); {
		case (whole || len(line) >= maxRowBytes) && p.format.rowStart.matches(line), !whole && (in.ended || in.still):
			return nil
		case whole || len(line) >= maxRowBytes:
			err = in.discardLine()
		default:
			err = in.fillRow()
		}
	}
	return p.fail(err)
}
