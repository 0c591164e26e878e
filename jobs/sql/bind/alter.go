package bind

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// alter leaves the table as it was for the statements above.
func (b *binder) alter(s *syntax.Alter) {
	if _, found := b.catalog.lookUp(b.catalog.current.qualify(s.Path)); !found && s.IfExists {
		return
	}
	name, e := b.catalog.find(b.catalog.current, s.Path)
	if e.kind() != s.Kind {
		syntax.Fail(s.Path[0].At, "%s is not a %s; write ALTER %s", s.Path, s.Kind, e.kind())
	}
	if s.RenameTo != nil {
		b.catalog.create(syntax.Creation{Path: s.RenameTo, Temporary: name.temporary}, func(fullName) entry { return e })
		delete(b.catalog.entries, name)
		return
	}
	if s.As != nil {
		e.view = &view{name: e.view.name, NamedQuery: syntax.NamedQuery{Name: e.view.Name, Query: s.As}, in: b.catalog.current}
		b.readView(s.At, e.view)
	} else {
		e.table = e.table.altered(s)
		b.check(e.table)
	}
	e.written = ""
	b.catalog.entries[name] = e
}

func (t *table) altered(s *syntax.Alter) *table {
	t = &table{name: t.name, at: t.at, CreateTable: t.CreateTable}
	t.Options = slices.DeleteFunc(withOptions(t.Options, s.Set), func(o syntax.Option) bool { return slices.Contains(syntax.Texts(s.Reset), o.Key.Text) })
	t.Columns = slices.Clone(t.Columns)
	for _, name := range s.DropColumns {
		t.Columns = slices.Delete(t.Columns, t.find(name), t.find(name)+1)
	}
	if s.DropWatermark {
		t.Watermark = nil
	}
	if s.DropPrimaryKey {
		t.PrimaryKey = nil
	}
	changes := cmp.Or(s.Add, s.Modify, &syntax.CreateTable{})
	if s.Add != nil && (changes.Watermark != nil && t.Watermark != nil || changes.PrimaryKey != nil && t.PrimaryKey != nil) {
		syntax.Fail(s.At, "%s has a watermark or a primary key already; write MODIFY in place of ADD", t.name)
	}
	for _, column := range changes.Columns {
		position := len(t.Columns)
		if s.Add == nil {
			position = t.find(column.Name)
			t.Columns = slices.Delete(t.Columns, position, position+1)
		}
		if column.First {
			position = 0
		} else if column.After != nil {
			position = t.find(*column.After) + 1
		}
		t.Columns = slices.Insert(t.Columns, position, column)
	}
	if names := s.RenameColumn; names != nil {
		t.renameColumn(names[0], names[1])
	}
	if t.Watermark = cmp.Or(changes.Watermark, t.Watermark); changes.PrimaryKey != nil {
		t.PrimaryKey = changes.PrimaryKey
	}
	return t
}

// renameColumn follows Flink, which changes the primary key too, but no expression.
func (t *table) renameColumn(old, name syntax.Name) {
	t.Columns[t.find(old)].Name, t.PrimaryKey = name, slices.Clone(t.PrimaryKey)
	if i := slices.Index(syntax.Texts(t.PrimaryKey), old.Text); i >= 0 {
		t.PrimaryKey[i] = name
	}
}
