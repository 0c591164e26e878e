package batch

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/tidemark/tidemark/internal/arena"
)

// Column holds one value for each row. Its zero value with a Type is empty and
// ready to append to. What a null row holds in the value slices is unspecified.
type Column struct {
	Type Type
	// Ints holds ints, timestamps in microseconds, and bools as 0 or 1.
	Ints   []int64
	Floats []float64
	// Row i of a string column is Bytes[Offsets[i]:Offsets[i+1]], and of a list
	// column that range of Items. Offsets[0] need not be 0.
	Offsets []uint32
	Bytes   []byte
	Items   *Column
	// Nulls has an entry for every row, or is nil when no row is null.
	Nulls []bool
}

// Len returns the number of rows.
func (c *Column) Len() int {
	return len(c.Ints) + len(c.Floats) + max(len(c.Offsets)-1, 0)
}

// IsNull reports whether a row has no value.
func (c *Column) IsNull(row int) bool { return c.Nulls != nil && c.Nulls[row] }

// Text returns a string column's row, without copying it.
func (c *Column) Text(row int) []byte { return c.Bytes[c.Offsets[row]:c.Offsets[row+1]] }

// List returns a list column's row, without copying it.
func (c *Column) List(row int) Column {
	return c.Items.Slice(int(c.Offsets[row]), int(c.Offsets[row+1]))
}

func (c *Column) hasOffsets() bool { return c.Type == String || c.Type.IsList() }

// AppendInt adds a row to an int or timestamp column.
func (c *Column) AppendInt(value int64) {
	c.Ints = append(c.Ints, value)
	c.appendPresent()
}

// AppendFloat adds a row to a float column.
func (c *Column) AppendFloat(value float64) {
	c.Floats = append(c.Floats, value)
	c.appendPresent()
}

// AppendBool adds a row to a bool column.
func (c *Column) AppendBool(value bool) {
	if value {
		c.AppendInt(1)
	} else {
		c.AppendInt(0)
	}
}

// AppendText adds a row to a string column.
func (c *Column) AppendText(value []byte) {
	c.Bytes = append(c.Bytes, value...)
	c.appendOffset(len(c.Bytes))
	c.appendPresent()
}

// AppendString adds a row to a string column.
func (c *Column) AppendString(value string) {
	c.Bytes = append(c.Bytes, value...)
	c.appendOffset(len(c.Bytes))
	c.appendPresent()
}

// AppendList adds a row that holds all of items to a list column.
func (c *Column) AppendList(items *Column) {
	if c.Items == nil {
		c.Items = &Column{Type: c.Type.Item()}
	}
	for i := range items.Len() {
		c.Items.AppendFrom(items, i)
	}
	c.appendOffset(c.Items.Len())
	c.appendPresent()
}

// AppendNull adds a row with no value.
func (c *Column) AppendNull() {
	if c.Nulls == nil {
		c.Nulls = make([]bool, c.Len(), c.Len()+1)
	}
	switch {
	case c.Type == String:
		c.AppendText(nil)
	case c.Type == Float:
		c.AppendFloat(0)
	case c.Type.IsList():
		c.AppendList(&Column{})
	default:
		c.AppendInt(0)
	}
	c.Nulls[len(c.Nulls)-1] = true
}

// AppendFrom adds one row of a column of the same type.
func (c *Column) AppendFrom(from *Column, row int) {
	switch {
	case from.IsNull(row):
		c.AppendNull()
	case c.Type == String:
		c.AppendText(from.Text(row))
	case c.Type == Float:
		c.AppendFloat(from.Floats[row])
	case c.Type.IsList():
		items := from.List(row)
		c.AppendList(&items)
	default:
		c.AppendInt(from.Ints[row])
	}
}

func (c *Column) appendPresent() {
	if c.Nulls != nil {
		c.Nulls = append(c.Nulls, false)
	}
}

func (c *Column) appendOffset(end int) {
	if uint64(end) > math.MaxUint32 {
		panic("a column cannot hold more than 4 GiB; raise the job's parallelism")
	}
	if len(c.Offsets) == 0 {
		c.Offsets = append(c.Offsets, 0)
	}
	c.Offsets = append(c.Offsets, uint32(end))
}

// Truncate drops all but the first rows of a column that is being built.
func (c *Column) Truncate(rows int) {
	if rows >= c.Len() {
		return
	}
	switch {
	case c.Type == String:
		c.Offsets, c.Bytes = c.Offsets[:rows+1], c.Bytes[:c.Offsets[rows]]
	case c.Type == Float:
		c.Floats = c.Floats[:rows]
	case c.Type.IsList():
		c.Offsets = c.Offsets[:rows+1]
		c.Items.Truncate(int(c.Offsets[rows]))
	default:
		c.Ints = c.Ints[:rows]
	}
	if c.Nulls != nil {
		c.Nulls = c.Nulls[:rows]
	}
}

// Slice returns rows [from, to) without copying. Do not append to the result.
func (c *Column) Slice(from, to int) Column {
	part := Column{Type: c.Type, Nulls: window(c.Nulls, from, to)}
	switch {
	case from == to:
		part.Nulls = nil
	case c.hasOffsets():
		part.Offsets, part.Bytes, part.Items = c.Offsets[from:to+1], c.Bytes, c.Items
	default:
		part.Ints, part.Floats = window(c.Ints, from, to), window(c.Floats, from, to)
	}
	return part
}

// Take returns a copy of these rows, in this order.
func (c *Column) Take(rows []int32) Column { return c.take(nil, rows) }

func (c *Column) take(memory *arena.Arena, rows []int32) Column {
	taken := Column{Type: c.Type}
	switch {
	case len(rows) == 0:
		return taken
	case c.Type.IsList():
		for _, row := range rows {
			taken.AppendFrom(c, int(row))
		}
		return taken
	case c.Type == String:
		taken.Offsets, taken.Bytes = c.takeText(memory, rows)
	default:
		taken.Ints, taken.Floats = gather(memory, c.Ints, rows), gather(memory, c.Floats, rows)
	}
	if c.Nulls != nil && slices.ContainsFunc(rows, func(row int32) bool { return c.Nulls[row] }) {
		taken.Nulls = gatherInto(make([]bool, len(rows)), c.Nulls, rows)
	}
	return taken
}

func (c *Column) takeText(memory *arena.Arena, rows []int32) ([]uint32, []byte) {
	offsets := arena.Make[uint32](memory, len(rows)+1)
	offsets[0] = 0
	var size uint64
	for i, row := range rows {
		size += uint64(c.Offsets[row+1] - c.Offsets[row])
		offsets[i+1] = uint32(size)
	}
	if size > math.MaxUint32 {
		panic("a column cannot hold more than 4 GiB")
	}
	// Short strings move as one fixed-size block, which spares a call to memmove.
	const block = 16
	text := arena.Make[byte](memory, int(size)+block)
	for i, row := range rows {
		from, to := int(c.Offsets[row]), int(c.Offsets[row+1])
		if to-from <= block && from+block <= len(c.Bytes) {
			*(*[block]byte)(text[offsets[i]:]) = [block]byte(c.Bytes[from:])
		} else {
			copy(text[offsets[i]:], c.Bytes[from:to])
		}
	}
	return offsets, text[:size]
}

// Size returns about how many bytes the rows take.
func (c *Column) Size() int {
	size := 8*(len(c.Ints)+len(c.Floats)) + 4*len(c.Offsets) + len(c.Nulls)
	if len(c.Offsets) == 0 {
		return size
	}
	first, last := int(c.Offsets[0]), int(c.Offsets[len(c.Offsets)-1])
	if c.Items != nil {
		items := c.Items.Slice(first, last)
		return size + items.Size()
	}
	return size + last - first
}

// Compare orders row i of a and row j of b, which have the same type. A null
// comes after every value and equals another null.
func Compare(a *Column, i int, b *Column, j int) int {
	switch aNull, bNull := a.IsNull(i), b.IsNull(j); {
	case aNull && bNull:
		return 0
	case aNull:
		return 1
	case bNull:
		return -1
	case a.Type == String:
		return bytes.Compare(a.Text(i), b.Text(j))
	case a.Type == Float:
		return cmp.Compare(a.Floats[i], b.Floats[j])
	case a.Type.IsList():
		left, right := a.List(i), b.List(j)
		for item := range min(left.Len(), right.Len()) {
			if order := Compare(&left, item, &right, item); order != 0 {
				return order
			}
		}
		return cmp.Compare(left.Len(), right.Len())
	}
	return cmp.Compare(a.Ints[i], b.Ints[j])
}

// window and gather keep an absent slice absent.
func window[T any](values []T, from, to int) []T {
	if len(values) == 0 {
		return nil
	}
	return values[from:to:to]
}

func gather[T arena.Element](memory *arena.Arena, values []T, rows []int32) []T {
	if len(values) == 0 {
		return nil
	}
	return gatherInto(arena.Make[T](memory, len(rows)), values, rows)
}

func gatherInto[T any](gathered, values []T, rows []int32) []T {
	for i, row := range rows {
		gathered[i] = values[row]
	}
	return gathered
}
