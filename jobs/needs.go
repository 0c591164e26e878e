package jobs

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// checkNeeds holds a planned operator's inputs and parallelism to what its plan asks.
func (c *compiler) checkNeeds(s *step) {
	if s.single() && s.parallelism > 1 {
		c.report(s, s.node.Nearest("parallelism").Errorf("with these settings a %s runs as one instance, not %d; remove its parallelism", s.definition.Type, s.parallelism))
	}
	for _, l := range s.links {
		switch stream := l.stream(); {
		case l.isTable():
			if !stream.Bounded {
				c.report(s, l.node.Errorf("a table is read in full first, but %q never ends; use a source that ends, such as files without follow", l.name))
			}
		case stream.Revised && !s.plan.AcceptsRevisions:
			c.report(s, l.node.Errorf("%q revises its results, and a %s would count each revision as a new row; send them only to maps and sinks, or remove allowed_lateness and early upstream", l.name, s.definition.Type))
		case s.plan.NeedsTime && !stream.Timed && !stream.Partitioned:
			c.report(s, l.node.Errorf("a %s needs event time, but %q has none, and its rows no longer come by partition; put a watermark just after each source, and in place of a plain join use one on event time, such as an interval-join",
				s.definition.Type, l.name))
		case s.plan.NeedsTime && !stream.Timed:
			c.report(s, l.node.Errorf("a %s needs event time, but %q has no watermark upstream; add {id: timed, type: watermark, input: %s, time: %s} and read from that",
				s.definition.Type, l.name, l.name, likelyTime(stream.Schema)))
		case s.plan.Assigner != nil && !stream.Partitioned:
			c.report(s, l.node.Errorf("watermarks are made for each source partition, but the rows of %q no longer come by partition; move this operator up, to just after the source or its filters and maps", l.name))
		}
	}
	if s.plan.Assigner != nil && !s.broken {
		c.checkOnePath(s)
	}
}

func likelyTime(schema batch.Schema) string {
	if i := slices.IndexFunc(schema, func(f batch.Field) bool { return f.Type == batch.Timestamp }); i >= 0 {
		return schema[i].Name
	}
	return "COLUMN"
}

// checkOnePath refuses an assigner that a partition would reach by two paths,
// which is so just when some operator upstream is met twice.
func (c *compiler) checkOnePath(assigner *step) {
	met := map[*step]bool{}
	var fork func(s *step) *step
	fork = func(s *step) *step {
		if met[s] {
			return s
		}
		met[s] = true
		for _, l := range s.links {
			if l.isTable() {
				continue
			}
			if found := fork(l.from); found != nil {
				return found
			}
		}
		return nil
	}
	for _, l := range assigner.links {
		if found := fork(l.from); found != nil {
			c.report(assigner, l.node.Errorf("the rows of %q arrive by two paths, so their order would depend on timing; assign watermarks before the paths part", found.id))
			return
		}
	}
}
