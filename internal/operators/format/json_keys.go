package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
}

func newJSONPicker(paths []string) jsonPicker {
	picker := jsonPicker{jsonScanner: jsonScanner{values: make([]jsonValue, len(paths))}}
	picker.root, picker.slots = planObjects(paths)
	return picker
}

// pick reads the value at a position, and returns its end or -1.
func (p *jsonPicker) pick(text []byte, at int) int {
	p.reset(text)
	end := p.value(at, p.root, 0)
	if p.root.self >= 0 {
		p.values[p.root.self] = jsonValue{from: at, to: end, match: matchExact}
	}
	return end
}

func (p *jsonPicker) picked(path int) *jsonValue { return &p.values[p.slots[path]] }

func (p *jsonPicker) checkRepeats() error {
	if p.repeated != nil {
		return fmt.Errorf("the object has the key %s twice; remove one", quote(p.repeated))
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
	exact, folded map[string]jsonMember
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

// planObjects returns the top-level object and each path's slot. A dot in a
// path may be part of a key or lead into an object, so both are planned.
func planObjects(paths []string) (*jsonObject, []int) {
	objects := map[string]*jsonObject{}
	objectAt := func(path []string) *jsonObject {
		name := strings.Join(append([]string{""}, path...), ".")
		if objects[name] == nil {
			objects[name] = &jsonObject{exact: map[string]jsonMember{}, folded: map[string]jsonMember{}, self: -1}
		}
		return objects[name]
	}
	slots := make([]int, len(paths))
	for i, wanted := range paths {
		if slots[i] = slices.Index(paths, wanted); wanted == wholeRow {
			objectAt(nil).self = slots[i]
		}
		if wanted == wholeRow || wanted == nowhere {
			continue
		}
		path := strings.Split(wanted, ".")
		for start := range path {
			object := objectAt(path[:start])
			for end := start + 1; end <= len(path); end++ {
				key := strings.Join(path[start:end], ".")
				member, known := object.exact[key]
				if !known {
					member = jsonMember{slot: -1, match: matchExact}
				}
				if end == len(path) {
					member.slot = slots[i]
				} else {
					member.inner = objectAt(path[:end])
				}
				object.exact[key], object.indexed = member, object.indexed || key != "" && countDigits([]byte(key)) == len(key)
				member.match = matchFolded
				object.folded[fold(key)] = member
			}
		}
	}
	return objectAt(nil), slots
}

// elementAt returns the member for a position in an array.
func (o *jsonObject) elementAt(position int) jsonMember {
	if o != nil && o.indexed {
		var digits [20]byte
		if member, known := o.exact[string(strconv.AppendInt(digits[:0], int64(position), 10))]; known {
			return member
		}
	}
	return jsonMember{slot: -1}
}

// lookUp finds a key's member, and remembers it as the object's key at this position.
func (s *jsonScanner) lookUp(object *jsonObject, position int, name, text []byte) jsonMember {
	name = s.unescape(toUTF8(name))
	member, known := object.exact[string(name)]
	if !known {
		s.folded = appendFolded(s.folded[:0], name)
		if member, known = object.folded[string(s.folded)]; !known {
			member.slot = -1
		}
	}
	if position == len(object.recent) && position < maxRecentKeys {
		object.recent = append(object.recent, recentKey{word: 1})
	}
	if position < len(object.recent) && len(text) <= maxRecentKeyBytes && lineLength(text) == len(text) {
		key := &object.recent[position]
		key.text, key.jsonMember = append(key.text[:0], text...), member
		var first [8]byte
		key.mask = 1<<(8*uint(copy(first[:], text))) - 1
		key.word = wordAt(first[:], 0)
	}
	return member
}
