package profile

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/watermark"
)

const mostStragglers = 3

// timeline gathers all that is known of the rows of one assigner.
type timeline struct {
	assigner *stage
	// probe is zero for a user's assigner, which keeps whatever delay it has.
	probe  watermark.Probe
	probed bool
	pinned []Span

	clocks []*clock
	byFeed map[batch.Partition]*clock
	lags   *histogram
	// stragglers has the rows furthest behind, the worst first.
	stragglers []Straggler

	losses []*losses
	// unjudged is set if no operator judges its rows. The one entry in losses then counts those behind the watermark.
	unjudged bool
}

func newTimeline(assigner *stage) *timeline {
	t := &timeline{assigner: assigner, byFeed: map[batch.Partition]*clock{}, lags: newHistogram(nil)}
	t.probe, t.probed = watermark.Undelay(assigner.instance)
	t.pinned = sortedSet(slices.Concat(ladder, assigner.options.Delays, []Span{Span(t.probe.Delay)}))
	for _, s := range assigner.reached(assigner) {
		if s.upstream = cmp.Or(s.upstream, t); s.rule != nil {
			t.lossesAt(s)
		}
	}
	if t.unjudged = len(t.losses) == 0; t.unjudged {
		t.losses = []*losses{newLosses(assigner.node.ID, assigner.node.Type, &lateness.Rule{}, t.pinned)}
	}
	return t
}

func (t *timeline) lossesAt(judge *stage) *losses {
	i := slices.IndexFunc(t.losses, func(l *losses) bool { return l.rule == judge.rule })
	if i < 0 {
		i, t.losses = len(t.losses), append(t.losses, newLosses(judge.node.ID, judge.node.Type, judge.rule, t.pinned))
	}
	return t.losses[i]
}

func (t *timeline) open(f *feed) *clock {
	delay := Span(t.probe.Delay)
	if !t.probed {
		delay = forever
	}
	c := newClock(f, delay)
	t.clocks, t.byFeed[f.Partition] = append(t.clocks, c), c
	return c
}

// observe takes rows as the assigner passes them on.
func (t *timeline) observe(rows *batch.Batch) {
	c := t.byFeed[rows.Origin.Partition]
	if c == nil {
		// A user's assigner need not say where its rows came from.
		c = t.open(&feed{Partition: rows.Origin.Partition})
	}
	var when batch.Column
	if t.probe.When != nil {
		// The assigner has set aside the rows for which it fails.
		when, _ = t.probe.When.Eval(rows)
	}
	for row, at := range rows.Times {
		beats := t.probe.When == nil || !when.IsNull(row) && when.Ints[row] != 0
		if lag := c.take(reach{at, rows.Line(row), beats}); lag > 0 {
			t.lags.add(lag)
			t.rank(Straggler{Partition: c.Name, Line: rows.Line(row), Time: Time(at), Lag: lag})
		}
	}
	if t.unjudged {
		t.losses[0].count(rows, nil)
	}
}

func (t *timeline) rank(s Straggler) {
	if len(t.stragglers) == mostStragglers && s.Lag < t.stragglers[mostStragglers-1].Lag {
		return
	}
	t.stragglers = append(t.stragglers, s)
	slices.SortFunc(t.stragglers, func(a, b Straggler) int {
		return cmp.Or(cmp.Compare(b.Lag, a.Lag), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Line, b.Line))
	})
	t.stragglers = t.stragglers[:min(len(t.stragglers), mostStragglers)]
}

func sortedSet(spans []Span) []Span {
	slices.Sort(spans)
	return slices.Compact(spans)
}
