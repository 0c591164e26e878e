// Package charsets finds text encodings by name.
package charsets

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// Find returns nil for UTF-8, which is also what no name means.
func Find(name string) (_ encoding.Encoding, known bool) {
	if name == "" {
		return nil, true
	}
	charset, _ := ianaindex.IANA.Encoding(name)
	if charset == nil {
		// Browsers know more names, such as gb2312 and cp1252.
		charset, _ = htmlindex.Get(name)
	}
	if charset == unicode.UTF8 {
		return nil, true
	}
	return charset, charset != nil && charset != encoding.Replacement
}
