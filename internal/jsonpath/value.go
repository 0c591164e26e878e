// Package jsonpath reads JSON text as Jackson does, and paths into it as Jayway's JsonPath does.
// Those are the libraries behind Flink's JSON functions, and differ in many corners from RFC 9535.
package jsonpath

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is the text of one valid JSON value, with no space around it.
type Value string

// Null is JSON's null.
const Null Value = "null"

// Reader checks documents and follows paths. It reuses its memory, and its zero value is ready.
type Reader struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
	search  search
}

// Parse returns the first value of a text. Whatever follows it is ignored.
func (r *Reader) Parse(text string) (_ Value, valid bool) {
	r.source.Reset()
	r.source.WriteString(text)
	r.decoder.Reset(&r.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	read, err := r.decoder.ReadValue()
	if err != nil {
		return "", false
	}
	end := int(r.decoder.InputOffset())
	value := Value(text[end-len(read) : end])
	switch next, _ := utf8.DecodeRuneInString(text[end:]); {
	case !value.IsScalar():
		return value, !value.isTooDeep()
	case end == len(text), value.IsString():
		return value, true
	case value.IsNumber():
		return value, next <= ' '
	default:
		return value, !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '_'
	}
}

// mostDepth is Jackson's limit. It also bounds how often a part is read again.
const mostDepth = 1000

func (v Value) isTooDeep() bool {
	if len(v) <= 2*mostDepth || strings.Count(string(v), "[")+strings.Count(string(v), "{") <= mostDepth {
		return false
	}
	_, deepest := nestedEnd(string(v), 0)
	return deepest > mostDepth
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v[0] == '[' }

// IsScalar reports whether v is neither.
func (v Value) IsScalar() bool { return !v.IsObject() && !v.IsArray() }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v[0] == '"' }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v[0] == '-' || v[0] >= '0' && v[0] <= '9' }

// Text returns what a string holds. It allocates only if there is an escape.
func (v Value) Text() string {
	if strings.IndexByte(string(v), '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	return string(v.appendText(nil))
}

func (v Value) appendText(dst []byte) []byte {
	// The only fault left is half a surrogate pair, which becomes U+FFFD.
	dst, _ = jsontext.AppendUnquote(dst, string(v))
	return dst
}

// Items gives the items of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for item, rest := cut(string(v[1:])); item != "" && yield(item); {
			item, rest = cut(rest)
		}
	}
}

type member struct {
	name  string
	value Value
}

// members lists an object's members in order. A name that comes again keeps its first place and its last value.
func (v Value) members() (all []member) {
	places := map[string]int{}
	for key, rest := cut(string(v[1:])); key != ""; key, rest = cut(rest) {
		next := member{name: key.Text()}
		next.value, rest = cut(rest)
		if place, repeated := places[next.name]; repeated {
			all[place] = next
		} else {
			places[next.name], all = len(all), append(all, next)
		}
	}
	return all
}

// member returns the last value of a name in an object, or "".
func (v Value) member(name string) (found Value) {
	for key, rest := cut(string(v[1:])); key != ""; key, rest = cut(rest) {
		var value Value
		if value, rest = cut(rest); len(key)-2 >= len(name) && key.Text() == name {
			found = value
		}
	}
	return found
}

// children gives an array's items or an object's values.
func (v Value) children(yield func(Value) bool) {
	if v.IsArray() {
		v.Items()(yield)
	} else if v.IsObject() {
		for _, each := range v.members() {
			if !yield(each.value) {
				return
			}
		}
	}
}

func (v Value) length() (n int) {
	for range v.children {
		n++
	}
	return n
}

// cut takes the next name or value from within a valid array or object, or "" at its end.
func cut(text string) (next Value, rest string) {
	from := 0
	for text[from] <= ' ' || text[from] == ',' || text[from] == ':' {
		from++
	}
	to := from
	switch text[from] {
	case '"':
		to = stringEnd(text, from)
	case '{', '[':
		to, _ = nestedEnd(text, from)
	default:
		for text[to] > ' ' && text[to] != ',' && text[to] != '}' && text[to] != ']' {
			to++
		}
	}
	return Value(text[from:to]), text[to:]
}

func stringEnd(text string, at int) int {
	for at++; text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

func nestedEnd(text string, at int) (end, deepest int) {
	for depth := 0; ; at++ {
		switch text[at] {
		case '"':
			at = stringEnd(text, at) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1, deepest
			}
		}
	}
}
