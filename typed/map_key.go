package typed

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// The first byte of a stored map key. The rest sorts as the keys do, and is the same for integers of any type.
const (
	negativeKey byte = iota + 1
	naturalKey
	floatKey
	stringKey
)

const signBit = 1 << 63

func appendMapKey[K cmp.Ordered](id []byte, key K) []byte {
	switch v := reflect.ValueOf(key); {
	case v.CanInt() && v.Int() < 0:
		return binary.BigEndian.AppendUint64(append(id, negativeKey), uint64(v.Int()))
	case v.CanInt():
		return binary.BigEndian.AppendUint64(append(id, naturalKey), uint64(v.Int()))
	case v.CanUint():
		return binary.BigEndian.AppendUint64(append(id, naturalKey), v.Uint())
	case v.CanFloat() && v.Float() < 0:
		return binary.BigEndian.AppendUint64(append(id, floatKey), ^math.Float64bits(v.Float()))
	case v.CanFloat():
		return binary.BigEndian.AppendUint64(append(id, floatKey), math.Float64bits(v.Float())|signBit)
	default:
		return append(append(id, stringKey), v.String()...)
	}
}

func loadMapKey[K cmp.Ordered](s *keyedState, id []byte) (key K, err error) {
	v, tag := reflect.ValueOf(&key).Elem(), id[0]
	var word uint64
	if tag != stringKey {
		word = binary.BigEndian.Uint64(id[1:])
	}
	switch {
	case tag == stringKey && v.Kind() == reflect.String:
		v.SetString(string(id[1:]))
	case tag == floatKey && v.CanFloat() && word >= signBit:
		v.SetFloat(math.Float64frombits(word ^ signBit))
	case tag == floatKey && v.CanFloat():
		v.SetFloat(math.Float64frombits(^word))
	case tag == naturalKey && v.CanUint() && !v.OverflowUint(word):
		v.SetUint(word)
	case (tag == negativeKey || tag == naturalKey && word < signBit) && v.CanInt() && !v.OverflowInt(int64(word)):
		v.SetInt(int64(word))
	default:
		err = fmt.Errorf("state %q: a saved key of the map does not fit %v; keep the type that it had, or start the operator afresh with --discard-state", s.name, reflect.TypeFor[K]())
	}
	return key, err
}
