// Package physical chooses the operators that run a logical plan, and writes them as a job file's. It reports with syntax.Fail.
package physical

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Operator is one entry of a job's list.
type Operator struct {
	ID string
	// Aliases are the ids that it would have in the other statements that share it.
	Aliases []string
	// Digest is of the query up to here.
	Digest string
	// Settings has all that a job file would, with the places in the script.
	Settings *document.Node
	// Does is for EXPLAIN. So are Keeps and FreedBy, which are empty if it has no state.
	Does, Keeps, FreedBy string
	// Table is the one that a source reads, or a sink writes.
	Table  string
	inputs []string
}

// Type returns the operator's type.
func (o *Operator) Type() string { return o.Settings.Get("type").Text }

type planner struct {
	operators []*Operator
	taken     map[string]bool
	// fields has every column of every operator. A stream's expressions read them by their positions here.
	fields  []sqltype.Field
	streams map[*logical.Node]stream
	readers map[*logical.Node]int
	// keepsLate has the Watermarks whose late rows the script reads, and late has where those come out.
	keepsLate      map[*logical.Node]bool
	late           map[*logical.Node][]lateOutput
	readsWatermark bool
	// setsAside has the ids of the sources that have an errors output.
	setsAside map[string]bool
}

// Plan returns the operators that lead to some sinks, each after its inputs.
func Plan(sinks []*logical.Node) []*Operator {
	p := &planner{
		taken: map[string]bool{}, streams: map[*logical.Node]stream{}, readers: map[*logical.Node]int{},
		keepsLate: map[*logical.Node]bool{}, late: map[*logical.Node][]lateOutput{}, setsAside: map[string]bool{},
	}
	// Late rows come from all the other operators, and so are planned last.
	var first, last []*logical.Node
	afterLate := map[*logical.Node]bool{}
	for _, n := range logical.Sorted(sinks...) {
		if change := n.Changes(); change != nil {
			syntax.Fail(n.At, "%s gives a result that changes as rows arrive, which is not supported yet; %s", change.What, change.Remedy)
		}
		if _, afterLate[n] = n.Op.(logical.LateRows); afterLate[n] {
			p.keepsLate[n.Inputs[0]] = true
		}
		for _, input := range n.Inputs {
			p.readers[input]++
			afterLate[n] = afterLate[n] || afterLate[input]
		}
		if p.readsWatermark = p.readsWatermark || n.ReadsWatermark(); afterLate[n] {
			last = append(last, n)
		} else {
			first = append(first, n)
		}
	}
	for _, n := range append(first, last...) {
		before := len(p.operators)
		s := p.plan(n)
		ofType := map[string]int{}
		for _, o := range p.operators[before:] {
			o.Digest = n.Digest + strconv.Itoa(ofType[o.Type()])
			ofType[o.Type()]++
		}
		if p.readers[n] > 1 {
			s.source = nil
		}
		for i, column := range n.Columns {
			if column.Unread {
				s.columns = slices.Clone(s.columns)
				s.columns[i].value = nil
			}
		}
		p.streams[n] = s
	}
	return p.operators
}

func (p *planner) plan(n *logical.Node) stream {
	inputs := scalar.Each(n.Inputs, func(input *logical.Node) stream { return p.streams[input] })
	switch op := n.Op.(type) {
	case logical.Scan:
		return p.scan(n, op)
	case logical.Values:
		return p.values(n, op)
	case logical.Watermark:
		return p.watermark(n, op, inputs[0])
	case logical.BadRows:
		return p.badRows(n, inputs[0])
	case logical.LateRows:
		return p.lateRows(n, inputs[0])
	case logical.Project:
		return p.project(n, op, inputs[0])
	case logical.Filter:
		return p.filter(n, inputs[0], inputs[0].compute(op.Condition))
	case logical.Unnest:
		return p.unnest(n, inputs[0], inputs[0].compute(op.Items), op.KeepEmpty)
	case logical.Union:
		return p.union(n, inputs)
	case logical.Windows:
		return p.windows(n, op, inputs[0])
	case logical.Aggregate:
		return p.aggregate(n, op, inputs[0])
	case logical.Over:
		return p.over(n, op, inputs[0])
	case logical.Match:
		return p.match(n, op, inputs[0])
	case logical.Sort:
		return p.sort(n, op, inputs[0])
	case logical.Limit:
		return p.limit(n, op, inputs[0])
	case logical.Join:
		return p.join(n, op, [2]stream(inputs))
	}
	p.sink(n, n.Op.(logical.Sink), inputs[0])
	return stream{}
}

// add starts an operator whose id is the node's name and then a word, usually its type.
func (p *planner) add(n *logical.Node, typ, word string) *Operator {
	ids := scalar.Each(n.Names, func(name string) string { return idOf(name, word) })
	return p.addNamed(document.NewMapping(n.At).AddText("type", typ), ids[0], ids[1:]...)
}

func (p *planner) addNamed(settings *document.Node, id string, aliases ...string) *Operator {
	o := &Operator{ID: p.take(id), Aliases: scalar.Each(aliases, p.take), Settings: document.NewMapping(settings.Offset)}
	o.Settings.AddText("id", o.ID)
	o.Settings.Entries = append(o.Settings.Entries, settings.Entries...)
	p.operators = append(p.operators, o)
	return o
}

// take numbers an id that is in use. Aliases count, so that a statement's ids are the same whether or not it shares.
func (p *planner) take(id string) string {
	free := id
	for count := 2; p.taken[free]; count++ {
		free = id + "-" + strconv.Itoa(count)
	}
	p.taken[free] = true
	return free
}

// after is add for an operator with one input. It returns the stream as if the operator changed nothing.
func (p *planner) after(n *logical.Node, s stream, typ string) (*Operator, stream) {
	o := p.add(n, typ, typ)
	o.reads("input", s)
	s.outputs, s.source = []string{o.ID}, nil
	return o, s
}

func (o *Operator) reads(setting string, s stream) {
	o.Settings.Add(setting, document.NewList(o.Settings.Offset, s.outputs...))
	o.inputs = append(o.inputs, s.outputs...)
}

func (o *Operator) setList(setting string, texts []string) {
	o.Settings.Add(setting, document.NewList(o.Settings.Offset, texts...))
}

func (o *Operator) setDuration(setting string, d time.Duration) {
	if d != 0 {
		o.Settings.AddText(setting, eventtime.FormatDuration(d))
	}
}

var notInID = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// idOf keeps names apart that it has to shorten or to spell otherwise.
func idOf(name, word string) string {
	const longest = 40
	id := notInID.ReplaceAllString(name, "_")
	if plain := strings.NewReplacer(".", "_", " ", "_").Replace(name); id != plain || len(id) > longest {
		id = fmt.Sprintf("%.*s_%06x", longest-7, id, xxh3.HashString(name)>>40)
	}
	return strings.TrimSuffix(id+"-"+word, "-")
}

// Explain lists operators with what each does, what state it keeps and what frees that.
func Explain(operators []*Operator) string {
	var text strings.Builder
	for _, o := range operators {
		fmt.Fprintf(&text, "%s: %s", o.ID, o.Type())
		if o.inputs != nil {
			fmt.Fprintf(&text, " of %s", strings.Join(o.inputs, ", "))
		}
		fmt.Fprintf(&text, "\n  %s\n", o.Does)
		if o.Keeps != "" {
			fmt.Fprintf(&text, "  keeps %s, %s\n", o.Keeps, cmp.Or(o.FreedBy, "for ever"))
		}
	}
	return text.String()
}
