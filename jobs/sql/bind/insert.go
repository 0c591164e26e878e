package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// job gathers the inserts that run together.
type job struct {
	targets []*target
	owners  map[string]*owner
	printed int
}

// target is a table, and the rows of all the inserts into it.
type target struct {
	sink logical.Sink
	rows []*logical.Node
}

func newJob() *job { return &job{owners: map[string]*owner{}} }

func (j *job) ownerFor(table string) *owner {
	if j.owners[table] == nil {
		j.owners[table] = newOwner(table, "")
	}
	return j.owners[table]
}

func (j *job) sinks(b *binder) []*logical.Node {
	return scalar.Each(j.targets, func(t *target) *logical.Node {
		q, rows := b.within(j.ownerFor(t.sink.Table.Name), b.catalog.current), t.rows[0]
		if len(t.rows) > 1 {
			rows = q.node(rows.At, logical.Union{}, t.rows...)
		}
		return q.node(t.sink.Table.At, t.sink, rows)
	})
}

func (b *binder) addTarget(table *connector.Table, rows *logical.Node) {
	i := slices.IndexFunc(b.job.targets, func(t *target) bool { return t.sink.Table == table })
	if i < 0 {
		i, b.job.targets = len(b.job.targets), append(b.job.targets, &target{sink: logical.Sink{Table: table, Session: b.session}})
	}
	b.job.targets[i].rows = append(b.job.targets[i].rows, rows)
	b.result.Settings = b.settings.topLevel()
}

func (b *binder) write(t *table, hints []syntax.Hint, rows *logical.Node) {
	if len(t.Options) == 0 {
		syntax.Fail(t.at, "%s has no connector; add one, as in WITH ('connector' = 'print')", t.name)
	}
	b.addTarget(t.connect(hints), rows)
}

func (b *binder) print(s *syntax.Print) {
	table := &connector.Table{Name: "select", At: s.At}
	if b.job.printed++; b.job.printed > 1 {
		table.Name += strconv.Itoa(b.job.printed)
	}
	rows := b.within(b.job.ownerFor(table.Name), b.catalog.current).query(s.Query)
	table.Columns = scalar.Each(rows.Columns, func(c logical.Column) connector.Column { return connector.Column{Field: c.Field, At: s.At} })
	b.addTarget(table, rows)
}

func (b *binder) insert(s *syntax.Insert) {
	t := b.tableNamed(s.Table.Path)
	q := b.within(b.job.ownerFor(t.name), b.catalog.current)
	fixed := map[string]*scalar.Expr{}
	for _, item := range s.Partition {
		column := t.Columns[t.find(item.Alias)]
		if !slices.Contains(syntax.Texts(t.PartitionKeys), item.Alias.Text) {
			syntax.Fail(item.Alias.At, "%s is not partitioned by %s; select its value instead", t.name, item.Alias.Text)
		}
		if item.Value != nil {
			fixed[item.Alias.Text] = b.session.Cast(item.Value.Start(), q.over(relation{}, "PARTITION").Bind(item.Value), column.Type)
		}
	}
	names := s.Columns
	for _, column := range t.Columns {
		if s.Columns == nil && column.Computed == nil && !column.Virtual && fixed[column.Name.Text] == nil {
			names = append(names, syntax.Name{At: s.Query.Start(), Text: column.Name.Text})
		}
	}
	rows := q.query(s.Query)
	if len(rows.Columns) != len(names) {
		syntax.Fail(s.Query.Start(), "the query has %d columns (%s), and %s takes %d (%s); select those, or list the ones that you give after the table's name",
			len(rows.Columns), brief(rows.ColumnNames()), t.name, len(names), brief(syntax.Texts(names)))
	}
	b.write(t, s.Table.Hints, b.assign(s.Query.Start(), t, rows, names, fixed))
}

func brief(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(slices.Clip(names[:most]), "...")
	}
	return strings.Join(names, ", ")
}

// assign makes the rows of a table from a query's, whose columns are for these, and from some fixed values.
func (b *binder) assign(at int, t *table, rows *logical.Node, names []syntax.Name, fixed map[string]*scalar.Expr) *logical.Node {
	given := map[string]*scalar.Expr{}
	for i, name := range names {
		if column := t.Columns[t.find(name)]; column.Computed != nil || column.Virtual {
			syntax.Fail(name.At, "%s is computed or virtual, and so cannot be written; leave it out", name.Text)
		}
		if given[name.Text] != nil || fixed[name.Text] != nil {
			syntax.Fail(name.At, "%s is given twice; remove one", name.Text)
		}
		given[name.Text] = scalar.NewColumn(placeOf(rows, i), i, rows.Columns[i].Type)
	}
	var project logical.Project
	var present []*scalar.Expr
	for _, column := range t.connect(nil).Columns {
		value := given[column.Name]
		switch {
		case column.Virtual:
			continue
		case fixed[column.Name] != nil:
			value = fixed[column.Name]
		case value == nil && column.Type.NotNull:
			syntax.Fail(at, "%s of %s is NOT NULL, and this gives it no value; select one for it", column.Name, t.name)
		case value == nil:
			value = scalar.NewNull(at, column.Type)
		case !scalar.Assignable(value.Type, column.Type):
			syntax.Fail(value.At, "this is of type %s, and the column %s of %s is %s; CAST it, or check the order of the columns", value.Type.Name(), column.Name, t.name, column.Type.Name())
		}
		if value = b.session.Assign(value, column.Type, b.settings.text(lengthEnforcerKey)); column.Type.NotNull && !value.Type.NotNull {
			if b.settings.text(nullEnforcerKey) == "DROP" {
				present = append(present, scalar.IsNotNull(value))
			} else {
				value = b.session.Call(value.At, "NOT_NULL", value, scalar.NewText(at, sqltype.String, column.Name))
			}
		}
		project.Names, project.Values = append(project.Names, column.Name), append(project.Values, value)
	}
	q := b.within(b.job.ownerFor(t.name), b.catalog.current)
	return q.node(at, project, logical.Filtered(q.origin(at), rows, present...))
}

// placeOf finds where a query selects one of its columns.
func placeOf(n *logical.Node, column int) int {
	if project, ok := n.Op.(logical.Project); ok {
		return project.Values[column].At
	}
	return n.At
}
