// Package memory estimates how much operators' state takes, and keeps a node's
// jobs within what the node has.
package memory

import (
	"reflect"
	"sync"
	"time"
)

const (
	// widestSample is how many items stand for a long list or a large map. Lists
	// within those items share it, down to narrowestSample.
	widestSample, narrowestSample = 256, 16
	// deepest cuts off a linked list, which could not be sampled.
	deepest = 64
)

// Uncounted, as a struct's first field, keeps what the struct refers to out of every Tally.
type Uncounted struct{}

// Tally adds up the memory that values refer to. Arrays without pointers cost it
// nothing and others are sampled, so its time does not grow with the state.
// Nothing that it is given may change meanwhile.
type Tally struct {
	Bytes int64
	seen  map[object]bool
}

// object has a type because a struct and its first field share an address.
type object struct {
	address uintptr
	of      reflect.Type
}

// Of tallies some values.
func Of(values ...any) int64 {
	var t Tally
	t.Add(values...)
	return t.Bytes
}

// Add counts all that the values refer to and that has not been counted yet.
func (t *Tally) Add(values ...any) {
	for _, value := range values {
		t.Bytes += t.behind(reflect.ValueOf(value), widestSample, 0)
	}
}

// Skip keeps what a pointer leads to out of the count.
func (t *Tally) Skip(pointer any) { t.isNew(reflect.ValueOf(pointer)) }

func (t *Tally) isNew(v reflect.Value) bool {
	key := object{v.Pointer(), v.Type()}
	if key.address == 0 || t.seen[key] {
		return false
	}
	if t.seen == nil {
		t.seen = map[object]bool{}
	}
	t.seen[key] = true
	return true
}

// behind returns the bytes that a value refers to, without its own.
func (t *Tally) behind(v reflect.Value, sample, depth int) (bytes int64) {
	if !v.IsValid() || depth > deepest || isLeaf(v.Type()) {
		return 0
	}
	switch v.Kind() {
	case reflect.String:
		if v.Len() > 0 && t.isNew(v) {
			return allocated(v.Len())
		}
	case reflect.Pointer:
		if t.isNew(v) {
			return allocated(int(v.Type().Elem().Size())) + t.behind(v.Elem(), sample, depth+1)
		}
	case reflect.Interface:
		if v = v.Elem(); v.IsValid() && v.Kind() != reflect.Pointer {
			bytes = allocated(int(v.Type().Size()))
		}
		return bytes + t.behind(v, sample, depth)
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += t.behind(v.Field(i), sample, depth)
		}
	case reflect.Array:
		return t.items(v, sample, depth)
	case reflect.Slice:
		if t.isNew(v) {
			return allocated(v.Cap()*int(v.Type().Elem().Size())) + t.items(v, sample, depth+1)
		}
	case reflect.Map:
		if t.isNew(v) {
			return t.entries(v, sample, depth+1)
		}
	default:
		// The other kinds are leaves.
	}
	return bytes
}

func (t *Tally) items(list reflect.Value, sample, depth int) (bytes int64) {
	taken := min(list.Len(), sample)
	if taken == 0 || isLeaf(list.Type().Elem()) {
		return 0
	}
	stride := float64(list.Len()) / float64(taken)
	for i := range taken {
		// The offset varies so that a pattern in the list cannot keep step with the sample.
		at := int(float64(i)*stride) + i*7919%int(stride)
		bytes += t.behind(list.Index(at), max(sample/taken, narrowestSample), depth)
	}
	return int64(float64(bytes) * stride)
}

func (t *Tally) entries(m reflect.Value, sample, depth int) int64 {
	const header, group = 48, 8
	slots := group
	for m.Len() > group && slots*7/8 < m.Len() {
		slots *= 2
	}
	table := header + allocated(slots*int(1+m.Type().Key().Size()+m.Type().Elem().Size()))
	taken := min(m.Len(), sample)
	if taken == 0 || isLeaf(m.Type().Key()) && isLeaf(m.Type().Elem()) {
		return table
	}
	var bytes int64
	sample = max(sample/taken, narrowestSample)
	for entry, i := m.MapRange(), 0; i < taken && entry.Next(); i++ {
		bytes += t.behind(entry.Key(), sample, depth) + t.behind(entry.Value(), sample, depth)
	}
	return table + int64(float64(bytes)*float64(m.Len())/float64(taken))
}

// allocated rounds a size up, roughly as the allocator does.
func allocated(size int) int64 {
	if size <= 32 {
		return int64(size+7) &^ 7
	}
	return int64(size+15) &^ 15
}

var leaves sync.Map

// isLeaf reports whether values of a type refer to nothing that is state.
func isLeaf(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Slice, reflect.Map:
		return false
	case reflect.Pointer, reflect.Interface:
		return t == reflect.TypeFor[*time.Location]() || t == reflect.TypeFor[reflect.Type]()
	case reflect.Array:
		return isLeaf(t.Elem())
	case reflect.Struct:
		if known, ok := leaves.Load(t); ok {
			return known.(bool)
		}
		leaf := true
		for field := range t.Fields() {
			leaf = leaf && isLeaf(field.Type)
		}
		leaf = leaf || t.Field(0).Type == reflect.TypeFor[Uncounted]()
		leaves.Store(t, leaf)
		return leaf
	default:
		return true
	}
}
