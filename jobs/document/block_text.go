package document

import "strings"

// blockText reads the lines below a |, which keeps their ends, or a >, which joins them.
func (p *parser) blockText(parent int) *syntax {
	p.count()
	value, joins := &syntax{form: quotedForm, start: p.at}, p.next() == '>'
	indent, chomping := p.blockHeader(parent)
	// lineEnds have not been added yet. An indented line is never joined to its neighbours.
	lineEnds, started, wasIndented := 0, false, false
	for p.next() == '\n' {
		lineEnd := p.at
		p.at, lineEnds = p.at+1, lineEnds+1
		for p.next() == ' ' && (indent < 0 || p.at <= lineEnd+indent) {
			p.at++
		}
		if p.next() == '\n' {
			continue
		}
		column := p.at - lineEnd - 1
		if p.atEnd() || column <= parent || column < indent {
			if p.skipSpaces(); p.next() == '\n' {
				continue
			}
			p.at = lineEnd
			break
		}
		indent = column
		indented := isBlank(p.next())
		switch joined := joins && !indented && !wasIndented; {
		case !started:
			value.start = p.at
			value.text.add(strings.Repeat("\n", lineEnds-1))
		case joined && lineEnds == 1:
			value.text.add(" ")
		case joined:
			value.text.add(strings.Repeat("\n", lineEnds-1))
		default:
			value.text.add(strings.Repeat("\n", lineEnds))
		}
		for p.next() != '\n' && p.next() != endOfText {
			p.copyNext(&value.text)
		}
		lineEnds, started, wasIndented, value.end = 0, true, indented, p.at
	}
	switch {
	case chomping == '-':
		value.text.trimEnd()
	case chomping == '+' && !started:
		value.text.add(strings.Repeat("\n", max(lineEnds-1, 0)))
	case chomping == '+':
		value.text.add(strings.Repeat("\n", lineEnds))
	case started && lineEnds > 0:
		value.text.add("\n")
	}
	return value
}

// blockHeader reads to the end of the line. It returns the text's indentation, or -1 if its
// first line is to give that, and the sign that says what becomes of the last line ends.
func (p *parser) blockHeader(parent int) (indent int, chomping rune) {
	indent = -1
	for p.at++; p.nextIn("+-123456789"); p.at++ {
		if p.nextIn("+-") {
			chomping = p.next()
		} else {
			indent = max(parent, 0) + int(p.next()-'0')
		}
	}
	if p.skipSpaces(); !p.nextIn("#\n") && !p.atEnd() {
		p.failSyntax(p.at, "text starts on the line below a | or a >; move it there, or quote the whole value")
	}
	p.at = lineEnd(p.text, p.at)
	return indent, chomping
}
