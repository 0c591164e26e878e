package format

import "bytes"

// readFlatLines reads objects for as long as each is on one line and has its keys
// where the last one had them. It reports whether it read any, and leaves the
// first other row to readObject, which defines the format.
func (p *jsonParser) readFlatLines() bool {
	in := &p.in
	p.reset(in.buf)
	start, count := in.pos, 0
	for p.rows+count < p.room && in.buf[start] == '{' {
		end := p.readFlatLine(start+1, p.rows+count)
		if end < 0 {
			break
		}
		start, count = end, count+1
	}
	p.commit(in.line, count)
	p.abandon(1)
	p.countRows(count)
	in.pos, in.line = start, in.line+int64(count)
	return count > 0
}

// readFlatLine returns the start of the next line, or -1.
func (p *jsonParser) readFlatLine(at, row int) int {
	text, keys := p.text, p.root.recent
	var seen uint64
	for i := range keys {
		key := &keys[i]
		if wordAt(text, at)&key.mask != key.word || len(key.text) > 8 && !bytes.HasPrefix(text[at:], key.text) || key.inner != nil {
			return -1
		}
		if at += len(key.text); text[at] == ' ' {
			at++
		}
		if key.slot < 0 {
			at = p.value(at, nil, 1)
		} else if bit := uint64(1) << (key.slot & 63); seen&bit == 0 {
			seen |= bit
			at = p.readFlatValue(&p.columns[key.slot], row, at)
		} else {
			return -1
		}
		switch {
		case at < 0:
			return -1
		case text[at] != ',':
			return p.endFlatLine(at, row, seen)
		case text[at+1] == ' ':
			at++
		}
		at++
	}
	return -1
}

func (p *jsonParser) readFlatValue(c *column, row, at int) (end int) {
	text := p.text
	if c.kind.mayBeShortNumber() && text[at] != 'n' {
		digits := at
		if text[at] == '-' {
			digits++
		}
		if text[digits] == '0' && isDigit(text[digits+1]) {
			return -1
		}
		return c.setShortNumber(row, text, at)
	}
	if text[at] != '"' {
		end = p.value(at, nil, 1)
	} else if end = p.string(at); end >= 0 && p.plain && c.kind == kindString {
		c.setPaddedText(row, text, at+1, end-1)
		return end
	}
	if end < 0 || p.setJSON(c, row, text[at:end]) != nil {
		return -1
	}
	return end
}

func (p *jsonParser) endFlatLine(at, row int, seen uint64) int {
	text, end := p.text, at+1
	if text[end] == '\r' {
		end++
	}
	if text[at] != '}' || text[end] != '\n' || p.multiline || seen == 0 && p.flink == nil || seen&p.required != p.required {
		return -1
	}
	if seen != 1<<len(p.columns)-1 || p.lacking > 0 {
		for i := range p.columns {
			if seen>>i&1 == 0 {
				p.columns[i].setNull(row)
			} else {
				p.notePresent(i)
			}
		}
	}
	return end + 1
}
