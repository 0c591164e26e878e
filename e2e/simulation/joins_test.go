package simulation

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/operator"
)

const pairColumns = ", key: {k: k}, select: {k: left.k, ts: right.ts, v: left.v, other: right.v}"

// condition gives a join's where, if it is to have one, and its meaning.
func (j *randomJob) condition() (setting string, holds func(l, r row) bool) {
	if j.oneIn(3) {
		return ", where: left.v < right.v", func(l, r row) bool { return l.v < r.v && r.v != null }
	}
	return "", func(row, row) bool { return true }
}

// addPair notes a result with the pairColumns, and the row that a map makes of it.
func (a *answer) addPair(id string, p pair) {
	r := row{k: p.left.k, ts: p.right.ts, v: p.left.v, at: p.left.at, position: p.left.position, mark: noMark}
	a.lines[id] = append(a.lines[id], "{"+r.fields()+`,"other":`+number(p.right.v)+"}")
	r.v = orZero(p.left.v) + orZero(p.right.v)
	a.rows[id] = append(a.rows[id], r)
}

func countKeyless(rows []row) int {
	keyless, _ := split(rows, func(r row) bool { return r.k == "" })
	return len(keyless)
}

func noTime(_, _ *row) int64 { return 0 }

func (j *randomJob) temporalJoin() {
	left, right, kind := j.someOf(j.timed), j.someOf(j.timed), pick(j.random, "inner", "left")
	lifetime, lateness := j.seconds(0, 0, 2, 10), j.seconds(0, 0, 3)
	settings, where := j.condition()
	if settings += fmt.Sprintf("%s, kind: %s, allowed_lateness: %v", pairColumns, kind, span(lateness)); lifetime > 0 {
		settings += fmt.Sprintf(", forget_after: %v", span(lifetime))
	}
	id := j.add("temporal-join", j.reads("left", left...)+j.reads("right", right...)+settings, func(id string, a *answer) {
		leftLate, lefts := split(a.union(left), behindMarkBy(lateness))
		rightLate, versions := split(a.union(right), behindMarkBy(lateness))
		a.lines[id], a.rows[id+".left_late"], a.rows[id+".right_late"] = nil, leftLate, rightLate
		for _, l := range lefts {
			holding, _ := split(versions, func(r row) bool { return r.k == l.k && r.at <= l.at })
			if len(holding) > 0 {
				holding = []row{slices.MaxFunc(holding, byTime)}
			}
			for _, p := range join(kind, []row{l}, holding, func(l, r row) bool { return (lifetime == 0 || l.at-r.at < lifetime) && where(l, r) }, noTime) {
				a.addPair(id, p)
			}
		}
		a.count(id, len(a.union(left))+len(a.union(right)), len(a.rows[id]),
			map[operator.Counter]int{operator.Late: len(leftLate) + len(rightLate), operator.Filtered: len(lefts) - len(a.rows[id]) + countKeyless(versions)})
	})
	j.exposeLate(id + pick(j.random, ".left_late", ".right_late"))
	j.expose(id, `v: "(v ?? 0) + (other ?? 0)"`)
}

// regularJoin also reads outputs that have no event time. Its own has none, so only a sink reads it.
func (j *randomJob) regularJoin(untimed []string) {
	outputs := slices.Concat(untimed, j.timed)
	left, right := j.someOf(outputs), []string{pick(j.random, outputs...)}
	settings, where := j.condition()
	kind, columns := "inner", pairColumns
	if j.oneIn(3) {
		kind, columns = "semi", ", kind: semi, key: {k: k}, select: {k: left.k, ts: 'cast(nil, \"timestamp\")', v: left.v, other: int(nil)}"
	}
	j.add("join", j.reads("left", left...)+j.reads("right", right...)+settings+columns, func(id string, a *answer) {
		a.lines[id] = nil
		for _, p := range join(kind, a.union(left), a.union(right), where, noTime) {
			a.addPair(id, p)
		}
		both := slices.Concat(a.union(left), a.union(right))
		a.count(id, len(both), len(a.rows[id]), map[operator.Counter]int{operator.Filtered: countKeyless(both)})
	})
}
