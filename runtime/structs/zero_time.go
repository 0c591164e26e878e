package structs

import (
	"iter"
	"reflect"
	"slices"
	"sync"
	"time"
)

// The CBOR library writes the zero time as null, so a pointer to it, which is how a timestamp
// of 0001-01-01 is read, would come back nil. zeroInDisguise is a second later, in a zone
// a second behind. RFC 3339 has no room for a zone's seconds, so its text is the zero time's.
var zeroInDisguise = time.Date(1, 1, 1, 0, 0, 0, 0, time.FixedZone("", -1))

// storedParts yields the values within one that the library stores for itself.
func storedParts(v reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		if !hasParts(v) || storesItself(reflect.PointerTo(v.Type())) {
			return
		}
		switch v.Kind() {
		case reflect.Pointer:
			_ = v.IsNil() || yield(v.Elem())
		case reflect.Slice, reflect.Array, reflect.Map:
			for _, part := range v.Seq2() {
				if !hasParts(part) || !yield(part) {
					return
				}
			}
		case reflect.Struct:
			for f, part := range v.Fields() {
				if (f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct) && f.Tag.Get("cbor") != "-" && !yield(part) {
					return
				}
			}
		default:
		}
	}
}

// mayPointToTime says of each type that has been saved whether its values need a search.
var mayPointToTime sync.Map

func needsSearch(t reflect.Type) bool {
	answer, known := mayPointToTime.Load(t)
	if !known {
		answer, _ = mayPointToTime.LoadOrStore(t, reachesTimePointer(t, map[reflect.Type]bool{}))
	}
	return answer.(bool)
}

func reachesTimePointer(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t == reflect.TypeFor[*time.Time]() {
		return !seen[t]
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesTimePointer(t.Elem(), seen)
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return reachesTimePointer(f.Type, seen) })
	default:
		return false
	}
}

func hasParts(v reflect.Value) bool {
	return isNullable(v) || v.Kind() == reflect.Struct || v.Kind() == reflect.Array
}

func pointsToZeroTime(v reflect.Value) bool {
	if v.Type() == reflect.TypeFor[*time.Time]() {
		at, _ := reflect.TypeAssert[*time.Time](v)
		return at != nil && at.IsZero()
	}
	for part := range storedParts(v) {
		if pointsToZeroTime(part) {
			return true
		}
	}
	return false
}

// disguiseZeroTimes changes a value, but copies all that it refers to first.
func disguiseZeroTimes(v reflect.Value) {
	if !pointsToZeroTime(v) {
		return
	}
	switch t := v.Type(); {
	case t == reflect.TypeFor[*time.Time]():
		v.Set(reflect.ValueOf(&zeroInDisguise))
		return
	case t.Kind() == reflect.Map:
		own := reflect.MakeMap(t)
		for key, value := range v.Seq2() {
			own.SetMapIndex(key, disguisedCopy(value))
		}
		v.Set(own)
		return
	case t.Kind() == reflect.Pointer:
		v.Set(disguisedCopy(v.Elem()).Addr())
		return
	case t.Kind() == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(t), v))
	}
	for part := range storedParts(v) {
		disguiseZeroTimes(part)
	}
}

func disguisedCopy(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	disguiseZeroTimes(own)
	return own
}
