package format

import (
	"encoding/json"
	"fmt"
)

// jsonPadding is how far the scanners may look past the end of a value.
const jsonPadding = 32

func appendPadded(dst, text []byte) []byte {
	return append(append(dst, text...), make([]byte, jsonPadding)...)
}

// setValue stores text[from:to], which is valid JSON with padding somewhere after it.
func (v *converter) setValue(c *column, row int, text []byte, from, to int) (err error) {
	if c.kind == kindNested {
		c.Truncate(row)
		err = v.appendValue(&c.Column, c.whole, text, from, to)
	} else if err = v.setJSON(c, row, text[from:to]); err == nil {
		return nil
	}
	return c.inColumn(err)
}

// setJSON stores a single value.
func (v *converter) setJSON(c *column, row int, value []byte) error {
	if v.flink != nil {
		return v.setFlinkJSON(c, row, value)
	}
	switch value[0] {
	case 'n':
		c.setNull(row)
		return nil
	case '"':
		return v.setSingle(c, row, v.unquote(c, value), false)
	case '{', '[':
		if c.kind != kindString {
			return fmt.Errorf("%s is not a single value; name the field inside it with from, or give it the type string, list, map or struct", quote(value))
		}
		v.compact.Reset()
		// Only a bare null, which stays as it is, can be in the way.
		if json.Compact(&v.compact, value) == nil {
			value = v.compact.Bytes()
		}
	}
	if c.kind == kindBytes && !v.meansNull(value) {
		return fmt.Errorf("%s %w", quote(value), errNotBase64)
	}
	return v.setSingle(c, row, value, true)
}

// unquote returns a string's text, which is valid until the next call.
func (v *converter) unquote(c *column, value []byte) []byte {
	v.strings.halfPair = false
	text := v.strings.unescape(value[1 : len(value)-1])
	if v.strings.halfPair && !v.warned["surrogate"] {
		v.warn("surrogate", "column %q: %s has half of a surrogate pair, which is read as U+FFFD; its writer has cut a character in two", c.Name, quote(text))
	}
	return text
}
