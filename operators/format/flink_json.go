package format

import (
	"errors"
	"fmt"
)

var (
	errMissingField = errors.New("the object lacks this field; give it one, or remove 'json.fail-on-missing-field'")
	errSpansLines   = errors.New("the JSON is cut off where its line ends; complete the row, and keep it on one line")
)

// byLine reports whether a value must end with its line. Flink fails on one that does not, unless it ignores errors.
func (p *jsonParser) byLine() bool { return p.flink != nil && p.flink.ignoresErrors && !p.inRecords }

// stepAsFlink reads the first value of each line, which is an object or an array of them.
func (p *jsonParser) stepAsFlink() error {
	in := &p.in
	switch c := in.buf[in.pos]; {
	case c == '{' && p.flat && !p.inArray && p.readFlatLines():
		return nil
	case c == '{':
		return p.readFlinkObject()
	case c == '[' && !p.inArray:
		p.inArray = true
	case c == ']' && p.inArray:
		rest, err := p.restOfLine(in.pos + 1)
		if err == nil {
			p.inArray = false
			p.setRestAside(rest)
			in.advance(1 + len(rest))
		}
		return err
	case isLineEnd(c) && p.inArray && p.byLine():
		p.inArray = false
		return p.reject([]byte("["), errSpansLines)
	case isJSONSpace(c), c == ',' && (p.inArray || !p.flink.ignoresErrors):
	case p.skipFiller():
		return nil
	case p.byLine():
		line, _ := in.peekLine()
		p.inArray = false
		return p.rejectLine(fmt.Errorf(`%s is not a JSON object; write each row as {"name": value, ...}`, quote(line)))
	default:
		return p.rejectOther()
	}
	in.advance(1)
	return nil
}

func (p *jsonParser) restOfLine(from int) ([]byte, error) {
	rest := p.in.buf[from:p.in.end]
	length := lineLength(rest)
	if length == len(rest) && !p.in.ended {
		return nil, errStarved
	}
	return rest[:length], nil
}

func (p *jsonParser) readFlinkObject() (err error) {
	in := &p.in
	end := p.pick(in.buf, in.pos)
	if p.byLine() && (p.multiline || end < 0 && (p.faultAt < in.end || in.ended)) {
		if p.inArray = false; p.multiline {
			return p.rejectLine(errSpansLines)
		}
	}
	if end < 0 {
		return p.rejectSyntax()
	}
	var rest []byte
	if !p.inArray && !p.multiline {
		if rest, err = p.restOfLine(end); err != nil {
			return err
		}
	}
	if cause := p.storeAsFlink(); cause == nil {
		p.keep(in.buf[in.pos:end])
	} else if err := p.reject(in.buf[in.pos:end], cause); err != nil {
		return err
	}
	if rest != nil && len(rest) == 0 && in.buf[end] == '\n' {
		in.pos, in.line = end+1, in.line+1
		return nil
	}
	p.setRestAside(rest)
	in.advance(end + len(rest) - in.pos)
	return nil
}

func (p *jsonParser) storeAsFlink() error {
	for i := range p.columns {
		c := &p.columns[i]
		var err error
		switch {
		case p.picked(i).match != absent:
			err = p.storeValue(i, &p.jsonPicker)
		case p.flink.RequireFields:
			err = c.inColumn(errMissingField)
		case c.kind == kindNested:
			err = p.setCell(c, p.rows, nil)
		default:
			err = c.inColumn(c.setSQLNull(p.rows))
		}
		if err != nil {
			if !p.forgives(&c.field, err) {
				return err
			}
			c.setNull(p.rows)
		}
	}
	p.countRows(1)
	return nil
}
