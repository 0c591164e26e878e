package simulation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

// frameRules are an over's settings. A length that is not set is -1.
type frameRules struct {
	rows, reach, forgetAfter int64
	peers, global, byValue   bool
}

// comparePeers is 0 for peers.
func (f frameRules) comparePeers(a, b row) int {
	if f.byValue && a.at == b.at {
		// A null is the highest value, and so comes first.
		return cmp.Compare(b.v, a.v)
	}
	return cmp.Compare(a.at, b.at)
}

// histories returns each key's rows in order, cut wherever it is forgotten.
func (f frameRules) histories(all []row) (histories [][]row) {
	key := func(r row) string {
		if f.global {
			return ""
		}
		return r.k
	}
	for _, rows := range groupBy(all, key) {
		slices.SortFunc(rows, func(a, b row) int { return cmp.Or(f.comparePeers(a, b), byTime(a, b)) })
		first := 0
		for i := 1; i <= len(rows); i++ {
			if i == len(rows) || f.forgetAfter > 0 && rows[i].at-rows[i-1].at >= f.forgetAfter {
				histories, first = append(histories, rows[first:i]), i
			}
		}
	}
	return histories
}

func (f frameRules) frame(rows []row, own int) (frame []row) {
	for i, r := range rows {
		reached := i <= own || (f.peers || f.reach >= 0) && f.comparePeers(r, rows[own]) == 0
		if reached && (f.rows < 0 || int64(own-i) < f.rows) && (f.reach < 0 || rows[own].at-r.at <= f.reach) {
			frame = append(frame, r)
		}
	}
	return frame
}

func (j *randomJob) frameRules() (f frameRules, settings string) {
	f = frameRules{rows: -1, reach: -1, forgetAfter: -1, global: j.oneIn(4), byValue: j.oneIn(3)}
	switch j.random.IntN(4) {
	case 0:
		f.rows = pick[int64](j.random, 1, 2, 5)
		settings = fmt.Sprintf(", rows: %d", f.rows)
	case 1:
		f.reach = j.seconds(0, 3, 20)
		settings = fmt.Sprintf(", range: %v", span(f.reach))
	case 2:
		f.peers, settings = true, ", peers: true"
	}
	if j.oneIn(3) {
		f.forgetAfter = j.seconds(2, 10)
		settings += fmt.Sprintf(", forget_after: %v", span(f.forgetAfter))
	}
	if f.byValue {
		settings += ", then_by: [{column: v, order: desc, nulls: first}]"
	}
	if !f.global {
		settings += ", key: [k]"
	}
	return f, settings
}

func (j *randomJob) over() {
	inputs, lateness := j.someOf(j.timed), j.seconds(0, 0, 3)
	f, settings := j.frameRules()
	settings += fmt.Sprintf(", allowed_lateness: %v, aggregate: {n: count(), total: sum(v), high: max(v), kinds: count_distinct(v), "+
		"oldest: 'first({v: v}).v', before: 'lag(v, 2, -9)', place: rank()}", span(lateness))
	id := j.add("over", j.reads("input", inputs...)+settings, func(id string, a *answer) {
		late, onTime := split(a.union(inputs), behindMarkBy(lateness))
		a.lines[id], a.rows[id+".late"] = nil, late
		for _, rows := range f.histories(onTime) {
			for own, r := range rows {
				frame, before := f.frame(rows, own), int64(-9)
				if own >= 2 {
					before = rows[own-2].v
				}
				total, high := sumAndMax(frame)
				present, _ := split(frame, func(r row) bool { return r.v != null })
				place := 1 + slices.IndexFunc(rows, func(other row) bool { return f.comparePeers(other, r) == 0 })
				a.lines[id] = append(a.lines[id], fmt.Sprintf(`{%s,"n":%d,"total":%s,"high":%s,"kinds":%d,"oldest":%s,"before":%s,"place":%d}`,
					r.fields(), len(frame), number(total), number(high), len(groupBy(present, func(r row) int64 { return r.v })), number(frame[0].v), number(before), place))
				r.v, r.mark = orZero(total)+int64(len(frame)), noMark
				a.rows[id] = append(a.rows[id], r)
			}
		}
		a.count(id, len(onTime)+len(late), len(onTime), map[operator.Counter]int{operator.Late: len(late)})
	})
	j.exposeLate(id + ".late")
	j.expose(id, `v: "(total ?? 0) + n"`)
}
