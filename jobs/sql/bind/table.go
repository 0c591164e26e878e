package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// table is a CREATE TABLE with its LIKE or AS applied. It is not changed once it has been checked.
type table struct {
	name string
	at   int
	syntax.CreateTable
	// connected has the table under each set of hints, so that equal uses share a source or a sink.
	connected map[string]*connector.Table
}

func (t *table) columnNames() []string {
	return scalar.Each(t.Columns, func(c syntax.Column) string { return c.Name.Text })
}

func (t *table) index(name string) int {
	return slices.IndexFunc(t.Columns, func(c syntax.Column) bool { return c.Name.Text == name })
}

func (t *table) find(name syntax.Name) int {
	i := t.index(name.Text)
	if i < 0 {
		syntax.Fail(name.At, "%s has no column %s; %s", t.name, name.Text, suggest.Remedy(name.Text, t.columnNames()))
	}
	return i
}

// check finds the faults that do not depend on the connector, which is asked only if the table is used.
func (b *binder) check(t *table) {
	if len(t.Columns) == 0 || len(t.Columns) > mostColumns {
		syntax.Fail(t.at, "%s has %d columns; list 1 to %d in brackets after its name", t.name, len(t.Columns), mostColumns)
	}
	seen := map[string]bool{}
	for _, column := range t.Columns {
		if seen[column.Name.Text] {
			syntax.Fail(column.Name.At, "%s has the column %s twice; remove or rename one", t.name, column.Name.Text)
		}
		if seen[column.Name.Text] = true; column.Computed == nil && column.Type.Kind == sqltype.Null {
			syntax.Fail(column.Name.At, "the column %s has no type but NULL; write CAST(NULL AS STRING), or another type", column.Name.Text)
		}
	}
	for _, name := range slices.Concat(t.PrimaryKey, t.PartitionKeys) {
		if partOf(t.Columns[t.find(name)]) != "" {
			syntax.Fail(name.At, "%s is computed or metadata, and so cannot be part of a key; name a physical column", name.Text)
		}
	}
	b.readTable(t, nil)
}

// connect applies the OPTIONS hints. Other hints only tune Flink.
func (t *table) connect(hints []syntax.Hint) *connector.Table {
	options, identity := t.Options, ""
	for _, hint := range hints {
		if !strings.EqualFold(hint.Name.Text, "OPTIONS") {
			if _, near := suggest.Closest(hint.Name.Text, []string{"OPTIONS"}); near {
				syntax.Fail(hint.Name.At, "there is no hint %s; did you mean OPTIONS?", hint.Name.Text)
			}
			continue
		}
		for _, option := range hint.Options {
			if identity += fmt.Sprintf("%q %q ", option.Key.Text, option.Value.Text); option.Key.Text == "" {
				syntax.Fail(option.Value.At, "this option has no value; write 'key' = 'value'")
			}
		}
		options = withOptions(options, hint.Options)
	}
	if t.connected == nil {
		t.connected = map[string]*connector.Table{}
	}
	if t.connected[identity] == nil {
		c := &connector.Table{Name: t.name, At: t.at, PartitionKeys: syntax.Texts(t.PartitionKeys), PrimaryKey: syntax.Texts(t.PrimaryKey), Options: options}
		for _, column := range t.Columns {
			if column.Computed == nil {
				field := sqltype.Field{Name: column.Name.Text, Type: column.Type.WithNotNull(column.Type.NotNull || slices.Contains(c.PrimaryKey, column.Name.Text))}
				c.Columns = append(c.Columns, connector.Column{Field: field, At: column.Name.At, Metadata: column.Metadata, Virtual: column.Virtual})
			}
		}
		t.connected[identity] = c
	}
	return t.connected[identity]
}

func (b *binder) scan(t *table, hints []syntax.Hint) *logical.Node {
	scan := logical.Scan{Table: t.connect(hints), Session: b.session}
	for position := range scan.Table.Columns {
		scan.Wanted = append(scan.Wanted, position)
	}
	return b.within(newOwner(t.name, t.name), b.catalog.current).node(t.at, scan)
}

func (b *binder) readTable(t *table, hints []syntax.Hint) *logical.Node {
	q, scan := b.within(newOwner(t.name, t.name), b.catalog.current), b.scan(t, hints)
	stored := relationOf(scan, nil)
	values := scalar.Each(t.Columns, func(c syntax.Column) *scalar.Expr {
		if c.Computed == nil {
			return scan.Column(slices.Index(scan.ColumnNames(), c.Name.Text))
		}
		return q.over(stored, "a computed column").Bind(c.Computed)
	})
	node := q.node(t.at, logical.Project{Names: t.columnNames(), Values: values}, scan)
	if t.Watermark == nil {
		return node
	}
	return q.node(t.Watermark.Column.At, q.watermark(t, scan.Op.(logical.Scan).Table, node), node)
}

func (q *queryBinder) watermark(t *table, connected *connector.Table, rows *logical.Node) logical.Watermark {
	name := t.Watermark.Column
	w := logical.Watermark{Time: rows.Column(t.find(name)), IdleAfter: q.settings.duration(idleTimeoutKey), Emit: q.settings.emit()}
	switch call, isCall := t.Watermark.Value.(*syntax.Call); {
	case !w.Time.Type.IsTimestamp():
		syntax.Fail(name.At, "%s is of type %s, not a timestamp; add a column such as t AS TO_TIMESTAMP_LTZ(%[1]s, 3) or t AS TO_TIMESTAMP(%[1]s), and name that", name.Text, w.Time.Type.Name())
	case rows.Columns[w.Time.Position].Role == logical.ProcessingTime:
		syntax.Fail(name.At, "%s is a processing time, which needs no watermark; remove the WATERMARK", name.Text)
	case isCall && call.Name == "SOURCE_WATERMARK":
		syntax.Unsupported(call.At, "SOURCE_WATERMARK()", "no connector has watermarks of its own, so write "+name.Text+" - INTERVAL '5' SECOND")
	}
	if w.Value = q.over(relationOf(rows, nil), "a watermark").Bind(t.Watermark.Value); !w.Value.Type.IsTimestamp() {
		syntax.Fail(t.Watermark.Value.Start(), "a watermark is a timestamp, and this is of type %s; write %s - INTERVAL '5' SECOND", w.Value.Type.Name(), name.Text)
	}
	w.Value = q.session.Convert(w.Value, sqltype.Sized(w.Time.Type.Kind, max(w.Time.Type.Precision, w.Value.Type.Precision)))
	w.PrimaryKey = scalar.Each(t.PrimaryKey, func(key syntax.Name) *scalar.Expr { return rows.Column(t.find(key)) })
	for _, option := range connected.Options {
		switch option.Key.Text {
		case "scan.watermark.idle-timeout":
			w.IdleAfter = connector.Duration(option.Value)
		case "scan.watermark.alignment.max-drift":
			w.MaxDrift = connector.Duration(option.Value)
		}
	}
	return w
}

// setAside reads orders$late or orders$errors. It returns nil for any other name.
func (q *queryBinder) setAside(s *syntax.TableName) *logical.Node {
	last := s.Path.Last()
	base, suffix, _ := strings.Cut(last.Text, "$")
	if _, exists := q.catalog.lookUp(q.space.qualify(s.Path)); exists || suffix != "late" && suffix != "errors" {
		return nil
	}
	_, e := q.catalog.find(q.space, append(slices.Clone(s.Path[:len(s.Path)-1]), syntax.Name{At: last.At, Text: base}))
	switch {
	case e.table == nil:
		syntax.Fail(last.At, "%s is a view, and rows are set aside by table; name the table that it reads", base)
	case suffix == "errors":
		return q.node(s.At, logical.BadRows{}, q.scan(e.table, s.Hints))
	case e.table.Watermark == nil:
		syntax.Fail(last.At, "%s has no WATERMARK, so none of its rows can be late; add one, or remove this", base)
	}
	return q.node(s.At, logical.LateRows{}, q.readTable(e.table, s.Hints))
}
