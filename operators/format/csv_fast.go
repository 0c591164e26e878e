package format

import "bytes"

// readBlock reads rows in two passes: it finds where all their fields start, then
// fills one column at a time, so that no field has to wait on the one before. It
// reports whether it read any, and leaves the first unusual row to readRow, which
// defines the format.
func (p *csvParser) readBlock() bool {
	if !p.pointIsDecimal() {
		return false
	}
	b := &p.block
	whole := b.scan(&p.in, p.quoting, p.width, p.room-p.rows, p.delimiter[0])
	found := b.rows
	if p.allText {
		p.cutAtExtra()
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
	if p.firstTime == nil && b.rows > 0 && IsTotalLabel(b.firstField(b.rows-1)) {
		b.rows--
	}
	if b.rows > 0 {
		p.noteLastRow(b.firstField(b.rows - 1))
	}
	return p.takeBlock(b, found)
}

// scan finds up to most rows at the start of the unread text, and reports whether it ran out of that.
func (b *block) scan(in *input, q quoting, width, most int, delimiter byte) bool {
	b.size, b.text = max(b.size, minBlockBytes), (*blockText)(in.buf[in.pos:])
	length := min(in.end-in.pos, b.size)
	if q != usualQuoting {
		length = q.usualLength(b.text[:length])
	}
	b.findStarts(length, delimiter)
	return b.findRows(width, most, delimiter)
}

func (b *block) resize(readAll, hasRoom bool) {
	if readAll {
		b.size = min(2*b.size, maxBlockBytes)
	} else if hasRoom {
		b.size /= 2
	}
}

// takeBlock accepts what is left of the rows that were found, and reports whether there are any.
func (d *Decoder) takeBlock(b *block, found int) bool {
	d.commit(d.in.line, b.rows)
	d.abandon(found - b.rows)
	d.in.pos += int(b.starts[b.rows*b.stride])
	d.in.line += int64(b.rows)
	return b.rows > 0
}

// fillColumn stores one field of the block's rows, or only checks it if c is nil.
// It cuts the block short at a row that it cannot read.
func (p *csvParser) fillColumn(c *column, position int) {
	b := &p.block
	for row := 0; row < b.rows; row++ {
		if c != nil && (len(p.nulls) == 0 || c.kind != kindString && !p.numericNull) {
			if row += b.fillPlain(c, p.rows+row, b.rows-row, b.cellsFrom(row, position), !p.awaitsPoint()); row == b.rows {
				return
			}
		}
		at := row*b.stride + position
		if !p.fillCell(c, p.rows+row, int(b.starts[at]), int(b.starts[at+1])-1) {
			b.rows = row
		}
	}
}

// fillPlain leaves any number that has a point, unless points is set.
func (b *block) fillPlain(c *column, firstRow, count int, field cells, points bool) int {
	switch {
	case c.kind == kindString && b.tidy:
		return b.fillText(c, firstRow, count, field)
	case c.kind == kindInt:
		return b.fillWhole(c.Ints[firstRow:][:count], field, 1, uint64(c.greatest))
	case c.kind == kindUnix:
		return b.fillWhole(c.Ints[firstRow:][:count], field, unitScales[c.unit].micros, unitScales[c.unit].limit)
	case c.kind == kindFloat:
		values := c.Floats[firstRow:][:count]
		if values = values[:b.fillFloats(values, field, points)]; c.narrow {
			return narrowAll(values)
		}
		return len(values)
	case c.kind == kindDecimal:
		values, done := c.Ints[firstRow:][:count], 0
		if scale := c.field.Type.Scale(); points && scale > 0 && scale < len(c.scalings) {
			done = b.fillAtScale(values, field, scale, c.scalings[scale].limit)
		}
		if done < count {
			field.starts = field.starts[done*field.stride:]
			done += b.fillDecimals(values[done:], field, c.scalings, points)
		}
		return done
	}
	return 0
}

// fillCell reports whether it could store a field that may be padded or in simple quotes.
func (p *csvParser) fillCell(c *column, row, from, to int) bool {
	text := p.block.text[:]
	cell := trimSpace(text[from:to])
	if len(cell) > 0 && cell[0] == '"' {
		if len(cell) < max(2, to-from) || bytes.IndexByte(cell[1:], '"') != len(cell)-2 {
			return false
		}
		from, to = from+1, to-1
		cell = text[from:to]
	}
	switch {
	case c == nil:
		return true
	case !c.kind.isNumber():
	case bytes.IndexByte(cell, ',') >= 0, p.awaitsPoint() && bytes.IndexByte(cell, '.') >= 0:
		// What these teach about the decimal mark must be learned in the order of the rows.
		return false
	case !p.meansNull(cell) && c.setShortNumber(row, text, from) == to:
		return true
	}
	// A row with no time may be one of totals.
	return p.setCell(c, row, cell) == nil && (c != p.firstTime || !c.IsNull(row))
}
