package jobs

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/keys"
)

var validID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// step is one operator of the file on its way to being a graph.Node.
type step struct {
	node *document.Node
	id   string
	// definition is nil if the type is not known.
	definition *operator.Definition
	settings   operator.Settings
	// parallelism is 0 unless the operator sets its own.
	parallelism int
	links       []*link
	// broken is set if it cannot be planned, through its own fault or an input's.
	broken  bool
	visited bool

	plan     *operator.Plan
	position int
	readers  []*link
}

// link is one name in an input setting.
type link struct {
	node *document.Node
	name string
	// from is nil until the name is resolved.
	from, to      *step
	output, input int
}

func (s *step) single() bool   { return s.plan.Single || s.plan.Console }
func (s *step) isSink() bool   { return len(s.plan.Outputs) == 0 }
func (s *step) isSource() bool { return len(s.definition.Inputs) == 0 }

func (l *link) stream() operator.Stream { return l.from.plan.Outputs[l.output].Stream }

func (l *link) isTable() bool {
	routes := l.to.plan.Routes
	return l.input < len(routes) && routes[l.input].Table
}

func (c *compiler) subject(id string) advice.Subject {
	return advice.Subject{ID: id, InScript: c.script != nil}
}

// report records an operator's problems, and returns whether there were none.
func (c *compiler) report(s *step, problems ...document.Problem) bool {
	c.problems = append(c.problems, about(c.subject(s.id), problems)...)
	s.broken = s.broken || len(problems) > 0
	return len(problems) == 0
}

func (c *compiler) readSteps(list *document.Node) {
	if len(list.Items) > mostOperators {
		c.fail(list.Items[mostOperators], "%s", c.subject("").Say(advice.SplitJob, len(list.Items), mostOperators))
		// One of unknown type keeps the later checks quiet.
		c.steps, c.miswired = []*step{{node: list, broken: true}}, true
		return
	}
	for _, node := range list.Items {
		s := &step{node: node}
		c.steps = append(c.steps, s)
		if !c.expect(node, document.Mapping, "an operator must be a mapping; write {id: NAME, type: TYPE, ...}") {
			s.broken, c.miswired = true, true
			continue
		}
		c.readID(s)
		if c.readType(s); s.definition == nil {
			c.miswired = true
			continue
		}
		c.readParallelism(s)
		s.settings = s.definition.Settings()
		valid := c.report(s, settings.DecodeRest(node, s.settings, slices.Concat([]string{"id", "type", "parallelism"}, s.definition.Inputs)...)...)
		c.readInputs(s, valid)
	}
}

// hasMisspelling reports whether some key of a mapping looks meant as the name.
// That key is reported as unknown, so the name need not be reported as missing.
func hasMisspelling(mapping *document.Node, name string) bool {
	return slices.ContainsFunc(mapping.Entries, func(e document.Entry) bool {
		_, near := suggest.Closest(e.Key.Text, []string{name})
		return near
	})
}

func (c *compiler) readID(s *step) {
	var id string
	switch node := s.node.Get("id"); {
	case node == nil:
		c.report(s, s.node.Errorf("this operator has no id; add one, such as id: totals"))
	case !c.report(s, settings.Decode(node, "id", &id)...):
	case !validID.MatchString(id):
		c.report(s, node.Errorf("%q cannot be an id; use 1 to 64 letters, digits, _ and -", id))
	case c.byID[id] != nil:
		c.report(s, node.Errorf("the id %q is already used on line %d; give each operator its own", id, c.document.Line(c.byID[id].node)))
	default:
		s.id, c.byID[id] = id, s
		return
	}
	c.miswired = true
}

func (c *compiler) readType(s *step) {
	var name string
	node := s.node.Get("type")
	if node == nil {
		c.report(s, s.node.Errorf(`the setting "type" is missing; %s`, suggest.Remedy("", c.registry.Names(operator.OperatorKind))))
		return
	}
	if !c.report(s, settings.Decode(node, "type", &name)...) {
		return
	}
	definition, known := catalog.Operator(c.registry, name)
	if !known {
		c.report(s, node.Errorf("unknown type %q; %s", name, suggest.Remedy(name, c.registry.Names(operator.OperatorKind))))
		return
	}
	s.definition = &definition
}

func (c *compiler) readParallelism(s *step) {
	node := s.node.Get("parallelism")
	if node != nil && c.report(s, settings.Decode(node, "parallelism", &s.parallelism)...) && (s.parallelism < 1 || s.parallelism > keys.Groups) {
		c.report(s, node.Errorf("%w", parallelismError(s.parallelism)))
	}
}

func (c *compiler) readInputs(s *step, validSettings bool) {
	for input, setting := range s.definition.Inputs {
		var names []string
		switch node := s.node.Get(setting); {
		case node == nil && !validSettings && hasMisspelling(s.node, setting):
		case node == nil:
			c.report(s, s.node.Errorf("the setting %q is missing; add it, with the id of the operator to read from", setting))
		case !c.report(s, settings.Decode(node, setting, &names)...):
		case len(names) == 0:
			c.report(s, node.Errorf("%s is an empty list; name at least one operator to read from", setting))
		default:
			for i, name := range names {
				s.links = append(s.links, &link{node: node.Nearest(strconv.Itoa(i)), name: name, to: s, input: input})
			}
			continue
		}
		c.miswired = true
	}
}
