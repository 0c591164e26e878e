package logical

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Shape says which windows there are.
type Shape struct {
	// Kind is TUMBLE, HOP, CUMULATE or SESSION, whose Size is its gap.
	Kind               string
	Size, Step, Offset time.Duration
	// Zone, unless empty, is the one whose clocks the windows follow.
	Zone string
	// Clock is EventTime or ProcessingTime.
	Clock Role
}

func (s Shape) String() string {
	text := s.Kind + " " + eventtime.FormatDuration(s.Size)
	if s.Step != 0 {
		text += " by " + eventtime.FormatDuration(s.Step)
	}
	if s.Offset != 0 {
		text += " offset " + eventtime.FormatDuration(s.Offset)
	}
	if s.Zone != "" {
		text += " in " + s.Zone
	}
	return text
}

// Windows gives each row once for each window that it is in, with the window's start, end and time.
type Windows struct {
	Shape       Shape
	Time        *scalar.Expr
	PartitionBy []*scalar.Expr
	Session     *scalar.Session
}

func (w Windows) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	w.Time, w.PartitionBy = change(w.Time), scalar.Each(w.PartitionBy, change)
	return w
}

func (w Windows) Describe(show func(*scalar.Expr) string) string {
	text := fmt.Sprintf("Windows %s on %s", w.Shape, show(w.Time))
	if len(w.PartitionBy) > 0 {
		text += " for each " + showAll(show, w.PartitionBy)
	}
	return text
}

// BoundType is the type of a window's start and end.
var BoundType = sqltype.Sized(sqltype.Timestamp, 3).WithNotNull(true)

func (w Windows) columns(inputs []*Node) []Column {
	columns := withoutRoles(inputs[0].Columns, isBound)
	for i := range columns {
		columns[i].Shape = nil
	}
	return append(columns,
		Column{Field: sqltype.Field{Name: "window_start", Type: BoundType}, Role: WindowStart, Shape: &w.Shape},
		Column{Field: sqltype.Field{Name: "window_end", Type: BoundType}, Role: WindowEnd, Shape: &w.Shape},
		Column{Field: sqltype.Field{Name: "window_time", Type: sqltype.Sized(w.Time.Type.Kind, 3).WithNotNull(true)}, Role: w.Shape.Clock, Shape: &w.Shape})
}

// ByWindow returns the shape of the windows whose start and end are both among some keys, or nil.
func ByWindow(keys []*scalar.Expr, input []Column) *Shape {
	bounds := map[Role]*Shape{}
	for _, key := range keys {
		column := ColumnOf("", key, input)
		bounds[column.Role] = column.Shape
	}
	if start, end := bounds[WindowStart], bounds[WindowEnd]; start != nil && end != nil && *start == *end {
		return start
	}
	return nil
}

// Aggregate gives the keys and then the calls, which are of the kind scalar.Aggregate, for each group.
type Aggregate struct {
	Keys, Calls []*scalar.Expr
	// What says how the script asks for it.
	What string
	// Forget, unless 0, is how long a key is remembered where no window frees it.
	Forget time.Duration
}

func (a Aggregate) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	a.Keys, a.Calls = scalar.Each(a.Keys, change), scalar.Each(a.Calls, change)
	return a
}

func (a Aggregate) Describe(show func(*scalar.Expr) string) string {
	return fmt.Sprintf("Aggregate %s by %s", showAll(show, a.Calls), showAll(show, a.Keys)) + showForget(a.Forget)
}

func showForget(after time.Duration) string {
	if after == 0 {
		return ""
	}
	return ", forgetting after " + eventtime.FormatDuration(after)
}

func (a Aggregate) columns(inputs []*Node) []Column {
	input := inputs[0].Columns
	windowed := ByWindow(a.Keys, input) != nil
	return withoutRoles(describedColumns(slices.Concat(a.Keys, a.Calls), input), func(c Column) bool { return !windowed || c.Shape == nil })
}

// describedColumns names each column by what it computes.
func describedColumns(values []*scalar.Expr, input []Column) []Column {
	return scalar.Each(values, func(e *scalar.Expr) Column {
		return ColumnOf(e.Show(func(position int) string { return input[position].Name }), e, input)
	})
}
