package document

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// copyNext moves one character, or one whole reference, into a value's text.
func (p *parser) copyNext(into *template) {
	char := p.next()
	if r, found := p.referenceAt(p.at); found {
		into.addReference(r)
		p.at = r.end
		return
	}
	if isText(char) {
		into.literal = utf8.AppendRune(into.literal, char)
	} else {
		into.addReference(reference{start: p.at, err: errNotText})
	}
	p.at++
}

func (p *parser) referenceAt(offset int) (r reference, found bool) {
	if p.charAt(offset) == '$' {
		r, found = p.references[offset]
	}
	return r, found
}

// fold passes blanks, and returns the text that they stand for: a space for one line
// end, and one line end fewer for several.
func (p *parser) fold() (text string, lineEnds int) {
	start := p.at
	for ; isBlank(p.next()); p.at++ {
		if p.next() == '\n' {
			lineEnds++
		}
	}
	switch lineEnds {
	case 0:
		return string(p.text[start:p.at]), 0
	case 1:
		return " ", 1
	}
	return strings.Repeat("\n", lineEnds-1), lineEnds
}

// plain reads text that has no quotes, which may be none at all.
func (p *parser) plain(in place, parent int) *syntax {
	value := &syntax{start: p.at, end: p.at}
	wrapped, hasCondition := false, false
	for gap := ""; !p.endsPlain(in); {
		// Unless it belongs to a ?, a colon on a later line is a key's, with a comma missing before it.
		if hasCondition = hasCondition || p.next() == '?'; in == asValue && wrapped && !hasCondition && p.atIndicator(':') {
			break
		}
		value.form = plainForm
		value.text.add(gap)
		p.copyNext(&value.text)
		value.end = p.at
		var lineEnds int
		if gap, lineEnds = p.fold(); lineEnds > 0 {
			if column, _ := p.column(); column <= parent {
				break
			}
			wrapped = true
		}
	}
	p.at = value.end
	value.misread = p.cutByComment(value)
	return value
}

func (p *parser) endsPlain(in place) bool {
	switch p.next() {
	case '#':
		return p.at == 0 || isBlank(p.text[p.at-1])
	case ':':
		// Beyond YAML, {size:5s} is a key and a value, and {level: hot ? 2 : 1} has just one key.
		return in == asKey && p.charAt(p.at+1) != '/' || in != asValue && p.separatedAt(p.at+1)
	}
	return p.atEnd() || p.next() == '\n' || in != inBlock && p.nextIn(flowPunctuation)
}

func (p *parser) quoted() *syntax {
	value, mark := &syntax{form: quotedForm, start: p.at}, p.next()
	for p.at++; !p.atEnd(); {
		switch char := p.next(); {
		case char == '\'' && mark == char && p.charAt(p.at+1) == char:
			value.text.add("'")
			p.at += 2
		case char == mark:
			p.at++
			value.end = p.at
			return value
		case char == '\\' && mark == '"':
			text, known := p.escape()
			if value.text.add(text); !known {
				p.fail(value.start, "within double quotes a backslash starts an escape, and this text has one that YAML does not know; use single quotes")
			}
		case isBlank(char):
			gap, _ := p.fold()
			value.text.add(gap)
		default:
			p.copyNext(&value.text)
		}
	}
	p.fail(value.start, "this quote is never closed; add the closing quote")
	return value
}

var (
	escapes = map[rune]string{
		'0': "\x00", 'a': "\a", 'b': "\b", 't': "\t", '\t': "\t", 'n': "\n", 'v': "\v", 'f': "\f", 'r': "\r", 'e': "\x1b",
		' ': " ", '"': `"`, '/': "/", '\\': `\`, 'N': "\u0085", '_': "\u00A0", 'L': "\u2028", 'P': "\u2029",
	}
	escapeDigits = map[rune]int{'x': 2, 'u': 4, 'U': 8}
)

func (p *parser) escape() (text string, known bool) {
	letter := p.charAt(p.at + 1)
	if letter == '\n' {
		p.at++
		_, lineEnds := p.fold()
		return strings.Repeat("\n", lineEnds-1), true
	}
	if text, known = escapes[letter]; known {
		p.at += 2
		return text, true
	}
	char := p.numberedEscape()
	if utf16.IsSurrogate(char) && p.next() == '\\' {
		char = utf16.DecodeRune(char, p.numberedEscape())
		return string(char), char != utf8.RuneError
	}
	return string(char), utf8.ValidRune(char)
}

// numberedEscape returns no valid character unless an escape such as \u00e9 comes next.
func (p *parser) numberedEscape() rune {
	start := p.at + 2
	end := start + escapeDigits[p.charAt(p.at+1)]
	if end > len(p.text) {
		return endOfText
	}
	number, err := strconv.ParseUint(string(p.text[start:end]), 16, 31)
	if p.at = end; err != nil {
		return endOfText
	}
	return rune(number)
}
