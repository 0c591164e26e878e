package format

// readPlainRows reads rows for as long as they are plain: ASCII, one line each,
// with no padding and with numbers in their commonest form. It reports whether it
// read any, and leaves the first other row to readRow, which defines the format.
func (p *csvParser) readPlainRows() bool {
	if !p.pointIsDecimal() {
		return false
	}
	in := &p.in
	text, delimiter, last := in.buf, p.delimiter, len(p.byField)-1
	row, room, start, hasNulls := p.rows, p.room, in.pos, len(p.nulls) > 0
rows:
	for ; row < room && text[start] != delimiter && text[start] > ' '; row++ {
		at := start
		for position, c := range p.byField {
			from := at
			if at = -1; c != nil && c.kind >= kindInt && c.kind <= kindUnix {
				at = c.setShortNumber(row, text, from)
			}
			if at < 0 || text[at] != delimiter && text[at] > '\r' || hasNulls && p.meansNull(text[from:at]) {
				for at = from; ; at += 8 {
					word := wordAt(text, at)
					if mask := maskEqual(word, delimiter) | maskUnusual(word); mask != 0 {
						at += firstMatch(mask)
						break
					}
				}
				switch {
				case text[from] == '"' || text[from] == ' ' || text[at] != delimiter && !isLineEnd(text[at]):
					break rows
				case c == nil:
				case c.kind == kindString && at > from && text[at-1] != ' ' && !hasNulls:
					c.setPaddedText(row, text, from, at)
				case p.setCell(c, row, trimSpace(text[from:at])) != nil || !p.pointIsDecimal():
					break rows
				}
			}
			if position < last && text[at] != delimiter {
				break rows
			}
			at++
		}
		switch end := text[at-1]; {
		case end == '\n':
			start = at
		case end == '\r' && text[at] == '\n':
			start = at + 1
		default:
			break rows
		}
	}
	count := row - p.rows
	p.commit(in.line, count)
	p.abandon()
	in.pos, in.line = start, in.line+int64(count)
	return count > 0
}
