package format

import (
	"bytes"
	"slices"

	"github.com/tidemark/tidemark/operators/encode"
)

// A writer that quotes only what needs it, as our sinks, PostgreSQL and Spark do, writes "" for
// empty text and nothing for null. One that quotes everything writes "" for both, which is read as null.

// isQuotedEmpty tells "" from a field with nothing in it, which is nil.
func isQuotedEmpty(field []byte) bool { return field != nil && len(field) == 0 }

// needlessInQuotes reports whether a field would be the same without quotes.
func (p *csvParser) needlessInQuotes(field []byte) bool {
	// An apostrophe may be what keeps a formula from running.
	return !encode.NeedsQuotes(field) && field[0] != '\'' && !bytes.Contains(field, []byte(p.separator))
}

// hasEmptyText reports whether the record has a "" that is not merely how its writer leaves out a value.
func (p *csvParser) hasEmptyText() bool {
	switch {
	case !p.hasQuotedEmpty || p.quotesAll:
		return false
	case p.quotedFields < len(p.fields):
		return true
	}
	return !slices.ContainsFunc(p.fields, p.needlessInQuotes) && (p.format.header || p.inRecords || p.filled() > 0)
}

// keepsEmpty is hasEmptyText but for a lone "", which is also how a null is kept from being a blank line.
func (p *csvParser) keepsEmpty() bool { return len(p.fields) > 1 && p.hasEmptyText() }
