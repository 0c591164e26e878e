package logical

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Scan reads the columns of a table that are at some positions.
type Scan struct {
	Table   *connector.Table
	Session *scalar.Session
	Wanted  []int
}

func (s Scan) Map(func(*scalar.Expr) *scalar.Expr) Op { return s }

func (s Scan) Describe(func(*scalar.Expr) string) string {
	return fmt.Sprintf("Scan %s (%s)", s.Table.Name, strings.Join(scalar.Each(s.columns(nil), func(c Column) string { return c.Name }), ", "))
}

func (s Scan) columns([]*Node) []Column {
	return scalar.Each(s.Wanted, func(position int) Column { return Column{Field: s.Table.Columns[position].Field} })
}

// Watermark makes the column Time an event time, which the watermark follows at Value.
type Watermark struct {
	Time, Value         *scalar.Expr
	IdleAfter, MaxDrift time.Duration
	// Emit is the operator's setting, or empty. It changes no result.
	Emit string
	// PrimaryKey has the table's, if any. It is dropped with the columns that nothing reads.
	PrimaryKey []*scalar.Expr
}

func (w Watermark) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	w.Time, w.Value, w.PrimaryKey = change(w.Time), change(w.Value), scalar.Each(w.PrimaryKey, change)
	return w
}

func (w Watermark) Describe(show func(*scalar.Expr) string) string {
	text := fmt.Sprintf("Watermark for %s as %s", show(w.Time), show(w.Value))
	if w.IdleAfter > 0 || w.MaxDrift > 0 {
		text += fmt.Sprintf(", idle after %v, drift %v", w.IdleAfter, w.MaxDrift)
	}
	return text
}

func (w Watermark) columns(inputs []*Node) []Column {
	columns := columnsOf(inputs)
	columns[w.Time.Position].Role = EventTime
	return columns
}

// BadRows gives the rows that its input, a Scan, has set aside.
type BadRows struct{}

func (b BadRows) Map(func(*scalar.Expr) *scalar.Expr) Op  { return b }
func (BadRows) Describe(func(*scalar.Expr) string) string { return "BadRows" }

func (BadRows) columns([]*Node) []Column {
	return scalar.Each([]string{"raw", "place", "cause"}, func(name string) Column { return Column{Field: sqltype.Field{Name: name, Type: sqltype.String}} })
}

// LateRows gives the rows of its input, a Watermark, once for each operator that they are late for, with its id.
type LateRows struct{}

func (l LateRows) Map(func(*scalar.Expr) *scalar.Expr) Op  { return l }
func (LateRows) Describe(func(*scalar.Expr) string) string { return "LateRows" }

func (LateRows) columns(inputs []*Node) []Column {
	return append(withoutRoles(inputs[0].Columns, anyRole), Column{Field: sqltype.Field{Name: "late_for", Type: sqltype.String}})
}

// Values is rows that are written out, at least one.
type Values struct {
	Fields []sqltype.Field
	Rows   [][]*scalar.Expr
}

func (v Values) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	v.Rows = scalar.Each(v.Rows, func(row []*scalar.Expr) []*scalar.Expr { return scalar.Each(row, change) })
	return v
}

func (v Values) Describe(show func(*scalar.Expr) string) string {
	return "Values " + strings.Join(scalar.Each(v.Rows, func(row []*scalar.Expr) string { return showAll(show, row) }), ", ")
}

func (v Values) columns([]*Node) []Column {
	return scalar.Each(v.Fields, func(f sqltype.Field) Column { return Column{Field: f} })
}

// Sink writes its input, which has the table's columns that are not virtual. A table with no options is printed.
type Sink struct {
	Table   *connector.Table
	Session *scalar.Session
}

func (s Sink) Map(func(*scalar.Expr) *scalar.Expr) Op    { return s }
func (s Sink) Describe(func(*scalar.Expr) string) string { return "Sink " + s.Table.Name }
func (Sink) columns([]*Node) []Column                    { return nil }

// CurrentWatermark names the expression, of the kind scalar.Pending, that gives the watermark before a row.
const CurrentWatermark = "CURRENT_WATERMARK"

// ReadsWatermark reports whether the node has such an expression. No other of its kind is left in a plan.
func (n *Node) ReadsWatermark() bool {
	return slices.ContainsFunc(n.Expressions(), func(e *scalar.Expr) bool { return e.Volatile && e.Find(scalar.Pending) != nil })
}
