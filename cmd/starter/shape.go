package starter

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

const (
	// deepestShape is the depth below which JSON stays text.
	deepestShape = 12
	// mostShapes bounds the memory for one column's shapes.
	mostShapes = 2000
	// An object with more keys than fewKeys, most of which each one lacks, has data as keys.
	fewKeys = 20
)

var (
	dataKey      = regexp.MustCompile(`^[\d/]|://|\w@\w|^[\da-f]{8}-[\da-f]{4}-|^$`)
	isoDay       = whole(`\d{4}-\d\d-\d\d`)
	isoTimestamp = whole(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`)
)

// kinds is a set of the kinds of JSON value.
type kinds uint8

const (
	jsonArray kinds = 1 << iota
	jsonObject
	jsonBool
	jsonInt
	jsonFraction
	jsonDay
	jsonTimestamp
	jsonText
)

// shape is what the JSON values at one place have been.
type shape struct {
	kinds  kinds
	digits digits
	items  *shape
	// keys lists those of fields in order. Once there are too many, values stands for them all.
	keys   []string
	fields map[string]*shape
	values *shape
	// objects and entries count them in all.
	objects, entries int
}

func (s *shape) field(key string) *shape {
	if s.fields[key] == nil && len(s.keys) == mostJSONFields {
		s.forgetKeys()
	}
	if s.values != nil {
		return s.values
	}
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	if s.fields[key] == nil {
		s.keys, s.fields[key] = append(s.keys, key), &shape{}
	}
	return s.fields[key]
}

func (s *shape) forgetKeys() { s.values, s.keys, s.fields = s.anyValue(), nil, nil }

// anyValue returns the shape of the objects' values, whatever their keys.
func (s *shape) anyValue() *shape {
	if s.values != nil {
		return s.values
	}
	all := &shape{}
	for _, key := range s.keys {
		all.merge(s.fields[key])
	}
	return all
}

func (s *shape) merge(other *shape) {
	s.kinds, s.objects, s.entries = s.kinds|other.kinds, s.objects+other.objects, s.entries+other.entries
	s.digits.merge(other.digits)
	if other.items != nil {
		ensure(&s.items).merge(other.items)
	}
	if other.values != nil {
		s.forgetKeys()
		s.values.merge(other.values)
	}
	for _, key := range other.keys {
		s.field(key).merge(other.fields[key])
	}
}

// isUniform reports whether JSON itself gives all the values one type.
func (s *shape) isUniform() bool {
	return bits.OnesCount8(uint8(s.kinds)) <= 1 || s.kinds&^(jsonInt|jsonFraction) == 0 || s.kinds&^(jsonDay|jsonTimestamp|jsonText) == 0
}

// hasDataAsKeys tells objects such as {"2026-03-01": 5} from those whose keys name fields.
func (s *shape) hasDataAsKeys() bool {
	if s.kinds != jsonObject || !s.anyValue().isUniform() {
		return false
	}
	isName := func(key string) bool { return !dataKey.MatchString(key) }
	isTime := func(key string) bool {
		return isName(key) && (&field{label: key}).hasWord(timeWords) && s.fields[key].kinds&^jsonInt != 0
	}
	return s.values != nil || len(s.keys) > 2 && !slices.ContainsFunc(s.keys, isName) ||
		len(s.keys) > fewKeys && 4*s.entries < len(s.keys)*s.objects && !slices.ContainsFunc(s.keys, isTime)
}

// mapsAround returns the paths of the objects that have data as keys, below this shape's own path.
// It looks into no arrays but those on the way to the exploded one.
func (s *shape) mapsAround(path, explode string) map[string]bool {
	if s.items != nil && strings.HasPrefix(explode+".", path+".") {
		return s.items.mapsAround(path, explode)
	}
	found := map[string]bool{}
	for _, key := range s.keys {
		inner := strings.TrimPrefix(path+".", ".") + key
		if s.fields[key].hasDataAsKeys() && !strings.HasPrefix(explode, inner+".") {
			found[inner] = true
		} else {
			maps.Copy(found, s.fields[key].mapsAround(inner, explode))
		}
	}
	return found
}

// typeCalled returns the type that holds all the values. Their label tells money.
func (s *shape) typeCalled(label string) batch.Type {
	switch s.kinds {
	case jsonArray:
		return batch.ListOf(ensure(&s.items).typeCalled(label))
	case jsonObject:
		if len(s.keys) == 0 || s.fields[""] != nil || s.hasDataAsKeys() {
			return batch.MapOf(batch.String, s.anyValue().typeCalled(label))
		}
		fields := make(batch.Schema, len(s.keys))
		for i, key := range s.keys {
			fields[i] = batch.Field{Name: key, Type: s.fields[key].typeCalled(key)}
		}
		return batch.StructOf(fields...)
	case jsonBool:
		return batch.Bool
	case jsonInt:
		return batch.Int
	case jsonFraction, jsonInt | jsonFraction:
		return s.digits.fractionType(&field{label: label})
	case jsonDay:
		return batch.Date
	case jsonTimestamp, jsonDay | jsonTimestamp:
		return batch.Timestamp
	default:
		return batch.String
	}
}
