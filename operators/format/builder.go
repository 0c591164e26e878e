package format

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// column is a batch.Column under construction. Its slices have their full length
// from the start, so that a row is written in place and a bad one is overwritten.
type column struct {
	field
	batch.Column
	capacity int
	// textPerRow sizes the next batch's text by the last one's.
	textPerRow int
	warnedUnit bool
	lastDay    isoDay
	trail      trail
}

// builder gathers one batch. Row number rows is the one being written.
type builder struct {
	columns        []column
	rows, capacity int
	// room is how many rows the batch may reach, which bad rows reduce.
	room   int
	origin batch.Origin
	// lends puts each batch in an arena of its own, which is memory.
	lends  bool
	memory *arena.Arena
}

func newBuilder(fields []field) builder {
	columns := make([]column, len(fields))
	for i, field := range fields {
		columns[i] = column{field: field, textPerRow: 8}
	}
	return builder{columns: columns}
}

// start gives the columns new memory.
func (b *builder) start(capacity int) {
	b.rows, b.capacity, b.origin = 0, capacity, batch.Origin{}
	if b.lends {
		b.memory = new(arena.Arena)
	}
	for i := range b.columns {
		c := &b.columns[i]
		c.capacity, c.Column = capacity, batch.Column{Type: c.field.Type}
		switch c.kind {
		case kindString:
			c.Offsets = arena.Make[uint32](b.memory, capacity+1)
			c.Offsets[0] = 0
			c.Bytes = arena.Make[byte](b.memory, min(capacity*c.textPerRow, maxBatchBytes)+min(capacity*shortText, maxBlockBytes)+shortText)
		case kindFloat:
			c.Floats = arena.Make[float64](b.memory, capacity)
		default:
			c.Ints = arena.Make[int64](b.memory, capacity)
		}
	}
}

func (c *column) setNull(row int) {
	if c.Nulls == nil {
		c.Nulls = make([]bool, c.capacity)
	}
	c.Nulls[row] = true
	switch c.kind {
	case kindString:
		c.Offsets[row+1] = c.Offsets[row]
	case kindFloat:
		c.Floats[row] = 0
	default:
		c.Ints[row] = 0
	}
}

func (c *column) setText(row int, text []byte) {
	start := int(c.Offsets[row])
	c.reserveText(start + len(text))
	c.Offsets[row+1] = uint32(start + copy(c.Bytes[start:], text))
}

// Text up to this long moves as one fixed-size block, which spares a call to memmove.
const shortText = 16

// setPaddedText is setText for text[from:to] where padding follows.
func (c *column) setPaddedText(row int, text []byte, from, to int) {
	start := int(c.Offsets[row])
	if to-from > shortText || start+shortText > len(c.Bytes) {
		c.setText(row, text[from:to])
		return
	}
	*(*[shortText]byte)(c.Bytes[start:]) = [shortText]byte(text[from:])
	c.Offsets[row+1] = uint32(start + to - from)
}

func (c *column) reserveText(size int) {
	if size > len(c.Bytes) {
		c.Bytes = slices.Grow(c.Bytes, size)
		c.Bytes = c.Bytes[:cap(c.Bytes)]
	}
}

// commit accepts count rows that were read from consecutive lines.
func (b *builder) commit(line int64, count int) {
	origin := &b.origin
	if b.rows == 0 {
		origin.FirstLine = line
	}
	if origin.Lines == nil && count > 0 && line != origin.FirstLine+int64(b.rows) {
		origin.Lines = appendLines(make([]int64, 0, b.capacity), origin.FirstLine, b.rows)
	}
	if origin.Lines != nil {
		origin.Lines = appendLines(origin.Lines, line, count)
	}
	b.rows += count
}

func appendLines(lines []int64, first int64, count int) []int64 {
	for i := range int64(count) {
		lines = append(lines, first+i)
	}
	return lines
}

// abandon forgets rows that were being written.
func (b *builder) abandon(count int) {
	for i := range b.columns {
		if c := &b.columns[i]; b.rows < len(c.Nulls) {
			clear(c.Nulls[b.rows : b.rows+count])
		}
	}
}

// take returns the accepted rows, or nil.
func (b *builder) take() *batch.Batch {
	rows := b.rows
	b.rows, b.capacity = 0, 0
	if rows == 0 {
		return nil
	}
	built := &batch.Batch{Len: rows, Columns: make([]batch.Column, len(b.columns)), Origin: b.origin, Arena: b.memory}
	for i := range b.columns {
		c := &b.columns[i]
		if c.kind == kindString {
			c.Bytes = slices.Clip(c.Bytes[:c.Offsets[rows]])
			c.textPerRow = len(c.Bytes)/rows + 1
		}
		if c.Nulls != nil && !slices.Contains(c.Nulls[:rows], true) {
			c.Nulls = nil
		}
		built.Columns[i] = c.Slice(0, rows)
	}
	b.extendTrails(built)
	return built
}
