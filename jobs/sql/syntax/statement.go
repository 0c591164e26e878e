package syntax

import (
	"slices"
	"strings"
)

const (
	streamsOnly  = "a script describes streams, whose rows are only ever added"
	useCommands  = "use tidemark's commands, such as jobs, suspend and cancel"
	builtInFuncs = "every built-in function is always there, and your own are added in Go"
)

// refused has the remedy for each of Flink's statements that is not supported, by its first words.
var refused = []struct{ words, remedy string }{
	{"UPDATE", streamsOnly}, {"DELETE", streamsOnly}, {"MERGE", streamsOnly}, {"UPSERT", "write INSERT INTO"},
	{"TRUNCATE", "run with --overwrite to remove earlier results"},
	{"INSERT OVERWRITE", "write INSERT INTO, and run with --overwrite to remove earlier results"},
	{"CALL", "there are no procedures"}, {"ANALYZE", "plans need no statistics, so remove it"},
	{"COMPILE", "a job's plan is stored with its state, so write the INSERT by itself"},
	{"EXECUTE PLAN", "a job's plan is stored with its state, so write the INSERT by itself"},
	{"STOP JOB", useCommands}, {"SHOW JOBS", useCommands}, {"DESCRIBE JOB", useCommands},
	{"LOAD MODULE", builtInFuncs}, {"UNLOAD MODULE", builtInFuncs}, {"USE MODULES", builtInFuncs},
	{"CREATE MATERIALIZED TABLE", "write CREATE TABLE ... WITH (...) AS SELECT"},
	{"ALTER MATERIALIZED TABLE", "edit the script instead"}, {"DROP MATERIALIZED TABLE", "remove it"},
	{"ALTER DATABASE", "remove it"}, {"ALTER CATALOG", "remove it"}, {"ALTER FUNCTION", builtInFuncs}, {"ALTER TEMPORARY", builtInFuncs},
	{"CREATE MODEL", noModels}, {"CREATE TEMPORARY MODEL", noModels}, {"ALTER MODEL", noModels}, {"DROP MODEL", noModels},
	{"DROP TEMPORARY MODEL", noModels}, {"SHOW MODELS", noModels}, {"SHOW CREATE MODEL", noModels}, {"DESCRIBE MODEL", noModels},
	{"SHOW PARTITIONS", "list the table's folders instead"}, {"SHOW PROCEDURES", "there are none"},
	{"SHOW CREATE CATALOG", "remove it"}, {"DESCRIBE CATALOG", "remove it"}, {"DESCRIBE DATABASE", "remove it"},
	{"DESCRIBE FUNCTION", "the manual lists the functions"},
}

const noModels = "call the service from a function of your own in Go"

func (p *parser) statement() Statement {
	here := Place{p.at()}
	for _, r := range refused {
		if p.sees(strings.Fields(r.words)...) {
			Unsupported(here.At, r.words, r.remedy)
		}
	}
	switch {
	case p.Take("CREATE"):
		return p.create(Creation{Place: here, Replace: p.Take("OR", "REPLACE")})
	case p.sees("REPLACE", "TABLE"):
		p.advance()
		return p.create(Creation{Place: here, Replace: true})
	case p.Take("DROP"):
		return p.drop(&Drop{Place: here})
	case p.Take("ALTER"):
		return p.alter(&Alter{Place: here})
	case p.Take("USE"):
		return &Use{here, p.Take("CATALOG"), p.path("a name")}
	case p.Take("SET"):
		return p.set(&Set{Place: here})
	case p.Take("RESET"):
		return &Reset{here, p.settingKey()}
	case p.Take("EXPLAIN"):
		return p.explain(here)
	case p.Take("SHOW"):
		return p.show(&Show{Place: here})
	case p.takeAny("DESCRIBE", "DESC") != "":
		p.Take("EXTENDED")
		return &Show{Place: here, What: "COLUMNS", Path: p.path("a table's name")}
	case p.Take("ADD", "JAR"), p.Take("REMOVE", "JAR"):
		p.string("a path")
		return &NoEffect{here}
	case p.Take("QUIT"), p.Take("EXIT"), p.Take("HELP"), p.Take("CLEAR"):
		return &NoEffect{here}
	case p.Take("BEGIN"):
		p.expect("STATEMENT", "SET", ";")
		return p.statementSet(here)
	}
	p.Take("EXECUTE")
	return p.runnable()
}

func (p *parser) runnable() Statement {
	switch here := (Place{p.at()}); {
	case p.Take("STATEMENT"):
		p.expect("SET", "BEGIN")
		return p.statementSet(here)
	case p.sees("INSERT"):
		return p.insert()
	case p.sees("(") || slices.ContainsFunc(queryStarts, func(start string) bool { return p.sees(start) }):
		return &Print{here, p.query()}
	}
	p.expected("a statement, such as CREATE TABLE, INSERT INTO or SELECT")
	return nil
}

func (p *parser) statementSet(here Place) Statement {
	set := &StatementSet{Place: here}
	for !p.Take("END") {
		if !p.sees("INSERT") {
			p.expected("INSERT, or END to close the statement set")
		}
		if set.Inserts = append(set.Inserts, p.insert()); !p.sees("END") {
			p.endStatement()
		}
	}
	return set
}

func (p *parser) insert() *Insert {
	insert := &Insert{Place: Place{p.at()}}
	p.expect("INSERT", "INTO")
	p.Take("TABLE")
	insert.Table = p.tableName()
	if p.Take("PARTITION") {
		insert.Partition = bracketed(p, func() SelectItem {
			item := SelectItem{Alias: p.anyName("a column's name")}
			if p.Take("=") {
				item.Value = p.expression()
			}
			return item
		})
	}
	if p.sees("(") && !p.seesQuery() {
		insert.Columns = p.names()
	}
	insert.Query = p.query()
	return insert
}

func (p *parser) explain(here Place) Statement {
	if !p.Take("PLAN", "FOR") {
		for p.takeAny("ESTIMATED_COST", "CHANGELOG_MODE", "PLAN_ADVICE", "JSON_EXECUTION_PLAN") != "" {
			p.Take(",")
		}
	}
	if at := p.at(); p.Take("CREATE") {
		return &Explain{here, p.create(Creation{Place: Place{at}, Replace: p.Take("OR", "REPLACE")})}
	}
	p.Take("EXECUTE")
	return &Explain{here, p.runnable()}
}

func (p *parser) set(s *Set) Statement {
	if s.Key = p.settingKey(); s.Key.Text != "" {
		p.expect("=")
		s.Value = p.settingKey()
	}
	return s
}

// settingKey also reads the SQL client's older form, which has no quotes. The name is empty at the statement's end.
func (p *parser) settingKey() Name {
	if p.peek(0).kind == text {
		return p.string("")
	}
	key := Name{At: p.at()}
	for next := p.peek(0); next.kind != end && next.key != ";" && next.key != "=" && (key.Text == "" || !next.onNewLine); next = p.peek(0) {
		key.Text += p.advance().text
	}
	return key
}

func (p *parser) show(s *Show) Statement {
	p.takeAny("USER", "FULL")
	switch s.What = p.expectAny("TABLES", "VIEWS", "FUNCTIONS", "DATABASES", "CATALOGS", "COLUMNS", "CURRENT", "CREATE", "MODULES", "JARS"); s.What {
	case "CURRENT":
		s.What += " " + p.expectAny("CATALOG", "DATABASE")
	case "CREATE":
		s.What += " " + p.expectAny("TABLE", "VIEW")
		s.Path = p.path("a name")
	case "COLUMNS":
		p.expectAny("FROM", "IN")
		s.Path = p.path("a table's name")
	case "FUNCTIONS":
		if p.tokens[p.next-2].key == "USER" {
			s.What = "USER FUNCTIONS"
		}
	}
	if s.Path == nil && p.takeAny("FROM", "IN") != "" {
		s.Path = p.path("a name")
	}
	s.Unlike = p.Take("NOT")
	if operator := p.takeAny("LIKE", "ILIKE"); operator != "" {
		s.Like, s.NoCase = new(p.string("a pattern")), operator == "ILIKE"
	}
	return s
}
