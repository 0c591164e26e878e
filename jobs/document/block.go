package document

import "slices"

// oneLine, as the parent's indentation, keeps text from carrying on below.
const oneLine = MaxBytes

// column returns how far in the next character is, and whether it is the first on its line.
// Only spaces indent.
func (p *parser) column() (column int, first bool) {
	before := p.text[lineStart(p.text, p.at):p.at]
	if slices.ContainsFunc(before, func(r rune) bool { return !isBlank(r) }) {
		return len(before), false
	}
	if tab := slices.Index(before, '\t'); tab >= 0 {
		return tab, true
	}
	return len(before), true
}

// block reads a value that is laid out by indentation, after a key's colon, a dash or nothing.
func (p *parser) block(parent int, afterKey bool) *syntax {
	empty := &syntax{start: max(p.at-1, 0)}
	p.skip()
	column, first := p.column()
	isMapping := p.atExplicitKey() || p.atKey()
	// A key's value may start right below it, unless that is the next key.
	if p.atEnd() || first && column <= parent && (column < parent || !afterKey || isMapping) {
		return empty
	}
	if parent >= 0 {
		if misread := p.needsQuotes(inBlock, parent); misread != nil {
			return misread
		}
	}
	switch mayNest := first || !afterKey; {
	case mayNest && p.atIndicator('-'):
		return p.nest(listForm, func(list *syntax) { p.blockList(list, column) })
	case mayNest && isMapping:
		return p.nest(mappingForm, func(mapping *syntax) { p.blockMapping(mapping, column) })
	case p.nextIn("&!"):
		return p.marked(inBlock, func() *syntax { return p.block(parent, afterKey) })
	case p.nextIn("[{"):
		return p.flow(inList)
	case p.nextIn("|>"):
		return p.blockText(parent)
	}
	value := p.single(inBlock, parent)
	if p.skipSpaces(); p.atIndicator(':') {
		p.failSyntax(value.start, "this value runs on into a key; check the indentation here and on the next line, and that each key ends with a colon and a space")
	}
	return value
}

func (p *parser) blockList(list *syntax, column int) {
	for more := true; more; more = p.continues(column) && p.atIndicator('-') {
		p.refuseTab()
		p.take('-')
		list.children = append(list.children, p.block(column, false))
	}
}

func (p *parser) blockMapping(mapping *syntax, column int) {
	for more := true; more; more = p.continues(column) {
		p.refuseTab()
		var key *syntax
		value := &syntax{}
		if start := p.at; p.atExplicitKey() && p.take('?') {
			key = p.block(column, false)
			if p.continues(column) && p.atIndicator(':') && p.take(':') {
				value = p.block(column, false)
			}
		} else if key = p.key(); key.form != emptyForm && p.atIndicator(':') && p.take(':') {
			value = p.block(column, true)
		} else {
			p.failSyntax(start, "a key should start here; check the indentation, and that each key ends with a colon and a space")
		}
		mapping.children = append(mapping.children, key, value)
	}
}

// key stops at the colon, if there is one.
func (p *parser) key() *syntax {
	defer p.skipSpaces()
	if p.skipSpaces(); p.nextIn("&!") {
		return p.marked(inBlock, p.key)
	}
	if p.nextIn("[{") {
		return &syntax{}
	}
	return p.single(inBlock, oneLine)
}

func (p *parser) atKey() bool {
	ahead := *p
	return ahead.key().form != emptyForm && ahead.atIndicator(':')
}

// continues moves to the next line with content, and reports whether that starts at a
// column. If it is indented less it belongs to an outer value, and if more, to none.
func (p *parser) continues(column int) bool {
	if p.skip(); p.atEnd() {
		return false
	}
	found, first := p.column()
	if !first {
		p.failSyntax(p.at, "this follows a value that has ended; remove it, or quote the whole value")
	} else if found > column {
		p.failIndentation()
	}
	return first && found == column
}

func (p *parser) failIndentation() {
	p.refuseTab()
	p.failSyntax(p.at, "this line fits none of the lists and mappings above it; check the indentation here and on the line before")
}

func (p *parser) refuseTab() {
	column, first := p.column()
	if tab := lineStart(p.text, p.at) + column; first && tab < p.at {
		p.fail(tab, "this line is indented with a tab, which YAML does not allow; indent with spaces")
	}
}
