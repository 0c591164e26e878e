package syntax

import "cmp"

// sources reads all that follows FROM. As in Flink, a comma binds as a JOIN does.
func (p *parser) sources() Source {
	defer p.nest()()
	left := p.source()
	for {
		j := &Join{Place: Place{p.at()}, Kind: "INNER", Left: left}
		switch {
		case p.Take(","), p.Take("CROSS", "JOIN"), p.Take("CROSS", "APPLY"):
			j.Right = p.source()
		case p.Take("OUTER", "APPLY"):
			j.Kind, j.Right = "LEFT", p.source()
		case !p.joinKind(j):
			return left
		default:
			j.Right = p.source()
			p.joinCondition(j)
		}
		left = j
		p.deepen()
	}
}

func (p *parser) joinKind(j *Join) bool {
	j.Natural = p.Take("NATURAL")
	kind := p.takeAny("INNER", "LEFT", "RIGHT", "FULL")
	if kind == "" && !j.Natural {
		return p.Take("JOIN")
	}
	if at, word := p.at(), p.takeAny("SEMI", "ANTI"); word != "" {
		Fail(at, "Flink's SQL has no %s JOIN; write WHERE EXISTS (...) or WHERE NOT EXISTS (...)", word)
	}
	p.Take("OUTER")
	p.expect("JOIN")
	j.Kind = cmp.Or(kind, "INNER")
	return true
}

func (p *parser) joinCondition(j *Join) {
	switch {
	case j.Natural:
	case p.Take("ON"):
		j.On = p.expression()
	case p.Take("USING"):
		j.Using = p.names()
	default:
		p.expected("ON and the join's condition, or USING")
	}
}

func (p *parser) source() Source {
	source := p.plainSource()
	if here := (Place{p.at()}); p.Take("FOR", "SYSTEM_TIME") {
		p.expect("AS", "OF")
		asOf := p.binding(precedenceSum)
		return &Versioned{here, p.aliased(source), asOf}
	}
	if source = p.aliased(source); p.sees("MATCH_RECOGNIZE") {
		source = p.aliased(p.match(source))
	}
	if at, word := p.at(), p.takeAny("TABLESAMPLE", "PIVOT", "UNPIVOT"); word != "" {
		Unsupported(at, word, map[string]string{
			"TABLESAMPLE": "filter with RAND() < 0.1",
			"PIVOT":       "write each column as an aggregate with FILTER (WHERE ...)",
			"UNPIVOT":     "write CROSS JOIN UNNEST(MAP['a', a, 'b', b]) AS t (name, value)",
		}[word])
	}
	return source
}

func (p *parser) aliased(source Source) Source {
	alias := p.alias()
	if alias.Text == "" {
		return source
	}
	aliased := &Aliased{Place: Place{alias.At}, Source: source, Alias: alias}
	if p.sees("(") {
		aliased.Columns = p.names()
	}
	if table, ok := source.(*TableName); ok {
		table.Hints = append(table.Hints, p.hints()...)
	}
	return aliased
}

func (p *parser) plainSource() Source {
	p.Take("LATERAL")
	switch here := (Place{p.at()}); {
	case p.Take("UNNEST"):
		items := bracketed(p, p.expression)
		if len(items) > 1 {
			Unsupported(items[1].Start(), "UNNEST of several values", "nor is it in Flink, so unnest one WITH ORDINALITY, and index the others")
		}
		return &Unnest{here, items[0], p.Take("WITH", "ORDINALITY")}
	case p.Take("TABLE", "("):
		function := p.tableCall(p.path("a table function, such as TUMBLE"))
		p.expect(")")
		return function
	case p.seesQuery():
		return &Derived{here, p.bracketedQuery()}
	case p.Take("("):
		inner := p.sources()
		p.expect(")")
		return inner
	}
	table := p.tableName()
	if p.sees("(") {
		return p.tableCall(table.Path)
	}
	return table
}

func (p *parser) tableName() *TableName {
	return &TableName{Place{p.at()}, p.path("a table's name"), p.hints()}
}

func (p *parser) tableCall(path Path) Source {
	function, ok := p.call(path).(*Call)
	if !ok {
		Fail(path[0].At, "%s gives a value, not a table; select it instead", path)
	}
	return &TableCall{function.Place, function}
}

func (p *parser) match(source Source) Source {
	m := &Match{Place: Place{p.at()}, Source: source, Skip: "to next row"}
	p.expect("MATCH_RECOGNIZE", "(")
	m.PartitionBy, m.OrderBy = p.partitionBy(), p.orderBy()
	if p.Take("MEASURES") {
		m.Measures = list(p, func() SelectItem {
			// With one row for each match, these two mean the same.
			if next := p.peek(1); next.kind == word && next.key != "AS" {
				p.takeAny("RUNNING", "FINAL")
			}
			value := p.expression()
			p.expect("AS")
			return SelectItem{value, p.anyName("the measure's name")}
		})
	}
	p.rowsPerMatch(m)
	if p.Take("AFTER") {
		p.expect("MATCH", "SKIP")
		p.skip(m)
	}
	p.expect("PATTERN")
	if p.pattern(m); p.Take("WITHIN") {
		m.Within = p.binding(precedenceSum)
	}
	if p.sees("SUBSET") {
		Unsupported(p.at(), "SUBSET", "nor is it in Flink, so name each variable")
	}
	if p.Take("DEFINE") {
		m.Define = list(p, func() SelectItem {
			name := p.name("a pattern variable")
			p.expect("AS")
			return SelectItem{p.expression(), name}
		})
	}
	p.expect(")")
	return m
}

func (p *parser) rowsPerMatch(m *Match) {
	if p.sees("ALL", "ROWS") {
		Unsupported(p.at(), "ALL ROWS PER MATCH", "nor is it in Flink, so use ONE ROW PER MATCH, with ARRAY_AGG for the rows")
	}
	if p.Take("ONE") {
		p.expect("ROW", "PER")
		m.TimedOut = p.expectAny("MATCH", "TIMEOUT") == "TIMEOUT"
	}
}

func (p *parser) skip(m *Match) {
	if p.expectAny("PAST", "TO") == "PAST" {
		p.expect("LAST", "ROW")
		m.Skip = "past last row"
		return
	}
	if p.Take("NEXT", "ROW") {
		return
	}
	if m.Skip = "to last"; p.peek(1).key != "PATTERN" && p.takeAny("FIRST", "LAST") == "FIRST" {
		m.Skip = "to first"
	}
	m.SkipTo = p.name("a pattern variable")
}

func (p *parser) pattern(m *Match) {
	p.expect("(")
	for open := 1; ; p.advance() {
		next := p.peek(0)
		switch next.key {
		case "(":
			open++
		case ")":
			if open--; open == 0 {
				p.advance()
				return
			}
		case "^", "$", "{-":
			Unsupported(next.at, next.key+" in a pattern", "nor is it in Flink, so remove it")
		case "PERMUTE":
			Unsupported(next.at, "PERMUTE", "write the orders out, as in (A B | B A)")
		case "*", "+", "?", "|", "||", "{", "}", ",":
		default:
			if next.kind != number && !p.seesName() {
				p.expected("a pattern variable, a quantifier or )")
			}
		}
		m.Pattern = append(m.Pattern, PatternPart{Name{next.at, next.text}, p.seesName()})
	}
}
