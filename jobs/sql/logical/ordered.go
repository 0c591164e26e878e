package logical

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Frame is the rows that an Over's aggregates cover. It ends at the current row, or at its last peer.
type Frame struct {
	Unbounded bool
	// Rows counts the current one, and is 0 for a RANGE.
	Rows  int64
	Range time.Duration
}

func (f Frame) String() string {
	switch {
	case f.Unbounded && f.Rows > 0:
		return "all rows so far"
	case f.Unbounded:
		return "all rows so far and their peers"
	case f.Rows > 0:
		return fmt.Sprintf("the last %d rows", f.Rows)
	}
	return "the last " + eventtime.FormatDuration(f.Range)
}

// Over adds a column for each call, which is of the kind scalar.Aggregate.
type Over struct {
	PartitionBy []*scalar.Expr
	OrderBy     []SortKey
	Frame       Frame
	Calls       []*scalar.Expr
	// MostRank, unless 0, drops the rows for which the one call, a rank, is higher.
	MostRank int64
	Forget   time.Duration
}

func (o Over) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	o.PartitionBy, o.OrderBy, o.Calls = scalar.Each(o.PartitionBy, change), mapOrder(o.OrderBy, change), scalar.Each(o.Calls, change)
	return o
}

func (o Over) Describe(show func(*scalar.Expr) string) string {
	text := fmt.Sprintf("Over %s for each %s by %s", showAll(show, o.Calls), showAll(show, o.PartitionBy), ShowOrder(show, o.OrderBy))
	if o.MostRank > 0 {
		text += fmt.Sprintf(", up to %d", o.MostRank)
	} else if !o.Ranks() {
		text += ", on " + o.Frame.String()
	}
	return text + showForget(o.Forget)
}

// IsRank reports whether a call gives a row's place in an order.
func IsRank(name string) bool { return name == "row_number" || name == "rank" || name == "dense_rank" }

// Ranks reports whether the one call is a rank.
func (o Over) Ranks() bool { return len(o.Calls) == 1 && IsRank(o.Calls[0].Name) }

// KeepsOne reports whether only the first row of each key is read.
func (o Over) KeepsOne() bool { return o.MostRank == 1 && o.Calls[0].Name == "row_number" }

// KeepsLatest reports whether that is the one with the latest time.
func (o Over) KeepsLatest(input []Column) bool {
	return o.KeepsOne() && len(o.OrderBy) == 1 && o.OrderBy[0].Descending && ColumnOf("", o.OrderBy[0].Value, input).IsTime()
}

// RanksWindows reports whether it is a window's top-n.
func (o Over) RanksWindows(input []Column) bool {
	return o.Ranks() && ByWindow(o.PartitionBy, input) != nil
}

func (o Over) columns(inputs []*Node) []Column {
	input := inputs[0].Columns
	lost := isBound
	if o.RanksWindows(input) {
		lost = func(c Column) bool { return c.Shape == nil }
	}
	return append(withoutRoles(input, lost), describedColumns(o.Calls, input)...)
}

// Match gives the keys and then the measures of each match of a pattern. Its expressions may have
// scalar.Qualified columns, and calls of the kind scalar.Aggregate.
type Match struct {
	PartitionBy []*scalar.Expr
	OrderBy     []SortKey
	// Pattern and AfterMatch are as a job file has them.
	Pattern, AfterMatch string
	PatternAt           int
	Variables           []string
	Within              time.Duration
	Define, Measures    Project
	TimedOut            bool
}

// MatchTime names the call that gives a match's event time.
const MatchTime = "match_time"

func (m Match) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	m.PartitionBy, m.OrderBy = scalar.Each(m.PartitionBy, change), mapOrder(m.OrderBy, change)
	m.Define.Values, m.Measures.Values = scalar.Each(m.Define.Values, change), scalar.Each(m.Measures.Values, change)
	return m
}

func (m Match) Describe(show func(*scalar.Expr) string) string {
	items := func(p Project) string { return strings.TrimPrefix(p.Describe(show), "Project ") }
	text := fmt.Sprintf("Match (%s) for each %s by %s, skipping %s, defining %s, measuring %s",
		m.Pattern, showAll(show, m.PartitionBy), ShowOrder(show, m.OrderBy), m.AfterMatch, items(m.Define), items(m.Measures))
	if m.Within > 0 {
		text += ", within " + eventtime.FormatDuration(m.Within)
	}
	if m.TimedOut {
		text += ", timed out"
	}
	return text
}

func (m Match) columns(inputs []*Node) []Column {
	input := inputs[0].Columns
	measures := withoutRoles(m.Measures.columns(inputs), isNotClock)
	for i, value := range m.Measures.Values {
		if value.Kind == scalar.Aggregate && value.Name == MatchTime {
			measures[i].Role = RoleOf(m.OrderBy[0].Value, input)
		}
	}
	return slices.Concat(withoutRoles(describedColumns(m.PartitionBy, input), anyRole), measures)
}
