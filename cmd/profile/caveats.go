package profile

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/advice"
)

// caveats lists the reasons why a run could count other late rows than the profile does.
func (r *reading) caveats() []string {
	caveats := []string{}
	note := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if r.sampled {
		note("only a sample was read, and the rest of the input may be more disordered")
	}
	for _, s := range r.sources {
		if slices.ContainsFunc(s.feeds, func(f *feed) bool { return f.later }) {
			note("%s gained partitions meanwhile, and rows of one that starts behind the others can be late at any delay", s.node.ID)
		}
	}
	canFallSilent := slices.ContainsFunc(r.sources, func(s *source) bool { return isLive(s.node) || !s.node.Plan.Source.Stored })
	for s := range r.each {
		id := s.node.ID
		switch {
		case s.timeline != nil && !s.timeline.probed:
			note("%s is your own assigner, so its delays are on top of any that it has itself", id)
		case s.timeline != nil:
			probe := s.timeline.probe
			if probe.Ingestion {
				note("%s uses ingestion time, which is the wall clock of each run and is never out of order", id)
			}
			if probe.Strategy {
				note("%s; the counts hold if it goes by the rows alone, and the waits if it moves with every row", s.Subject().Say(advice.OwnStrategy))
			}
			if probe.Idles && canFallSilent {
				note("%s lets partitions go idle, and rows of one that wakes up behind the others can be late at any delay", id)
			}
			if probe.MaxFuture && s.skipped > 0 {
				note("%s has max_future, so which rows it sets aside depends on when the job runs", id)
			}
		case !s.builtin && s.instance != nil:
			note("%s is your own operator (%s); it was run as one instance, and rows that it finds late itself are not counted", id, s.node.Type)
		case s.rule != nil && s.rule.ByArrival:
			note("%s has late_rule: arrival, which depends on timing; its counts are the most that it could lose", id)
		}
		if s.rule != nil && s.rule.ByKey() && slices.ContainsFunc(s.readers, func(l link) bool { return l.Output > 0 }) {
			note("%s has timezone_from, so with a delay, the counts for what reads its late rows are the most that it could lose", id)
		}
		if s.rule != nil && s.feedsTable {
			note("%s feeds a lookup's table, which was made as if none of its rows were late", id)
		}
	}
	return caveats
}
