package javaregex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

var escapedAssertions = map[rune]assertion{'A': textStart, 'z': textEnd, 'Z': lastLineEnd, 'b': wordEdge, 'B': noWordEdge}

// escape reads what follows a backslash outside a class.
func (p *parser) escape() *node {
	char := p.next()
	switch a, isAssertion := escapedAssertions[char]; {
	case char >= '1' && char <= '9', char == 'k':
		unsupported(`a backreference, such as \1 or \k<name>,`, "extract the groups and compare them")
	case char == 'G', char == 'X', char == 'b' && strings.HasPrefix(p.rest, "{g}"):
		unsupported(`\G, \X or \b{g}`, "write the pattern without it")
	case isAssertion:
		return asserting(a)
	case char == 'R':
		return &node{kind: choiceNode, parts: []*node{{kind: literalNode, literal: []byte("\r\n")}, oneOf(verticalSpace)}}
	}
	if chars, isSet := p.escapedSet(char); isSet {
		return oneOf(chars)
	}
	char = p.escapedCharacter(char)
	return oneOf(p.folded(char, char))
}

func (p *parser) escapedSet(char rune) (chars set, isSet bool) {
	switch char {
	case 'd', 'D':
		chars = p.posix("Digit")
	case 's', 'S':
		chars = p.posix("Space")
	case 'w', 'W':
		chars = p.posix("Word")
	case 'h', 'H':
		chars = horizontalSpace
	case 'v', 'V':
		chars = verticalSpace
	case 'p', 'P':
		name := string(p.next())
		if name == "{" {
			name = p.upTo("}")
		}
		chars = p.property(name)
	default:
		return nil, false
	}
	if unicode.IsUpper(char) {
		return chars.negated(), true
	}
	return chars, true
}

var controls = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f', 'a': '\a', 'e': 0x1b}

func (p *parser) escapedCharacter(char rune) rune {
	switch control, isControl := controls[char]; {
	case isControl:
		return control
	case char == 'c':
		return p.next() ^ 64
	case char == '0':
		head := p.rest[:min(len(p.rest), 3)]
		digits := len(head) - len(strings.TrimLeft(head, "01234567"))
		if digits == 3 && p.rest[0] > '3' {
			digits = 2
		}
		return p.code(digits, 8)
	case char == 'x' && p.take("{"):
		defer p.take("}")
		return p.code(max(strings.Index(p.rest, "}"), 0), 16)
	case char == 'x':
		return p.code(2, 16)
	case char == 'u':
		return p.utf16Code()
	case char == 'N':
		unsupported(`\N{name}`, `write the character itself, or \x{code}`)
	case char < unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char)):
		invalid(`there is no escape \` + string(char))
	}
	return char
}

func (p *parser) code(digits, base int) rune {
	code, err := strconv.ParseUint(p.rest[:min(digits, len(p.rest))], base, 31)
	if err != nil || digits > len(p.rest) || code > unicode.MaxRune {
		invalid("a character's code cannot be read")
	}
	p.rest = p.rest[digits:]
	return rune(code)
}

// utf16Code takes a pair of surrogates as one character.
func (p *parser) utf16Code() rune {
	first := p.code(4, 16)
	rest := p.rest
	if p.take(`\u`) {
		if both := utf16.DecodeRune(first, p.code(4, 16)); both != unicode.ReplacementChar {
			return both
		}
	}
	p.rest = rest
	return first
}

// class reads what follows a [. A ^ negates the whole of it, intersections included.
func (p *parser) class() set {
	p.descend()
	negated := strings.HasPrefix(p.rest, "^") && p.take("^")
	chars := p.members(true)
	for p.take("&&") {
		if p.sees("]") || p.sees("&") {
			unsupported("&& with nothing after it in a class", `write \& for the character`)
		}
		chars = union(chars.negated(), p.members(false).negated()).negated()
	}
	p.take("]")
	if p.depth--; negated {
		return chars.negated()
	}
	return chars
}

// members reads up to a ] or &&. A ] that comes first is a character.
func (p *parser) members(first bool) set {
	if first && p.sees("&&") {
		unsupported("&& with nothing before it in a class", `write \& for the character`)
	}
	var parts []set
	for ; !p.sees("&&") && (first || !p.sees("]")); first = false {
		parts = append(parts, p.member())
	}
	return union(parts...)
}

func (p *parser) member() set {
	low := p.next()
	switch low {
	case '[':
		return p.class()
	case '\\':
		low = p.next()
		if chars, isSet := p.escapedSet(low); isSet {
			return chars
		}
		low = p.escapedCharacter(low)
	}
	if p.sees("-]") || p.sees("-[") || !p.take("-") {
		return p.folded(low, low)
	}
	p.sees("")
	high := p.next()
	if high == '\\' {
		high = p.escapedCharacter(p.next())
	}
	if high < low {
		invalid("a range of characters is backwards")
	}
	return p.folded(low, high)
}
