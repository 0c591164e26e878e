package document

import (
	"slices"
	"strings"
)

// parser reads a file from start to end. A fault in the structure is kept in fatal, and
// moves the parser to the end, so that all its methods return.
type parser struct {
	text       []rune
	references map[int]reference
	at         int
	// depth, tokens and lookahead are counted against the limits.
	depth, tokens, lookahead int

	fatal *Problem
	// unquoted holds the values that need quotes, which may be the cause of a fatal fault.
	unquoted []Problem
}

// endOfText is what the parser sees beyond the last character.
const endOfText rune = -1

func newParser(text []rune) *parser { return &parser{text: text, references: findReferences(text)} }

// document reads the one document that has content.
func (p *parser) document() *syntax {
	if len(slices.DeleteFunc(slices.Clone(p.text), isText)) > maxTokens || len(p.references) > maxTokens {
		p.fail(0, "the file is not text, or has too many variables; check that it is the job file")
	}
	for p.skipMarkers(); p.next() == '%'; p.skipMarkers() {
		p.at = lineEnd(p.text, p.at)
	}
	if p.atEnd() {
		p.fail(0, "the file is empty; a job needs a list of operators, from a source to a sink")
	}
	root := p.block(-1, false)
	if p.continues(-1) {
		p.failIndentation()
	}
	if marker := p.skipMarkers(); !p.atEnd() {
		p.fail(marker, "a second YAML document starts here; keep one job in each file")
	}
	return root
}

func (p *parser) charAt(offset int) rune {
	if offset < 0 || offset >= len(p.text) {
		return endOfText
	}
	return p.text[offset]
}

func (p *parser) next() rune { return p.charAt(p.at) }

func (p *parser) nextIn(chars string) bool { return strings.ContainsRune(chars, p.next()) }

func (p *parser) separatedAt(offset int) bool {
	return offset >= len(p.text) || isBlank(p.text[offset])
}

// atIndicator reports whether a character comes next, as a word of its own.
func (p *parser) atIndicator(char rune) bool { return p.next() == char && p.separatedAt(p.at+1) }

// atExplicitKey leaves a ? at the end of a line as text, which some data has for a null.
func (p *parser) atExplicitKey() bool {
	return p.next() == '?' && (p.charAt(p.at+1) == ' ' || p.charAt(p.at+1) == '\t')
}

// atEnd reports whether the file ends here, or a --- or a ... ends the document.
func (p *parser) atEnd() bool {
	if !p.nextIn("-.") || p.at > 0 && p.text[p.at-1] != '\n' {
		return p.at >= len(p.text)
	}
	return p.charAt(p.at+1) == p.next() && p.charAt(p.at+2) == p.next() && p.separatedAt(p.at+3)
}

func (p *parser) skipSpaces() {
	for p.next() == ' ' || p.next() == '\t' {
		p.at++
	}
}

// skip passes blanks, line ends and comments.
func (p *parser) skip() {
	for p.skipSpaces(); p.nextIn("#\n"); p.skipSpaces() {
		p.at = min(lineEnd(p.text, p.at)+1, len(p.text))
	}
}

// skipMarkers passes documents with no content, and returns the offset of the last marker.
func (p *parser) skipMarkers() (last int) {
	for p.skip(); p.at < len(p.text) && p.atEnd(); p.skip() {
		last, p.at = p.at, p.at+len("---")
	}
	return last
}

// take passes one character of punctuation, if it comes next.
func (p *parser) take(char rune) bool {
	if p.next() != char {
		return false
	}
	p.at++
	p.count()
	return true
}

func (p *parser) count() {
	if p.tokens++; p.tokens > maxTokens || p.lookahead > 2*maxDepth*MaxBytes {
		p.fail(0, "the file holds too many values for a job; use globs for long lists of files, or split the job")
	}
}

// nest starts a value that holds others, and has them read.
func (p *parser) nest(form form, read func(outer *syntax)) *syntax {
	outer := &syntax{form: form, start: p.at}
	if p.depth++; p.depth > maxDepth {
		p.fail(p.at, "values are nested more than %d deep; no setting needs that, so check the brackets and indentation", maxDepth)
	} else {
		read(outer)
	}
	p.depth--
	return outer
}

func (p *parser) fail(offset int, format string, args ...any) {
	if p.at = len(p.text); p.fatal == nil {
		p.fatal = new(problemAt(offset, format, args...))
	}
}

// failSyntax blames a no-break space on the line, if there is one, since it looks like any other.
func (p *parser) failSyntax(offset int, cause string) {
	start := lineStart(p.text, offset)
	if i := slices.Index(p.text[start:lineEnd(p.text, offset)], '\u00A0'); i >= 0 {
		p.fail(start+i, "this is a no-break space, which YAML does not count as a space; replace it with an ordinary one")
	}
	p.fail(offset, "not valid YAML: %s", cause)
}

// name reads the word that follows a *, a & or a !.
func (p *parser) name(in place) string {
	p.at++
	start := p.at
	for !p.separatedAt(p.at) && (in == inBlock || !p.nextIn(flowPunctuation)) {
		p.at++
	}
	return string(p.text[start:p.at])
}

// marked reads an anchor or a tag, and then the value that it marks.
func (p *parser) marked(in place, value func() *syntax) *syntax {
	return p.nest(map[rune]form{'&': anchorForm, '!': tagForm}[p.next()], func(mark *syntax) {
		mark.name = p.name(in)
		inner := value()
		if mark.children, mark.end = []*syntax{inner}, inner.end; inner.end > mark.start {
			mark.misread = p.quoteIt(leading('&'), mark.start, mark.end)
		}
	})
}

// single reads an alias or text. Lines that carry it on are indented by more than parent.
func (p *parser) single(in place, parent int) *syntax {
	p.count()
	switch start := p.at; {
	case p.next() == '*':
		name := p.name(in)
		return &syntax{form: aliasForm, start: start, end: p.at, name: name}
	case p.nextIn("@`|>") || in == inBlock && p.next() == ']':
		p.fail(start, "%s; put this in quotes", leading(p.next()))
	case p.atIndicator('-') || p.atExplicitKey():
		p.failSyntax(start, "a list or a mapping cannot start here; start it on a line of its own, or quote the value")
	case p.nextIn(`"'`):
		return p.quoted()
	}
	return p.plain(in, parent)
}
