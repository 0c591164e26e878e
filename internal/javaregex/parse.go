// Package javaregex runs regular expressions as Java 17 means them, in time that grows only
// with the lengths of the text and the pattern. It therefore refuses what RE2 does.
//
// Package regexp cannot stand in: it lacks Java's $, ^ and \b, repeats what matches nothing in
// another way, cannot resume in the middle of a text, and allocates for each match.
package javaregex

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrSyntax is a pattern that Java does not take either.
var ErrSyntax = errors.New("the pattern is not a valid regular expression")

const (
	mostDepth = 500
	unbounded = math.MaxInt32
)

type nodeKind uint8

const (
	literalNode nodeKind = iota
	setNode
	assertionNode
	sequenceNode
	choiceNode
	groupNode
	repeatNode
)

type node struct {
	kind      nodeKind
	literal   []byte
	set       set
	assertion assertion
	parts     []*node
	group     int
	min, max  int
	lazy      bool
	// nullable is set if it can match without taking a character.
	nullable bool
}

func (n *node) onlyAsserts() bool {
	return n.kind == assertionNode ||
		(n.kind == sequenceNode || n.kind == groupNode) && !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.onlyAsserts() })
}

type flags struct{ ignoreCase, unicodeCase, unicodeClasses, multiline, dotAll, comments bool }

type parser struct {
	flags
	rest          string
	groups, depth int
	names         map[string]bool
}

// fault ends parsing or compiling from any depth.
type fault struct{ error }

func invalid(cause string) { panic(fault{fmt.Errorf("%w: %s", ErrSyntax, cause)}) }

func unsupported(what, remedy string) {
	panic(fault{fmt.Errorf("%s is not supported in a regular expression; %s", what, remedy)})
}

// Compile reads a pattern. An error other than ErrSyntax names what Java takes and this package does not.
func Compile(source string) (pattern *Pattern, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	p := &parser{rest: expandQuotes(source), names: map[string]bool{}}
	root := p.choice()
	if p.rest != "" {
		invalid("a ) closes nothing")
	}
	return compile(root, p.groups), nil
}

// Quote returns a pattern that matches just the text.
func Quote(text string) string {
	var quoted strings.Builder
	for _, char := range text {
		fmt.Fprintf(&quoted, `\x{%x}`, char)
	}
	return quoted.String()
}

// expandQuotes replaces each \Q...\E, which may be anywhere.
func expandQuotes(source string) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(source, `\`)
		switch expanded.WriteString(before); {
		case !found:
			return expanded.String()
		case strings.HasPrefix(after, "Q"):
			before, source, _ = strings.Cut(after[1:], `\E`)
			expanded.WriteString(Quote(before))
		default:
			escaped := min(len(after), 1)
			expanded.WriteString(`\` + after[:escaped])
			source = after[escaped:]
		}
	}
}

// sees passes over any spaces and comments that (?x) allows.
func (p *parser) sees(text string) bool {
	for p.comments {
		if p.rest = strings.TrimLeft(p.rest, " \t\n\v\f\r"); !strings.HasPrefix(p.rest, "#") {
			break
		}
		p.rest = strings.TrimLeftFunc(p.rest, func(char rune) bool { return !lineEnds.has(char) })
	}
	return strings.HasPrefix(p.rest, text)
}

func (p *parser) take(text string) bool {
	seen := p.sees(text)
	if seen {
		p.rest = p.rest[len(text):]
	}
	return seen
}

func (p *parser) next() rune {
	char, width := utf8.DecodeRuneInString(p.rest)
	if width == 0 {
		invalid("it ends too soon")
	}
	p.rest = p.rest[width:]
	return char
}

func (p *parser) upTo(end string) string {
	text, rest, found := strings.Cut(p.rest, end)
	if !found {
		invalid("a " + end + " is missing")
	}
	p.rest = rest
	return text
}

func (p *parser) descend() {
	if p.depth++; p.depth > mostDepth {
		unsupported(fmt.Sprintf("nesting over %d deep", mostDepth), "make it flatter")
	}
}

func (p *parser) choice() *node {
	n := &node{kind: choiceNode}
	for more := true; more; more = p.take("|") {
		part := p.sequence()
		n.parts, n.nullable = append(n.parts, part), n.nullable || part.nullable
	}
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}

func (p *parser) sequence() *node {
	n := &node{kind: sequenceNode, nullable: true}
	for !p.sees("|") && !p.sees(")") && p.rest != "" {
		part := p.atom()
		if part == nil {
			continue
		}
		part = p.repeated(part)
		if last := len(n.parts) - 1; last >= 0 && n.parts[last].kind == literalNode && part.kind == literalNode {
			n.parts[last].literal = append(n.parts[last].literal, part.literal...)
		} else {
			n.parts, n.nullable = append(n.parts, part), n.nullable && part.nullable
		}
	}
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}

// atom gives nil for flags that stand alone.
func (p *parser) atom() *node {
	if p.sees("{") {
		// Java repeats nothing here, as in a{2}{3}.
		return &node{kind: sequenceNode, nullable: true}
	}
	switch char := p.next(); {
	case char == '(':
		return p.group()
	case char == '[':
		return oneOf(p.class())
	case char == '\\':
		return p.escape()
	case char == '.' && p.dotAll:
		return oneOf(set{}.negated())
	case char == '.':
		return oneOf(lineEnds.negated())
	case char == '^' && p.multiline:
		return asserting(lineStart)
	case char == '^':
		return asserting(textStart)
	case char == '$' && p.multiline:
		return asserting(lineEnd)
	case char == '$':
		return asserting(lastLineEnd)
	case char == '*', char == '+', char == '?':
		invalid("a " + string(char) + " follows nothing")
		return nil
	default:
		return oneOf(p.folded(char, char))
	}
}

func oneOf(chars set) *node {
	if len(chars) == 1 && chars[0].low == chars[0].high && utf8.ValidRune(chars[0].low) {
		return &node{kind: literalNode, literal: utf8.AppendRune(nil, chars[0].low)}
	}
	return &node{kind: setNode, set: chars}
}

func asserting(a assertion) *node { return &node{kind: assertionNode, assertion: a, nullable: true} }
