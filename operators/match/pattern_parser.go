package match

import (
	"fmt"
	"slices"
	"strconv"
	"unicode"
)

type patternParser struct {
	pattern
	text []rune
	at   int
}

func parsePattern(text string) (pattern, error) {
	p := &patternParser{text: []rune(text)}
	if len(p.text) > mostCharacters {
		return pattern{}, fmt.Errorf("the pattern has over %d characters; shorten it with quantifiers, as in A{3}", mostCharacters)
	}
	var err error
	switch p.root, err = p.alternation(0); {
	case err != nil:
	case p.at < len(p.text):
		err = p.unexpected("a variable")
	case p.root.terms() > mostTerms:
		err = fmt.Errorf("with its quantifiers written out, the pattern has over %d terms; write A+ and limit count(A) in its condition", mostTerms)
	case p.root.canBeEmpty():
		err = fmt.Errorf("%s can match no rows at all; make a part of it required, as with + in place of *", p.format(p.root))
	}
	return p.pattern, err
}

// peek skips spaces, and returns 0 at the end.
func (p *patternParser) peek() rune {
	for ; p.at < len(p.text); p.at++ {
		if !unicode.IsSpace(p.text[p.at]) {
			return p.text[p.at]
		}
	}
	return 0
}

func (p *patternParser) accept(char rune) bool {
	found := p.peek() == char
	if found {
		p.at++
	}
	return found
}

func (p *patternParser) run(of func(rune) bool) string {
	p.peek()
	first := p.at
	for p.at < len(p.text) && of(p.text[p.at]) {
		p.at++
	}
	return string(p.text[first:p.at])
}

func (p *patternParser) unexpected(wanted string) error {
	found := "its end"
	if p.peek(); p.at < len(p.text) {
		found = fmt.Sprintf("%q at character %d", p.text[p.at], p.at+1)
	}
	return fmt.Errorf("the pattern needs %s in place of %s; write one such as A B+ (C | D){2,5}", wanted, found)
}

func startsName(char rune) bool { return char == '_' || char == '$' || unicode.IsLetter(char) }

func (p *patternParser) alternation(depth int) (*node, error) {
	var choices []*node
	for more := true; more; more = p.accept('|') {
		var parts []*node
		for len(parts) == 0 || p.peek() == '(' || startsName(p.peek()) {
			part, err := p.primary(depth)
			if err == nil {
				part, err = p.quantified(part)
			}
			if err != nil {
				return nil, err
			}
			if part.kind == sequenceNode {
				parts = append(parts, part.parts...)
			} else {
				parts = append(parts, part)
			}
		}
		choices = append(choices, join(sequenceNode, parts))
	}
	return join(alternationNode, choices), nil
}

func join(kind nodeKind, parts []*node) *node {
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{kind: kind, parts: parts}
}

func (p *patternParser) primary(depth int) (*node, error) {
	if p.accept('(') {
		if depth == mostNesting {
			return nil, fmt.Errorf("the pattern's brackets nest over %d deep; remove some", mostNesting)
		}
		group, err := p.alternation(depth + 1)
		if err == nil && !p.accept(')') {
			err = p.unexpected("a closing bracket")
		}
		return group, err
	}
	if !startsName(p.peek()) {
		return nil, p.unexpected("a variable")
	}
	name := p.run(func(char rune) bool { return startsName(char) || unicode.IsDigit(char) })
	if !slices.Contains(p.variables, name) {
		p.variables = append(p.variables, name)
	}
	return &node{variable: slices.Index(p.variables, name)}, nil
}

func (p *patternParser) quantified(part *node) (*node, error) {
	n := &node{kind: repetitionNode, parts: []*node{part}, most: unbounded}
	switch {
	case p.accept('*'):
	case p.accept('+'):
		n.least = 1
	case p.accept('?'):
		n.most = 1
	case p.accept('{'):
		if err := p.bounds(n); err != nil {
			return nil, err
		}
	default:
		return part, nil
	}
	n.reluctant = p.accept('?') && n.least != n.most
	return n, nil
}

func (p *patternParser) bounds(n *node) error {
	first := p.at - 1
	least := p.number()
	if n.least, n.most = max(least, 0), least; p.accept(',') {
		n.most = p.number()
	} else if least == unbounded {
		return p.unexpected("a number")
	}
	if !p.accept('}') {
		return p.unexpected("a closing brace")
	}
	if n.most != unbounded && n.most < max(n.least, 1) {
		return fmt.Errorf("%s allows no rows; give the least number first, and a greatest of 1 or more", string(p.text[first:p.at]))
	}
	return nil
}

// number returns unbounded if there is none.
func (p *patternParser) number() int {
	digits := p.run(func(char rune) bool { return '0' <= char && char <= '9' })
	if digits == "" {
		return unbounded
	}
	number, err := strconv.Atoi(digits)
	if err != nil {
		return mostTerms + 1
	}
	return min(number, mostTerms+1)
}
