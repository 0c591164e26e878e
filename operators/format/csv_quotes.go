package format

import (
	"bytes"
	"slices"
)

// cells lists one field of a block's rows. Row r's starts at starts[r*stride], and
// ends a byte before the entry after that.
type cells struct {
	starts []uint16
	stride int
}

// findQuoted makes a block tidy if its only quotes are around the same fields of
// every row, as most programs that quote write them.
func (b *block) findQuoted(width int) {
	text, starts, stride := b.text, b.starts, b.stride
	b.inner, b.innerAt = b.inner[:0], slices.Grow(b.innerAt[:0], width)[:width]
	for field := range width {
		if b.innerAt[field] = -1; text[starts[field]] != '"' {
			continue
		}
		size := len(b.inner)
		b.innerAt[field], b.inner = size, slices.Grow(b.inner, 2*b.rows)[:size+2*b.rows]
		for at, inner := field, b.inner[size:]; len(inner) >= 2; at, inner = at+stride, inner[2:] {
			from, next := starts[at], starts[at+1]
			if next-from < 3 || text[from&inBlock] != '"' || text[(next-2)&inBlock] != '"' {
				return
			}
			inner[0], inner[1] = from+1, next-1
		}
	}
	b.tidy = bytes.Count(text[:starts[b.rows*stride]], []byte{'"'}) == len(b.inner)
	b.quoted = b.tidy
}

// cellsFrom returns a field of the rows from one on, without the quotes that findQuoted found.
func (b *block) cellsFrom(row, field int) cells {
	if b.quoted && b.innerAt[field] >= 0 {
		return cells{b.inner[b.innerAt[field]+2*row:], 2}
	}
	return cells{b.starts[row*b.stride+field:], b.stride}
}
