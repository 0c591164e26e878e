package document

import "slices"

// place is where a value stands, which decides the characters that end unquoted text.
type place uint8

const (
	inBlock place = iota
	// The others are within brackets.
	inList
	asKey
	asValue
)

const flowPunctuation = ",[]{}"

// flow reads a value within brackets, or one that opens them. Indentation does not count there.
func (p *parser) flow(in place) *syntax {
	switch {
	case p.nextIn("&!"):
		return p.marked(in, func() *syntax { return p.flowPart(in) })
	case p.next() == '[':
		return p.nest(listForm, func(list *syntax) { p.entries(list, ']', p.flowItem) })
	case p.next() == '{':
		return p.nest(mappingForm, func(mapping *syntax) { p.entries(mapping, '}', p.flowPair) })
	}
	return p.single(in, -1)
}

// flowPart reads a key, a value or an item, and the blanks around it.
func (p *parser) flowPart(in place) *syntax {
	defer p.skip()
	before := p.at
	if p.skip(); in == asValue && slices.Contains(p.text[before:p.at], '#') {
		// What follows a comment may be the next key, so a colon is not text there.
		in = inList
	} else if in == asKey && p.atExplicitKey() {
		p.take('?')
		p.skip()
	}
	if in != asKey {
		if misread := p.needsQuotes(in, -1); misread != nil {
			return misread
		}
	}
	return p.flow(in)
}

func (p *parser) flowItem(list *syntax) {
	item := p.flowPart(inList)
	if p.takeColon(item) {
		item = &syntax{form: mappingForm, start: item.start, children: []*syntax{item, p.flowPart(asValue)}}
	}
	list.children = append(list.children, item)
}

func (p *parser) flowPair(mapping *syntax) {
	key, value := p.flowPart(asKey), &syntax{}
	if p.takeColon(key) {
		value = p.flowPart(asValue)
	}
	mapping.children = append(mapping.children, key, value)
}

func (p *parser) takeColon(key *syntax) bool {
	if p.next() == ':' && key.form == emptyForm {
		p.failSyntax(p.at, "no key comes before this colon; add one, or quote the value")
	}
	return p.take(':')
}

func (p *parser) entries(outer *syntax, closer rune, read func(outer *syntax)) {
	p.take(p.next())
	for p.skip(); !p.take(closer); p.skip() {
		if p.next() == ',' {
			p.failSyntax(p.at, "nothing comes before this comma; remove it")
		}
		if read(outer); p.next() == closer || p.take(',') {
			continue
		}
		if p.atEnd() || p.nextIn("]}") || p.hasLeft(outer.start) {
			p.fail(outer.start, "this %c is never closed; add the missing %c", p.text[outer.start], closer)
		}
		p.failSyntax(p.at, "a comma or a "+string(closer)+" should come here; add the missing comma, or quote the value before it")
		return
	}
}

// hasLeft reports whether the parser is on a later line than a bracket, and one that is indented no more.
func (p *parser) hasLeft(bracket int) bool {
	indentation := func(offset int) int {
		line := parser{text: p.text, at: lineStart(p.text, offset)}
		line.skipSpaces()
		column, _ := line.column()
		return column
	}
	return p.at > lineEnd(p.text, bracket) && indentation(p.at) <= indentation(bracket)
}
