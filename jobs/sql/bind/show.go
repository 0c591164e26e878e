package bind

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

func (b *binder) show(s *syntax.Show) string {
	c := &b.catalog
	list := func(heading string, names ...string) string {
		slices.Sort(names)
		return grid([]string{heading}, matching(s, scalar.Each(slices.Compact(names), func(name string) []string { return []string{name} })))
	}
	switch s.What {
	case "TABLES":
		return list("table name", c.names(c.database(s.Path), "")...)
	case "VIEWS":
		return list("view name", c.names(c.database(s.Path), "VIEW")...)
	case "DATABASES":
		catalog := c.current[0]
		if s.Path != nil {
			catalog = s.Path.Last().Text
			c.checkCatalog(s.Path[0].At, catalog)
		}
		return list("database name", c.databasesOf(catalog)...)
	case "CATALOGS":
		return list("catalog name", slices.Collect(maps.Keys(c.defaults))...)
	case "CURRENT CATALOG":
		return list("current catalog name", c.current[0])
	case "CURRENT DATABASE":
		return list("current database name", c.current[1])
	case "FUNCTIONS":
		return list("function name", append(b.session.FunctionNames(), b.session.AggregateNames()...)...)
	case "USER FUNCTIONS":
		return list("function name", append(b.session.Planner.ExtensionNames(operator.FunctionKind), b.session.Planner.ExtensionNames(operator.AggregateKind)...)...)
	case "MODULES":
		return list("module name", "core")
	case "JARS":
		return list("jars")
	}
	_, e := c.find(c.current, s.Path)
	if s.What == "COLUMNS" {
		return grid([]string{"name", "type", "null", "key", "extras", "watermark"}, matching(s, b.describe(s.At, e)))
	}
	if e.written == "" {
		syntax.Unsupported(s.At, "SHOW CREATE after ALTER", "use DESCRIBE")
	}
	return e.written + ";\n"
}

func (b *binder) describe(at int, e entry) [][]string {
	var node *logical.Node
	if e.view != nil {
		node = b.readView(at, e.view)
	} else {
		node = b.readTable(e.table, nil)
	}
	rows := scalar.Each(node.Columns, func(c logical.Column) []string {
		mark := map[logical.Role]string{logical.EventTime: " *ROWTIME*", logical.ProcessingTime: " *PROCTIME*"}[c.Role]
		return []string{c.Name, c.Type.Name() + mark, strings.ToUpper(strconv.FormatBool(!c.Type.NotNull)), "", "", ""}
	})
	if e.table == nil {
		return rows
	}
	const key, extras, watermark = 3, 4, 5
	if w, ok := node.Op.(logical.Watermark); ok {
		rows[w.Time.Position][watermark], node = node.Show(w.Value), node.Inputs[0]
	}
	for i, column := range e.table.Columns {
		if names := syntax.Texts(e.table.PrimaryKey); slices.Contains(names, column.Name.Text) {
			rows[i][key] = "PRI(" + strings.Join(names, ", ") + ")"
		}
		if column.Computed != nil {
			rows[i][extras] = "AS " + node.Show(node.Op.(logical.Project).Values[i])
		} else if column.Metadata != "" {
			rows[i][extras] = "METADATA FROM " + scalar.NewText(at, sqltype.String, column.Metadata).Show(nil) + map[bool]string{true: " VIRTUAL"}[column.Virtual]
		}
	}
	return rows
}

// matching keeps the rows whose first cell fits the statement's LIKE.
func matching(s *syntax.Show, rows [][]string) [][]string {
	if s.Like == nil {
		return rows
	}
	flags := map[bool]string{true: "(?is)", false: "(?s)"}[s.NoCase]
	pattern, err := regexp.Compile(flags + "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(s.Like.Text)) + "$")
	syntax.Check(s.Like.At, err)
	return slices.DeleteFunc(rows, func(row []string) bool { return pattern.MatchString(row[0]) == s.Unlike })
}

func grid(headings []string, rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{headings}, rows...) {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // A strings.Builder does not fail.
	return trailingSpaces.ReplaceAllString(text.String(), "")
}

var trailingSpaces = regexp.MustCompile(`(?m) +$`)
