package physical

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// offset is the least and the most by which a time attribute is ahead of its row's event time. SQL may have several
// such columns, as after an interval join, where a row has one event time. So an operator may need its input retimed.
type offset struct {
	least, most time.Duration
	// rough is set if it holds only while a zone's clocks do not change.
	rough bool
}

// windowTime is the offset of a window's last millisecond from its last microsecond.
const windowTime = time.Microsecond - time.Millisecond

// longestClockChange is as far as any zone moves its clocks for the summer.
const longestClockChange = 2 * time.Hour

func widest(offsets []*offset) *offset {
	if slices.Contains(offsets, nil) {
		return nil
	}
	all := *offsets[0]
	for _, o := range offsets[1:] {
		all = offset{min(all.least, o.least), max(all.most, o.most), all.rough || o.rough}
	}
	return &all
}

// retimed returns the columns of rows whose event time has moved back by between least and most.
func retimed(columns []column, by offset) []column {
	return scalar.Each(columns, func(c column) column {
		if o := c.offset; o != nil {
			c.offset = &offset{o.least + by.least, o.most + by.most, o.rough || by.rough}
		}
		return c
	})
}

// untimed is the stream once its event times mean nothing.
func (s stream) untimed() stream {
	s.columns = scalar.Each(s.columns, func(c column) column { return column{value: c.value} })
	s.zone, s.riders = "", nil
	return s
}

func (p *planner) retime(n *logical.Node, s stream, does string) (*Operator, stream) {
	o, s := p.after(n, s, "retime")
	o.Does = "times rows by " + does
	return o, s
}

// inInstants takes a stream back from a zone's wall clock.
func (p *planner) inInstants(n *logical.Node, s stream) stream {
	if s.zone == "" {
		return s
	}
	o, s := p.retime(n, s, "the instants that their times in "+s.zone+" stand for")
	o.Settings.AddText("from_local", s.zone)
	s.zone, s.columns = "", retimed(s.columns, offset{rough: true})
	return s
}

// byArrival times rows by the wall clock.
func (p *planner) byArrival(n *logical.Node, s stream) (*Operator, stream) {
	s = p.assigned(s)
	if slices.Contains(p.namesOf(s.fields), "ingestion") {
		s = p.settle(n, s, "ingestion")
	}
	o, s := p.retime(n, s, "the wall clock")
	o.Settings.AddText("time", "ingestion")
	return o, s.untimed()
}

// inOrderOf returns the stream with event times that differ from a time attribute by a constant, and that.
// The input is the node's whose stream it is.
func (p *planner) inOrderOf(n, input *logical.Node, s stream, attribute *scalar.Expr) (stream, time.Duration) {
	position, _ := logical.Attribute(attribute)
	if logical.RoleOf(attribute, input.Columns) == logical.ProcessingTime {
		o, s := p.byArrival(n, s)
		s.fields = append(slices.Clip(s.fields), p.addField("PROCTIME()", attribute.Type, s.fields))
		o.Settings.AddText("as", p.name(s.fields[len(s.fields)-1]))
		if attribute.Kind == scalar.Column {
			s.columns[position].value, s.columns[position].offset = p.read(n.At, s.fields[len(s.fields)-1]), &offset{}
		}
		return s, 0
	}
	s = p.inInstants(n, p.assigned(s))
	if o := s.offsetOf(input, attribute); o.least == o.most {
		return s, o.least
	}
	return p.timedBy(n, input, s, attribute), 0
}

func (s stream) offsetOf(input *logical.Node, attribute *scalar.Expr) offset {
	position, _ := logical.Attribute(attribute)
	if s.columns[position].offset == nil || input.Columns[position].Role != logical.EventTime {
		syntax.Fail(attribute.At, "%s is no longer a time attribute here, since a join, a window or a step on processing time before this gives rows in no order of it; "+
			"bound that join's event times from both ends, use the window's window_time, or put this step first", input.Columns[position].Name)
	}
	return *s.columns[position].offset
}

// timedBy returns the stream with a time attribute as its event time.
func (p *planner) timedBy(n, input *logical.Node, s stream, attribute *scalar.Expr) stream {
	if logical.RoleOf(attribute, input.Columns) == logical.ProcessingTime {
		s, _ = p.inOrderOf(n, input, s, attribute)
		return s
	}
	s = p.inInstants(n, p.assigned(s))
	own := s.offsetOf(input, attribute)
	if own == (offset{}) {
		return s
	}
	if own.rough {
		own.least -= longestClockChange
	}
	value := s.compute(attribute)
	o, s := p.retime(n, s, p.show(value))
	o.Settings.Add("time", p.expression(value))
	o.setDuration("delay", max(-own.least, 0))
	s.columns = retimed(s.columns, offset{least: -own.most, most: -own.least})
	for i, c := range s.columns {
		if c.offset != nil && c.value != nil && c.value.Key() == value.Key() {
			s.columns[i].offset = &offset{}
		}
	}
	return s
}
