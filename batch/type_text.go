package batch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// ParseType reads a type such as int, decimal(12,2), list<string>, map<string, float>
// or struct<sku: string, "unit price": decimal(9,2)>.
func ParseType(text string) (Type, error) {
	if t, found := interned(text); found {
		return t, nil
	}
	return ParseTypeWith(text, parseSingle)
}

// ParseTypeWith is ParseType for callers with further spellings of single values. It hands
// each of those to single, from left to right: a name, and what follows it in round brackets.
func ParseTypeWith(text string, single func(text string) (Type, error)) (Type, error) {
	p := &typeParser{text: text, rest: text, single: single}
	t, err := p.parse(0)
	if p.skipSpaces(); err == nil && p.rest != "" {
		err = p.expected("the end of the type")
	}
	return t, err
}

func parseSingle(text string) (Type, error) {
	name, arguments, hasArguments := strings.Cut(strings.ToLower(text), "(")
	if name = strings.TrimSpace(name); name == kindNames[KindDecimal] {
		digits, after, hasScale := strings.Cut(strings.TrimSuffix(arguments, ")"), ",")
		if !hasScale {
			after = "0"
		}
		precision, bad := strconv.Atoi(strings.TrimSpace(digits))
		scale, worse := strconv.Atoi(strings.TrimSpace(after))
		if bad != nil || worse != nil || !strings.HasSuffix(arguments, ")") {
			return 0, fmt.Errorf(`%q does not say how many digits it has; write "decimal(12,2)", in quotes, for 12 of which 2 follow the point`, text)
		}
		if err := checkDecimal(precision, scale); err != nil {
			return 0, err
		}
		return DecimalOf(precision, scale), nil
	}
	for kind := KindString; kind < KindDecimal && !hasArguments; kind++ {
		if name == kindNames[kind] {
			return Type(kind), nil
		}
	}
	return 0, &UnknownTypeError{Name: text}
}

// UnknownTypeError is a name that no type has.
type UnknownTypeError struct{ Name string }

func (e *UnknownTypeError) Error() string {
	return fmt.Sprintf("there is no type %q; use one of %s", e.Name, strings.Join(kindNames[1:], ", "))
}

type typeParser struct {
	text, rest string
	single     func(string) (Type, error)
}

func isNameChar(char rune) bool {
	return char == '_' || unicode.IsLetter(char) || unicode.IsDigit(char)
}

func (p *typeParser) skipSpaces() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *typeParser) take(mark string) (found bool) {
	p.skipSpaces()
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *typeParser) expected(what string) error {
	return fmt.Errorf("cannot read the type %.200q at character %d, where %s should be; write it as in \"struct<id: int, tags: list<string>>\" or \"map<string, float>\", in quotes",
		p.text, len(p.text)-len(p.rest)+1, what)
}

func (p *typeParser) name() string {
	p.skipSpaces()
	rest := strings.TrimLeftFunc(p.rest, isNameChar)
	name := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return name
}

func (p *typeParser) parse(depth int) (t Type, err error) {
	p.skipSpaces()
	start := p.rest
	name := strings.ToLower(p.name())
	inner, isNested := map[string]func(*typeParser, int) (Type, error){
		kindNames[KindList]: (*typeParser).list, kindNames[KindMap]: (*typeParser).entries, kindNames[KindStruct]: (*typeParser).fields,
	}[name]
	switch {
	case name == "":
		return 0, p.expected("a type")
	case !isNested:
		p.skipArguments()
		return p.single(strings.TrimSpace(start[:len(start)-len(p.rest)]))
	case depth == MaxDepth:
		return 0, fmt.Errorf("the type nests over %d deep; read its inner part as a string", MaxDepth)
	case !p.take("<"):
		return 0, p.expected("<")
	}
	if t, err = inner(p, depth+1); err == nil && !p.take(">") {
		err = p.expected(">")
	}
	return t, err
}

func (p *typeParser) skipArguments() {
	if !p.take("(") {
		return
	}
	for open := 1; open > 0 && p.rest != ""; p.rest = p.rest[1:] {
		switch p.rest[0] {
		case '(':
			open++
		case ')':
			open--
		}
	}
}

func (p *typeParser) list(depth int) (Type, error) {
	item, err := p.parse(depth)
	if err != nil {
		return 0, err
	}
	return ListOf(item), nil
}

func (p *typeParser) entries(depth int) (Type, error) {
	key, err := p.parse(depth)
	switch {
	case err != nil:
		return 0, err
	case key.IsNested():
		return 0, errNestedKey(key)
	case !p.take(","):
		return 0, p.expected("a comma and the values' type")
	}
	value, err := p.parse(depth)
	if err != nil {
		return 0, err
	}
	return MapOf(key, value), nil
}

func (p *typeParser) fields(depth int) (Type, error) {
	var fields Schema
	for more := true; more; more = p.take(",") {
		name := p.name()
		if name == "" {
			quoted, err := strconv.QuotedPrefix(p.rest)
			if err != nil {
				return 0, p.expected("a field's name")
			}
			name, _ = strconv.Unquote(quoted)
			p.rest = p.rest[len(quoted):]
		}
		p.take(":")
		t, err := p.parse(depth)
		if err != nil {
			return 0, err
		}
		fields = append(fields, Field{name, t})
	}
	if err := checkFields(fields); err != nil {
		return 0, err
	}
	return StructOf(fields...), nil
}
