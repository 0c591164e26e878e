package format

import (
	"bytes"
	"encoding/base64"
	"errors"
)

var errNotBase64 = errors.New("is not base64; correct it, or make the column a string")

// setBytes decodes base64 in either alphabet, with or without its padding.
func (c *column) setBytes(row int, text []byte) error {
	// A CSV sink puts an apostrophe before a +, which would start a formula.
	if bytes.HasPrefix(text, []byte("'+")) {
		text = text[1:]
	}
	encoding := base64.RawStdEncoding
	switch isForURLs, padded := bytes.ContainsAny(text, "-_"), bytes.HasSuffix(text, []byte("=")); {
	case isForURLs && padded:
		encoding = base64.URLEncoding
	case isForURLs:
		encoding = base64.RawURLEncoding
	case padded:
		encoding = base64.StdEncoding
	}
	start := int(c.Offsets[row])
	c.reserveText(start + len(text))
	size, err := encoding.Decode(c.Bytes[start:], text)
	if c.Offsets[row+1] = uint32(start + size); err != nil {
		return errNotBase64
	}
	return nil
}
