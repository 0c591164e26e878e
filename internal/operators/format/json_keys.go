package format

import (
	"slices"
	"strings"
)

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
}

type recentKey struct {
	// text runs from the opening quote to the colon; word holds its first bytes,
	// those under mask.
	text       []byte
	word, mask uint64
	jsonMember
}

const maxRecentKeys, maxRecentKeyBytes = 256, 256

// planObjects returns the top-level object and each field's slot. A dot in a
// field's name may be part of a key or lead into an object, so both are planned.
func planObjects(fields []field) (*jsonObject, []int) {
	objects := map[string]*jsonObject{}
	objectAt := func(path []string) *jsonObject {
		name := strings.Join(append([]string{""}, path...), ".")
		if objects[name] == nil {
			objects[name] = &jsonObject{exact: map[string]jsonMember{}, folded: map[string]jsonMember{}}
		}
		return objects[name]
	}
	slots := make([]int, len(fields))
	for i, wanted := range fields {
		slots[i] = slices.IndexFunc(fields, func(f field) bool { return f.from == wanted.from })
		path := strings.Split(wanted.from, ".")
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
				object.exact[key] = member
				member.match = matchFolded
				object.folded[fold(key)] = member
			}
		}
	}
	return objectAt(nil), slots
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
