package syntax

func (p *parser) create(c Creation) Statement {
	c.Temporary = p.Take("TEMPORARY")
	p.Take("SYSTEM")
	kind := p.expectAny("TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG")
	c.IfNotExists, c.Path = p.Take("IF", "NOT", "EXISTS"), p.path("a name")
	switch kind {
	case "TABLE":
		return p.createTable(&CreateTable{Creation: c})
	case "VIEW":
		return &CreateView{c, p.namedQuery(c.Path.Last(), p.query), p.at()}
	case "FUNCTION":
		p.expect("AS")
		function := &CreateFunction{c, p.string("a class")}
		if p.Take("LANGUAGE") {
			p.expectAny("JAVA", "SCALA", "PYTHON")
		}
		if p.Take("USING") {
			list(p, func() Name { p.expect("JAR"); return p.string("a path") })
		}
		p.options()
		return function
	}
	p.comment()
	return &CreateSpace{c, kind, p.options()}
}

func (p *parser) comment() {
	if p.Take("COMMENT") {
		p.string("the comment")
	}
}

func (p *parser) options() []Option {
	if !p.Take("WITH") || p.Take("(", ")") {
		return nil
	}
	return p.optionList()
}

func (p *parser) optionList() []Option {
	return bracketed(p, func() Option {
		key := p.string("an option's name")
		p.expect("=")
		return Option{key, p.string("the option's value")}
	})
}

func (p *parser) createTable(t *CreateTable) Statement {
	switch after := p.peek(2).key; {
	case p.sees("(") && p.peek(1).kind != mark && (after == "," || after == ")"):
		t.Order = p.names()
	case p.sees("("):
		p.tableElements(t)
	}
	p.comment()
	if p.Take("DISTRIBUTED") {
		Unsupported(p.tokens[p.next-1].at, "DISTRIBUTED", "no connector here has buckets, so remove it")
	}
	if p.Take("PARTITIONED") {
		p.expect("BY")
		t.PartitionKeys = p.names()
	}
	t.Options = p.options()
	switch {
	case p.Take("LIKE"):
		t.Like = p.like()
	case p.Take("AS"):
		t.As = p.query()
	}
	if t.Order != nil && t.As == nil {
		Fail(t.Order[0].At, "the column %s has no type; give it one, such as STRING", t.Order[0].Text)
	}
	t.End = p.at()
	return t
}

func (p *parser) tableElements(t *CreateTable) {
	bracketed(p, func() *CreateTable {
		if p.sees(")") {
			Fail(p.tokens[p.next-1].at, "a column should follow this; add one, or remove a comma after the last")
		}
		return p.tableElement(t)
	})
}

func (p *parser) tableElement(t *CreateTable) *CreateTable {
	switch at := p.at(); {
	case p.Take("WATERMARK", "FOR"):
		if t.Watermark != nil {
			Fail(at, "a table has one WATERMARK at most; remove one")
		}
		column := p.path("a timestamp column")
		if len(column) > 1 {
			Unsupported(at, "a WATERMARK on a field of a row", "add a computed column for the field, and name that")
		}
		p.expect("AS")
		t.Watermark = &Watermark{column[0], p.expression()}
	case p.sees("CONSTRAINT"), p.sees("PRIMARY", "KEY"), p.sees("UNIQUE", "("):
		p.constraint(t, nil)
	default:
		t.Columns = append(t.Columns, p.column(t))
	}
	return t
}

func (p *parser) column(t *CreateTable) Column {
	c := Column{Name: p.anyName("a column's name")}
	if p.Take("AS") {
		c.Computed = p.expression()
	} else if c.Type = p.sqlType(); p.Take("METADATA") {
		if c.Metadata = c.Name.Text; p.Take("FROM") {
			c.Metadata = p.string("the metadata's key").Text
		}
		c.Virtual = p.Take("VIRTUAL")
	}
	if p.sees("CONSTRAINT") || p.sees("PRIMARY") || p.sees("UNIQUE") {
		p.constraint(t, []Name{c.Name})
	}
	p.comment()
	return c
}

// constraint reads the key's columns, unless it follows one.
func (p *parser) constraint(t *CreateTable, columns []Name) {
	if p.Take("CONSTRAINT") {
		p.anyName("the constraint's name")
	}
	at := p.at()
	if p.sees("UNIQUE") {
		Unsupported(at, "UNIQUE", "nor is it in Flink, so write PRIMARY KEY (...) NOT ENFORCED")
	}
	if p.expect("PRIMARY", "KEY"); columns == nil {
		columns = p.names()
	}
	if !p.Take("NOT", "ENFORCED") {
		Fail(at, "nothing checks that a primary key is unique; add NOT ENFORCED after it")
	}
	if t.PrimaryKey != nil {
		Fail(at, "a table has one PRIMARY KEY at most; list all its columns in one, as in PRIMARY KEY (a, b) NOT ENFORCED")
	}
	t.PrimaryKey = columns
}

func (p *parser) like() *Like {
	like := &Like{Path: p.path("a table's name"), Choices: map[string]string{}}
	if !p.Take("(") {
		return like
	}
	for !p.Take(")") {
		choice := p.expectAny("INCLUDING", "EXCLUDING", "OVERWRITING")
		like.Choices[p.expectAny("ALL", "CONSTRAINTS", "DISTRIBUTION", "GENERATED", "METADATA", "OPTIONS", "PARTITIONS", "WATERMARKS")] = choice
		p.Take(",")
	}
	return like
}

func (p *parser) drop(d *Drop) Statement {
	d.Temporary = p.Take("TEMPORARY")
	p.Take("SYSTEM")
	d.Kind = p.expectAny("TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG")
	d.IfExists, d.Path = p.Take("IF", "EXISTS"), p.path("a name")
	d.Cascade = p.takeAny("CASCADE", "RESTRICT") == "CASCADE"
	return d
}

func (p *parser) alter(a *Alter) Statement {
	a.Kind = p.expectAny("TABLE", "VIEW")
	a.IfExists, a.Path = p.Take("IF", "EXISTS"), p.path("a name")
	switch at := p.at(); {
	case p.Take("RENAME", "TO"):
		a.RenameTo = p.path("the new name")
	case a.Kind == "VIEW":
		p.expect("AS")
		a.As = p.query()
	case p.Take("SET"):
		a.Set = p.optionList()
	case p.Take("RESET"):
		a.Reset = bracketed(p, func() Name { return p.string("an option's name") })
	case p.peek(1).key == "PARTITION", p.peek(1).key == "DISTRIBUTION", p.peek(1).key == "IF":
		Unsupported(at, "this form of ALTER TABLE", "edit the CREATE TABLE instead")
	case p.Take("RENAME"):
		old := p.anyName("a column's name")
		p.expect("TO")
		a.RenameColumn = &[2]Name{old, p.anyName("the new name")}
	case p.Take("ADD"):
		a.Add = p.alteredElements()
	case p.Take("MODIFY"):
		a.Modify = p.alteredElements()
	default:
		p.expect("DROP")
		p.droppedElements(a)
	}
	return a
}

func (p *parser) alteredElements() *CreateTable {
	t := &CreateTable{}
	element := func() *CreateTable {
		next := len(t.Columns)
		if p.tableElement(t); len(t.Columns) > next {
			if t.Columns[next].First = p.Take("FIRST"); !t.Columns[next].First && p.Take("AFTER") {
				t.Columns[next].After = new(p.anyName("a column's name"))
			}
		}
		return t
	}
	if p.sees("(") {
		return bracketed(p, element)[0]
	}
	return element()
}

func (p *parser) droppedElements(a *Alter) {
	switch {
	case p.Take("WATERMARK"):
		a.DropWatermark = true
	case p.Take("PRIMARY", "KEY"):
		a.DropPrimaryKey = true
	case p.Take("CONSTRAINT"):
		a.DropPrimaryKey = p.anyName("the constraint's name").Text != ""
	case p.sees("("):
		a.DropColumns = p.names()
	default:
		a.DropColumns = []Name{p.anyName("a column's name")}
	}
}
