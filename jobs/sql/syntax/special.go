package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
)

// specialArguments reads the arguments of a function that has keywords among them, and reports whether it is one.
// They become these, in which each keyword is a string:
//
//	EXTRACT(unit, x)    FLOOR(x, unit)    CEIL(x, unit)    TIMESTAMPADD(unit, n, x)    TIMESTAMPDIFF(unit, a, b)
//	TRIM(s, characters, 'BOTH')    SUBSTRING(s, from, length)    POSITION(part, s, from)    OVERLAY(s, new, from, length)
//	LIKE(s, pattern, escape)    SIMILAR_TO(s, pattern, escape)    OVERLAPS(a, b, c, d)    IS_JSON(s, 'VALUE')
//	JSON_EXISTS(s, path, on error)    JSON_QUERY(s, path, type, wrapper, on empty, on error)
//	JSON_VALUE(s, path, type, on empty, its default, on error, its default)
//	JSON_OBJECT(on null, key, value, ...)    JSON_ARRAY(on null, value, ...), and likewise their aggregates
func (p *parser) specialArguments(c *Call) bool {
	add := func(args ...Expr) { c.Args = append(c.Args, args...) }
	// addAfter reads a further argument if one of some words, or a comma, is next.
	addAfter := func(word string) {
		if p.takeAny(word, ",") != "" {
			add(p.expression())
		}
	}
	switch c.Name {
	case "EXTRACT":
		add(p.timeUnit())
		p.expect("FROM")
		add(p.expression())
	case "FLOOR", "CEIL", "CEILING":
		if add(p.expression()); p.Take("TO") {
			add(p.timeUnit())
		}
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		add(p.timeUnit())
		p.expect(",")
		add(list(p, p.expression)...)
	case "TRIM":
		add(p.trimArguments()...)
	case "SUBSTRING":
		add(p.expression())
		addAfter("FROM")
		addAfter("FOR")
	case "POSITION":
		add(p.binding(precedenceSum))
		p.expect("IN")
		add(p.expression())
		addAfter("FROM")
	case "OVERLAY":
		add(p.expression())
		addAfter("PLACING")
		addAfter("FROM")
		addAfter("FOR")
	case "JSON_EXISTS", "JSON_VALUE", "JSON_QUERY":
		add(p.expression())
		p.expect(",")
		add(p.expression())
		add(p.jsonPathClauses(c.Name)...)
	case "JSON_OBJECT", "JSON_OBJECTAGG", "JSON_ARRAY", "JSON_ARRAYAGG":
		add(p.jsonParts(strings.HasPrefix(c.Name, "JSON_OBJECT"))...)
	default:
		return false
	}
	return true
}

var timeUnits = strings.Fields("NANOSECOND MICROSECOND MILLISECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR DECADE CENTURY MILLENNIUM DOW DOY ISODOW ISOYEAR EPOCH")

var otherTimeUnits = map[string]string{"DAYOFWEEK": "DOW", "DAYOFYEAR": "DOY", "FRAC_SECOND": "NANOSECOND"}

func (p *parser) timeUnit() Expr {
	next := p.peek(0)
	unit := strings.TrimSuffix(strings.TrimPrefix(strings.ToUpper(next.text), "SQL_TSI_"), "S")
	if unit = cmp.Or(otherTimeUnits[unit], unit); !slices.Contains(timeUnits, unit) {
		Fail(next.at, "%s is not a unit of time; %s", describe(next), suggest.Remedy(unit, timeUnits))
	}
	p.advance()
	return keyword(next.at, unit)
}

// keywordOr reads one of some keywords, or else gives the usual one.
func (p *parser) keywordOr(usual string, keys ...string) Expr {
	return keyword(p.at(), cmp.Or(p.takeAny(keys...), usual))
}

func (p *parser) trimArguments() []Expr {
	ends, space := p.keywordOr("BOTH", "BOTH", "LEADING", "TRAILING"), keyword(p.at(), " ")
	if p.Take("FROM") {
		return []Expr{p.expression(), space, ends}
	}
	first := p.expression()
	if p.Take("FROM") {
		return []Expr{p.expression(), first, ends}
	}
	return []Expr{first, space, ends}
}

func (p *parser) jsonPathClauses(function string) []Expr {
	at := p.at()
	if function == "JSON_EXISTS" {
		onError := p.takeAny("TRUE", "FALSE", "UNKNOWN", "ERROR")
		if onError != "" {
			p.expect("ON", "ERROR")
		}
		return []Expr{keyword(at, cmp.Or(onError, "FALSE"))}
	}
	result := sqltype.String
	if p.Take("RETURNING") {
		result = p.sqlType()
	}
	args := []Expr{keyword(at, result.Name())}
	if function == "JSON_QUERY" {
		args = append(args, keyword(at, p.jsonWrapper()))
	}
	null := []Expr{keyword(at, "NULL"), &Literal{Place: Place{at}}}
	on := map[string][]Expr{"EMPTY": null, "ERROR": null}
	for !p.sees(")") {
		behavior, value := p.expectAny("NULL", "ERROR", "DEFAULT", "EMPTY"), null[1]
		switch {
		case behavior == "DEFAULT" && function == "JSON_VALUE":
			value = p.expression()
		case behavior == "EMPTY" && function == "JSON_QUERY":
			behavior += " " + p.expectAny("ARRAY", "OBJECT")
		case behavior == "DEFAULT", behavior == "EMPTY":
			Fail(at, "%s does not take %s; JSON_VALUE takes DEFAULT, and JSON_QUERY takes EMPTY ARRAY or EMPTY OBJECT", function, behavior)
		}
		p.expect("ON")
		on[p.expectAny("EMPTY", "ERROR")] = []Expr{keyword(at, behavior), value}
	}
	if function == "JSON_QUERY" {
		return append(args, on["EMPTY"][0], on["ERROR"][0])
	}
	return slices.Concat(args, on["EMPTY"], on["ERROR"])
}

// jsonWrapper gives WITHOUT, CONDITIONAL or UNCONDITIONAL.
func (p *parser) jsonWrapper() string {
	wrapper := p.takeAny("WITHOUT", "WITH")
	if wrapper == "" {
		return "WITHOUT"
	}
	if wrapper == "WITH" {
		wrapper = cmp.Or(p.takeAny("CONDITIONAL", "UNCONDITIONAL"), "UNCONDITIONAL")
	}
	p.Take("ARRAY")
	p.expect("WRAPPER")
	return wrapper
}

func (p *parser) jsonParts(isObject bool) (parts []Expr) {
	at, onNull := p.at(), "ABSENT"
	if isObject {
		onNull = "NULL"
	}
	for more := !p.sees(")") && p.peek(1).key != "ON"; more; more = p.Take(",") {
		if isObject {
			if next := p.peek(1).key; next != "VALUE" && next != ":" {
				p.Take("KEY")
			}
			parts = append(parts, p.expression())
			p.expectAny("VALUE", ":", ",")
		}
		parts = append(parts, p.expression())
	}
	if written := p.takeAny("NULL", "ABSENT"); written != "" {
		p.expect("ON", "NULL")
		onNull = written
	}
	return append([]Expr{keyword(at, onNull)}, parts...)
}
