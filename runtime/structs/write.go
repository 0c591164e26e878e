package structs

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/scalar"
)

// Append adds what source points to as a row of the Schema's columns, or adds nothing.
func (l *Layout) Append(rows *batch.Batch, source any) error {
	if err := l.write(rows.Columns, reflect.ValueOf(source).Elem()); err != nil {
		for i := range rows.Columns {
			rows.Columns[i].Truncate(rows.Len)
		}
		return err
	}
	rows.Len++
	return nil
}

func (l *Layout) write(columns []batch.Column, from reflect.Value) error {
	for i := range l.fields {
		f := &l.fields[i]
		if err := f.write(&columns[i], f.in(from)); err != nil {
			return fmt.Errorf("%s %w", f.name, err)
		}
	}
	return nil
}

// write's errors carry on from the field's name, and may leave a row unfinished.
func (c *codec) write(column *batch.Column, from reflect.Value) error {
	if isNullable(from) && from.IsNil() {
		column.AppendNull()
		return nil
	}
	switch from = reflect.Indirect(from); column.Type.Kind() {
	case batch.KindString, batch.KindBytes:
		if from.Kind() == reflect.String {
			column.AppendString(from.String())
		} else {
			column.AppendText(from.Bytes())
		}
	case batch.KindBool:
		column.AppendBool(from.Bool())
	case batch.KindFloat:
		column.AppendFloat(from.Float())
	case batch.KindInt:
		return writeInt(column, from)
	case batch.KindTimestamp:
		at, _ := reflect.TypeAssert[time.Time](from)
		if at.Before(time.UnixMicro(eventtime.Earliest)) || at.After(time.UnixMicro(eventtime.Latest)) {
			return fmt.Errorf("is %v; a timestamp must lie in the years 1 to 9999", at)
		}
		column.AppendInt(at.UnixMicro())
	case batch.KindDate:
		if days := from.Int(); days < eventtime.Earliest/eventtime.Day || days > eventtime.Latest/eventtime.Day {
			return fmt.Errorf("is %v; a date must lie in the years 1 to 9999", from)
		}
		column.AppendInt(from.Int())
	case batch.KindDecimal:
		return writeDecimal(column, from)
	case batch.KindList:
		return c.writeList(column, from)
	case batch.KindMap:
		return c.writeMap(column, from)
	case batch.KindStruct:
		if err := c.fields.write(column.OpenFields(), from); err != nil {
			return fmt.Errorf("is a struct in which %w", err)
		}
		column.EndStruct()
	}
	return nil
}

func writeInt(column *batch.Column, from reflect.Value) error {
	switch {
	case from.CanInt():
		column.AppendInt(from.Int())
	case from.Uint() <= math.MaxInt64:
		column.AppendInt(int64(from.Uint()))
	default:
		return fmt.Errorf("is %d, which does not fit an int; make it a decimal, a float or a string", from.Uint())
	}
	return nil
}

func writeDecimal(column *batch.Column, from reflect.Value) error {
	number, isOwn := reflect.TypeAssert[scalar.Decimal](from)
	if !isOwn {
		raw, _ := reflect.TypeAssert[batch.Decimal](from)
		number = scalar.FromColumn(raw)
	}
	if value, fits := scalar.ForColumn(number); !fits || column.AppendDecimal(value) != nil {
		return fmt.Errorf("is %.100s, which does not fit a %v; round it, or declare more digits", number, column.Type)
	}
	return nil
}

func (c *codec) writeList(column *batch.Column, from reflect.Value) error {
	for i := range from.Len() {
		if err := c.item.write(column.OpenItems(), from.Index(i)); err != nil {
			return c.inPart(fmt.Sprintf("an item at [%d]", i), err)
		}
	}
	column.EndList()
	return nil
}

func (c *codec) writeMap(column *batch.Column, from reflect.Value) error {
	entries := column.OpenItems()
	for key, value := range from.Seq2() {
		if err := c.key.write(&entries.OpenFields()[0], key); err != nil {
			return c.inPart("a key", err)
		}
		if err := c.item.write(&entries.Fields[1], value); err != nil {
			return c.inPart(fmt.Sprintf("a value at [%.100s]", fmt.Sprint(key)), err)
		}
		entries.EndStruct()
	}
	if err := column.EndMap(); err != nil {
		return fmt.Errorf("does not fit its column, where %w", err)
	}
	return nil
}
