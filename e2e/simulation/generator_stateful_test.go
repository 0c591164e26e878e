package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// An operator whose output is not of rowSchema is modelled together with the map
// that follows it: answer.lines holds its own rows, and answer.rows the map's.

// expose checks an operator's results, and may let later operators read them through a map.
func (j *randomJob) expose(id, set string) (mapped string) {
	if j.oneIn(3) {
		return ""
	}
	if j.oneIn(2) {
		j.sink(id)
	}
	mapped = j.reshape(id, set, unchanged)
	j.timed = append(j.timed, mapped)
	return mapped
}

func (j *randomJob) exposeLate(output string) {
	if j.oneIn(2) {
		j.sink(output)
	}
	if j.oneIn(3) {
		j.timed = append(j.timed, output)
	}
}

// shortDay is the start of a day on which the clocks go forward.
var shortDay = func() time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		panic(err)
	}
	return time.Date(2026, time.March, 29, 0, 0, 0, 0, zone)
}()

func (j *randomJob) shape() (windowRules, string) {
	if j.oneIn(4) {
		gap := j.seconds(1, 3, 6)
		return windowRules{gap: gap}, fmt.Sprintf(", session: %v", span(gap))
	}
	if j.start == (shortDay.Unix()-20)*second && j.oneIn(3) {
		return windowRules{zone: shortDay.Location()}, fmt.Sprintf(", tumbling: {size: 1d, timezone: %v}", shortDay.Location())
	}
	w := windowRules{size: j.seconds(2, 4, 6, 12), offset: j.seconds(0, 0, 1, -3)}
	w.slide = w.size
	settings := fmt.Sprintf("size: %v, offset: %v", span(w.size), span(w.offset))
	switch j.random.IntN(4) {
	case 0:
		w.slide = j.seconds(1, 2, 3, 5)
		return w, fmt.Sprintf(", sliding: {%s, slide: %v}", settings, span(w.slide))
	case 1:
		w.step = pick(j.random, 2*second, w.size/2)
		return w, fmt.Sprintf(", cumulating: {%s, step: %v}", settings, span(w.step))
	}
	return w, ", tumbling: {" + settings + "}"
}

func (j *randomJob) window() {
	inputs := j.someOf(j.timed)
	w, settings := j.shape()
	set := `ts: window_start, v: "(total ?? 0) + n"`
	if w.global = j.oneIn(5); w.global {
		set += `, k: '"all"'`
	} else {
		settings += ", key: [k]"
	}
	if j.oneIn(5) {
		w.lateness = j.seconds(1, 4, 10)
		settings += fmt.Sprintf(", allowed_lateness: %v", span(w.lateness))
	}
	revised := w.lateness > 0
	if j.oneIn(12) {
		revised, settings = true, settings+", early: 1ms"
	}
	aggregates, ordered := "n: count(), total: sum(v), high: max(v)", j.oneIn(3)
	if ordered {
		aggregates += ", open: first(v), close: last(v), all: collect(v)"
	}
	distinct := j.oneIn(3)
	if distinct {
		aggregates += ", kinds: count_distinct(v)"
	}
	settings += ", aggregate: {" + aggregates + "}"
	id := j.add("window", j.reads("input", inputs...)+settings, func(id string, a *answer) {
		rows := a.union(inputs)
		filled, late, unassigned := w.fill(rows)
		a.lines[id], a.revised[id], a.rows[id+".late"] = nil, revised, late
		for b, rows := range filled {
			total, high := sumAndMax(rows)
			result, key := row{k: b.k, ts: b.start, v: orZero(total) + int64(len(rows)), at: b.end - 1, mark: noMark}, `"k":`+text(b.k)+","
			if w.global {
				result.k, key = "all", ""
			}
			a.rows[id] = append(a.rows[id], result)
			var more string
			if ordered {
				list, first, last := inOrder(rows)
				more = fmt.Sprintf(`,"open":%s,"close":%s,"all":%s`, number(first), number(last), list)
			}
			if distinct {
				present, _ := split(rows, func(r row) bool { return r.v != null })
				more += fmt.Sprintf(`,"kinds":%d`, len(groupBy(present, func(r row) int64 { return r.v })))
			}
			a.lines[id] = append(a.lines[id], fmt.Sprintf(`{%s"window_start":%s,"window_end":%s,"n":%d,"total":%s,"high":%s%s}`,
				key, timestamp(b.start), timestamp(b.end), len(rows), number(total), number(high), more))
		}
		a.count(id, len(rows), len(filled), map[operator.Counter]int{operator.Late: len(late), operator.Unassigned: unassigned})
	})
	j.exposeLate(id + ".late")
	if revised {
		return
	}
	if mapped := j.expose(id, set); mapped != "" && w.gap == 0 {
		j.windowed = append(j.windowed, mapped)
	}
}

// joined is what the model makes of a join's inputs.
type joined struct {
	pairs                []pair
	leftLate, rightLate  []row
	unassigned, filtered int
}

func (j *randomJob) join(operatorType, settings string, model func(kind string, left, right []row, where func(l, r row) bool) joined) {
	left, right, kind := j.someOf(j.timed), j.someOf(j.timed), pick(j.random, "inner", "left", "right", "full", "semi", "anti")
	selected, set := "k: left.k, ts: right.ts, v: left.v, other: right.v", `v: "(v ?? 0) + (other ?? 0)"`
	if leftOnly(kind) {
		selected, set = "k: left.k, ts: left.ts, v: left.v", `v: "v ?? 0"`
	}
	settings += fmt.Sprintf(", key: {k: k}, kind: %s, select: {%s}", kind, selected)
	condition, where := j.condition()
	id := j.add(operatorType, j.reads("left", left...)+j.reads("right", right...)+settings+condition, func(id string, a *answer) {
		result := model(kind, a.union(left), a.union(right), where)
		a.lines[id], a.rows[id+".left_late"], a.rows[id+".right_late"] = nil, result.leftLate, result.rightLate
		for _, p := range result.pairs {
			r, other := row{k: p.left.k, ts: p.right.ts, v: p.left.v, at: p.at, mark: noMark}, `,"other":`+number(p.right.v)
			if leftOnly(kind) {
				r.ts, other = p.left.ts, ""
			}
			if p.window != nil {
				other += `,"window_start":` + timestamp(p.window.start) + `,"window_end":` + timestamp(p.window.end)
			}
			a.lines[id] = append(a.lines[id], "{"+r.fields()+other+"}")
			r.v = orZero(p.left.v) + orZero(p.right.v)
			a.rows[id] = append(a.rows[id], r)
		}
		a.count(id, len(a.union(left))+len(a.union(right)), len(result.pairs),
			map[operator.Counter]int{operator.Late: len(result.leftLate) + len(result.rightLate), operator.Unassigned: result.unassigned, operator.Filtered: result.filtered})
	})
	j.exposeLate(id + pick(j.random, ".left_late", ".right_late"))
	// A join of a join would have too many rows.
	if len(j.lines) > 6 || j.oneIn(2) {
		return
	}
	j.expose(id, set)
}

func (j *randomJob) windowJoin() {
	w, settings := j.shape()
	j.join("window-join", settings, func(kind string, left, right []row, where func(l, r row) bool) (result joined) {
		both := slices.Concat(left, right)
		for i := range both {
			both[i].isLeft = i < len(left)
		}
		isLeft := func(r row) bool { return r.isLeft }
		useless, _ := split(both, func(r row) bool { return r.k == "" && !keepsUnmatched(kind, r.isLeft) })
		_, uselessLate, uselessUnassigned := w.fill(useless)
		result.filtered = len(useless) - len(uselessLate) - uselessUnassigned
		// A row that can be in no result extends no session.
		both = slices.DeleteFunc(both, func(r row) bool {
			return w.gap > 0 && r.k == "" && !behindMarkBy(0)(r) && !keepsUnmatched(kind, r.isLeft)
		})
		filled, late, unassigned := w.fill(both)
		result.leftLate, result.rightLate = split(late, isLeft)
		result.unassigned = unassigned
		for b, rows := range filled {
			lefts, rights := split(rows, isLeft)
			for _, p := range join(kind, lefts, rights, where, func(*row, *row) int64 { return b.end - 1 }) {
				p.window = &b
				result.pairs = append(result.pairs, p)
			}
		}
		return result
	})
}

func (j *randomJob) intervalJoin() {
	lower := j.seconds(-5, -2, 0, 1)
	upper, lateness := lower+j.seconds(0, 2, 5), j.seconds(0, 0, 3)
	settings := fmt.Sprintf(", between: [%v, %v], allowed_lateness: %v", span(lower), span(upper), span(lateness))
	j.join("interval-join", settings, func(kind string, left, right []row, where func(l, r row) bool) (result joined) {
		result.leftLate, left = split(left, behindMarkBy(lateness))
		result.rightLate, right = split(right, behindMarkBy(lateness))
		for i, r := range slices.Concat(left, right) {
			if r.k == "" && !keepsUnmatched(kind, i < len(left)) {
				result.filtered++
			}
		}
		result.pairs = join(kind, left, right, func(l, r row) bool { return r.at-l.at >= lower && r.at-l.at <= upper && where(l, r) }, func(l, r *row) int64 {
			switch {
			case kind == "semi":
				return l.at
			case r == nil:
				return l.at + upper
			case l == nil:
				return r.at - lower
			}
			return max(l.at, r.at)
		})
		return result
	})
}

func (j *randomJob) dedupe() {
	inputs, within, lateness := j.someOf(j.timed), j.seconds(1, 3, 20), j.seconds(0, 0, 3)
	settings := j.reads("input", inputs...) + fmt.Sprintf(", key: [k], within: %v, allowed_lateness: %v", span(within), span(lateness))
	id := j.add("dedupe", settings, func(id string, a *answer) {
		late, rows := split(a.union(inputs), behindMarkBy(lateness))
		a.rows[id], a.rows[id+".late"] = dedupe(rows, within), late
		a.count(id, len(rows)+len(late), len(a.rows[id]), map[operator.Counter]int{operator.Late: len(late), operator.Duplicate: len(rows) - len(a.rows[id])})
	})
	j.exposeLate(id + ".late")
	j.timed = append(j.timed, id)
}

func (j *randomJob) topN() {
	for len(j.windowed) == 0 && len(j.lines) < 10 {
		j.window()
	}
	if len(j.windowed) == 0 {
		return
	}
	input := pick(j.random, j.windowed...)
	rules := topRules{n: pick(j.random, 1, 2, 3), keyed: j.oneIn(3), ascending: j.oneIn(2), keepTies: j.oneIn(3)}
	settings := j.reads("input", input) + fmt.Sprintf(", by: v, n: %d", rules.n)
	if rules.keyed {
		settings += ", key: [k]"
	}
	if rules.ascending {
		settings += ", order: asc"
	}
	if rules.keepTies {
		settings += ", ties: keep"
	}
	id := j.add("top-n", settings, func(id string, a *answer) {
		a.lines[id] = nil
		for _, r := range rules.rank(a.rows[input]) {
			a.lines[id] = append(a.lines[id], fmt.Sprintf(`{%s,"rank":%d}`, r.fields(), r.rank))
			r.v += int64(r.rank)
			a.rows[id] = append(a.rows[id], r.row)
		}
		a.count(id, len(a.rows[input]), len(a.rows[id]), map[operator.Counter]int{operator.Filtered: len(a.rows[input]) - len(a.rows[id])})
	})
	j.expose(id, "v: v + rank")
}

func (j *randomJob) lookup(input string) string {
	bonuses := map[string]int64{"a": 1, "c": 2, "d": 3}
	table := j.source(&script{partitions: []*partition{
		{name: "p0", rows: []row{{k: "a", v: bonuses["a"]}, {k: "c", v: bonuses["c"]}}},
		{name: "p1", rows: []row{{k: "d", v: bonuses["d"]}}},
	}})
	if j.tables = append(j.tables, table); j.oneIn(3) {
		j.sink(table)
	}
	kind := pick(j.random, "left", "inner")
	settings := j.reads("input", input) + j.reads("table", table) + ", key: {k: k}, select: {bonus: table.v}, kind: " + kind
	id := j.add("lookup", settings, func(id string, a *answer) {
		a.rows[id], _ = split(a.rows[input], func(r row) bool { return kind == "left" || bonuses[r.k] != 0 })
		a.count(id, len(a.rows[input]), len(a.rows[id]), map[operator.Counter]int{operator.Filtered: len(a.rows[input]) - len(a.rows[id])})
	})
	return j.reshape(id, `v: "bonus ?? v"`, func(r row) row {
		if bonus, found := bonuses[r.k]; found {
			r.v = bonus
		}
		return r
	})
}
