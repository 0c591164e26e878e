package jsonpath

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// filter is the condition in a step such as [?(@.price > 10)].
type filter func(s *search, item Value) bool

// operand gives "" for a path that is missing.
type operand func(s *search, item Value) Value

var (
	errUnordered = errors.New("the path's filter compares values that are neither both numbers nor both strings")

	filterPath    = regexp.MustCompile(`^[@$](?:\[(?:` + quoted + `|[^\]'"?])*\]|\(\)|[^\s\[()<>=!&|])*`)
	filterLiteral = regexp.MustCompile(`^(?:` + quoted + `|true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)`)
	comparison    = regexp.MustCompile(`^(?:[=!<>]=|[<>])`)
)

type filterParser struct {
	rest string
	err  error
}

// readFilter takes a condition in round brackets, and the ] after it.
func readFilter(text string) (_ filter, rest string, err error) {
	p := &filterParser{rest: text}
	test := p.term()
	p.expect("]")
	return test, p.rest, p.err
}

func (p *filterParser) take(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " "), mark)
	return found && p.err == nil
}

func (p *filterParser) find(pattern *regexp.Regexp) string {
	p.rest = strings.TrimLeft(p.rest, " ")
	found := pattern.FindString(p.rest)
	p.rest = p.rest[len(found):]
	return found
}

func (p *filterParser) expect(mark string) {
	if !p.take(mark) {
		p.refuse()
	}
}

func (p *filterParser) refuse() {
	if p.err == nil {
		p.err = fmt.Errorf("%.30q is not supported in a JSON path's filter; use ==, !=, <, <=, >, >=, &&, || and ! on paths and single values", p.rest)
	}
}

// chain reads parts with a mark between them. One part that gives the decisive answer settles it.
func (p *filterParser) chain(mark string, decisive bool, part func() filter) filter {
	parts := []filter{part()}
	for p.take(mark) {
		parts = append(parts, part())
	}
	return func(s *search, item Value) bool {
		return slices.ContainsFunc(parts, func(test filter) bool { return test(s, item) == decisive }) == decisive
	}
}

func (p *filterParser) term() filter {
	if p.take("!") {
		test := p.term()
		return func(s *search, item Value) bool { return !test(s, item) }
	}
	if p.take("(") {
		defer p.expect(")")
		return p.chain("||", true, func() filter { return p.chain("&&", false, p.term) })
	}
	left, operator := p.operand(), p.find(comparison)
	if operator == "" {
		return func(s *search, item Value) bool { return left(s, item) != "" }
	}
	right := p.operand()
	return func(s *search, item Value) bool { return s.compare(left(s, item), operator, right(s, item)) }
}

func (p *filterParser) operand() operand {
	if text := p.find(filterPath); text != "" {
		path := &Path{}
		if err := path.readSteps(text[1:]); p.err == nil {
			p.err = err
		}
		return func(s *search, item Value) Value {
			if text[0] == '$' {
				item = s.root
			}
			inner := search{path: path, root: s.root, read: s.read}
			value, _ := inner.from(item)
			s.read = inner.read
			s.affords("")
			return value
		}
	}
	value := Value(p.find(filterLiteral))
	if value == "" {
		p.refuse()
	} else if value[0] == '\'' || value[0] == '"' {
		value = Value(AppendString(nil, unquote(string(value))))
	}
	return func(*search, Value) Value { return value }
}

func (s *search) compare(a Value, operator string, b Value) bool {
	if a == "" || b == "" {
		return operator == "!="
	}
	if operator == "==" || operator == "!=" {
		return areEqual(a, b) == (operator == "==")
	}
	var order int
	switch x, y := a.number(), b.number(); {
	case a.IsString() && b.IsString():
		order = strings.Compare(a.Text(), b.Text())
	case a.IsNumber() && b.IsNumber() && x != nil && y != nil:
		order = x.Cmp(y)
	default:
		if s.err == nil && a != Null && b != Null {
			s.err = errUnordered
		}
		return false
	}
	return strings.Contains(operator, "<=>"[order+1:order+2])
}

// areEqual takes a number to equal a string that spells it.
func areEqual(a, b Value) bool {
	if x, y := a.number(), b.number(); x != nil && y != nil && (a.IsNumber() || b.IsNumber()) {
		return x.Cmp(y) == 0
	}
	return string(a.AppendJSON(nil)) == string(b.AppendJSON(nil))
}

// number returns nil unless the value is a number, or a string of one.
func (v Value) number() *big.Float {
	const mostDigits, bits = 1000, 256
	if len(v) > mostDigits {
		return nil
	}
	number, _, _ := big.ParseFloat(strings.Trim(string(v), `"`), 10, bits, big.ToNearestEven)
	return number
}
