package format

import (
	"bytes"
	"math"
)

// readBlock reads rows in two passes: it finds where all their fields start, then
// fills one column at a time, so that no field has to wait on the one before. It
// reports whether it read any, and leaves the first unusual row to readRow, which
// defines the format.
func (p *csvParser) readBlock() bool {
	if !p.pointIsDecimal() {
		return false
	}
	in, b := &p.in, &p.block
	b.size, b.text = max(b.size, minBlockBytes), (*blockText)(in.buf[in.pos:])
	length := min(in.end-in.pos, b.size)
	if p.quoting != usualQuoting {
		length = p.usualLength(b.text[:length])
	}
	b.findStarts(length, p.delimiter[0])
	whole := b.findRows(p.width, p.room-p.rows, p.delimiter[0])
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
	if whole && b.rows == found {
		b.size = min(2*b.size, maxBlockBytes)
	} else if p.rows+b.rows < p.room {
		b.size /= 2
	}
	if p.firstTime == nil && b.rows > 0 && IsTotalLabel(b.firstField(b.rows-1)) {
		b.rows--
	}
	if b.rows > 0 {
		p.noteLastRow(b.firstField(b.rows - 1))
	}
	p.commit(in.line, b.rows)
	p.abandon(found - b.rows)
	in.pos += int(b.starts[b.rows*b.stride])
	in.line += int64(b.rows)
	return b.rows > 0
}

// fillColumn stores one field of the block's rows, or only checks it if c is nil.
// It cuts the block short at a row that it cannot read.
func (p *csvParser) fillColumn(c *column, position int) {
	b := &p.block
	for row := 0; row < b.rows; row++ {
		if c != nil && (len(p.nulls) == 0 || c.kind != kindString && !p.numericNull) {
			if row += p.fillPlain(c, p.rows+row, b.rows-row, b.cellsFrom(row, position)); row == b.rows {
				return
			}
		}
		at := row*b.stride + position
		if !p.fillCell(c, p.rows+row, int(b.starts[at]), int(b.starts[at+1])-1) {
			b.rows = row
		}
	}
}

func (p *csvParser) fillPlain(c *column, firstRow, count int, field cells) int {
	b := &p.block
	switch {
	case c.kind == kindString && b.tidy:
		return b.fillText(c, firstRow, count, field)
	case c.kind == kindInt:
		return b.fillWhole(c.Ints[firstRow:][:count], field, 1, math.MaxInt64)
	case c.kind == kindUnix:
		return b.fillWhole(c.Ints[firstRow:][:count], field, unitScales[c.unit].micros, unitScales[c.unit].limit)
	case c.kind == kindFloat:
		return b.fillFloats(c.Floats[firstRow:][:count], field, !p.awaitsPoint())
	case c.kind == kindDecimal:
		values, points, done := c.Ints[firstRow:][:count], !p.awaitsPoint(), 0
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
