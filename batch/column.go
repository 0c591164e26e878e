package batch

import (
	"slices"

	"github.com/tidemark/tidemark/internal/decimal"
)

// Int128 is a signed integer in two's complement, with the fields Low and High.
type Int128 = decimal.Int128

// Decimal is an exact number: Unscaled, with its last Scale digits after the point.
type Decimal = decimal.Decimal

// ParseDecimal reads a number such as "-12.50", with the scale that it is written with.
func ParseDecimal(text string) (value Decimal, err error) {
	err = value.UnmarshalText([]byte(text))
	return value, err
}

// Column holds one value for each row, in the slices that its type's Layout names. Its zero
// value with a Type is empty and ready to append to. What a null row holds is unspecified.
type Column struct {
	Type Type
	// Ints holds ints, timestamps in microseconds, dates in days since 1970, bools as
	// 0 or 1, and the digits of decimals that have up to 18.
	Ints   []int64
	Floats []float64
	// Wides holds the digits of wider decimals.
	Wides []Int128
	// Row i of a string or bytes column is Bytes[Offsets[i]:Offsets[i+1]], and of a list
	// or map that range of Items. Offsets[0] need not be 0. A map's items are structs of
	// key and value, in rising order of their keys, none of which is null.
	Offsets []uint32
	Bytes   []byte
	Items   *Column
	// Fields has a column for each field of a struct, unless there are no rows.
	Fields []Column
	// Nulls has an entry for every row, or is nil when no row is null.
	Nulls []bool
}

// Len returns the number of rows.
func (c *Column) Len() int {
	for len(c.Fields) > 0 {
		c = &c.Fields[0]
	}
	return len(c.Ints) + len(c.Floats) + len(c.Wides) + max(len(c.Offsets)-1, 0)
}

// IsNull reports whether a row has no value.
func (c *Column) IsNull(row int) bool { return c.Nulls != nil && c.Nulls[row] }

// Text returns a string or bytes column's row, without copying it.
func (c *Column) Text(row int) []byte { return c.Bytes[c.Offsets[row]:c.Offsets[row+1]] }

// Decimal returns a decimal column's row.
func (c *Column) Decimal(row int) Decimal {
	if c.Type.Layout() == InWides {
		return Decimal{Unscaled: c.Wides[row], Scale: c.Type.Scale()}
	}
	return Decimal{Unscaled: decimal.FromInt64(c.Ints[row]), Scale: c.Type.Scale()}
}

// List returns the items in a list or map column's row, without copying them.
func (c *Column) List(row int) Column {
	return c.Items.Slice(int(c.Offsets[row]), int(c.Offsets[row+1]))
}

// Field returns one field of a struct column, without copying it. It is null where the struct is.
func (c *Column) Field(position int) Column {
	if len(c.Fields) == 0 {
		return Column{Type: c.Type.Fields()[position].Type}
	}
	field := c.Fields[position]
	if field.Nulls == nil {
		field.Nulls = c.Nulls
	} else if c.Nulls != nil {
		field.Nulls = slices.Clone(field.Nulls)
		for row, null := range c.Nulls {
			field.Nulls[row] = field.Nulls[row] || null
		}
	}
	return field
}

// Size returns about how many bytes the rows take.
func (c *Column) Size() int {
	size := 8*(len(c.Ints)+len(c.Floats)) + 16*len(c.Wides) + 4*len(c.Offsets) + len(c.Nulls)
	for i := range c.Fields {
		size += c.Fields[i].Size()
	}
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
