package scalar_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

var session = &scalar.Session{Planner: &operator.Planner{}, Zone: "Europe/Berlin"}

// columns has a name, a type, and a usual, a low and a high value. A fourth row is null.
var columns = [][5]string{
	{"s", "STRING", "'a1'", "''", "'é%\\(😀'"},
	{"i", "INT", "2", "-2147483648", "2147483647"},
	{"tm", "TIMESTAMP(3)", "'2024-03-31 02:30:00.987'", "'0001-01-01'", "'9999-12-31 23:59:59.999'"},
	{"a", "ARRAY<INT>", "ARRAY[2, NULL, 1]", "ARRAY_REMOVE(ARRAY[1], 1)", "ARRAY[2147483647]"},
	{"mp", "MAP<STRING, INT>", "MAP['a1', 1]", "MAP['', NULL]", "MAP['b', 2, 'c', 3]"},
	{"f", "BOOLEAN", "TRUE", "FALSE", "TRUE"},
	{"sa", "ARRAY<STRING>", "ARRAY['x', NULL]", "ARRAY['']", "ARRAY['2', '1']"},
	{"bs", "BYTES", "x'41'", "x''", "x'ff00'"},
	{"y", "TINYINT", "0", "-128", "127"},
	{"b", "BIGINT", "3", "-9223372036854775808", "9223372036854775807"},
	{"m", "DECIMAL(5, 3)", "1.5", "-99.999", "99.999"},
	{"z", "DECIMAL(38, 0)", "0", "-" + strings.Repeat("9", 38), strings.Repeat("9", 38)},
	{"q", "DECIMAL(38, 38)", ".5", "-." + strings.Repeat("9", 38), "0"},
	{"r", "FLOAT", "0.1", "'-Infinity'", "3e38"},
	{"d", "DOUBLE", "2.5", "'NaN'", "1e308"},
	{"dt", "DATE", "'2024-02-29'", "'0001-01-01'", "'9999-12-31'"},
	{"t", "TIME", "'12:00:00.5'", "'00:00:00'", "'23:59:59.999'"},
	{"lz", "TIMESTAMP_LTZ(3)", "'2024-10-27 02:30:00'", "'0001-01-02'", "'9999-12-31 23:59:59'"},
	{"ym", "INTERVAL MONTH", "1", "-2147483648", "2147483647"},
	{"ds", "INTERVAL SECOND", "1000", "-9223372036854775", "9223372036854775"},
	{"rw", "ROW<n INT, w STRING>", "(1, 'a')", "(NULL, NULL)", "(2, '')"},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type table struct {
	fields []sqltype.Field
	rows   *batch.Batch
}

// sample has each of columns, and a twin whose name ends in _, which is NOT NULL.
var sample = sync.OnceValue(func() table {
	all := table{rows: &batch.Batch{Len: 4}}
	for _, column := range columns {
		t := must(sqltype.Parse(column[1]))
		for name, last := range map[string]string{column[0]: "NULL", column[0] + "_": column[2]} {
			values := batch.Column{Type: t.Column()}
			for _, text := range slices.Concat(column[2:], []string{last}) {
				none := table{rows: &batch.Batch{Len: 1}}
				e, problem := none.bind(fmt.Sprintf("CAST(%s AS %s)", text, t))
				if problem != nil {
					panic(problem.Err)
				}
				value, failed := none.eval(e)
				if failed != nil {
					panic(failed[0].Err)
				}
				values.AppendFrom(&value, 0)
			}
			all.fields = append(all.fields, sqltype.Field{Name: name, Type: t.WithNotNull(last != "NULL")})
			all.rows.Columns = append(all.rows.Columns, values)
		}
	}
	return all
})

const opening = "SELECT "

func (t table) bind(text string) (e *scalar.Expr, problem *document.Problem) {
	statements, problems := syntax.Parse([]rune(opening+text), nil)
	if problems != nil {
		return nil, &problems[0]
	}
	problem = syntax.Catch(func() {
		e = session.In(func(b *scalar.Binder, e syntax.Expr) *scalar.Expr {
			r, ok := e.(*syntax.Reference)
			if !ok {
				return nil
			}
			if i := slices.IndexFunc(t.fields, func(f sqltype.Field) bool { return f.Name == r.Path.String() }); i >= 0 {
				return scalar.NewColumn(r.At, i, t.fields[i].Type)
			}
			return b.Niladic(r)
		}).Bind(statements[0].(*syntax.Print).Query.(*syntax.Select).Items[0].Value)
	})
	return e, problem
}

func (t table) eval(e *scalar.Expr) (batch.Column, []expression.RowError) {
	text := e.Job(func(position int) string { return t.fields[position].Name })
	return must(expression.Compile(nil, operator.Expression(text), sqltype.Schema(t.fields))).Eval(t.rows)
}

// outcomes gives each row's value as text, or ! and its error.
func (t table) outcomes(e *scalar.Expr) []string {
	values, failed := t.eval(e)
	texts := make([]string, t.rows.Len)
	for row := range texts {
		texts[row] = string(e.Type.Speller(nil)(nil, &values, row))
	}
	for _, failure := range failed {
		texts[failure.Row] = "!" + failure.Err.Error()
	}
	return texts
}
