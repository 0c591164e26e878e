// Package javatime writes and reads times by Java's patterns, such as yyyy-MM-dd HH:mm:ss, as in the United States:
// names are English, and weeks start on Sunday. A wall time is in microseconds since 1970, counted as if in UTC.
package javatime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Dialect is the class of Java's whose rules a pattern follows.
type Dialect uint8

// Both dialects.
const (
	// DateTimeFormatter reads strictly, and has optional sections.
	DateTimeFormatter Dialect = iota
	// SimpleDateFormat reads leniently.
	SimpleDateFormat
)

// longestPattern also bounds how deep optional sections nest.
const longestPattern = 1000

// Pattern is compiled. Many goroutines may use one at once.
type Pattern struct {
	dialect Dialect
	parts   []part
	grain   int64
}

type form uint8

const (
	literal form = iota
	number
	// shortYear is a year's last two digits.
	shortYear
	// fraction is the first digits after a second's point.
	fraction
	name
	section
	// These tell of a zone.
	offset
	gmtOffset
	zoneAbbreviation
	zoneID
)

// part is a run of one letter, some literal text, or an optional section.
type part struct {
	form  form
	field field
	// count is how many times the letter is written.
	count int
	// most is how many digits a strict number may have, and reserved how many it must leave for the numbers that adjoin it.
	most, reserved int
	// padded is the width to which spaces go before it.
	padded int
	// text is a literal, or what an offset of zero is written as.
	text  string
	names []string
	parts []part
}

func (p *part) isNumber() bool { return p.form >= number && p.form <= fraction }
func (p *part) isZone() bool   { return p.form >= offset }

// Compile reads a pattern.
func Compile(text string, dialect Dialect) (*Pattern, error) {
	if len(text) > longestPattern {
		return nil, fmt.Errorf("the pattern is over %d bytes long; use a shorter one", longestPattern)
	}
	c := compiler{dialect, text}
	parts, err := c.parts()
	if err == nil && c.rest != "" {
		err = errors.New("has a ] with no [ before it; put it in single quotes if it is text")
	}
	if err != nil {
		return nil, fmt.Errorf("the pattern %.100q %w", text, err)
	}
	return &Pattern{dialect, parts, grainOf(parts)}, nil
}

// NeedsZone reports whether the pattern writes a zone or an offset.
func (p *Pattern) NeedsZone() bool { return hasZone(p.parts) }

func hasZone(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.isZone() })
}

type compiler struct {
	dialect Dialect
	rest    string
}

func isLetter(char byte) bool { return char|0x20 >= 'a' && char|0x20 <= 'z' }

// parts reads to the end of the pattern or of a section.
func (c *compiler) parts() (parts []part, err error) {
	for c.rest != "" && (c.rest[0] != ']' || c.dialect == SimpleDateFormat) {
		next, err := c.part()
		if err != nil {
			return nil, err
		}
		if last := len(parts) - 1; next.form == literal && last >= 0 && parts[last].form == literal {
			parts[last].text += next.text
		} else {
			parts = append(parts, next)
		}
	}
	for i := len(parts) - 2; i >= 0; i-- {
		if next := &parts[i+1]; next.isNumber() && next.count == next.most {
			parts[i].reserved = next.count + next.reserved
		}
	}
	return parts, nil
}

func (c *compiler) part() (part, error) {
	first := c.rest[0]
	switch isFormatter := c.dialect == DateTimeFormatter; {
	case first == '\'':
		return c.quoted()
	case first == 'p' && isFormatter:
		return c.padded()
	case isLetter(first) && isFormatter:
		return formatterPart(first, c.run())
	case isLetter(first):
		return simplePart(first, c.run())
	case first == '[' && isFormatter:
		c.rest = c.rest[1:]
		inner, err := c.parts()
		c.rest = strings.TrimPrefix(c.rest, "]")
		return part{form: section, parts: inner}, err
	case (first == '{' || first == '}' || first == '#') && isFormatter:
		return part{}, fmt.Errorf("has %c, which Java reserves; put it in single quotes", first)
	}
	text := c.rest[:1]
	c.rest = c.rest[1:]
	return part{text: text}, nil
}

// run takes the next letter as often as it is repeated.
func (c *compiler) run() int {
	before := len(c.rest)
	c.rest = strings.TrimLeft(c.rest, c.rest[:1])
	return before - len(c.rest)
}

func (c *compiler) padded() (part, error) {
	if width := c.run(); c.rest != "" && isLetter(c.rest[0]) {
		if next, err := c.part(); err != nil || next.form == number {
			next.padded = width
			return next, err
		}
	}
	return part{}, errors.New("has a p that no number follows, which is not supported; write it as in ppd, or put it in single quotes if it is text")
}

func (c *compiler) quoted() (part, error) {
	if rest, isQuote := strings.CutPrefix(c.rest, "''"); isQuote {
		c.rest = rest
		return part{text: "'"}, nil
	}
	for text := ""; ; text += "'" {
		piece, rest, closed := strings.Cut(c.rest[1:], "'")
		if !closed {
			return part{}, errors.New("has a quote that is not closed; close it, or double it if it is text")
		}
		if text, c.rest = text+piece, rest; !strings.HasPrefix(rest, "'") {
			return part{text: text}, nil
		}
	}
}
