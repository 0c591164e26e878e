package jobs

import (
	"path/filepath"
	"slices"

	"github.com/tidemark/tidemark/jobs/document"
)

func (c *compiler) checkHasSource(list *document.Node) bool {
	if slices.ContainsFunc(c.steps, func(s *step) bool { return s.definition == nil || s.isSource() }) {
		return true
	}
	c.fail(list, "the job has no source; add an operator that reads rows, such as a file-source")
	return false
}

// checkGraph makes the checks that involve more than an operator and its inputs.
func (c *compiler) checkGraph(list *document.Node) {
	sound := slices.DeleteFunc(slices.Clone(c.steps), func(s *step) bool { return s.broken })
	c.checkDestinations(sound)
	c.checkConsole(sound)
	c.checkInstances(sound)
	c.checkCheckpointPath()
	for _, s := range sound {
		for _, l := range s.links {
			if l.isTable() {
				c.checkTableSources(l)
			}
		}
	}
	if c.miswired {
		return
	}
	if len(sound) == len(c.steps) && !slices.ContainsFunc(sound, (*step).isSink) {
		c.fail(list, "the job has no sink, so its results would go nowhere; add one, such as {id: results, type: stdout-sink, input: %s}", c.planned[len(c.planned)-1].id)
		return
	}
	for _, s := range sound {
		if !s.isSink() && len(s.readers) == 0 {
			c.report(s, s.node.Errorf("nothing reads its rows; name it as another operator's input, or remove it"))
		}
	}
}

func (c *compiler) checkDestinations(steps []*step) {
	var earlier []*step
	for _, s := range steps {
		if s.plan.Destination == nil || s.plan.Destination.Folder == "" {
			continue
		}
		for _, other := range earlier {
			if own, others := s.plan.Destination.Folder, other.plan.Destination.Folder; within(own, others) || within(others, own) {
				c.report(s, s.node.Nearest("path").Errorf("its files would mix with those that %s writes to %s; give each sink a folder of its own, outside the others", c.sinkName(other), others))
				break
			}
		}
		earlier = append(earlier, s)
	}
}

// within reports whether path is folder or lies under it.
func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (c *compiler) checkConsole(steps []*step) {
	var first *step
	for _, s := range steps {
		switch {
		case !s.isSource() || !s.plan.Console:
		case first == nil:
			first = s
		default:
			c.report(s, s.node.Errorf("%q already reads standard input, and each line can be read only once; use it as the input of several operators instead", first.id))
		}
	}
}

// checkTableSources refuses a table whose source could be held up by a reader
// that is itself waiting for the table: directly, or by keeping the source in
// step with a partition that waits. Filters, maps and sinks hold up nothing,
// since the source sends its barriers only after its last row.
func (c *compiler) checkTableSources(table *link) {
	feeders := reach(table.from, func(s *step) []*link { return s.links }, func(l *link) *step { return l.from })
	for _, source := range feeders {
		if !source.isSource() {
			continue
		}
		for _, s := range reach(source, func(s *step) []*link { return s.readers }, func(l *link) *step { return l.to }) {
			mayWait := slices.ContainsFunc(s.links, (*link).isTable) || s.plan.NeedsTime || s.plan.Assigner != nil
			if mayWait && !slices.Contains(feeders, s) {
				c.report(table.to, table.node.Errorf("%q feeds both this table and the rows of %q, which could deadlock while the table is read; add a second source for the table alone", source.id, s.id))
				return
			}
		}
	}
}

// reach lists start and the planned operators that links other than tables lead to from it.
func reach(start *step, links func(*step) []*link, far func(*link) *step) []*step {
	found, seen := []*step{start}, map[*step]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, l := range links(found[i]) {
			if next := far(l); l.to.plan != nil && !l.isTable() && !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found
}
