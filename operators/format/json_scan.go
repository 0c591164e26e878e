package format

import (
	"bytes"
)

const (
	maxJSONDepth = 200
	jsonSpace    = " \t\r\n"
)

// jsonValue is where a wanted value lies in the text.
type jsonValue struct {
	from, to int
	match    match
	// plainString is set for a string of ASCII with no escapes.
	plainString bool
	// inString is set if the value lies in the scanner's held text.
	inString bool
}

// jsonScanner checks one row's syntax and finds its wanted values. Its methods take
// a position in text and return the one after what they read, or -1 for a fault.
// The text ends with a 0 and padding, so running out of it is a fault at its end.
type jsonScanner struct {
	text   []byte
	values []jsonValue
	// held has the text of each string that a path leads into, with padding. It is the text while inString is set.
	held     []byte
	inString bool
	// broken is such a string that starts as an object does, but is not valid JSON.
	broken []byte
	// plain is set if the last string was ASCII with no escapes.
	plain     bool
	multiline bool
	// repeated is a wanted key that came twice, and garbled one that is not valid text and may be wanted.
	repeated, garbled []byte
	others            []otherSpelling
	// learned is set when a key's spelling changes, and outdated if that may change what the row has given so far.
	learned, outdated bool
	// halfPair is set by an escape that is half of a surrogate pair.
	halfPair bool
	faultAt  int
	tooDeep  bool
	// bareNulls are the words outside JSON, such as Python's NaN, that the job lists as nulls.
	bareNulls []string
	// asFlink matches only exact keys, lets the last of them win, and allows control characters in strings.
	asFlink bool

	unescaped, folded []byte
}

func (s *jsonScanner) reset(text []byte) {
	s.text, s.multiline, s.repeated, s.garbled, s.others, s.tooDeep = text, false, nil, nil, s.others[:0], false
	if len(s.held) > 0 {
		s.held, s.broken = s.held[:0], nil
	}
	for i := range s.values {
		s.values[i].match = absent
	}
}

func (s *jsonScanner) fault(at int) int {
	s.faultAt = at
	return -1
}

func isJSONSpace(c byte) bool { return c == ' ' || c == '\t' || isLineEnd(c) }

func (s *jsonScanner) space(at int) int {
	for ; s.text[at] <= ' ' && isJSONSpace(s.text[at]); at++ {
		s.multiline = s.multiline || isLineEnd(s.text[at])
	}
	return at
}

// object reads an object. If wanted is nil, it only checks it.
func (s *jsonScanner) object(at int, wanted *jsonObject, depth int) int {
	text := s.text
	if at = s.space(at + 1); text[at] == '}' {
		return at + 1
	}
	for position := 0; ; position++ {
		keyAt, member := at, jsonMember{slot: -1}
		if key := wanted.recentAt(position); key != nil && wordAt(text, at)&key.mask == key.word &&
			(len(key.text) <= 8 || bytes.HasPrefix(text[at:], key.text)) {
			member, at = key.jsonMember, at+len(key.text)
		} else if member, at = s.key(at, wanted, position); at < 0 {
			return -1
		}
		from := s.space(at)
		quoted := text[from] == '"'
		if quoted && member.inner == nil {
			at = s.string(from)
		} else {
			at = s.value(from, member.inner, depth)
		}
		if at < 0 {
			return -1
		}
		if member.slot >= 0 {
			if value := &s.values[member.slot]; value.match < member.match || s.asFlink {
				*value = jsonValue{from, at, member.match, quoted && s.plain, s.inString}
			} else if value.match == member.match {
				s.repeated = text[keyAt+1 : s.string(keyAt)-1]
			}
		}
		switch at = s.space(at); text[at] {
		case ',':
			at = s.space(at + 1)
		case '}':
			return at + 1
		default:
			return s.fault(at)
		}
	}
}

func (o *jsonObject) recentAt(position int) *recentKey {
	if o == nil || position >= len(o.recent) {
		return nil
	}
	return &o.recent[position]
}

// key reads a key and its colon.
func (s *jsonScanner) key(at int, wanted *jsonObject, position int) (jsonMember, int) {
	member := jsonMember{slot: -1}
	if s.text[at] != '"' {
		return member, s.fault(at)
	}
	end := s.string(at)
	if end < 0 {
		return member, -1
	}
	colon := s.space(end)
	if s.text[colon] != ':' {
		return member, s.fault(colon)
	}
	if wanted != nil {
		member = s.lookUp(wanted, position, s.text[at+1:end-1], s.text[at:colon+1])
	}
	return member, colon + 1
}

func (s *jsonScanner) value(at int, wanted *jsonObject, depth int) int {
	switch c := s.text[at]; {
	case isDigit(c) || c == '-' && s.text[at+1] != 'I':
		return s.number(at)
	case c == '"':
		end := s.string(at)
		if wanted != nil && end >= 0 {
			s.pickInString(s.text[at:end], wanted, depth)
		}
		return end
	case c == 't':
		return s.literal(at, "true")
	case c == 'f':
		return s.literal(at, "false")
	case c == 'n':
		return s.literal(at, "null")
	case c != '{' && c != '[':
		return s.bareNull(at)
	case depth == maxJSONDepth:
		s.tooDeep = true
		return s.fault(at)
	case c == '{':
		return s.object(at, wanted, depth+1)
	}
	return s.array(at, wanted, depth+1)
}

func (s *jsonScanner) array(at int, wanted *jsonObject, depth int) int {
	if at = s.space(at + 1); s.text[at] == ']' {
		return at + 1
	}
	for position := 0; ; position++ {
		from, member := at, wanted.elementAt(position)
		if at = s.value(at, member.inner, depth); at < 0 {
			return -1
		}
		if member.slot >= 0 {
			s.values[member.slot] = jsonValue{from: from, to: at, match: matchExact, inString: s.inString}
		}
		switch at = s.space(at); s.text[at] {
		case ',':
			at = s.space(at + 1)
		case ']':
			return at + 1
		default:
			return s.fault(at)
		}
	}
}

func (s *jsonScanner) bareNull(at int) int {
	for _, word := range s.bareNulls {
		if word[0] == s.text[at] {
			return s.literal(at, word)
		}
	}
	return s.fault(at)
}

func (s *jsonScanner) literal(at int, word string) int {
	for i := range len(word) {
		if s.text[at+i] != word[i] {
			return s.fault(at + i)
		}
	}
	return at + len(word)
}

func (s *jsonScanner) number(at int) int {
	text := s.text
	if text[at] == '-' {
		at++
	}
	if text[at] == '0' {
		at++
	} else if at = s.digits(at); at < 0 {
		return -1
	}
	if text[at] == '.' {
		if at = s.digits(at + 1); at < 0 {
			return -1
		}
	}
	if text[at]|0x20 != 'e' {
		return at
	}
	if at++; text[at] == '+' || text[at] == '-' {
		at++
	}
	return s.digits(at)
}

func (s *jsonScanner) digits(start int) int {
	for at := start; ; at += 8 {
		if mask := maskNotDigit(wordAt(s.text, at)); mask != 0 {
			if at += firstMatch(mask); at == start {
				return s.fault(at)
			}
			return at
		}
	}
}
