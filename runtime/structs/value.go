package structs

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// ErrNull is a null that met a Go type with no room for one.
var ErrNull = errors.New("is null")

// TypeOf returns the type of column that holds a Go type.
func TypeOf(t reflect.Type) (batch.Type, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	zero := reflect.Zero(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return batch.Timestamp, nil
	case t == reflect.TypeFor[time.Duration]():
		return 0, errors.New("no column holds a time.Duration; use a number in a unit of your choice")
	case t.Kind() == reflect.String:
		return batch.String, nil
	case t.Kind() == reflect.Bool:
		return batch.Bool, nil
	case zero.CanInt(), zero.CanUint():
		return batch.Int, nil
	case zero.CanFloat():
		return batch.Float, nil
	case t.Kind() == reflect.Slice:
		if item, err := TypeOf(t.Elem()); err == nil && !item.IsList() {
			return batch.ListOf(item), nil
		}
	}
	return 0, fmt.Errorf("no column holds a %v; use a string, bool, integer, float or time.Time, a pointer to one, or a slice of them", t)
}

// fits reports whether a column can be read into a Go value of the wanted type.
func fits(column, wanted batch.Type) bool {
	return column == wanted || column.IsList() == wanted.IsList() && column.Item() == batch.Int && wanted.Item() == batch.Float
}

// read's errors carry on from the column's name.
func read(into reflect.Value, column *batch.Column, row int) error {
	if column.IsNull(row) {
		if into.Kind() != reflect.Pointer && into.Kind() != reflect.Slice {
			return ErrNull
		}
		into.SetZero()
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch column.Type {
	case batch.String:
		into.SetString(string(column.Text(row)))
	case batch.Bool:
		into.SetBool(column.Ints[row] != 0)
	case batch.Float:
		into.SetFloat(column.Floats[row])
	case batch.Timestamp:
		*into.Addr().Interface().(*time.Time) = time.UnixMicro(column.Ints[row]).UTC()
	case batch.Int:
		return setInt(into, column.Ints[row])
	default:
		items := column.List(row)
		into.Set(reflect.MakeSlice(into.Type(), items.Len(), items.Len()))
		for i := range items.Len() {
			if err := read(into.Index(i), &items, i); err != nil {
				return fmt.Errorf("has an item that %v", err) //nolint:errorlint // The list itself is not null.
			}
		}
	}
	return nil
}

func setInt(into reflect.Value, value int64) error {
	switch {
	case into.CanFloat():
		into.SetFloat(float64(value))
	case into.CanInt() && !into.OverflowInt(value):
		into.SetInt(value)
	case into.CanUint() && value >= 0 && !into.OverflowUint(uint64(value)):
		into.SetUint(uint64(value))
	default:
		return fmt.Errorf("is %d, which does not fit a %v; use an int64", value, into.Type())
	}
	return nil
}

// write needs an addressable value. Its errors carry on from the column's name.
func write(column *batch.Column, from reflect.Value) error {
	if kind := from.Kind(); (kind == reflect.Pointer || kind == reflect.Slice) && from.IsNil() {
		column.AppendNull()
		return nil
	}
	from = reflect.Indirect(from)
	switch column.Type {
	case batch.String:
		column.AppendString(from.String())
	case batch.Bool:
		column.AppendBool(from.Bool())
	case batch.Float:
		column.AppendFloat(from.Float())
	case batch.Timestamp:
		at := from.Addr().Interface().(*time.Time)
		if at.Before(time.UnixMicro(eventtime.Earliest)) || at.After(time.UnixMicro(eventtime.Latest)) {
			return fmt.Errorf("is %v; a timestamp must lie in the years 1 to 9999", at)
		}
		column.AppendInt(at.UnixMicro())
	case batch.Int:
		switch {
		case from.CanInt():
			column.AppendInt(from.Int())
		case from.Uint() <= math.MaxInt64:
			column.AppendInt(int64(from.Uint()))
		default:
			return fmt.Errorf("is %d, which does not fit an int; make it a float or a string", from.Uint())
		}
	default:
		items := batch.Column{Type: column.Type.Item()}
		for i := range from.Len() {
			if err := write(&items, from.Index(i)); err != nil {
				return fmt.Errorf("has an item that %w", err)
			}
		}
		column.AppendList(&items)
	}
	return nil
}
