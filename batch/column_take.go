package batch

import (
	"math"
	"slices"

	"github.com/tidemark/tidemark/internal/arena"
)

// Slice returns rows [from, to) without copying. Do not append to the result.
func (c *Column) Slice(from, to int) Column {
	part := Column{Type: c.Type}
	if from == to {
		return part
	}
	switch part.Nulls = window(c.Nulls, from, to); c.Type.Layout() {
	case InInts:
		part.Ints = c.Ints[from:to:to]
	case InFloats:
		part.Floats = c.Floats[from:to:to]
	case InWides:
		part.Wides = c.Wides[from:to:to]
	case InBytes, InItems:
		part.Offsets, part.Bytes, part.Items = c.Offsets[from:to+1], c.Bytes, c.Items
	case InFields:
		part.Fields = make([]Column, len(c.Fields))
		for i := range c.Fields {
			part.Fields[i] = c.Fields[i].Slice(from, to)
		}
	}
	return part
}

// Take returns a copy of these rows, in this order.
func (c *Column) Take(rows []int32) Column { return c.take(nil, rows) }

func (c *Column) take(memory *arena.Arena, rows []int32) Column {
	taken := Column{Type: c.Type}
	if len(rows) == 0 {
		return taken
	}
	switch c.Type.Layout() {
	case InInts:
		taken.Ints = gather(memory, c.Ints, rows)
	case InFloats:
		taken.Floats = gather(memory, c.Floats, rows)
	case InWides:
		taken.Wides = gatherInto(make([]Int128, len(rows)), c.Wides, rows)
	case InBytes:
		taken.Offsets, taken.Bytes = c.takeText(memory, rows)
	case InItems:
		taken.Offsets, taken.Items = c.takeItems(rows)
	case InFields:
		taken.Fields = make([]Column, len(c.Fields))
		for i := range c.Fields {
			taken.Fields[i] = c.Fields[i].Take(rows)
		}
	}
	if c.Nulls != nil && slices.ContainsFunc(rows, func(row int32) bool { return c.Nulls[row] }) {
		taken.Nulls = gatherInto(make([]bool, len(rows)), c.Nulls, rows)
	}
	return taken
}

func (c *Column) takeOffsets(memory *arena.Arena, rows []int32) []uint32 {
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
	return offsets
}

func (c *Column) takeItems(rows []int32) ([]uint32, *Column) {
	offsets := c.takeOffsets(nil, rows)
	items := make([]int32, 0, offsets[len(rows)])
	for _, row := range rows {
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			items = append(items, int32(item))
		}
	}
	return offsets, new(c.Items.Take(items))
}

func (c *Column) takeText(memory *arena.Arena, rows []int32) ([]uint32, []byte) {
	offsets := c.takeOffsets(memory, rows)
	size := int(offsets[len(rows)])
	// Short strings move as one fixed-size block, which spares a call to memmove.
	const block = 16
	text := arena.Make[byte](memory, size+block)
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
