package physical

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// stream is a logical node as some operators' outputs. Its columns are expressions over their fields, and are
// computed only by whichever operator needs them. So most projections cost nothing. Its slices are never changed.
type stream struct {
	outputs []string
	fields  []int
	columns []column
	// source is set while the stream is all that reads a source which can filter.
	source *Operator
	// zone, unless empty, is the one whose wall clock the rows' event times show.
	zone string
	// windows is set while rows have yet to be given to their windows, which an aggregate can do better.
	windows *pendingWindows
	riders  []rider
}

type column struct {
	// value is nil if nothing will read it.
	value *scalar.Expr
	// offset is nil unless it is a time attribute.
	offset *offset
}

// rider is a field that goes along unseen as far as the first operator that acts on time.
type rider struct {
	// of is the Watermark whose whole row it holds. It is nil for the watermark's value.
	of    *logical.Node
	field int
}

func (p *planner) newField(name string, t sqltype.Type) int {
	p.fields = append(p.fields, sqltype.Field{Name: name, Type: t})
	return len(p.fields) - 1
}

// addField makes a field whose name differs from those of some others. After an edit, held rows' columns are matched
// by name. So a name says what the field holds, whatever else the stream has and whatever the script calls it.
func (p *planner) addField(name string, t sqltype.Type, others []int, reserved ...string) int {
	taken, chosen := append(p.namesOf(others), reserved...), name
	for count := 2; slices.Contains(taken, chosen); count++ {
		chosen = name + "_" + strconv.Itoa(count)
	}
	return p.newField(chosen, t)
}

func (p *planner) name(field int) string         { return p.fields[field].Name }
func (p *planner) namesOf(fields []int) []string { return scalar.Each(fields, p.name) }

func (p *planner) read(at, field int) *scalar.Expr {
	return scalar.NewColumn(at, field, p.fields[field].Type)
}

func (p *planner) columnOf(at, field int) column { return column{value: p.read(at, field)} }

// expression writes one for a job file.
func (p *planner) expression(e *scalar.Expr) *document.Node {
	return e.Setting(func(field int) string { return scalar.JobColumn(p.name(field)) })
}

// nameFor names a field by its value.
func (p *planner) nameFor(e *scalar.Expr) string { return e.Show(p.name) }

func (p *planner) showField(field int) string {
	if name := p.name(field); notInID.MatchString(name) {
		return "`" + name + "`"
	}
	return p.name(field)
}

func (p *planner) show(e *scalar.Expr) string { return e.Show(p.showField) }

func (p *planner) showFields(fields []int) string {
	return strings.Join(scalar.Each(fields, p.showField), ", ")
}

// compute turns an expression over the stream's columns into one over its fields.
func (s stream) compute(e *scalar.Expr) *scalar.Expr {
	return e.Replace(func(part *scalar.Expr) *scalar.Expr {
		switch part.Kind {
		case scalar.Column:
			return s.columns[part.Position].value
		case scalar.Pending:
			i := slices.IndexFunc(s.riders, func(r rider) bool { return r.of == nil })
			if i < 0 {
				syntax.Unsupported(part.At, "CURRENT_WATERMARK after a window, a join or the like", "no row is late there, so use it on the table itself")
			}
			return scalar.NewColumn(part.At, s.riders[i].field, part.Type)
		default:
			return nil
		}
	})
}

// columnsFor returns a column for each of some expressions over the stream's columns.
func (s stream) columnsFor(all ...*scalar.Expr) []column {
	return scalar.Each(all, func(e *scalar.Expr) column {
		if position, plain := logical.Attribute(e); plain {
			return s.columns[position]
		}
		return column{value: s.compute(e)}
	})
}

// with adds those to the stream.
func (s stream) with(all ...*scalar.Expr) stream {
	s.columns = slices.Concat(s.columns, s.columnsFor(all...))
	return s
}

// only drops the values of the columns that neither a node's readers nor some expressions need.
func (s stream) only(read []logical.Column, all ...*scalar.Expr) stream {
	needed := scalar.Columns(all...)
	s.columns = slices.Clone(s.columns)
	for i := range s.columns {
		if (i >= len(read) || read[i].Unread) && !slices.Contains(needed, i) {
			s.columns[i].value = nil
		}
	}
	return s
}

// needs lists the fields that the stream's columns, riders and pending windows read.
func (s stream) needs() []int {
	values := scalar.Each(s.columns, func(c column) *scalar.Expr { return c.value })
	if s.windows != nil {
		values = append(values, s.windows.partition...)
	}
	read := scalar.Columns(values...)
	return slices.DeleteFunc(slices.Clone(s.fields), func(field int) bool {
		_, found := slices.BinarySearch(read, field)
		return !found && !slices.ContainsFunc(s.riders, func(r rider) bool { return r.field == field })
	})
}

// fieldsOf takes columns that are plain fields, and lists each of those once.
func fieldsOf(columns []column) (fields []int) {
	for _, c := range columns {
		if field, _ := c.value.Column(); !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// materialize makes plain fields of the columns from one on, with none of some names. If exact is
// set, the stream then has no field that it does not need, as befits the input of an operator that holds rows.
func (p *planner) materialize(n *logical.Node, s stream, first int, exact bool, reserved ...string) stream {
	isPlain := func(value *scalar.Expr) bool {
		field, plain := value.Column()
		return plain && !slices.Contains(reserved, p.name(field))
	}
	rest := s
	rest.columns = slices.Clone(s.columns)
	for i := first; i < len(s.columns); i++ {
		if value := s.columns[i].value; value != nil && !isPlain(value) {
			rest.columns[i].value = nil
		}
	}
	fields, computed := rest.needs(), map[scalar.Key]int{}
	var values []*scalar.Expr
	for i, c := range s.columns {
		if c.value == nil || rest.columns[i].value != nil {
			continue
		}
		if _, known := computed[c.value.Bare().Key()]; !known {
			fields = append(fields, p.addField(p.nameFor(c.value), c.value.Type, fields, reserved...))
			computed[c.value.Bare().Key()], values = fields[len(fields)-1], append(values, c.value)
		}
		rest.columns[i].value = scalar.NewColumn(c.value.At, computed[c.value.Bare().Key()], c.value.Type)
	}
	if len(s.fields) == 0 && len(fields) == 0 {
		// A source may only count rows, but one that is held needs a field.
		present := scalar.NewBool(n.At, true)
		fields, values = []int{p.newField("present", present.Type)}, []*scalar.Expr{present}
	} else if len(fields) == 0 {
		fields = s.fields[:1]
	}
	clashes := slices.ContainsFunc(p.namesOf(s.fields), func(name string) bool { return slices.Contains(reserved, name) })
	if values == nil && (!exact || len(fields) == len(s.fields) && !clashes) {
		return s
	}
	return p.mapTo(n, rest, fields, values)
}

// settle is materialize for an operator that holds rows.
func (p *planner) settle(n *logical.Node, s stream, reserved ...string) stream {
	return p.materialize(n, p.assigned(s), 0, true, reserved...)
}

// mapTo adds a map whose last fields have these values. The others are the stream's own.
func (p *planner) mapTo(n *logical.Node, s stream, fields []int, values []*scalar.Expr) stream {
	return p.mapEach(n, s, fields, append(scalar.Each(fields[:len(fields)-len(values)], func(field int) *scalar.Expr { return p.read(n.At, field) }), values...))
}

// mapEach adds a map that gives each of some fields a value.
func (p *planner) mapEach(n *logical.Node, s stream, fields []int, values []*scalar.Expr) stream {
	o, s := p.after(n, s, "map")
	set, shown := document.NewMapping(n.At), scalar.Each(fields, p.showField)
	for i, value := range values {
		name := p.name(fields[i])
		if field, plain := value.Column(); plain && p.name(field) == name {
			continue
		}
		if set.Add(name, p.expression(value)); p.nameFor(value) == name {
			shown[i] = p.show(value)
		} else {
			shown[i] = p.show(value) + " AS " + shown[i]
		}
	}
	if set.Entries != nil {
		o.Settings.Add("set", set)
	}
	o.setList("keep", p.namesOf(fields))
	o.Does, s.fields = "selects "+strings.Join(shown, ", "), fields
	return s
}

// conform gives the stream just these fields, and adds no map if it has the same already.
func (p *planner) conform(n *logical.Node, s stream, fields []int, values []*scalar.Expr) stream {
	same := len(fields) == len(s.fields)
	for i := 0; same && i < len(fields); i++ {
		field, plain := values[i].Column()
		same = plain && field == s.fields[i] && p.name(field) == p.name(fields[i])
	}
	if !same {
		return p.mapEach(n, s, fields, values)
	}
	s.fields = fields
	return s
}
