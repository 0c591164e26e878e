package structs

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// Users' state is stored as CBOR, with structs as maps by field name. Maps are sorted,
// so that a value that has not changed gives the same bytes, and need not be written again.
var (
	encoder = mode(cbor.EncOptions{Sort: cbor.SortBytewiseLexical, Time: cbor.TimeRFC3339Nano}.EncMode())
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
func Save[T any](value T) ([]byte, error) {
	if v := reflect.ValueOf(&value).Elem(); needsSearch(v.Type()) {
		disguiseZeroTimes(v)
	}
	return encoder.Marshal(&value)
}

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
	if seen[t] || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	if err := checkEmbedded(t); err != nil || storesItself(reflect.PointerTo(t)) {
		return err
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
	default:
		return nil
	}
}

// checkEmbedded refuses embedding that would hide some fields from the encoder.
func checkEmbedded(t reflect.Type) error {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		if f.Anonymous && t.NumField() > 1 && (storesItself(f.Type) || storesItself(reflect.PointerTo(f.Type))) {
			return fmt.Errorf("%v embeds %v, so a restart would lose its other fields; give that field a name", t, f.Type)
		}
	}
	if name := repeatedName(t, map[string]bool{}); name != "" && !storesItself(reflect.PointerTo(t)) {
		return fmt.Errorf("%v has two fields stored as %s, so a restart would lose one; rename it, or name the struct that it is embedded from", t, name)
	}
	return nil
}

func repeatedName(t reflect.Type, names map[string]bool) string {
	for f := range t.Fields() {
		tagged, _, _ := strings.Cut(cmp.Or(f.Tag.Get("cbor"), f.Tag.Get("json")), ",")
		name, inner := cmp.Or(tagged, f.Name), f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if name == "-" {
			continue
		} else if names[name] {
			return name
		}
		if names[name] = true; f.Anonymous && tagged == "" && inner.Kind() == reflect.Struct {
			if repeated := repeatedName(inner, names); repeated != "" {
				return repeated
			}
		}
	}
	return ""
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
