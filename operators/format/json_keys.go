package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// wholeRow as a column's from is the row's object itself.
	wholeRow = "$"
	// outerPrefix starts a path at the object that holds the exploded array.
	outerPrefix = wholeRow + "."
	// nowhere stands in a plan for a column that is not looked for there.
	nowhere = "\x00"
)

// jsonPicker finds some paths' values in an object.
type jsonPicker struct {
	jsonScanner
	root *jsonObject
	// slots holds each path's position in values.
	slots []int
	// array is the path of the array whose elements it reads, if any.
	// If ofStruct is set, it is the path of the struct whose fields it reads.
	array    string
	ofStruct bool
	objects  map[string]*jsonObject
	keys     []*wantedKey
}

// newJSONPicker plans for the paths. A dot in one may be part of a key or lead into an object, so both are planned.
func newJSONPicker(paths []string, array string) jsonPicker {
	p := jsonPicker{jsonScanner: jsonScanner{values: make([]jsonValue, len(paths))}, array: array, objects: map[string]*jsonObject{}}
	p.root, p.slots = p.objectAt(nil), make([]int, len(paths))
	for i, wanted := range paths {
		if p.slots[i] = slices.Index(paths, wanted); wanted == wholeRow {
			p.root.self = p.slots[i]
		}
		if wanted == wholeRow || wanted == nowhere {
			continue
		}
		path := strings.Split(wanted, ".")
		for start := range path {
			for end := start + 1; end <= len(path); end++ {
				key := p.keyAt(path[:start], strings.Join(path[start:end], "."))
				if key.serves = append(key.serves, i); end == len(path) {
					key.slot = p.slots[i]
				} else {
					key.inner = p.objectAt(path[:end])
				}
			}
		}
	}
	return p
}

func (p *jsonPicker) objectAt(path []string) *jsonObject {
	name := strings.Join(append([]string{""}, path...), ".")
	if p.objects[name] == nil {
		p.objects[name] = &jsonObject{exact: map[string]*wantedKey{}, folded: map[string]*wantedKey{}, ascii: true, self: -1}
	}
	return p.objects[name]
}

func (p *jsonPicker) keyAt(path []string, name string) *wantedKey {
	object := p.objectAt(path)
	if object.exact[name] == nil {
		key := &wantedKey{jsonMember: jsonMember{slot: -1, match: matchExact}, name: name, folded: fold(name)}
		key.path = strings.TrimPrefix(strings.Join(slices.Concat([]string{p.array}, path, []string{""}), "."), ".")
		object.exact[name], object.folded[key.folded] = key, key
		object.keys, p.keys = append(object.keys, key), append(p.keys, key)
		object.indexed = object.indexed || isIndex(name)
		object.ascii = object.ascii && utf8.RuneCountInString(name) == len(name)
	}
	return object.exact[name]
}

func isIndex(key string) bool { return key != "" && countDigits([]byte(key)) == len(key) }

// pick reads the value at a position, and returns its end or -1.
func (p *jsonPicker) pick(text []byte, at int) int {
	p.reset(text)
	end := p.value(at, p.root, 0)
	if p.outdated {
		p.outdated = false
		return p.pick(text, at)
	}
	if p.root.self >= 0 {
		p.values[p.root.self] = jsonValue{from: at, to: end, match: matchExact}
	}
	return end
}

func (p *jsonPicker) picked(path int) *jsonValue { return &p.values[p.slots[path]] }

func (p *jsonPicker) checkKeys() error {
	switch {
	case p.broken != nil:
		return fmt.Errorf("a path leads into the string %s, whose JSON is cut off or not valid; correct it, or read the whole string", quote(p.broken))
	case p.repeated != nil:
		return fmt.Errorf("the object has the key %s twice; remove one", quote(p.repeated))
	case p.garbled != nil:
		return fmt.Errorf("the key %s %w", quote(p.garbled), ErrNotText)
	}
	return nil
}

// match is how well a key fits a name in the schema. A better one wins.
type match uint8

const (
	absent match = iota
	matchFolded
	matchExact
)

// jsonMember is what to do with the value of a key.
type jsonMember struct {
	// slot is where the value goes, or -1.
	slot int
	// inner is set if columns lie inside the value.
	inner *jsonObject
	match match
}

// jsonObject holds the keys that are wanted from the object at one path.
type jsonObject struct {
	keys          []*wantedKey
	exact, folded map[string]*wantedKey
	// ascii is set if they are the same in any encoding.
	ascii bool
	// recent holds the keys in the order last seen, which most rows repeat.
	recent []recentKey
	// indexed is set if a wanted key is a number, which may be a position in an array.
	indexed bool
	// self is the slot of the object itself, or -1.
	self int
}

type recentKey struct {
	// text runs from the opening quote to the colon; word holds its first bytes,
	// those under mask.
	text       []byte
	word, mask uint64
	jsonMember
}

const maxRecentKeys, maxRecentKeyBytes = 256, 256

// elementAt returns the member for a position in an array.
func (o *jsonObject) elementAt(position int) jsonMember {
	if o != nil && o.indexed {
		var digits [20]byte
		if key := o.exact[string(strconv.AppendInt(digits[:0], int64(position), 10))]; key != nil {
			return key.jsonMember
		}
	}
	return jsonMember{slot: -1}
}

// lookUp finds a key's member, and remembers it as the object's key at this position.
func (s *jsonScanner) lookUp(object *jsonObject, position int, name, text []byte) jsonMember {
	member, lasting := s.memberFor(object, s.unescape(name))
	if position == len(object.recent) && position < maxRecentKeys {
		object.recent = append(object.recent, recentKey{word: 1})
	}
	if lasting && position < len(object.recent) && len(text) <= maxRecentKeyBytes && lineLength(text) == len(text) {
		key := &object.recent[position]
		key.text, key.jsonMember = append(key.text[:0], text...), member
		var first [8]byte
		key.mask = 1<<(8*uint(copy(first[:], text))) - 1
		key.word = wordAt(first[:], 0)
	}
	return member
}
