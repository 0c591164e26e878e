package bind

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// windowFunctions has the parameters of each that follow its table and its time. An OFFSET may be left out.
var windowFunctions = map[string][]string{
	"TUMBLE": {"SIZE", "OFFSET"}, "HOP": {"SLIDE", "SIZE", "OFFSET"}, "CUMULATE": {"STEP", "SIZE", "OFFSET"}, "SESSION": {"GAP"},
}

// windowPart is a function such as TUMBLE_END, which reads a column that Windows adds.
type windowPart struct {
	kind   string
	column int
}

var windowParts = func() map[string]windowPart {
	parts := map[string]windowPart{}
	for _, kind := range []string{"TUMBLE", "HOP", "SESSION"} {
		for suffix, column := range map[string]int{"_START": 0, "_END": 1, "_ROWTIME": 2, "_PROCTIME": 2} {
			parts[kind+suffix] = windowPart{kind, column}
		}
	}
	return parts
}()

// windowArguments puts named arguments in order. One that is left out is nil.
func windowArguments(c *syntax.Call) []syntax.Expr {
	parameters := append([]string{"DATA", "TIMECOL"}, windowFunctions[c.Name]...)
	args := make([]syntax.Expr, max(len(parameters), len(c.Args)))
	for i, arg := range c.Args {
		if c.ArgNames != nil && c.ArgNames[i].Text != "" {
			name := c.ArgNames[i]
			if i = slices.Index(parameters, strings.ToUpper(name.Text)); i < 0 {
				syntax.Fail(name.At, "%s has no parameter %s; %s", c.Name, name.Text, suggest.Remedy(name.Text, parameters))
			}
		}
		args[i] = arg
	}
	for i, arg := range args {
		if i >= len(parameters) || arg == nil && parameters[i] != "OFFSET" {
			syntax.Fail(c.At, "%s has the wrong arguments; write %[1]s(TABLE t, DESCRIPTOR(time), %s), with an INTERVAL for each length",
				c.Name, strings.Replace(strings.ToLower(strings.Join(parameters[2:], ", ")), ", offset", "[, offset]", 1))
		}
	}
	return args
}

func (q *queryBinder) windowFunction(c *syntax.Call) relation {
	args := windowArguments(c)
	var table *syntax.TableArgument
	switch data := args[0].(type) {
	case *syntax.TableArgument:
		table = data
	case *syntax.Subquery:
		table = &syntax.TableArgument{Source: &syntax.Derived{Place: data.Place, Query: data.Query}}
	default:
		syntax.Fail(data.Start(), "%s takes a table first; write TABLE before its name, or a query in brackets", c.Name)
	}
	descriptor, ok := args[1].(*syntax.Call)
	if !ok || descriptor.Name != "DESCRIPTOR" || len(descriptor.Args) != 1 {
		syntax.Fail(args[1].Start(), "%s takes its time as a descriptor; write DESCRIPTOR(column)", c.Name)
	}
	if table.PartitionBy != nil && c.Name != "SESSION" {
		syntax.Fail(table.PartitionBy[0].Start(), "only SESSION takes PARTITION BY; move these to the GROUP BY")
	}
	input := q.from(table.Source)
	b := q.over(input, c.Name)
	w := q.windows(b, c.Name, input.node, descriptor.Args[0], args[2:])
	w.PartitionBy = scalar.Each(table.PartitionBy, b.Bind)
	for _, name := range []string{"window_start", "window_end", "window_time"} {
		if i := slices.Index(input.node.ColumnNames(), name); i >= 0 {
			// As in Flink, the input's column gives way to the new one.
			names := input.node.ColumnNames()
			names[i] += "0"
			input.node = q.project(c.At, input.node, names, input.node.AllColumns())
		}
	}
	n := q.stateful(c.At, "windows", w, input.node)
	if w.Shape.Step > w.Shape.Size {
		q.gappedHops[n.Columns[len(n.Columns)-1].Shape] = args[2].Start()
	}
	return relationOf(n, nil)
}

// refuseGaps is for a grouping. Flink allows gaps elsewhere, and in the older GROUP BY HOP.
func (b *binder) refuseGaps(keys []*scalar.Expr, input *logical.Node) {
	if at, gapped := b.gappedHops[logical.ByWindow(keys, input.Columns)]; gapped {
		syntax.Fail(at, "the slide is longer than the size, so rows between the windows would be in no group; HOP takes the slide first and then the size, so swap the two")
	}
}

// windows takes the lengths in the order of windowFunctions.
func (q *queryBinder) windows(b *scalar.Binder, kind string, input *logical.Node, clock syntax.Expr, lengths []syntax.Expr) logical.Windows {
	w := logical.Windows{Shape: logical.Shape{Kind: kind}, Time: b.Bind(clock), Session: q.session}
	requireTime(w.Time, input, kind)
	if w.Shape.Clock = logical.RoleOf(w.Time, input.Columns); w.Time.Type.Kind == sqltype.TimestampLTZ && q.session.Zone != defaultZone {
		w.Shape.Zone = q.session.Zone
	}
	for i, parameter := range windowFunctions[kind] {
		switch {
		case i >= len(lengths) || lengths[i] == nil:
		case parameter == "OFFSET":
			w.Shape.Offset = length(b.Bind(lengths[i]), "a window's offset")
		case parameter == "SLIDE", parameter == "STEP":
			w.Shape.Step = positiveLength(b.Bind(lengths[i]), "a window's "+strings.ToLower(parameter))
		default:
			w.Shape.Size = positiveLength(b.Bind(lengths[i]), "a window's "+strings.ToLower(parameter))
		}
	}
	if kind == "CUMULATE" && w.Shape.Size%w.Shape.Step != 0 {
		syntax.Fail(lengths[0].Start(), "the step does not divide the size; give the step first, and then a whole number of steps")
	}
	return w
}

func length(e *scalar.Expr, what string) time.Duration {
	const most = 100 * 365 * 24 * time.Hour
	micros, known := e.Int()
	switch {
	case e.Type.Kind == sqltype.MonthInterval:
		syntax.Unsupported(e.At, what+" in months or years", "nor is it in Flink, so give it in days")
	case !known || e.Type.Kind != sqltype.DayInterval && e.Type.Kind != sqltype.Time:
		syntax.Fail(e.At, "%s must be a fixed length of time; write one such as INTERVAL '5' MINUTE", what)
	case max(micros, -micros) > most.Microseconds():
		syntax.Fail(e.At, "%s is over a century; make it shorter", what)
	}
	return time.Duration(micros) * time.Microsecond
}

func positiveLength(e *scalar.Expr, what string) time.Duration {
	d := length(e, what)
	if d <= 0 {
		syntax.Fail(e.At, "%s must be above zero; write a length such as INTERVAL '5' MINUTE", what)
	}
	return d
}

// olderWindow reads the arguments of TUMBLE(time, size) and its like, or of one of its parts.
func (s *selectBinder) olderWindow(c *syntax.Call, kind string) logical.Windows {
	parameters := windowFunctions[kind]
	if given := len(c.Args) - 1; given > len(parameters) || given < len(parameters) && (given < 1 || parameters[given] != "OFFSET") {
		syntax.Fail(c.At, "%s has the wrong arguments; write %[1]s(time, %s)", c.Name, strings.TrimSuffix(strings.ToLower(strings.Join(parameters, ", ")), ", offset"))
	}
	return s.windows(s.over(s.input, c.Name), kind, s.input.node, c.Args[0], c.Args[1:])
}

// addGroupWindow puts a Windows above the input, and returns its columns. No name can reach those.
func (s *selectBinder) addGroupWindow(c *syntax.Call, keys []*scalar.Expr) []*scalar.Expr {
	w := s.olderWindow(c, c.Name)
	if c.Name == "SESSION" {
		w.PartitionBy = slices.Clone(keys)
	}
	s.groupWindow, s.input.node = &w, s.stateful(c.At, "windows", w, s.input.node)
	return s.input.node.AllColumns()[len(s.input.columns):]
}

func (s *selectBinder) windowPart(c *syntax.Call) *scalar.Expr {
	part := windowParts[c.Name]
	if w := s.olderWindow(c, part.kind); s.groupWindow == nil || w.Shape != s.groupWindow.Shape || w.Time.Key() != s.groupWindow.Time.Key() {
		syntax.Fail(c.At, "%s needs its window in the GROUP BY; group by %s(...) with the same arguments", c.Name, part.kind)
	}
	if strings.HasSuffix(c.Name, "_PROCTIME") {
		return s.session.Call(c.At, "PROCTIME")
	}
	return s.input.column(c.At, len(s.input.columns)+part.column)
}
