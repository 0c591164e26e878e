package batch

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// AppendInt adds a row to an int, timestamp or date column.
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

// AppendUnscaled adds a row to a decimal column: its digits at the column's scale,
// which the caller knows to fit the precision.
func (c *Column) AppendUnscaled(digits Int128) {
	if c.Type.Layout() == InWides {
		c.Wides = append(c.Wides, digits)
	} else {
		c.Ints = append(c.Ints, int64(digits.Low))
	}
	c.appendPresent()
}

// AppendDecimal adds a row to a decimal column, unless its type cannot hold the value exactly.
func (c *Column) AppendDecimal(value Decimal) error {
	if value.Scale < 0 || value.Scale > MaxPrecision {
		return fmt.Errorf("a decimal has the scale %d; give it one from 0 to %d", value.Scale, MaxPrecision)
	}
	digits, fits := value.Rescale(c.Type.Scale())
	if !fits || !digits.Fits(c.Type.Precision()) || value.Compare(Decimal{Unscaled: digits, Scale: c.Type.Scale()}) != 0 {
		return fmt.Errorf("%v does not fit a %v; give the column more digits, or round the value", value, c.Type)
	}
	c.AppendUnscaled(digits)
	return nil
}

// AppendText adds a row to a string or bytes column.
func (c *Column) AppendText(value []byte) {
	c.Bytes = append(c.Bytes, value...)
	c.appendOffset(len(c.Bytes))
	c.appendPresent()
}

// AppendString adds a row to a string or bytes column.
func (c *Column) AppendString(value string) {
	c.Bytes = append(c.Bytes, value...)
	c.appendOffset(len(c.Bytes))
	c.appendPresent()
}

// AppendList adds a row that holds all of items to a list column, or to a map column
// if they are a map's.
func (c *Column) AppendList(items *Column) {
	own := c.OpenItems()
	for i := range items.Len() {
		own.AppendFrom(items, i)
	}
	c.EndList()
}

// OpenItems returns the column to which the items of a list or map column's next row are
// appended. EndList or EndMap then adds that row.
func (c *Column) OpenItems() *Column {
	if c.Items == nil {
		c.Items = &Column{Type: c.Type.Item()}
	}
	return c.Items
}

// EndList adds a row of the items that have been appended since the last.
func (c *Column) EndList() {
	c.appendOffset(c.OpenItems().Len())
	c.appendPresent()
}

// EndMap is EndList for entries in any order. If a key is null or repeated, it drops them instead.
func (c *Column) EndMap() error {
	entries, first := c.OpenItems(), 0
	if len(c.Offsets) > 0 {
		first = int(c.Offsets[len(c.Offsets)-1])
	}
	keys, order := &entries.OpenFields()[0], make([]int32, entries.Len()-first)
	for i := range order {
		order[i] = int32(first + i)
	}
	byKey := func(a, b int32) int { return Compare(keys, int(a), keys, int(b)) }
	sorted := slices.IsSortedFunc(order, byKey)
	slices.SortFunc(order, byKey)
	for i, entry := range order {
		var err error
		if keys.IsNull(int(entry)) {
			err = errors.New("a map cannot have a null key; leave that entry out")
		} else if i > 0 && byKey(order[i-1], entry) == 0 {
			err = fmt.Errorf("a map has the key %.100s twice; keep one of them", keys.AppendJSON(nil, int(entry)))
		}
		if err != nil {
			entries.Truncate(first)
			return err
		}
	}
	if sorted {
		c.EndList()
		return nil
	}
	inOrder := entries.Take(order)
	entries.Truncate(first)
	c.AppendList(&inOrder)
	return nil
}

// OpenFields returns the columns to each of which one value of a struct column's next
// row is appended. EndStruct then adds that row.
func (c *Column) OpenFields() []Column {
	if c.Fields == nil {
		c.Fields = New(c.Type.Fields()).Columns
	}
	return c.Fields
}

// EndStruct adds a row of the values that have been appended to OpenFields.
func (c *Column) EndStruct() { c.appendPresent() }

// AppendNull adds a row with no value.
func (c *Column) AppendNull() {
	if c.Nulls == nil {
		c.Nulls = make([]bool, c.Len(), c.Len()+1)
	}
	switch c.Type.Layout() {
	case InInts:
		c.AppendInt(0)
	case InFloats:
		c.AppendFloat(0)
	case InWides:
		c.AppendUnscaled(Int128{})
	case InBytes:
		c.AppendText(nil)
	case InItems:
		c.EndList()
	case InFields:
		for i := range c.OpenFields() {
			c.Fields[i].AppendNull()
		}
		c.EndStruct()
	}
	c.Nulls[len(c.Nulls)-1] = true
}

// AppendFrom adds one row of a column of the same type.
func (c *Column) AppendFrom(from *Column, row int) {
	if from.IsNull(row) {
		c.AppendNull()
		return
	}
	switch c.Type.Layout() {
	case InInts:
		c.AppendInt(from.Ints[row])
	case InFloats:
		c.AppendFloat(from.Floats[row])
	case InWides:
		c.AppendUnscaled(from.Wides[row])
	case InBytes:
		c.AppendText(from.Text(row))
	case InItems:
		items := c.OpenItems()
		for item := from.Offsets[row]; item < from.Offsets[row+1]; item++ {
			items.AppendFrom(from.Items, int(item))
		}
		c.EndList()
	case InFields:
		for i := range c.OpenFields() {
			c.Fields[i].AppendFrom(&from.Fields[i], row)
		}
		c.EndStruct()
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

// Truncate drops all but the first rows of a column that is being built, and any row that is not yet ended.
func (c *Column) Truncate(rows int) {
	end := 0
	if len(c.Offsets) > 0 {
		c.Offsets = first(c.Offsets, rows+1)
		end = int(c.Offsets[len(c.Offsets)-1])
	}
	c.Ints, c.Floats, c.Wides = first(c.Ints, rows), first(c.Floats, rows), first(c.Wides, rows)
	c.Bytes, c.Nulls = first(c.Bytes, end), first(c.Nulls, rows)
	if c.Items != nil {
		c.Items.Truncate(end)
	}
	for i := range c.Fields {
		c.Fields[i].Truncate(rows)
	}
}

func first[T any](values []T, most int) []T { return values[:min(most, len(values))] }
