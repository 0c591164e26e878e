package format

import "bytes"

// readBlock is csvParser.readBlock by Flink's rules.
func (p *flinkCSVParser) readBlock() bool {
	b := &p.block
	whole := b.scan(&p.in, p.quoting, p.width, p.room-p.rows, p.delimiter[0])
	found := b.rows
	for row := 0; p.flink.Comments && row < b.rows; row++ {
		if b.text[b.starts[row*b.stride]] == '#' {
			b.rows = row
		}
	}
	if b.ascii && !b.tidy && b.rows > 0 {
		b.findQuoted(p.width)
	}
	for position, c := range p.byField {
		if c != nil || !b.tidy {
			p.fillColumn(c, position)
		}
	}
	b.resize(whole && b.rows == found, p.rows+b.rows < p.room)
	return p.takeBlock(b, found)
}

func (p *flinkCSVParser) fillColumn(c *column, position int) {
	b := &p.block
	// The plain forms are never empty, and a number starts with a digit, a minus or a point.
	plain := c != nil && (p.flink.Null == nil || *p.flink.Null == "" || c.kind != kindString && bytes.IndexByte([]byte("0123456789-."), (*p.flink.Null)[0]) < 0)
	for row := 0; row < b.rows; row++ {
		if plain {
			if row += b.fillPlain(c, p.rows+row, b.rows-row, b.cellsFrom(row, position), true); row == b.rows {
				return
			}
		}
		at := row*b.stride + position
		if !p.fillCell(c, p.rows+row, int(b.starts[at]), int(b.starts[at+1])-1) {
			b.rows = row
		}
	}
}

// fillCell reports whether it could store a field that may be in simple quotes.
func (p *flinkCSVParser) fillCell(c *column, row, from, to int) bool {
	text := p.block.text[:]
	if from < to && text[from] == '"' {
		if to-from < 2 || bytes.IndexByte(text[from+1:to], '"') != to-from-2 {
			return false
		}
		from, to = from+1, to-1
	}
	switch {
	case c == nil:
		return true
	case p.flink.isNull(text[from:to]):
		return c.setSQLNull(row) == nil
	case c.kind == kindString && p.block.ascii:
		c.setPaddedText(row, text, from, to)
		return true
	case c.kind.mayBeShortNumber() && c.setShortNumber(row, text, from) == to:
		return true
	}
	return p.setSQL(c, row, text[from:to]) == nil
}
