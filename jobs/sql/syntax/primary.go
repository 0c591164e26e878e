package syntax

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidemark/tidemark/expression/sqltype"
)

var timeLiterals = map[string]LiteralKind{"DATE": DateLiteral, "TIME": TimeLiteral, "TIMESTAMP": TimestampLiteral, "TIMESTAMP_LTZ": TimestampLTZLiteral}

func keyword(at int, word string) *Literal {
	return &Literal{Place: Place{at}, Kind: StringLiteral, Text: word}
}

func (p *parser) primary() Expr {
	next := p.peek(0)
	here := Place{next.at}
	switch kind, isTime := timeLiterals[next.key]; {
	case next.kind == number:
		return &Literal{Place: here, Kind: NumberLiteral, Text: p.advance().text}
	case next.kind == text, next.kind == prefixedText:
		return p.textLiteral()
	case isTime && p.peek(1).kind == text:
		p.advance()
		return &Literal{Place: here, Kind: kind, Text: p.advance().text}
	case p.Take("TIMESTAMP", "WITH", "LOCAL", "TIME", "ZONE"):
		return &Literal{Place: here, Kind: TimestampLTZLiteral, Text: p.string("a timestamp").Text}
	case p.Take("NULL"):
		return &Literal{Place: here}
	case p.Take("UNKNOWN"):
		return &Cast{here, &Literal{Place: here}, sqltype.Of(sqltype.Boolean), false}
	case p.sees("TRUE"), p.sees("FALSE"):
		return &Literal{Place: here, Kind: BooleanLiteral, Text: p.advance().key}
	case p.Take("INTERVAL"):
		return p.interval(next.at)
	case p.Take("CASE"):
		return p.choice(next.at)
	case p.Take("EXISTS"):
		return &Subquery{Place: here, Kind: ExistsSubquery, Query: p.bracketedQuery()}
	case p.seesQuery():
		return &Subquery{Place: here, Query: p.bracketedQuery()}
	case p.sees("("):
		items := bracketed(p, p.expression)
		if len(items) > 1 {
			return operation(next.at, "ROW", items...)
		}
		return p.withSpan(items[0])
	case p.Take("ROW", "("):
		p.next--
		return operation(next.at, "ROW", bracketed(p, p.expression)...)
	case p.Take("ARRAY", "["), p.Take("MAP", "["):
		parts := list(p, p.expression)
		p.expect("]")
		return operation(next.at, next.key, parts...)
	case p.sees("MULTISET", "["):
		Unsupported(next.at, "MULTISET[...]", "nor can Flink run it, so use ARRAY[...], or COLLECT in a window")
	case p.sees("?"):
		Unsupported(next.at, "a parameter, ?,", "write the value, or a variable such as ${LIMIT}")
	case next.kind == word && p.peek(1).key == "(" && (!reserved[next.key] || next.key == "CAST" || next.key == "LEFT" || next.key == "RIGHT"):
		return p.call(Path{p.anyName("")})
	}
	return p.reference()
}

func (p *parser) reference() Expr {
	r := &Reference{Place: Place{p.at()}, Quoted: p.peek(0).kind == quotedName}
	if !p.seesName() && p.next > 0 && p.tokens[p.next-1].key == "," {
		Fail(p.tokens[p.next-1].at, "nothing follows this comma, since %s is not an expression; remove the comma, or put a name that is a keyword in backquotes", describe(p.peek(0)))
	}
	for r.Path = (Path{p.name("an expression")}); p.Take("."); {
		if p.Take("*") {
			return &Star{r.Place, r.Path}
		}
		r.Path = append(r.Path, p.anyName("a column's name"))
	}
	if p.sees("(") {
		return p.call(r.Path)
	}
	return r
}

func describe(t token) string {
	if t.kind == end {
		return "the end of the script"
	}
	return t.text
}

// textLiteral joins parts that follow each other on several lines.
func (p *parser) textLiteral() Expr {
	first := p.advance()
	value := first.text
	for p.peek(0).kind == text && p.peek(0).onNewLine {
		value += p.advance().text
	}
	literal := &Literal{Place: Place{first.at}, Kind: StringLiteral, Text: value}
	switch first.key {
	case "X":
		decoded, err := hex.DecodeString(strings.ReplaceAll(value, " ", ""))
		if err != nil {
			Fail(first.at, "these are not pairs of hexadecimal digits; write bytes as in x'7f00'")
		}
		literal.Kind, literal.Text = BytesLiteral, string(decoded)
	case "U&":
		escape := `\`
		if p.Take("UESCAPE") {
			escape = p.string("the escape character").Text
		}
		literal.Text = unescapeUnicode(first.at, value, escape)
	case "E":
		literal.Text = unescapeC(value)
	}
	return literal
}

func unescapeUnicode(at int, value, escape string) string {
	quoted := regexp.QuoteMeta(escape)
	pattern, err := regexp.Compile(quoted + `(?:` + quoted + `|\+[[:xdigit:]]{6}|[[:xdigit:]]{4}(?:` + quoted + `[dD][c-fC-F][[:xdigit:]]{2})?|)`)
	if err != nil || len([]rune(escape)) != 1 {
		Fail(at, "UESCAPE takes one character; write it as in UESCAPE '#'")
	}
	return pattern.ReplaceAllStringFunc(value, func(match string) string {
		digits := strings.TrimPrefix(match, escape)
		if digits == escape {
			return escape
		}
		high, low, isPair := strings.Cut(strings.TrimPrefix(digits, "+"), escape)
		char, err := strconv.ParseInt(high, 16, 32)
		if err != nil {
			Fail(at, `an escape needs four hexadecimal digits; write it as in U&'\00e9'`)
		}
		if second, _ := strconv.ParseInt(low, 16, 32); isPair {
			return string(utf16.DecodeRune(rune(char), rune(second)))
		}
		return string(rune(char))
	})
}

var cEscape = regexp.MustCompile(`(?s)\\(?:[0-7]{1,3}|x[[:xdigit:]]{1,2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

func unescapeC(value string) string {
	return cEscape.ReplaceAllStringFunc(value, func(match string) string {
		digits, base := match[1:], 8
		if len(digits) > 1 && strings.ContainsRune("xuU", rune(digits[0])) {
			digits, base = digits[1:], 16
		}
		if char, err := strconv.ParseInt(digits, base, 32); err == nil {
			return string(rune(char))
		}
		if i := strings.Index("bfnrt", digits); i >= 0 {
			return "\b\f\n\r\t"[i : i+1]
		}
		return digits
	})
}

func (p *parser) span() sqltype.Span {
	at := p.at()
	span, err := sqltype.ReadSpan(p)
	Check(at, err)
	return span
}

// unitInQuotes is an interval as PostgreSQL writes it.
var unitInQuotes = regexp.MustCompile(`^([-+]?[\d.]{1,30})\s*([A-Za-z]+)$`)

func (p *parser) interval(at int) Expr {
	literal := &Literal{Place: Place{at}, Kind: IntervalLiteral, Text: "1"}
	negative := p.takeAny("-", "+") == "-"
	var result Expr = literal
	if kind := p.peek(0).kind; kind == text || kind == number {
		quoted := p.at()
		literal.Text = strings.TrimSpace(p.advance().text)
		if parts := unitInQuotes.FindStringSubmatch(literal.Text); parts != nil && sqltype.IsSpanUnit(parts[2]) {
			Fail(quoted, "an interval's unit goes after the quotes; write INTERVAL '%s' %s", parts[1], strings.TrimSuffix(strings.ToUpper(parts[2]), "S"))
		}
	} else {
		result = operation(at, "*", p.count(), literal)
	}
	literal.Span = p.span()
	if negative {
		return operation(at, "-", result)
	}
	return result
}

// withSpan reads the unit of (a - b) DAY, if there is one. Any other word is left to be an alias.
func (p *parser) withSpan(e Expr) Expr {
	difference, ok := e.(*Operation)
	if !ok || difference.Name != "-" || len(difference.Args) != 2 || !slices.Contains([]string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}, p.peek(0).key) {
		return e
	}
	unit := &Literal{Place: difference.Place, Kind: IntervalLiteral, Text: "1", Span: p.span()}
	unit.Span.To = unit.Span.From
	return operation(difference.At, "-", difference.Args[0], difference.Args[1], unit)
}

// count reads the n of INTERVAL n DAY.
func (p *parser) count() Expr {
	if p.seesQuery() {
		return p.primary()
	}
	if p.Take("(") {
		n := p.expression()
		p.expect(")")
		return n
	}
	return &Reference{Place: Place{p.at()}, Path: p.path("a length such as '5'")}
}

func (p *parser) choice(at int) Expr {
	var subject Expr
	if !p.sees("WHEN") {
		subject = p.expression()
	}
	choice := operation(at, "CASE")
	for p.expect("WHEN"); ; {
		var condition Expr
		if subject == nil {
			condition = p.expression()
		} else {
			condition = operation(p.at(), "IN", append([]Expr{subject}, list(p, p.expression)...)...)
		}
		p.expect("THEN")
		if choice.Args = append(choice.Args, condition, p.expression()); !p.Take("WHEN") {
			break
		}
	}
	var otherwise Expr = &Literal{Place: Place{at}}
	if p.Take("ELSE") {
		otherwise = p.expression()
	}
	p.expect("END")
	choice.Args = append(choice.Args, otherwise)
	return choice
}

func (p *parser) call(path Path) Expr {
	c := &Call{Place: Place{path[0].At}, Name: strings.ToUpper(path.Last().Text), Written: path.Last().Text}
	p.expect("(")
	if c.Name == "CAST" || c.Name == "TRY_CAST" {
		value := p.expression()
		p.expect("AS")
		cast := &Cast{c.Place, value, p.sqlType(), c.Name == "TRY_CAST"}
		p.expect(")")
		return cast
	}
	if !p.specialArguments(c) {
		p.arguments(c)
	}
	p.nullTreatment(c)
	if c.Order = p.orderBy(); !p.Take(")") {
		p.expected("a comma or )")
	}
	p.nullTreatment(c)
	if p.Take("WITHIN", "GROUP") {
		p.expect("(")
		c.Order = p.orderBy()
		p.expect(")")
	}
	if p.Take("FILTER", "(") {
		p.expect("WHERE")
		c.Filter = p.expression()
		p.expect(")")
	}
	if p.Take("OVER") {
		c.Over = p.window()
	}
	return c
}

func (p *parser) nullTreatment(c *Call) {
	for _, treatment := range []string{"IGNORE", "RESPECT"} {
		if p.Take(treatment, "NULLS") {
			c.Nulls = treatment
		}
	}
}

func (p *parser) arguments(c *Call) {
	if c.Distinct = p.takeAny("DISTINCT", "ALL") == "DISTINCT"; p.sees(")") {
		return
	}
	var names []Name
	c.Args = list(p, func() Expr {
		var name Name
		if p.peek(1).key == "=>" {
			name = p.anyName("a parameter's name")
			p.advance()
			c.ArgNames = []Name{}
		}
		names = append(names, name)
		return p.argument()
	})
	if c.ArgNames != nil {
		c.ArgNames = names
	}
}

func (p *parser) argument() Expr {
	here := Place{p.at()}
	switch {
	case p.Take("*"):
		return &Star{Place: here}
	case p.Take("TABLE"):
		return p.tableArgument(&TableArgument{Place: here, Source: p.tableName()})
	case p.sees("MODEL") && p.peek(1).kind == word:
		Unsupported(here.At, "a model", "call the service from a function of your own in Go")
	}
	value := p.expression()
	if query, ok := value.(*Subquery); ok && query.Kind == ScalarSubquery && p.sees("PARTITION") {
		return p.tableArgument(&TableArgument{Place: here, Source: &Derived{here, query.Query}})
	}
	return value
}

func (p *parser) tableArgument(t *TableArgument) Expr {
	if p.Take("PARTITION") {
		p.expect("BY")
		t.PartitionBy = flattenRow([]Expr{p.expression()})
	}
	return t
}
