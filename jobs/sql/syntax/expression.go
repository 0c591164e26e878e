package syntax

import "strings"

// Precedences, from the loosest.
const (
	precedenceOr = iota
	precedenceAnd
	precedenceNot
	precedenceIs
	precedenceComparison
	precedenceLike
	precedenceSum
	precedenceProduct
	precedenceSign
)

var binaryPrecedence = map[string]int{
	"=": precedenceComparison, "<>": precedenceComparison, "!=": precedenceComparison,
	"<": precedenceComparison, "<=": precedenceComparison, ">": precedenceComparison, ">=": precedenceComparison,
	"+": precedenceSum, "-": precedenceSum,
	"*": precedenceProduct, "/": precedenceProduct, "%": precedenceProduct, "||": precedenceProduct,
}

func operation(at int, name string, args ...Expr) *Operation {
	return &Operation{Place{at}, name, args}
}

func call(at int, name string, args ...Expr) *Call {
	return &Call{Place: Place{at}, Name: name, Written: name, Args: args}
}

func negatedIf(negated bool, e Expr) Expr {
	if negated {
		return operation(e.Start(), "NOT", e)
	}
	return e
}

func (p *parser) expression() Expr { return p.binding(precedenceOr) }

// binding reads an expression whose operators bind at least this tightly.
func (p *parser) binding(least int) Expr {
	defer p.nest()()
	left := p.prefixed()
	for {
		longer := p.extend(left, least)
		if longer == nil {
			return left
		}
		left = longer
		p.deepen()
	}
}

func (p *parser) prefixed() Expr {
	switch at := p.at(); {
	case p.Take("NOT"):
		return operation(at, "NOT", p.binding(precedenceNot))
	case p.sees("-") && p.peek(1).kind == number && p.peek(1).text[0] != '-':
		p.advance()
		return &Literal{Place: Place{at}, Kind: NumberLiteral, Text: "-" + p.advance().text}
	case p.sees("-"), p.sees("+"):
		return operation(at, p.advance().key, p.binding(precedenceSign))
	}
	return p.suffixed(p.primary())
}

func (p *parser) suffixed(e Expr) Expr {
	for {
		switch at := p.at(); {
		case p.Take("["):
			e = operation(at, "[]", e, p.expression())
			p.expect("]")
		case p.Take("."):
			name := p.anyName("a field's name")
			e = &Field{Place{name.At}, e, name.Text}
		case p.sees("::"):
			Fail(at, "Flink's SQL has no ::; write CAST(x AS type)")
		default:
			return e
		}
		p.deepen()
	}
}

// extend applies the next operator to left, or returns nil if there is none that binds so tightly.
func (p *parser) extend(left Expr, least int) Expr {
	next := p.peek(0)
	if precedence, ok := binaryPrecedence[next.key]; ok {
		if precedence < least {
			return nil
		}
		p.advance()
		if precedence == precedenceComparison {
			return p.comparison(next, left)
		}
		return operation(next.at, next.key, left, p.binding(precedence+1))
	}
	switch {
	case least <= precedenceOr && p.sees("OR"):
		return p.connected(left, "OR", precedenceAnd)
	case least <= precedenceAnd && p.sees("AND"):
		return p.connected(left, "AND", precedenceNot)
	case least <= precedenceIs && p.Take("IS"):
		return negatedIf(p.Take("NOT"), p.test(next.at, left))
	case least <= precedenceLike:
		return p.membership(left)
	}
	return nil
}

// connected makes one operation of a whole run, which may be longer than expressions may be deep.
func (p *parser) connected(first Expr, name string, least int) Expr {
	run := operation(p.at(), name, first)
	for p.Take(name) {
		run.Args = append(run.Args, p.binding(least))
	}
	return run
}

func (p *parser) comparison(operator token, left Expr) Expr {
	if p.sees("=") {
		Fail(operator.at, "SQL has no %s=; compare with =, <>, <, <=, > or >=", operator.text)
	}
	name, quantifier := strings.Replace(operator.key, "!=", "<>", 1), p.peek(0).key
	if p.peek(1).key != "(" || p.takeAny("ANY", "SOME", "ALL") == "" {
		return operation(operator.at, name, left, p.binding(precedenceLike))
	}
	if all := quantifier == "ALL"; name == "=" && !all || name == "<>" && all {
		return negatedIf(all, p.among(operator.at, left))
	}
	return &Subquery{Place{operator.at}, QuantifiedSubquery, p.bracketedQuery(), left}
}

// among reads what follows IN.
func (p *parser) among(at int, value Expr) Expr {
	if p.seesQuery() {
		return &Subquery{Place{at}, InSubquery, p.bracketedQuery(), value}
	}
	return operation(at, "IN", append([]Expr{value}, bracketed(p, p.expression)...)...)
}

func (p *parser) test(at int, value Expr) Expr {
	switch key := p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT", "JSON"); key {
	case "UNKNOWN":
		return operation(at, "IS NULL", value)
	case "DISTINCT":
		p.expect("FROM")
		return operation(at, "IS DISTINCT FROM", value, p.binding(precedenceLike))
	case "JSON":
		return call(at, "IS_JSON", value, p.keywordOr("VALUE", "VALUE", "SCALAR", "ARRAY", "OBJECT"))
	default:
		return operation(at, "IS "+key, value)
	}
}

func (p *parser) membership(value Expr) Expr {
	start, at := p.next, p.at()
	negated := p.Take("NOT")
	switch key := p.takeAny("IN", "BETWEEN", "LIKE", "SIMILAR", "OVERLAPS"); key {
	case "IN":
		return negatedIf(negated, p.among(at, value))
	case "BETWEEN":
		if p.takeAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC" {
			key += " SYMMETRIC"
		}
		low := p.binding(precedenceSum)
		p.expect("AND")
		return negatedIf(negated, operation(at, key, value, low, p.binding(precedenceSum)))
	case "LIKE", "SIMILAR":
		if key == "SIMILAR" {
			p.expect("TO")
			key = "SIMILAR_TO"
		}
		test := call(at, key, value, p.binding(precedenceSum))
		if p.Take("ESCAPE") {
			test.Args = append(test.Args, p.binding(precedenceSum))
		}
		return negatedIf(negated, test)
	case "OVERLAPS":
		return negatedIf(negated, call(at, key, append(period(value), period(p.binding(precedenceSum))...)...))
	}
	if next := p.peek(0); next.key == "ILIKE" || next.key == "RLIKE" {
		Fail(next.at, "Flink's SQL has no %s; write LOWER(s) LIKE 'pattern', or REGEXP(s, 'pattern')", next.key)
	}
	p.next = start
	return nil
}

func period(e Expr) []Expr {
	row, ok := e.(*Operation)
	if !ok || row.Name != "ROW" || len(row.Args) != 2 {
		Fail(e.Start(), "OVERLAPS compares periods; write (start, end) or (start, interval) on each side")
	}
	return row.Args
}

func (p *parser) orderItem() OrderItem {
	item := OrderItem{Value: p.expression(), Descending: p.takeAny("ASC", "DESC") == "DESC"}
	// To Flink a null is the lowest value.
	if item.NullsFirst = !item.Descending; p.Take("NULLS") {
		item.NullsFirst = p.expectAny("FIRST", "LAST") == "FIRST"
	}
	return item
}

func (p *parser) orderBy() []OrderItem {
	if !p.Take("ORDER") {
		return nil
	}
	p.expect("BY")
	return list(p, p.orderItem)
}

func (p *parser) partitionBy() []Expr {
	if !p.Take("PARTITION") {
		return nil
	}
	p.expect("BY")
	return flattenRow(list(p, p.expression))
}

// flattenRow reads (a, b) as a, b.
func flattenRow(items []Expr) []Expr {
	if row, ok := items[0].(*Operation); ok && len(items) == 1 && row.Name == "ROW" {
		return row.Args
	}
	return items
}

func (p *parser) window() *Window {
	w := &Window{At: p.at()}
	if !p.Take("(") {
		w.Base = new(p.name("a window in brackets, or its name"))
		return w
	}
	if p.seesName() && !p.sees("ROWS") && !p.sees("RANGE") {
		w.Base = new(p.name(""))
	}
	w.PartitionBy, w.OrderBy = p.partitionBy(), p.orderBy()
	if at, unit := p.at(), p.takeAny("ROWS", "RANGE"); unit != "" {
		w.Frame = p.frame(&Frame{At: at, Rows: unit == "ROWS"})
	}
	p.expect(")")
	return w
}

func (p *parser) frame(f *Frame) *Frame {
	hasEnd := p.Take("BETWEEN")
	if !p.Take("CURRENT", "ROW") {
		if f.Unbounded = p.Take("UNBOUNDED"); !f.Unbounded {
			f.Preceding = p.binding(precedenceSum)
		}
		p.expect("PRECEDING")
	}
	if hasEnd {
		if p.expect("AND"); !p.Take("CURRENT", "ROW") {
			Unsupported(p.at(), "a frame that does not end at the current row", "nor is it on a stream in Flink, so end it with CURRENT ROW")
		}
	}
	if at := p.at(); p.Take("EXCLUDE") && !p.Take("NO", "OTHERS") {
		Unsupported(at, "EXCLUDE", "remove it")
	}
	return f
}
