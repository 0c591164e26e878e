package profile

import "slices"

// ladder has the round delays from which candidates are chosen.
var ladder = []Span{
	1 * millisecond, 2 * millisecond, 5 * millisecond, 10 * millisecond, 20 * millisecond, 50 * millisecond,
	100 * millisecond, 200 * millisecond, 500 * millisecond, second, 2 * second, 3 * second, 5 * second,
	10 * second, 20 * second, 30 * second, minute, 2 * minute, 5 * minute, 10 * minute, 30 * minute,
	hour, 2 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day, 30 * day, 90 * day, 365 * day,
}

const mostRungs = 8

// weighDelays fills in the recommendations and the candidates.
func (t *timeline) weighDelays(w *Watermark) {
	// A delay drawn from one histogram must be a bound of them all.
	coarse := slices.ContainsFunc(t.losses, func(l *losses) bool { return l.some.coarse || l.all.coarse })
	options, best := t.assigner.options, &w.Recommended
	w.Judges = []Judge{}
	for _, l := range t.losses {
		if coarse {
			l.some.coarsen()
			l.all.coarsen()
		}
		if l.rows > 0 {
			best.Keep = max(best.Keep, l.some.leaving(options.Keep.spare(l.rows)))
		}
		best.NoLate, best.Lossless = max(best.NoLate, l.some.leaving(0)), max(best.Lossless, l.all.leaving(0))
		if !t.unjudged {
			w.Judges = append(w.Judges, Judge{l.id, l.kind})
		}
	}
	for _, delay := range sortedSet(slices.Concat(t.rungs(w), options.Delays, []Span{0, w.Delay, best.Keep, best.NoLate, best.Lossless})) {
		w.Candidates = append(w.Candidates, t.candidate(delay, w.Step))
	}
}

// rungs picks a few round delays, each of which loses clearly less than the one before.
func (t *timeline) rungs(w *Watermark) []Span {
	var rungs []Span
	before := t.candidate(0, 0)
	for _, delay := range ladder {
		if delay >= w.Recommended.Lossless {
			break
		}
		if c := t.candidate(delay, 0); 20*(c.Late+c.Partial) < 19*(before.Late+before.Partial) {
			rungs, before = append(rungs, delay), c
		}
	}
	if len(rungs) <= mostRungs {
		return rungs
	}
	spread := make([]Span, mostRungs)
	for i := range spread {
		spread[i] = rungs[(i+1)*len(rungs)/mostRungs-1]
	}
	return spread
}

func (t *timeline) candidate(delay, step Span) Candidate {
	c := Candidate{Delay: delay, Kept: 1, LateIn: map[string]int64{}}
	for _, l := range t.losses {
		late := l.some.above(delay)
		c.Late, c.Partial, c.Wait = c.Late+late, c.Partial+l.all.above(delay)-late, max(c.Wait, delay+step+Span(l.rule.Hold))
		if l.rows > 0 {
			c.Kept = min(c.Kept, float64(max(l.rows-late, 0))/float64(l.rows))
		}
		if !t.unjudged {
			c.LateIn[l.id] = late
		}
	}
	return c
}
