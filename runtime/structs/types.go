package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/scalar"
)

// defaultDecimal is the type of a decimal whose digits nothing declares.
var defaultDecimal = batch.DecimalOf(batch.MaxPrecision, 9)

// singles are the Go types that are not what their reflect.Kind suggests.
var singles = map[reflect.Type]batch.Type{
	reflect.TypeFor[time.Time]():      batch.Timestamp,
	reflect.TypeFor[scalar.Date]():    batch.Date,
	reflect.TypeFor[scalar.Bytes]():   batch.Bytes,
	reflect.TypeFor[scalar.Decimal](): defaultDecimal,
	reflect.TypeFor[batch.Decimal]():  defaultDecimal,
}

// hasFields reports whether a Go type is a struct that is more than a single value.
func hasFields(t reflect.Type) bool { return t.Kind() == reflect.Struct && singles[t] == 0 }

// codec pairs a Go type, or a pointer to it, with a type of column.
type codec struct {
	goType reflect.Type
	// written is the type of column that the value is written to.
	written batch.Type
	// key is a map's, and item a list's or a map's.
	key, item *codec
	fields    *Layout
}

// newCodec follows the declared type, which may be 0, where the Go type leaves a choice.
// The Go types that t is a part of are outer.
func newCodec(t reflect.Type, declared batch.Type, outer []reflect.Type) (c *codec, err error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	c = &codec{goType: t, written: singles[t]}
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case c.written == defaultDecimal && declared.Kind() == batch.KindDecimal,
		declared == batch.Bytes && (kind == reflect.String || c.isByteSlice()):
		c.written = declared
	case c.written != 0:
	case t == reflect.TypeFor[time.Duration]():
		err = errors.New("no column holds a time.Duration; use a number in a unit of your choice")
	case kind == reflect.String:
		c.written = batch.String
	case kind == reflect.Bool:
		c.written = batch.Bool
	case zero.CanInt(), zero.CanUint():
		c.written = batch.Int
	case zero.CanFloat():
		c.written = batch.Float
	case slices.Contains(outer, t):
		err = fmt.Errorf(`%v contains itself, which no column can; give each level a type of its own, or tag the field column:"-"`, t)
	case len(outer) > batch.MaxDepth:
		err = fmt.Errorf("%v is nested over %d deep; flatten it", t, batch.MaxDepth)
	case kind == reflect.Slice:
		if c.item, err = newCodec(t.Elem(), declared.Item(), append(outer, t)); err == nil {
			c.written = batch.ListOf(c.item.written)
		}
	case kind == reflect.Map:
		err = c.addEntries(declared, append(outer, t))
	case kind == reflect.Struct:
		err = c.addFields(outer)
	default:
		err = fmt.Errorf("no column holds a %v; use a string, bool, integer, float, time.Time, typed.Decimal or typed.Date, a slice, map or struct of them, or a pointer to one", t)
	}
	return c, err
}

func (c *codec) isByteSlice() bool {
	return c.goType.Kind() == reflect.Slice && c.goType.Elem().Kind() == reflect.Uint8
}

func (c *codec) addEntries(declared batch.Type, outer []reflect.Type) (err error) {
	var key, value batch.Type
	if declared.Kind() == batch.KindMap {
		key, value = declared.Key(), declared.Value()
	}
	if c.key, err = newCodec(c.goType.Key(), key, outer); err != nil {
		return err
	}
	if c.key.written.IsNested() || c.goType.Key().Kind() == reflect.Pointer {
		return fmt.Errorf("a map's key cannot be a %v; use a single value, such as a string", c.goType.Key())
	}
	if c.item, err = newCodec(c.goType.Elem(), value, outer); err == nil {
		c.written = batch.MapOf(c.key.written, c.item.written)
	}
	return err
}

func (c *codec) addFields(outer []reflect.Type) error {
	c.fields = &Layout{nested: true}
	if err := c.fields.addFields(c.goType, nil, append(outer, c.goType)); err != nil {
		return err
	}
	if len(c.fields.Schema) == 0 {
		return fmt.Errorf("%v has no fields, and a struct column needs one; add one, or use a bool", c.goType)
	}
	c.written = batch.StructOf(c.fields.Schema...)
	return nil
}

// newField describes a Go type, which must hold the type of column that is declared, if any.
func newField(name string, t reflect.Type, declared string, outer []reflect.Type) (f field, err error) {
	var wanted batch.Type
	if f = (field{name: name, declared: declared != ""}); f.declared {
		if wanted, err = batch.ParseType(declared); err != nil {
			return f, err
		}
	}
	if f.codec, err = newCodec(t, wanted, outer); err == nil && f.declared && f.written != wanted {
		err = fmt.Errorf("it is declared as %v, but a %v is written as %v; change one of them", wanted, t, f.written)
	}
	return f, err
}

// CheckEmitted refuses a field that holds decimals and does not say how many digits they have.
func (l *Layout) CheckEmitted() error {
	for _, f := range l.fields {
		inner, decimals := f.codec, false
		for ; inner.item != nil; inner = inner.item {
			decimals = decimals || inner.key != nil && inner.key.written == defaultDecimal
		}
		switch {
		case f.declared:
		case len(f.index) > 0 && (decimals || inner.written == defaultDecimal):
			return fmt.Errorf("%s is emitted, so it must say how many digits it has; tag it columntype:%q, with the numbers that you need", f.name, f.written)
		case inner.fields != nil:
			if err := inner.fields.CheckEmitted(); err != nil {
				return err
			}
		}
	}
	return nil
}
