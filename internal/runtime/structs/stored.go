package structs

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// Users' state is stored as CBOR, with structs as maps by field name.
var (
	encoder = mode(cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode())
	decoder = mode(cbor.DecOptions{
		MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		UTF8: cbor.UTF8DecodeInvalid, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
		// Otherwise a field that was renamed would silently start again from zero.
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode())
)

func mode[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

// Save returns a value's stored form.
func Save[T any](value T) ([]byte, error) { return encoder.Marshal(&value) }

// Load reads what Save returned.
func Load[T any](saved []byte) (value T, err error) {
	if err = decoder.Unmarshal(saved, &value); err != nil {
		err = fmt.Errorf("the saved state does not fit %v (%w); keep the fields that it had, or start the operator afresh with --discard-state", reflect.TypeFor[T](), err)
	}
	return value, err
}

// CheckStorable refuses a type that would not come back from a checkpoint as it went in.
func CheckStorable[T any]() error {
	t := reflect.TypeFor[T]()
	return checkStorable(t, t.String(), map[reflect.Type]bool{})
}

func checkStorable(t reflect.Type, name string, seen map[reflect.Type]bool) error {
	if seen[t] || t == reflect.TypeFor[time.Time]() || storesItself(reflect.PointerTo(t)) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return checkStorable(t.Elem(), name, seen)
	case reflect.Map:
		if err := checkStorable(t.Key(), name, seen); err != nil {
			return err
		}
		return checkStorable(t.Elem(), name, seen)
	case reflect.Struct:
		return checkFields(t, seen)
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.Uintptr, reflect.UnsafePointer:
		return fmt.Errorf("%s holds a %v, which a checkpoint cannot; use concrete types of plain data", name, t)
	}
	return nil
}

func checkFields(t reflect.Type, seen map[reflect.Type]bool) error {
	for f := range t.Fields() {
		name := fmt.Sprintf("%v.%s", t, f.Name)
		switch tag, tagged := f.Tag.Lookup("cbor"); {
		case tag == "-":
			continue
		case !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct):
			return fmt.Errorf(`%s is not exported, so a restart would lose it; export it, or tag it cbor:"-" if that does no harm`, name)
		case !tagged && f.Tag.Get("json") == "-":
			return fmt.Errorf(`%s is tagged json:"-", so a restart would lose it; add the tag cbor:%q`, name, f.Name)
		}
		if err := checkStorable(f.Type, name, seen); err != nil {
			return err
		}
	}
	return nil
}

func storesItself(pointer reflect.Type) bool {
	return pointer.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) && pointer.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[cbor.Marshaler]()) && pointer.Implements(reflect.TypeFor[cbor.Unmarshaler]())
}
