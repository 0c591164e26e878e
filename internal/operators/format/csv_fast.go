package format

import (
	"bytes"
	"math/bits"
	"unicode"
)

// The fast path reads a block of rows in two passes: it finds where all their
// fields end, then fills one column at a time. Neither pass has to wait on one
// field to start on the next. It stops at the first row with anything unusual
// and leaves that to readRow, which defines the format.

// A block grows while it is read to its end, so that little work is lost when it is not.
const minBlockBytes, maxBlockBytes = 128, 8 << 10

// block is the text that the fast path is reading.
type block struct {
	text []byte
	size int
	// Field f of row r lies between marks[r*stride+f] and the next mark.
	marks        []int32
	stride, rows int
	// tidy is set if the text is ASCII without quotes.
	tidy bool
}

// readBlock reports whether it read any row.
func (p *csvParser) readBlock() bool {
	if !p.pointIsDecimal() {
		return false
	}
	in, b := &p.in, &p.block
	b.size = max(b.size, minBlockBytes)
	b.text = in.buf
	b.findMarks(in.pos, min(in.end, in.pos+b.size), p.delimiter)
	whole := b.findRows(p.width, p.room-p.rows, p.delimiter)
	found := b.rows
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
	p.commit(in.line, b.rows)
	p.abandon(found - b.rows)
	in.pos, in.line = int(b.marks[b.rows*b.stride])+1, in.line+int64(b.rows)
	return b.rows > 0
}

// findMarks lists the byte before the text, then its delimiters and control characters.
func (b *block) findMarks(from, to int, delimiter byte) {
	const sevenBits, gatherHighBits = ^uint64(highBits), 0x0002040810204081
	if b.marks == nil {
		b.marks = make([]int32, maxBlockBytes+2*padding)
	}
	text, marks, count := b.text, b.marks[:cap(b.marks)], 1
	marks[0] = int32(from - 1)
	delimiters := lowBits * uint64(delimiter)
	var all uint64
	marksIn := func(word uint64) uint64 {
		low := word & sevenBits
		unmarked := ((low^delimiters)+sevenBits)&(low+lowBits*(0x80-' ')) | word
		return (^unmarked & highBits) * gatherHighBits >> 56
	}
	for at := from; at < to; at += 32 {
		span := (*[32]byte)(text[at:])[:]
		w0, w1, w2, w3 := wordAt(span, 0), wordAt(span, 8), wordAt(span, 16), wordAt(span, 24)
		all |= w0 | w1 | w2 | w3
		for mask := marksIn(w0) | marksIn(w1)<<8 | marksIn(w2)<<16 | marksIn(w3)<<24; mask != 0; mask &= mask - 1 {
			marks[count] = int32(at + bits.TrailingZeros64(mask))
			count++
		}
	}
	for int(marks[count-1]) >= to {
		count--
	}
	b.marks, b.tidy = marks[:count], all&highBits == 0 && bytes.IndexByte(text[from:to], '"') < 0
}

// findRows counts the leading rows that have all their fields on one line and
// cannot be blank. It reports whether it ran out of marks.
func (b *block) findRows(width, most int, delimiter byte) bool {
	text, marks := b.text, b.marks
	b.rows, b.stride = 0, width
	if len(marks) > width && text[marks[width]] == '\r' {
		b.stride++
	}
	stride, rows := b.stride, 0
	for ; rows < most && len(marks) > stride; marks = marks[stride:] {
		end := marks[stride]
		regular := text[end] == '\n' && (stride == width || text[end-1] == '\r' && marks[width] == end-1)
		for _, mark := range marks[1:width] {
			regular = regular && text[mark] == delimiter
		}
		first := text[marks[0]+1]
		if first == '"' {
			first = text[marks[0]+2]
		}
		if !regular || first == delimiter || first == '"' || first <= ' ' || first >= 0x80 && b.startsBlank(marks[0]+1) {
			break
		}
		rows++
	}
	b.rows = rows
	return len(marks) <= stride
}

func (b *block) startsBlank(at int32) bool {
	start := b.text[at : at+4]
	return bytes.HasPrefix(start, []byte(byteOrderMark)) || len(bytes.TrimLeftFunc(start, unicode.IsSpace)) < len(start)
}

// fillColumn stores one field of the block's rows, or only checks it if c is nil.
// It cuts the block short at a row that it cannot read.
func (p *csvParser) fillColumn(c *column, position int) {
	b := &p.block
	for row := 0; row < b.rows; row++ {
		if c != nil && len(p.nulls) == 0 {
			if row = b.fillPlain(c, position, row, p.rows); row == b.rows {
				return
			}
		}
		mark := row*b.stride + position
		if !p.fillCell(c, p.rows+row, int(b.marks[mark])+1, int(b.marks[mark+1])) {
			b.rows = row
		}
	}
}

// fillPlain stores fields from a row on while they are in their commonest form,
// and returns the row at which it stopped. The block's first row is base in the column.
func (b *block) fillPlain(c *column, position, row, base int) int {
	text, marks, stride, rows := b.text, b.marks, b.stride, b.rows
	mark := row*stride + position
	switch {
	case c.kind == kindString && b.tidy:
		offsets := c.Offsets[base+1 : base+1+rows]
		size := int(c.Offsets[base+row])
		c.reserveText(size + int(marks[rows*stride]-marks[mark]) + shortText)
		for stored := c.Bytes; row < len(offsets); row, mark = row+1, mark+stride {
			from, to := int(marks[mark])+1, int(marks[mark+1])
			if text[from] == ' ' || to == from || text[to-1] == ' ' {
				break
			}
			if to-from <= shortText {
				*(*[shortText]byte)(stored[size : size+shortText]) = [shortText]byte(text[from : from+shortText])
			} else {
				copy(stored[size:], text[from:to])
			}
			size += to - from
			offsets[row] = uint32(size)
		}
	case c.kind.isNumber():
		for ; row < rows && c.setShortNumber(base+row, text, int(marks[mark])+1) == int(marks[mark+1]); mark += stride {
			row++
		}
	}
	return row
}

// fillCell reports whether it could store a field that may be padded or in simple quotes.
func (p *csvParser) fillCell(c *column, row, from, to int) bool {
	text := p.block.text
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
	case !p.meansNull(cell) && c.setShortNumber(row, text, from) == to:
		return true
	case bytes.IndexByte(cell, ',') >= 0:
		// What a comma teaches about the decimal mark must be learned in the order of the rows.
		return false
	}
	return p.setCell(c, row, cell) == nil
}
