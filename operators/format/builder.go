package format

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/internal/timetext"
)

// column is a batch.Column under construction. Its slices have their full length
// from the start, so that a row is written in place and a bad one is overwritten.
// A nested one grows on the heap instead, and is cut back to a row before that is written.
type column struct {
	field
	batch.Column
	capacity int
	// textPerRow sizes the next batch's text by the last one's.
	textPerRow             int
	warnedUnit, warnedBool bool
	lastDay                timetext.LastDay
	trail                  trail
	scalings               *scalings
	// greatest bounds an integer, and narrow is set for a FLOAT.
	greatest int64
	narrow   bool
	// isKey is set for a map's keys, which no text makes null.
	isKey bool
	// whole reads a nested column's values.
	whole *part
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
	// nests is set if a column is nested, and structs holds those at every depth.
	nests   bool
	structs []*part
}

func newBuilder(fields []field) builder {
	b := builder{columns: make([]column, len(fields))}
	for i, field := range fields {
		c := &b.columns[i]
		if *c = newColumn(field); c.kind == kindNested {
			c.whole = newPart(field, field.Name)
			b.structs, b.nests = c.whole.appendStructs(b.structs), true
		}
	}
	return b
}

func newColumn(f field) column {
	c := column{field: f, textPerRow: 8, greatest: Greatest(f.sql), narrow: f.sql != nil && f.sql.Kind == sqltype.Float}
	if f.kind == kindDecimal {
		c.scalings = scalingsOf(f.Type)
	}
	return c
}

// start gives the columns new memory.
func (b *builder) start(capacity int) {
	b.rows, b.capacity, b.origin = 0, capacity, batch.Origin{}
	if b.lends {
		b.memory = new(arena.Arena)
	}
	for i := range b.columns {
		b.columns[i].start(b.memory, capacity)
	}
}

func (c *column) start(memory *arena.Arena, capacity int) {
	c.capacity, c.Column = capacity, batch.Column{Type: c.field.Type}
	switch c.field.Type.Layout() {
	case batch.InBytes:
		c.Offsets = arena.Make[uint32](memory, capacity+1)
		c.Offsets[0] = 0
		c.Bytes = arena.Make[byte](memory, min(capacity*c.textPerRow, maxBatchBytes)+min(capacity*shortText, maxBlockBytes)+shortText)
	case batch.InFloats:
		c.Floats = arena.Make[float64](memory, capacity)
	case batch.InInts:
		c.Ints = arena.Make[int64](memory, capacity)
	case batch.InWides:
		c.Wides = make([]batch.Int128, capacity)
	case batch.InItems, batch.InFields:
	}
}

func (c *column) setNull(row int) {
	switch c.field.Type.Layout() {
	case batch.InBytes:
		c.Offsets[row+1] = c.Offsets[row]
	case batch.InFloats:
		c.Floats[row] = 0
	case batch.InInts:
		c.Ints[row] = 0
	case batch.InWides:
		c.Wides[row] = batch.Int128{}
	case batch.InItems, batch.InFields:
		c.Truncate(row)
		c.AppendNull()
		return
	}
	if c.Nulls == nil {
		c.Nulls = make([]bool, c.capacity)
	}
	c.Nulls[row] = true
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
		if c := &b.columns[i]; b.rows < len(c.Nulls) && c.kind != kindNested {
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
		if c.kind == kindNested {
			c.Truncate(rows)
		} else if c.field.Type.Layout() == batch.InBytes {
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
