package structs

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
	"github.com/tidemark/tidemark/runtime/scalar"
)

// ErrNull is a null column that met a Go type with no room for one. A null within a
// list, a map or a struct is an error of another kind.
var ErrNull = errors.New("is null")

// Read fills in what target points to from one row.
func (l *Layout) Read(target any, columns []batch.Column, row int) error {
	return l.read(reflect.ValueOf(target).Elem(), columns, row)
}

func (l *Layout) read(into reflect.Value, columns []batch.Column, row int) error {
	for i := range l.fields {
		f := &l.fields[i]
		switch err := f.read(f.in(into), &columns[f.column], row); {
		case err == nil:
		case errors.Is(err, ErrNull):
			return fmt.Errorf("%q %w, which %s cannot hold; make that a pointer, or filter such rows out", l.Schema[i].Name, err, f.name)
		default:
			return fmt.Errorf("%q %w", l.Schema[i].Name, err)
		}
	}
	return nil
}

// read's errors carry on from the column's name.
func (c *codec) read(into reflect.Value, column *batch.Column, row int) error {
	if column.IsNull(row) {
		if !isNullable(into) {
			return ErrNull
		}
		into.SetZero()
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(c.goType))
		into = into.Elem()
	}
	switch column.Type.Kind() {
	case batch.KindString, batch.KindBytes:
		if into.Kind() == reflect.String {
			into.SetString(string(column.Text(row)))
		} else {
			into.SetBytes(append([]byte{}, column.Text(row)...))
		}
	case batch.KindBool:
		into.SetBool(column.Ints[row] != 0)
	case batch.KindFloat:
		into.SetFloat(column.Floats[row])
	case batch.KindTimestamp:
		*into.Addr().Interface().(*time.Time) = time.UnixMicro(column.Ints[row]).UTC()
	case batch.KindInt, batch.KindDate:
		return setInt(into, column.Ints[row])
	case batch.KindDecimal:
		setDecimal(into, column.Decimal(row))
	case batch.KindList:
		return c.readList(into, column, row)
	case batch.KindMap:
		return c.readMap(into, column, row)
	case batch.KindStruct:
		if err := c.fields.read(into, column.Fields, row); err != nil {
			return fmt.Errorf("is a struct in which %v", err) //nolint:errorlint // The struct itself is not null.
		}
	}
	return nil
}

func isNullable(value reflect.Value) bool {
	kind := value.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map
}

func setInt(into reflect.Value, value int64) error {
	switch {
	case into.CanFloat():
		into.SetFloat(float64(value))
	case into.CanInt() && !into.OverflowInt(value):
		into.SetInt(value)
	case into.CanUint() && value >= 0 && !into.OverflowUint(uint64(value)):
		into.SetUint(uint64(value))
	case into.Kind() == reflect.Struct:
		setDecimal(into, batch.Decimal{Unscaled: decimal.FromInt64(value)})
	default:
		return fmt.Errorf("is %d, which does not fit a %v; use an int64", value, into.Type())
	}
	return nil
}

func setDecimal(into reflect.Value, value batch.Decimal) {
	switch target := into.Addr().Interface().(type) {
	case *scalar.Decimal:
		*target = scalar.FromColumn(value)
	case *batch.Decimal:
		*target = value
	}
}

func (c *codec) readList(into reflect.Value, column *batch.Column, row int) error {
	first, count := int(column.Offsets[row]), int(column.Offsets[row+1]-column.Offsets[row])
	into.Set(reflect.MakeSlice(c.goType, count, count))
	for i := range count {
		if err := c.item.read(into.Index(i), column.Items, first+i); err != nil {
			return c.inPart(fmt.Sprintf("an item at [%d]", i), err)
		}
	}
	return nil
}

func (c *codec) readMap(into reflect.Value, column *batch.Column, row int) error {
	first, count := int(column.Offsets[row]), int(column.Offsets[row+1]-column.Offsets[row])
	into.Set(reflect.MakeMapWithSize(c.goType, count))
	key, value := reflect.New(c.goType.Key()).Elem(), reflect.New(c.goType.Elem()).Elem()
	for entry := first; entry < first+count; entry++ {
		keys, values := &column.Items.Fields[0], &column.Items.Fields[1]
		if err := c.key.read(key, keys, entry); err != nil {
			return c.inPart("a key", err)
		}
		if err := c.item.read(value, values, entry); err != nil {
			return c.inPart(fmt.Sprintf("a value at [%.100s]", keys.AppendJSON(nil, entry)), err)
		}
		into.SetMapIndex(key, value)
	}
	if into.Len() < count {
		return fmt.Errorf("has keys that are equal as a %v; use the column's own type for them", key.Type())
	}
	return nil
}

// inPart places an error within a list or a map, which is not itself null.
func (c *codec) inPart(part string, err error) error {
	if errors.Is(err, ErrNull) {
		return fmt.Errorf("has %s that is null, which a %v cannot hold; make it hold pointers", part, c.goType)
	}
	return fmt.Errorf("has %s that %w", part, err)
}
