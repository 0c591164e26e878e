package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// errTwoFields puts earlier rows in doubt, so on_error cannot skip it.
var errTwoFields = errors.New("so they are two fields")

// wantedKey is a key on the way to some columns.
type wantedKey struct {
	jsonMember
	name, folded string
	// path leads from the top of the row to the key's object, and ends with a dot unless it is empty.
	path string
	// serves lists the picker's paths that lead through the key.
	serves []int
	spelling
}

// spelling is what a partition has shown of how a wanted key is written.
type spelling struct {
	// Shown is set once a row has had the exact spelling. From then on no other stands in for it.
	Shown bool `cbor:"1,keyasint,omitempty"`
	// StandIn is the first key in another case, or with other separators, that was read in its place.
	StandIn string `cbor:"2,keyasint,omitempty"`
	// Near is a key that no column reads, of which the wanted one may be a misspelling.
	Near string `cbor:"3,keyasint,omitempty"`
}

// otherSpelling is a key of the current row that differs from a wanted one only in case or separators.
type otherSpelling struct {
	key  *wantedKey
	name string
}

// memberFor returns what to do with a key's value, and whether later rows may do so without asking.
func (s *jsonScanner) memberFor(object *jsonObject, name []byte) (_ jsonMember, lasting bool) {
	ignored := jsonMember{slot: -1}
	if key := object.exact[string(name)]; key != nil {
		if !key.Shown {
			key.Shown, key.Near, object.recent = true, "", nil
			s.learned, s.outdated = true, true
		}
		return key.jsonMember, true
	}
	if s.asFlink {
		return ignored, true
	}
	if !utf8.Valid(name) {
		if !object.ascii {
			s.garbled = bytes.Clone(name)
		}
		return ignored, object.ascii
	}
	if len(name) > maxRecentKeyBytes {
		return ignored, true
	}
	s.folded = appendFolded(s.folded[:0], name)
	key := object.folded[string(s.folded)]
	if key == nil {
		s.noteNear(object, name)
		return ignored, true
	}
	if key.Shown || key.StandIn == "" {
		s.others = append(s.others, otherSpelling{key, string(name)})
	}
	if key.Shown {
		return ignored, string(name) != key.StandIn
	}
	return jsonMember{key.slot, key.inner, matchFolded}, key.StandIn != ""
}

func (s *jsonScanner) noteNear(object *jsonObject, name []byte) {
	for _, key := range object.keys {
		if key.spelling == (spelling{}) && isMisspelling(key.folded, s.folded) {
			key.Near, s.learned = string(name), true
		}
	}
}

// isMisspelling allows one slip, or two in a long name. It is stricter than a
// suggestion has to be, since min and max, or line1 and line2, are two fields.
func isMisspelling(wanted string, found []byte) bool {
	longer, shorter := max(len(wanted), len(found)), min(len(wanted), len(found))
	if longer < 4 || shorter < max(3, longer-2) || wanted[0] != found[0] && wanted[len(wanted)-1] != found[len(found)-1] {
		return false
	}
	digits := func(name []byte) []byte { return slices.DeleteFunc(name, func(c byte) bool { return !isDigit(c) }) }
	switch slips := levenshtein.ComputeDistance(wanted, string(found)); {
	case slips > 2 || !bytes.Equal(digits([]byte(wanted)), digits(bytes.Clone(found))):
		return false
	case slips == 2 && longer < 10:
		// Two letters that have changed places are one slip.
		return slices.Equal(slices.Sorted(slices.Values([]byte(wanted))), slices.Sorted(slices.Values(found)))
	}
	return true
}

// weighSpellings takes note of the other spellings in a row that has been picked. It
// fails if the row shows that one which was read in place of a key is a field of its own.
func (v *converter) weighSpellings(picker *jsonPicker) error {
	for _, other := range picker.others {
		key := other.key
		hasExact := slices.ContainsFunc(key.serves, func(path int) bool { return picker.picked(path).match != absent })
		switch topic := "spelling of " + key.path + key.name; {
		case !key.Shown && key.StandIn == "":
			key.StandIn, key.Near, picker.learned = other.name, "", true
		case !key.Shown:
		case hasExact && other.name == key.StandIn:
			remedy := "add a column with from: " + key.path + other.name
			if picker.ofStruct {
				remedy = "list both in the struct"
			}
			return fmt.Errorf("the object has both %q and %q, %w, but earlier rows had only %[2]q and it was read as %[1]q; %[4]s, and start the job afresh",
				key.name, other.name, errTwoFields, remedy)
		case !hasExact && !v.warned[topic]:
			v.warn(topic, "some rows have %q and others %q, which is taken for another field; if they are one, read each into a column, and join them with ??", key.name, other.name)
		}
	}
	return nil
}
