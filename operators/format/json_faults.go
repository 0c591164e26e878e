package format

import (
	"bytes"
	"errors"
	"fmt"
)

// rejectOther deals with a row that is not an object.
func (p *jsonParser) rejectOther() error {
	in := &p.in
	if !p.inArray {
		line, whole := in.peekLine()
		if whole && (remark.Match(trimSpace(line)) || rule.Match(line)) {
			p.passedOver++
			in.advanceLine(len(line))
			return nil
		}
		return p.rejectLine(fmt.Errorf(`%s is not a JSON object; write each row as {"name": value, ...}, or change format`, quote(line)))
	}
	p.reset(in.buf)
	end := p.value(in.pos, nil, 1)
	switch {
	case end < 0:
		return p.rejectSyntax()
	case end == in.end && !in.ended:
		return errStarved
	}
	raw := in.buf[in.pos:end]
	if err := p.reject(raw, fmt.Errorf(`%s is not a JSON object; write each row as {"name": value, ...}`, quote(raw))); err != nil {
		return err
	}
	in.advance(len(raw))
	return nil
}

func (p *jsonParser) rejectSyntax() error {
	in := &p.in
	if p.faultAt >= in.end && !in.ended {
		return errStarved
	}
	line, _ := in.peekLine()
	before := in.buf[in.pos:min(p.faultAt, in.end)]
	var cause error
	switch {
	case p.tooDeep:
		cause = fmt.Errorf("the JSON is nested more than %d levels deep; flatten it", maxJSONDepth)
	case p.faultAt >= in.end || len(before) >= len(line) && !p.spansLines():
		cause = errors.New("the JSON is cut off before the object ends; complete or remove the row")
	default:
		forNaN := "write null for NaN or list it under nulls"
		if p.flink != nil {
			forNaN = `write NaN as "NaN"`
		}
		cause = fmt.Errorf("the JSON is not valid at %s, %s into the row; put keys and text in double quotes, %s, and leave no comma before a closing bracket",
			quote(p.faultyWord()), counted(len(before), "byte"), forNaN)
	}
	return p.rejectBroken(cause)
}

// faultyWord returns the word at a fault, or just the character if it is not a letter.
func (p *jsonParser) faultyWord() []byte {
	word := leadingLetters(p.text[p.faultAt:p.in.end])
	return word[:max(1, len(word))]
}

// spansLines reports whether the current row starts as a pretty-printed object does.
func (p *jsonParser) spansLines() bool {
	line, _ := p.in.peekLine()
	rest := bytes.TrimLeft(p.in.unread()[len(line):], jsonSpace)
	return string(trimSpace(line)) == "{" && len(rest) > 0 && rest[0] == '"'
}

// rejectBroken rejects a row whose end is unknown, which can be skipped only if rows are lines.
func (p *jsonParser) rejectBroken(cause error) error {
	if p.inArray || p.spansLines() && !p.byLine() {
		return p.fail(cause)
	}
	return p.rejectLine(cause)
}
