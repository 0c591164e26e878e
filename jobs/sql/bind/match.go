package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

type matchBinder struct {
	*queryBinder
	input relation
	op    logical.Match
	// written has the variables as the script names them, in the order of op.Variables.
	written []string
}

func (q *queryBinder) match(s *syntax.Match) *logical.Node {
	m := &matchBinder{queryBinder: q, input: q.from(s.Source), op: logical.Match{AfterMatch: s.Skip, TimedOut: s.TimedOut}}
	rows := q.over(m.input, "MATCH_RECOGNIZE")
	m.op.PartitionBy = scalar.Each(s.PartitionBy, rows.Bind)
	m.op.OrderBy = scalar.Each(s.OrderBy, func(item syntax.OrderItem) logical.SortKey {
		return logical.SortKey{Value: rows.Bind(item.Value), Descending: item.Descending, NullsFirst: item.NullsFirst}
	})
	if s.OrderBy == nil || s.OrderBy[0].Descending {
		syntax.Fail(s.At, "on a stream, MATCH_RECOGNIZE goes by rising time; write ORDER BY and the column that has the WATERMARK")
	}
	requireTime(m.op.OrderBy[0].Value, m.input.node, "MATCH_RECOGNIZE")
	m.pattern(s)
	if s.SkipTo.Text != "" {
		m.op.AfterMatch += " " + m.variable(s.SkipTo)
	}
	if s.Within != nil {
		m.op.Within = positiveLength(rows.Bind(s.Within), "WITHIN")
	} else if s.TimedOut {
		syntax.Fail(s.At, "nothing times out with no WITHIN; add one after the PATTERN, such as WITHIN INTERVAL '15' MINUTE")
	}
	b := q.session.In(m.resolveInMatch)
	for _, item := range s.Define {
		addOnce(&m.op.Define, syntax.Name{At: item.Alias.At, Text: m.variable(item.Alias)}, b.Condition(item.Value))
	}
	for _, item := range s.Measures {
		addOnce(&m.op.Measures, item.Alias, b.Bind(item.Value))
	}
	if s.Measures == nil && s.PartitionBy == nil {
		syntax.Fail(s.At, "a match would have no columns; add MEASURES or PARTITION BY")
	}
	return q.stateful(s.At, "match", m.op, m.input.node)
}

func addOnce(to *logical.Project, name syntax.Name, value *scalar.Expr) {
	if slices.Contains(to.Names, name.Text) {
		syntax.Fail(name.At, "%s is here twice; remove or rename one", name.Text)
	}
	to.Names, to.Values = append(to.Names, name.Text), append(to.Values, value)
}

// pattern gives each variable a name that a job file can write.
func (m *matchBinder) pattern(s *syntax.Match) {
	if len(s.Pattern) == 0 {
		syntax.Fail(s.At, "the PATTERN is empty; write one such as (A B+ C)")
	}
	var text strings.Builder
	for i, part := range s.Pattern {
		if i > 0 && (part.IsVariable || part.Text == "(" || part.Text == "|" || s.Pattern[i-1].Text == "|") && s.Pattern[i-1].Text != "(" {
			text.WriteByte(' ')
		}
		if !part.IsVariable {
			text.WriteString(part.Text)
			continue
		}
		if name := part.Text; !slices.Contains(m.written, name) {
			for n := len(m.written); scalar.JobColumn(name) != name || slices.Contains(m.op.Variables, name); n++ {
				name = "V" + strconv.Itoa(n)
			}
			m.written, m.op.Variables = append(m.written, part.Text), append(m.op.Variables, name)
		}
		text.WriteString(m.variable(part.Name))
	}
	m.op.Pattern, m.op.PatternAt = text.String(), s.Pattern[0].At
}

func (m *matchBinder) variable(name syntax.Name) string {
	i := slices.Index(m.written, name.Text)
	if i < 0 {
		syntax.Fail(name.At, "the PATTERN has no variable %s; %s", name.Text, suggest.Remedy(name.Text, m.written))
	}
	return m.op.Variables[i]
}

func (m *matchBinder) resolveInMatch(b *scalar.Binder, e syntax.Expr) *scalar.Expr {
	switch e := e.(type) {
	case *syntax.Reference:
		return m.reference(b, e)
	case *syntax.Call:
		if call := m.call(b, m.declared(e)); call != nil {
			return call
		}
	}
	return m.resolve(b, m.input, "MATCH_RECOGNIZE", e)
}

func (m *matchBinder) reference(b *scalar.Binder, r *syntax.Reference) *scalar.Expr {
	if column, _ := m.input.lookUp(r.Path); len(r.Path) == 1 || column != nil && !slices.Contains(m.written, r.Path[0].Text) {
		return m.resolve(b, m.input, "MATCH_RECOGNIZE", r)
	}
	variable := m.variable(r.Path[0])
	column, _ := m.input.lookUp(r.Path[1:2])
	if column == nil {
		m.input.missing(r.Path[1:2])
	}
	value := scalar.New(scalar.Expr{Kind: scalar.Qualified, Name: variable, Type: column.Type.WithNotNull(false), At: r.At, Args: []*scalar.Expr{column}})
	for _, field := range r.Path[2:] {
		value = b.FieldNamed(field.At, value, field.Text)
	}
	return value
}

// call returns nil for a function that means nothing else here.
func (m *matchBinder) call(b *scalar.Binder, c *syntax.Call) *scalar.Expr {
	e := scalar.Expr{Kind: scalar.Aggregate, Name: strings.ToLower(c.Name), At: c.At}
	switch c.Name {
	case "FIRST", "LAST", "PREV":
		scalar.CheckPlain(c)
		if e.Args = scalar.Each(c.Args, b.Bind); len(e.Args) < 1 || len(e.Args) > 2 || len(e.Args) == 2 && (e.Args[1].Kind != scalar.Constant || !e.Args[1].Type.IsInteger()) {
			syntax.Fail(c.At, "%s has the wrong arguments; write %[1]s(A.price), or %[1]s(A.price, 1) with a fixed number of rows", c.Name)
		}
		e.Type = e.Args[0].Type.WithNotNull(false)
	case "NEXT", "MATCH_NUMBER":
		syntax.Unsupported(c.At, c.Name, "nor is it in Flink, so add a variable to the pattern, or a measure such as FIRST(time)")
	case "CLASSIFIER":
		return m.classifier(b, scalar.New(scalar.Expr{Kind: scalar.Aggregate, Name: e.Name, Type: sqltype.String, At: c.At}))
	case "MATCH_ROWTIME":
		// With no argument it is a TIMESTAMP, which shows an instant as it is in UTC.
		if e.Name, e.Type = logical.MatchTime, m.op.OrderBy[0].Value.Type; c.Args == nil {
			e.Type.Kind = sqltype.Timestamp
		}
	case "MATCH_PROCTIME":
		return b.Call(c.At, "PROCTIME")
	default:
		if !b.IsAggregate(c) || c.Over != nil {
			return nil
		}
		star, isStar := append(slices.Clip(c.Args), nil)[0].(*syntax.Star)
		if !isStar || star.Qualifier == nil || c.Name != "COUNT" {
			return b.Aggregate(c, func(call *scalar.Expr) *scalar.Expr { return call })
		}
		e.Type, e.Settings = sqltype.Of(sqltype.BigInt).WithNotNull(true), []string{m.variable(star.Qualifier[0])}
	}
	return scalar.New(e)
}

// classifier gives back the variables' own names.
func (m *matchBinder) classifier(b *scalar.Binder, call *scalar.Expr) *scalar.Expr {
	var cases []*scalar.Expr
	for i, name := range m.op.Variables {
		if name != m.written[i] {
			cases = append(cases, b.Operation(call.At, "=", call, scalar.NewText(call.At, call.Type, name)), scalar.NewText(call.At, call.Type, m.written[i]))
		}
	}
	if cases == nil {
		return call
	}
	return b.Operation(call.At, "CASE", append(cases, call)...)
}
