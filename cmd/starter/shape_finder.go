package starter

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// shapeFinder learns the shape of one column.
type shapeFinder struct {
	shape
	made int
}

// add takes a value as a string column gives it.
func (f *shapeFinder) add(text []byte) {
	if len(text) == 0 {
		return
	}
	if !json.Valid(text) {
		text = bareWord.ReplaceAll(text, []byte("${1}null"))
	}
	if text[0] != '[' && text[0] != '{' || !json.Valid(text) {
		f.kinds |= jsonText
		return
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	f.read(tokens, &f.shape, 0)
}

func (f *shapeFinder) read(tokens *json.Decoder, s *shape, depth int) {
	if depth == deepestShape {
		s.kinds |= jsonText
		_ = tokens.Decode(new(json.RawMessage)) // The syntax has been checked, here and below.
		return
	}
	token, _ := tokens.Token()
	switch value := token.(type) {
	case bool:
		s.kinds |= jsonBool
	case json.Number:
		if _, err := value.Int64(); err == nil {
			s.kinds |= jsonInt
		} else {
			s.kinds |= jsonFraction
		}
		s.digits.add([]byte(value), '.')
	case string:
		s.kinds |= kindOfText(value)
	case json.Delim:
		if value == '[' {
			for s.kinds |= jsonArray; tokens.More(); {
				f.read(tokens, ensure(&s.items), depth+1)
			}
		} else {
			for s.kinds, s.objects = s.kinds|jsonObject, s.objects+1; tokens.More(); s.entries++ {
				key, _ := tokens.Token()
				f.read(tokens, f.fieldOf(s, fmt.Sprint(key)), depth+1)
			}
		}
		_, _ = tokens.Token()
	}
}

func kindOfText(text string) kinds {
	switch {
	case isoDay.MatchString(text):
		return jsonDay
	case isoTimestamp.MatchString(text):
		return jsonTimestamp
	}
	return jsonText
}

func ensure(s **shape) *shape {
	if *s == nil {
		*s = &shape{}
	}
	return *s
}

func (f *shapeFinder) fieldOf(s *shape, key string) *shape {
	if s.values == nil && s.fields[key] == nil {
		if f.made++; f.made > mostShapes || len(key) > longestName {
			s.forgetKeys()
		}
	}
	return s.field(key)
}
