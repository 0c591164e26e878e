package format

import (
	"bytes"
	"errors"
	"strings"
)

const flinkQuoteRemedy = `close it, and write a quote inside it as "", or set 'csv.escape-character' = '\' if those are written \", or 'csv.disable-quote-character' = 'true' if quotes are plain text`

var (
	errFlinkUnclosed   = errors.New("a quoted field is never closed; " + flinkQuoteRemedy)
	errFlinkAfterQuote = errors.New("a quoted field is not closed where it ends; " + flinkQuoteRemedy)
)

// splitAsFlink is split for fields that keep their spaces and their line ends, and in which an escape applies
// to any character. After a fault, the size is as far as Flink would pass over.
func (r *record) splitAsFlink(text []byte, ended bool, delimiter string) error {
	r.fields, r.unescaped = r.fields[:0], r.unescaped[:0]
	for at := 0; ; at += len(delimiter) {
		var field []byte
		if at < len(text) && r.isQuote(text[at]) {
			r.opened = at
			if field, at = r.flinkField(text, at+1, string(r.quote), true); at == len(text) {
				if r.size = len(bytes.TrimRight(text, "\r\n")); ended {
					return errFlinkUnclosed
				}
				return errStarved
			}
			at = skipBlanks(text, at+1, delimiter)
		} else {
			field, at = r.flinkField(text, at, delimiter, false)
		}
		r.fields, r.size = append(r.fields, field), at
		rest := text[at:]
		if startsWith(rest, delimiter) && len(r.fields) < maxFields {
			continue
		}
		left := lineLength(rest)
		switch r.size += left; {
		case left == len(rest) && !ended:
			return errStarved
		case left == 0:
			return nil
		case len(r.fields) == maxFields:
			return errTooWide
		}
		return errFlinkAfterQuote
	}
}

// flinkField reads as far as a stop, which is the delimiter or the closing quote, or else to the end of the text.
func (r *record) flinkField(text []byte, start int, stop string, inQuotes bool) (field []byte, end int) {
	const letters, meanings = "0nrt", "\x00\n\r\t"
	kept, plainFrom, first := len(r.unescaped), start, stop[0]
	for end = start; end < len(text); end++ {
		c := text[end]
		hasNext := end+1 < len(text)
		if hasNext && (r.isEscape(c) || inQuotes && c == first && text[end+1] == first) {
			next := text[end+1]
			if i := strings.IndexByte(letters, next); i >= 0 && c == r.escape {
				next = meanings[i]
			}
			r.unescaped = append(append(r.unescaped, text[plainFrom:end]...), next)
			end, plainFrom = end+1, end+2
		} else if c == first && startsWith(text[end:], stop) || !inQuotes && isLineEnd(c) {
			break
		}
	}
	if plainFrom == start {
		return text[start:end], end
	}
	r.unescaped = append(r.unescaped, text[plainFrom:end]...)
	return r.unescaped[kept:], end
}
