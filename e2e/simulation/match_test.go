package simulation

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

// runRules describe the pattern A B* C, where B stays at or above A less a margin, and C is any other row.
type runRules struct {
	margin, within int64
	overlap        bool
}

// search gives each match and each timeout as a row with the first ts and the number of rows.
func (m runRules) search(rows []row) (matches, timeouts []row) {
	for _, rows := range groupBy(rows, func(r row) string { return r.k }) {
		slices.SortFunc(rows, byTime)
		decided := noMark
		for start := 0; start < len(rows); start++ {
			first, end := rows[start], start+1
			inTime := func() bool { return end < len(rows) && (m.within == 0 || rows[end].at < first.at+m.within) }
			for inTime() && orZero(rows[end].v) >= orZero(first.v)-m.margin {
				end++
			}
			result := row{k: first.k, ts: first.ts, v: int64(end - start), mark: noMark}
			if !inTime() && m.within == 0 {
				break
			}
			if inTime() {
				decided = max(decided, rows[end].at)
				result.at, result.v = decided, result.v+1
				if matches = append(matches, result); !m.overlap {
					start = end
				}
			} else {
				decided = first.at + m.within
				result.at = decided
				timeouts = append(timeouts, result)
			}
		}
	}
	return matches, timeouts
}

func (j *randomJob) match() {
	inputs, lateness := j.someOf(j.timed), j.seconds(0, 0, 3)
	rules := runRules{margin: pick[int64](j.random, 0, 3, 6), within: j.seconds(0, 3, 20), overlap: j.oneIn(2)}
	settings := j.reads("input", inputs...) + fmt.Sprintf(
		", key: [k], pattern: A B* C, define: {B: '(v ?? 0) >= (A.v ?? 0) - %d'}, measures: {ts: A.ts, v: count()}, allowed_lateness: %v", rules.margin, span(lateness))
	if rules.overlap {
		settings += ", after_match: to next row"
	}
	if rules.within > 0 {
		settings += fmt.Sprintf(", within: %v", span(rules.within))
	}
	id := j.add("match", settings, func(id string, a *answer) {
		late, rows := split(a.union(inputs), behindMarkBy(lateness))
		a.rows[id], a.rows[id+".timed_out"] = rules.search(rows)
		a.rows[id+".late"] = late
		a.count(id, len(rows)+len(late), len(a.rows[id]), map[operator.Counter]int{operator.Late: len(late)})
	})
	if j.exposeLate(id + ".late"); rules.within > 0 {
		j.exposeLate(id + ".timed_out")
	}
	j.timed = append(j.timed, id)
}
