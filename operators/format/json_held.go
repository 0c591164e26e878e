package format

import "bytes"

// This file follows paths into JSON that is held in a JSON string, as container logs and queues wrap it.

// textOf returns the text in which a picked value lies.
func (s *jsonScanner) textOf(value *jsonValue) []byte {
	if value.inString {
		return s.held
	}
	return s.text
}

func (s *jsonScanner) bytesOf(value *jsonValue) []byte { return s.textOf(value)[value.from:value.to] }

// hold adds the text of a string to held, and returns where it is there, without the spaces around it.
func (s *jsonScanner) hold(quoted []byte) (from, to int) {
	text := bytes.Trim(s.unescape(quoted[1:len(quoted)-1]), jsonSpace)
	from = len(s.held)
	s.held = appendPadded(s.held, text)
	return from, from + len(text)
}

// pickInString finds the wanted values in the object or array that a string holds. Other
// text has none, as with the plain lines among a container's JSON ones.
func (s *jsonScanner) pickInString(quoted []byte, wanted *jsonObject, depth int) {
	from, to := s.hold(quoted)
	text, plain, multiline, inString := s.text, s.plain, s.multiline, s.inString
	s.text, s.inString = s.held, true
	switch first := s.text[from]; {
	case first == '{' && s.text[s.space(from+1)] == '"':
		if s.value(from, wanted, depth) != to {
			s.broken, s.tooDeep = s.held[from:to], false
		}
	// Text such as [INFO] or [12:00] is no array that has gone wrong.
	case first == '[' && wanted.indexed && s.value(from, nil, depth) == to:
		s.value(from, wanted, depth)
	}
	s.text, s.plain, s.multiline, s.inString = text, plain, multiline, inString
}

// heldArray returns the array that a value is a string of, or else the value.
func (s *jsonScanner) heldArray(value *jsonValue) *jsonValue {
	if value.match == absent || s.textOf(value)[value.from] != '"' {
		return value
	}
	from, to := s.hold(s.bytesOf(value))
	if check := (jsonScanner{text: s.held, bareNulls: s.bareNulls}); s.held[from] != '[' || check.value(from, nil, 0) != to {
		return value
	}
	return &jsonValue{from: from, to: to, match: value.match, inString: true}
}
