package jsonpath

import (
	"errors"
	"slices"
)

// A search may find 64 MiB, and read 1 GiB on the way. Scans within scans would otherwise have no bound.
const (
	mostFound = 64 << 20
	mostRead  = 1 << 30
)

var (
	// ErrNotFound is what a strict path gives if the document lacks it.
	ErrNotFound = errors.New("the JSON has nothing at this path")
	// ErrTooMuch is a search that was given up.
	ErrTooMuch = errors.New("the path finds over 64 MiB, or reads over 1 GiB; use fewer scans and wildcards in it")
)

type search struct {
	path  *Path
	root  Value
	found []Value
	// kept and read count bytes.
	kept, read int
	err        error
}

// Find returns the value at a definite path, or an array of those at any other. For a lax path that is missing it gives Null.
func (r *Reader) Find(path *Path, root Value) (Value, error) {
	r.search = search{path: path, root: root, found: r.search.found[:0], err: path.fault}
	return r.search.from(root)
}

func (s *search) from(start Value) (Value, error) {
	s.follow(0, start, !s.path.Lax)
	switch {
	case s.err != nil:
		return "", s.err
	case s.path.function != "" && s.path.startsWithScan():
		return applyToAll(s.path.function, s.found)
	case !s.path.definite:
		return ArrayOf(s.found...), nil
	case len(s.found) > 0:
		return s.found[0], nil
	case s.path.Lax:
		return Null, nil
	}
	return "", ErrNotFound
}

// ArrayOf makes an array.
func ArrayOf(items ...Value) Value {
	text := []byte{'['}
	for _, item := range items {
		text = append(append(text, item...), ',')
	}
	return Value(End(text, ']'))
}

// affords reports whether the search goes on to read a value.
func (s *search) affords(v Value) bool {
	// Even a short value costs a call.
	if s.read += len(v) + 16; s.read > mostRead || s.kept > mostFound {
		s.err = ErrTooMuch
	}
	return s.err == nil
}

// follow takes the steps from the i'th on. If they are required, it is an error that a value has no such part.
func (s *search) follow(i int, v Value, required bool) {
	switch {
	case !s.affords(v):
	case i < len(s.path.steps) && s.path.steps[i].deep:
		s.scan(i, v)
	case i < len(s.path.steps):
		if !s.take(i, v, required && s.path.isSingle(i)) && required && s.err == nil {
			s.err = ErrNotFound
		}
	default:
		if s.path.function != "" && !s.path.startsWithScan() {
			v, s.err = apply(s.path.function, v)
		}
		s.found, s.kept = append(s.found, v), s.kept+len(v)+16
	}
}

func (s *search) scan(i int, v Value) {
	if v.IsScalar() || !s.affords(v) {
		return
	}
	step := &s.path.steps[i]
	lacks := func(name string) bool { return v.member(name) == "" }
	switch {
	case step.filter != nil && v.IsArray():
	case len(step.names) > 1 && s.path.isLast(i) && v.IsObject() && slices.ContainsFunc(step.names, lacks):
	default:
		s.take(i, v, false)
	}
	for child := range v.children {
		s.scan(i, child)
	}
}

// take follows one step, and reports whether it suits the value.
func (s *search) take(i int, v Value, required bool) bool {
	switch step := &s.path.steps[i]; {
	case step.wildcard:
		for child := range v.children {
			s.follow(i+1, child, false)
		}
	case step.names != nil:
		return v.IsObject() && s.takeNames(i, v, required)
	case step.filter != nil && v.IsObject():
		if step.filter(s, v) {
			s.follow(i+1, v, false)
		}
	case !v.IsArray():
		return false
	case step.filter != nil:
		for item := range v.Items() {
			if step.filter(s, item) {
				s.follow(i+1, item, false)
			}
		}
	case len(step.indexes) == 1:
		if item := v.item(step.indexes[0]); item != "" {
			s.follow(i+1, item, required)
		}
	default:
		items := slices.Collect(v.Items())
		for _, index := range step.positions(len(items)) {
			if index >= -len(items) && index < len(items) {
				s.follow(i+1, items[(index+len(items))%len(items)], false)
			}
		}
	}
	return true
}

func (s *search) takeNames(i int, object Value, required bool) bool {
	names := s.path.steps[i].names
	if len(names) > 1 && s.path.isLast(i) {
		merged := []byte{'{'}
		for _, name := range names {
			if value := object.member(name); value != "" && len(merged) <= mostFound && s.affords(object) {
				merged = append(append(append(AppendString(merged, name), ':'), value...), ',')
			}
		}
		s.follow(i+1, Value(End(merged, '}')), false)
		return s.affords("")
	}
	for _, name := range names {
		if value := object.member(name); value != "" {
			s.follow(i+1, value, required)
		} else if required {
			return false
		}
	}
	return true
}

// item returns "" if the array has none there. A negative index counts from the end.
func (v Value) item(index int) Value {
	if index < 0 {
		index += v.length()
	}
	for item := range v.Items() {
		if index--; index == -1 {
			return item
		}
	}
	return ""
}

// positions may be negative or past the end. As in Jayway, [-2:3] counts up through 0, and [1:-1] has none.
func (s *step) positions(length int) (all []int) {
	if s.slice == nil {
		return s.indexes
	}
	from, to := max(s.slice.from, -length), min(s.slice.to, length)
	switch {
	case !s.slice.hasTo && from < 0:
		to = 0
	case !s.slice.hasTo:
		to = length
	case !s.slice.hasFrom && to < 0:
		to += length
	}
	for ; from < to; from++ {
		all = append(all, from)
	}
	return all
}
