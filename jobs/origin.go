package jobs

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/runtime/graph"
)

// originOf takes the node of a step whose inputs are in the graph.
func (c *compiler) originOf(s *step, node *graph.Node, g *graph.Graph) *graph.Origin {
	position := slices.Index(c.steps, s)
	if position >= len(c.script.GetOperators()) {
		return &graph.Origin{}
	}
	planned := c.script.GetOperators()[position]
	origin := &graph.Origin{Does: c.shown(planned.GetDoes()), Keeps: c.shown(planned.GetKeeps()), FreedBy: c.shown(planned.GetFreedBy())}
	for _, name := range planned.GetNames() {
		origin.Names = append(origin.Names, graph.Name{ID: name.GetId(), Digest: string(name.GetDigest())})
	}
	if s.isSource() && len(planned.GetTable()) > 0 {
		origin.Tables = []string{c.shown(planned.GetTable())}
	}
	for _, edge := range node.Inputs {
		origin.Tables = append(origin.Tables, g.Nodes[edge.From].Origin.Tables...)
	}
	slices.Sort(origin.Tables)
	origin.Tables = slices.Compact(origin.Tables)
	return origin
}

// sinkName is what a message calls a sink. A script's user knows it by its table.
func (c *compiler) sinkName(s *step) string {
	if position := slices.Index(c.steps, s); position < len(c.script.GetOperators()) {
		return "the table " + c.shown(c.script.GetOperators()[position].GetTable())
	}
	return strconv.Quote(s.id)
}

// clockShape is the setting in a Shape that says which clock a script's operator goes by.
const clockShape = "the clock"

// addClocks has saved times refused when an edit, as of table.local-time-zone, puts an operator on another clock.
func (c *compiler) addClocks() {
	clocks := map[*step]string{}
	for _, s := range c.planned {
		switch retiming, zone := s.plan.Retiming, s.node.Get("to_local"); {
		case retiming != nil && retiming.WallClock:
			clocks[s] = "processing time"
		case retiming != nil && zone != nil:
			clocks[s] = "that of " + zone.Text
		case len(s.links) > 0 && (retiming == nil || retiming.Convert == nil):
			clocks[s] = clocks[s.links[0].from]
		}
		if clocks[s] != "" && s.plan.NeedsTime {
			shape := map[string]string{clockShape: clocks[s]}
			maps.Copy(shape, s.plan.Shape)
			s.plan.Shape = shape
		}
	}
}
