package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

type view struct {
	name string
	syntax.NamedQuery
	// in is where its names are looked for.
	in space
	// binding is set while its query is being bound.
	binding bool
}

func (b *binder) createView(s *syntax.CreateView) {
	b.catalog.create(s.Creation, func(name fullName) entry {
		v := &view{name: name.String(), NamedQuery: s.NamedQuery, in: b.catalog.current}
		b.readView(s.At, v)
		return entry{view: v, written: b.written(s.At, s.End)}
	})
	b.forgetViewsIfHidden(s.Creation)
}

func (b *binder) written(from, to int) string { return strings.TrimSpace(string(b.text[from:to])) }

// forgetViewsIfHidden is for a statement that may have given an old name a new meaning.
func (b *binder) forgetViewsIfHidden(s syntax.Creation) {
	if _, hides := b.catalog.entries[b.catalog.current.qualify(s.Path)]; s.Replace || s.Temporary && hides {
		clear(b.views)
	}
}

func (b *binder) readView(at int, v *view) *logical.Node {
	if v.binding {
		syntax.Fail(at, "the view %s reads from itself; make it read from a table", v.name)
	}
	if b.views[v] == nil {
		v.binding = true
		defer func() { v.binding = false }()
		b.views[v] = b.within(newOwner(v.name, v.name), v.in).namedQuery(v.NamedQuery)
	}
	return b.views[v]
}

// createFunction can only give another name to a function that the program has added.
func (b *binder) createFunction(s *syntax.CreateFunction) {
	name := s.Path.Last().Text
	for _, candidate := range []string{s.Class.Text, name, s.Class.Text[strings.LastIndexAny(s.Class.Text, ".$")+1:]} {
		for _, kind := range []operator.Kind{operator.FunctionKind, operator.AggregateKind} {
			if added, found := b.session.Added(kind, candidate); found {
				b.catalog.functions[strings.ToUpper(name)] = added
				return
			}
		}
	}
	syntax.Unsupported(s.Class.At, "a function in Java, Scala or Python", "write it in Go, and add it to your binary under the name "+name)
}

func (b *binder) createTable(s *syntax.CreateTable) {
	b.catalog.create(s.Creation, func(name fullName) entry {
		t := &table{name: name.String(), at: s.Path[0].At, CreateTable: *s}
		var query *logical.Node
		if t.Options = withOptions(nil, s.Options); s.Like != nil {
			t.copyFrom(b.tableNamed(s.Like.Path), s.Like)
		} else if s.As != nil {
			query = b.within(b.job.ownerFor(t.name), b.catalog.current).query(s.As)
			t.takeColumnsOf(query)
		}
		if b.check(t); query != nil {
			b.write(t, nil, b.assign(s.As.Start(), t, query, scalar.Each(query.Columns, func(c logical.Column) syntax.Name { return syntax.Name{At: s.As.Start(), Text: c.Name} }), nil))
		}
		return entry{table: t, written: b.written(s.At, s.End)}
	})
	b.forgetViewsIfHidden(s.Creation)
}

func (b *binder) tableNamed(path syntax.Path) *table {
	_, e := b.catalog.find(b.catalog.current, path)
	if e.table == nil {
		syntax.Fail(path[0].At, "%s is a view, and only a table will do here; name a table", path)
	}
	return e.table
}

// withOptions lets a later option replace an earlier one with its key.
func withOptions(earlier, later []syntax.Option) []syntax.Option {
	all, positions := slices.Clone(earlier), map[string]int{}
	for i, option := range all {
		positions[option.Key.Text] = i
	}
	for _, option := range later {
		if i, found := positions[option.Key.Text]; found {
			all[i] = option
		} else {
			positions[option.Key.Text], all = len(all), append(all, option)
		}
	}
	return all
}

// takeColumnsOf adds a query's columns to those that a CREATE TABLE ... AS lists.
func (t *table) takeColumnsOf(query *logical.Node) {
	own := t.Columns
	t.Columns = slices.DeleteFunc(slices.Clone(own), func(c syntax.Column) bool { return slices.Contains(query.ColumnNames(), c.Name.Text) })
	for _, column := range query.Columns {
		if i := slices.IndexFunc(own, func(c syntax.Column) bool { return c.Name.Text == column.Name }); i >= 0 {
			t.Columns = append(t.Columns, own[i])
		} else {
			t.Columns = append(t.Columns, syntax.Column{Name: syntax.Name{At: t.As.Start(), Text: column.Name}, Type: column.Type})
		}
	}
	if t.Order != nil {
		if len(t.Order) != len(t.Columns) {
			syntax.Fail(t.Order[0].At, "this lists %d columns, and the query has %d; list all of the query's, in the order that you want", len(t.Order), len(t.Columns))
		}
		t.Columns = scalar.Each(t.Order, func(name syntax.Name) syntax.Column { return t.Columns[t.find(name)] })
	}
}

// copyFrom applies LIKE.
func (t *table) copyFrom(source *table, like *syntax.Like) {
	choice := func(part string) string {
		usual := "INCLUDING"
		if part == "OPTIONS" {
			usual = "OVERWRITING"
		}
		return cmp.Or(like.Choices[part], like.Choices["ALL"], usual)
	}
	// inherits reports whether the source's is taken, where the table has none of its own.
	inherits := func(part string, sourceHas, has bool, at int) bool {
		if sourceHas && has && choice(part) == "INCLUDING" {
			syntax.Fail(at, "%s has this too; remove it here, or add (EXCLUDING %s) or (OVERWRITING %[2]s) after LIKE %[1]s", source.name, part)
		}
		return !has && choice(part) != "EXCLUDING"
	}
	own := t.Columns
	t.Columns = slices.DeleteFunc(slices.Clone(source.Columns), func(c syntax.Column) bool { return partOf(c) != "" && choice(partOf(c)) == "EXCLUDING" })
	for _, column := range own {
		switch i := t.index(column.Name.Text); {
		case i < 0:
			t.Columns = append(t.Columns, column)
		case partOf(column) == "" || partOf(column) != partOf(t.Columns[i]):
			syntax.Fail(column.Name.At, "%s already has a column %s; give this one another name", source.name, column.Name.Text)
		case !inherits(partOf(column), true, true, column.Name.At):
			t.Columns[i] = column
		}
	}
	at := like.Path[0].At
	if inherits("WATERMARKS", source.Watermark != nil, t.Watermark != nil, at) {
		t.Watermark = source.Watermark
	}
	if inherits("CONSTRAINTS", source.PrimaryKey != nil, t.PrimaryKey != nil, at) {
		t.PrimaryKey = source.PrimaryKey
	}
	if inherits("PARTITIONS", source.PartitionKeys != nil, t.PartitionKeys != nil, at) {
		t.PartitionKeys = source.PartitionKeys
	}
	for _, option := range t.Options {
		inherits("OPTIONS", slices.ContainsFunc(source.Options, func(o syntax.Option) bool { return o.Key.Text == option.Key.Text }), true, option.Key.At)
	}
	if choice("OPTIONS") != "EXCLUDING" {
		t.Options = withOptions(source.Options, t.Options)
	}
}

// partOf gives LIKE's word for a column that is not physical.
func partOf(c syntax.Column) string {
	switch {
	case c.Computed != nil:
		return "GENERATED"
	case c.Metadata != "":
		return "METADATA"
	}
	return ""
}
