package format

import (
	"bytes"
	"errors"
)

// This file reads past a row whose meaning depends on those after it.

const (
	lookAheadBytes = 256 << 10
	// maxFooterLines is how many lines with text may stand below the last row.
	maxFooterLines = 30
)

// lookAhead visits the records from a place in the unread text on, until visit returns false, and
// reports whether the input ended first. It goes the same distance however the stream is cut up.
func (p *csvParser) lookAhead(from int, visit func(next *record, line []byte) bool) (ended bool, err error) {
	text, ended, starved := p.in.unread()[from:], p.in.ended, errStarved
	if len(text) > lookAheadBytes {
		text, ended, starved = text[:lookAheadBytes], false, nil
	}
	next := record{quoting: p.quoting}
	for len(text) > 0 || !ended {
		switch err := next.split(text, ended, p.separator); {
		case errors.Is(err, errStarved):
			return false, starved
		case err != nil || !visit(&next, text[:next.size]):
			return false, nil //nolint:nilerr // A broken row is reported when its turn comes.
		}
		text = text[min(next.size+1, len(text)):]
	}
	return true, nil
}

// endsTable reports whether no row follows the record before the input ends, or another file's header.
func (p *csvParser) endsTable() (bool, error) {
	if p.inRecords {
		return false, nil
	}
	lines, joined := 0, false
	ended, err := p.lookAhead(p.size, func(next *record, line []byte) bool {
		if next.filled() == 0 {
			return true
		}
		line = trimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		lines, joined = lines+1, p.looksLikeHeader(next)
		return !joined && lines <= maxFooterLines && (len(next.fields) < p.width || remark.Match(line) || isLongRule(line) || p.firstTime != nil && p.hasShapeOfTotals(next))
	})
	return ended || joined, err
}

// seekPoint looks for a number such as 2.5 that shows what 1.234 means in a file with semicolons.
func (p *csvParser) seekPoint() error {
	trial := numbers{commaLikely: true}
	_, err := p.lookAhead(0, func(next *record, _ []byte) bool {
		for i, position := range p.positions {
			if position < len(next.fields) && p.columns[i].kind.isNumber() {
				_, _ = trial.plain(trimSpace(next.fields[position]), false) // A bad value teaches nothing.
			}
		}
		return !trial.sawDecimalComma
	})
	if err != nil && !p.endless {
		return err
	}
	p.soughtPoint, p.guessedPoint = true, trial.sawDecimalPoint && !trial.sawDecimalComma
	return nil
}
