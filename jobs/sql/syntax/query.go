package syntax

import "slices"

var queryStarts = []string{"SELECT", "WITH", "VALUES", "TABLE"}

// seesQuery reports whether the bracket that is next holds a query and nothing else.
func (p *parser) seesQuery() bool {
	for ahead := 0; p.peek(ahead).key == "(" && ahead < MostDepth; ahead++ {
		switch inner := p.peek(ahead + 1); {
		case inner.key == "TABLE":
			return p.peek(ahead+2).key != "("
		case slices.Contains(queryStarts, inner.key):
			return true
		// A query in further brackets is followed only by what continues a query.
		case !continuesQuery[p.tokens[inner.afterClose].key]:
			return false
		}
	}
	return false
}

var continuesQuery = wordSet(") UNION INTERSECT EXCEPT MINUS ORDER LIMIT OFFSET FETCH")

func (p *parser) bracketedQuery() Query {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

func (p *parser) query() Query {
	defer p.nest()()
	here := Place{p.at()}
	if p.Take("WITH") {
		if p.sees("RECURSIVE") {
			Unsupported(p.at(), "WITH RECURSIVE", "nor is it in Flink, so write each level out")
		}
		return &With{here, list(p, func() NamedQuery { return p.namedQuery(p.name("the query's name"), p.bracketedQuery) }), p.query()}
	}
	query := p.setOperations(func() Query { return p.setOperations(p.simpleQuery, "INTERSECT") }, "UNION", "EXCEPT", "MINUS")
	ordered := &Ordered{Place: Place{p.at()}, Query: query, OrderBy: p.orderBy(), Limit: -1}
	if p.limits(ordered); ordered.OrderBy == nil && ordered.Limit < 0 && ordered.Offset == 0 {
		return query
	}
	return ordered
}

func (p *parser) namedQuery(name Name, query func() Query) NamedQuery {
	named := NamedQuery{Name: name}
	if p.sees("(") {
		named.Columns = p.names()
	}
	p.comment()
	p.expect("AS")
	named.Query = query()
	return named
}

func (p *parser) limits(o *Ordered) {
	const count = "a number of rows"
	if p.Take("LIMIT") && !p.Take("ALL") {
		o.Limit = p.int(count)
	}
	if p.Take("OFFSET") {
		o.Offset = p.int(count)
		p.takeAny("ROW", "ROWS")
	}
	if p.Take("FETCH") {
		if o.Limit = 1; p.expectAny("FIRST", "NEXT") != "" && p.peek(0).kind == number {
			o.Limit = p.int(count)
		}
		p.expectAny("ROW", "ROWS")
		p.expect("ONLY")
	}
}

func (p *parser) setOperations(operand func() Query, names ...string) Query {
	var run *SetOperation
	query := operand()
	for {
		at, name := p.at(), p.takeAny(names...)
		if name == "" {
			return query
		}
		if name == "MINUS" {
			name = "EXCEPT"
		}
		if all := p.takeAny("ALL", "DISTINCT") == "ALL"; run == nil || run.Name != name || run.All != all {
			p.deepen()
			run = &SetOperation{Place{at}, name, all, []Query{query}}
		}
		run.Queries, query = append(run.Queries, operand()), run
	}
}

func (p *parser) simpleQuery() Query {
	switch here := (Place{p.at()}); {
	case p.sees("("):
		return p.bracketedQuery()
	case p.Take("VALUES"):
		return &Values{here, list(p, func() []Expr { return flattenRow([]Expr{p.expression()}) })}
	case p.Take("TABLE"):
		return &Select{Place: here, Items: []SelectItem{{Value: &Star{Place: here}}}, From: p.tableName()}
	case p.Take("SELECT"):
		return p.selection(&Select{Place: here})
	}
	p.expected("a query, which starts with SELECT, WITH or VALUES")
	return nil
}

func (p *parser) selection(s *Select) Query {
	clause := func(keyword string) Expr {
		if !p.Take(keyword) {
			return nil
		}
		return p.expression()
	}
	s.Hints, s.Distinct = p.hints(), p.takeAny("DISTINCT", "ALL") == "DISTINCT"
	if s.Items = list(p, p.selectItem); p.Take("FROM") {
		s.From = p.sources()
	}
	s.Where = clause("WHERE")
	if at := p.at(); p.Take("GROUP") {
		p.expect("BY")
		s.DistinctSets = p.takeAny("DISTINCT", "ALL") == "DISTINCT"
		s.GroupBy = &Grouping{At: at, Kind: AllOf, Parts: list(p, p.grouping)}
	}
	s.Having = clause("HAVING")
	if p.Take("WINDOW") {
		s.Windows = list(p, func() NamedWindow {
			name := p.name("the window's name")
			p.expect("AS")
			return NamedWindow{name, p.window()}
		})
	}
	s.Qualify = clause("QUALIFY")
	return s
}

func (p *parser) selectItem() SelectItem {
	if here := (Place{p.at()}); p.Take("*") {
		return SelectItem{Value: &Star{Place: here}}
	}
	return SelectItem{p.expression(), p.alias()}
}

// alias returns an empty name if there is none.
func (p *parser) alias() Name {
	// A name is tried last, so that a misspelt keyword that is taken for one can be pointed out.
	switch p.takeAny("FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "JOIN", "LEFT", "INNER", "AS") {
	case "AS":
		return p.anyName("a name")
	case "":
		if p.seesName() {
			return p.name("")
		}
	default:
		p.next--
	}
	return Name{}
}

func (p *parser) grouping() *Grouping {
	defer p.nest()()
	g := &Grouping{At: p.at()}
	switch opens := p.peek(1).key == "("; {
	case p.Take("GROUPING", "SETS"):
		g.Kind = GroupingSets
	case opens && p.Take("ROLLUP"):
		g.Kind = Rollup
	case opens && p.Take("CUBE"):
		g.Kind = Cube
	case p.Take("(", ")"):
		g.Kind = AllOf
		return g
	default:
		inBrackets := p.sees("(")
		if g.Key = p.expression(); inBrackets && len(flattenRow([]Expr{g.Key})) > 1 {
			for _, key := range flattenRow([]Expr{g.Key}) {
				g.Parts = append(g.Parts, &Grouping{At: key.Start(), Key: key})
			}
			g.Kind, g.Key = AllOf, nil
		}
		return g
	}
	g.Parts = bracketed(p, p.grouping)
	return g
}

func (p *parser) hints() []Hint {
	if !p.Take("/*+") {
		return nil
	}
	var hints []Hint
	for !p.Take("*/") {
		hint := Hint{Name: p.anyName("a hint, such as OPTIONS('key' = 'value')")}
		if !p.Take("(", ")") && p.sees("(") {
			hint.Options = bracketed(p, p.hintOption)
		}
		hints = append(hints, hint)
		p.Take(",")
	}
	return hints
}

func (p *parser) hintOption() Option {
	value := func() Name {
		if next := p.peek(0); next.kind == text || next.kind == number {
			return Name{next.at, p.advance().text}
		}
		at := p.at()
		return Name{at, p.path("a name, or text in quotes").String()}
	}
	first := value()
	if p.Take("=") {
		return Option{first, value()}
	}
	return Option{Value: first}
}
