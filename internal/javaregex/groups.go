package javaregex

import "regexp"

var groupName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// group reads what follows a (.
func (p *parser) group() *node {
	outer, captures := p.flags, true
	switch {
	case p.take("?="), p.take("?!"):
		unsupported("lookahead, (?= or (?!,", "match that text too and extract a group, or test it with a second pattern")
	case p.take("?<="), p.take("?<!"):
		unsupported("lookbehind, (?<= or (?<!,", "match that text too and extract a group, or test it with a second pattern")
	case p.take("?>"):
		unsupported("an atomic group, (?>,", "write (?: instead")
	case p.take("?<"):
		name := p.upTo(">")
		if !groupName.MatchString(name) || p.names[name] {
			invalid("a group's name is repeated, or is not letters and digits")
		}
		p.names[name] = true
	case p.take("?"):
		if captures = false; p.readFlags() == ')' {
			return nil
		}
	}
	if captures {
		p.groups++
	}
	number := p.groups
	p.descend()
	body := p.choice()
	if !p.take(")") {
		invalid("a ( is not closed")
	}
	p.flags, p.depth = outer, p.depth-1
	if !captures {
		return body
	}
	return &node{kind: groupNode, parts: []*node{body}, group: number, nullable: body.nullable}
}

// readFlags returns the : or ) that ends them.
func (p *parser) readFlags() rune {
	for on := true; ; {
		switch char := p.next(); char {
		case ':', ')':
			return char
		case '-':
			on = false
		case 'i':
			p.ignoreCase = on
		case 'm':
			p.multiline = on
		case 's':
			p.dotAll = on
		case 'x':
			p.comments = on
		case 'u':
			p.unicodeCase = on
		case 'U':
			p.unicodeCase, p.unicodeClasses = on, on
		case 'd', 'c':
			unsupported("the flag (?"+string(char)+")", "remove it")
		default:
			invalid("there is no flag " + string(char))
		}
	}
}
