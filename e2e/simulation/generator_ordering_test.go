package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// reorder adds an operator that changes rows' times, or one that orders rows by more than their time.
func (j *randomJob) reorder() {
	pick(j.random, j.retime, j.changeZone, j.rankWindowRows, j.rankWindowRows, j.sortOrFirst)()
}

func (j *randomJob) addRetime(inputs []string, settings string, timeOf func(row) int64, markOf func(int64) int64) {
	j.timed = append(j.timed, j.add("retime", j.reads("input", inputs...)+settings, func(id string, a *answer) {
		for _, r := range a.union(inputs) {
			if r.at = timeOf(r); r.mark != noMark {
				r.mark = markOf(r.mark)
			}
			a.rows[id] = append(a.rows[id], r)
		}
		a.count(id, len(a.rows[id]), len(a.rows[id]), nil)
	}))
	// Only a later operator can tell what the times are.
	pick(j.random, j.window, j.dedupe)()
}

// retime reads the first timed output, whose times are still its ts.
func (j *randomJob) retime() {
	delay := j.seconds(2, 5)
	settings := fmt.Sprintf(`, time: 'v == nil ? nil : v > 4 ? ts - duration("2s") : ts + duration("3s")', on_null: keep, delay: %v`, span(delay))
	j.addRetime(j.timed[:1], settings, func(r row) int64 {
		switch {
		case r.v == null:
			return r.at
		case r.v > 4:
			return r.ts - 2*second
		}
		return r.ts + 3*second
	}, func(mark int64) int64 { return mark - delay })
}

// changeZone relies on shortDay's being the only change of the clocks near any input.
func (j *randomJob) changeZone() {
	hour, jump := time.Hour.Microseconds(), shortDay.Add(2*time.Hour).UnixMicro()
	setting, convert := "to_local", func(at int64) int64 {
		if at < jump {
			return at + hour
		}
		return at + 2*hour
	}
	if j.oneIn(2) {
		setting, convert = "from_local", func(at int64) int64 { return max(min(at-hour, jump-1), at-2*hour) }
	}
	j.addRetime(j.someOf(j.timed), fmt.Sprintf(", %s: %v", setting, shortDay.Location()), func(r row) int64 { return convert(r.at) }, convert)
}

func (j *randomJob) windowRows() string {
	inputs := j.someOf(j.timed)
	w, settings := j.shape()
	for w.gap > 0 {
		w, settings = j.shape()
	}
	id := j.add("window-rows", j.reads("input", inputs...)+settings, func(id string, a *answer) {
		rows, unassigned := a.union(inputs), 0
		a.lines[id] = nil
		for _, r := range rows {
			buckets := w.bucketsOf(r)
			if len(buckets) == 0 {
				unassigned++
			}
			for _, b := range buckets {
				r.at = b.end - 1
				a.rows[id] = append(a.rows[id], r)
				a.lines[id] = append(a.lines[id], fmt.Sprintf(`{%s,"window_start":%s,"window_end":%s}`, r.fields(), timestamp(b.start), timestamp(b.end)))
			}
		}
		a.count(id, len(rows), len(a.rows[id]), map[operator.Counter]int{operator.Unassigned: unassigned})
	})
	if j.oneIn(3) {
		j.sink(id)
	}
	return j.reshape(id, "v: v", unchanged)
}

func byPosition(a, b row) int {
	return cmp.Or(cmp.Compare(a.position.partition, b.position.partition), cmp.Compare(a.position.row, b.position.row))
}

// byHighestValue has nulls first.
func byHighestValue(a, b row) int { return cmp.Compare(b.v, a.v) }

const highestValue = "{column: v, order: desc, nulls: first}"

func (j *randomJob) rankWindowRows() {
	input, n, ties := j.windowRows(), pick(j.random, 1, 1, 2), pick(j.random, "break", "first", "last", "keep", "dense")
	by, score := highestValue, byHighestValue
	if j.oneIn(2) {
		by, score = by+", ts", func(a, b row) int { return cmp.Or(byHighestValue(a, b), cmp.Compare(a.ts, b.ts)) }
	}
	direction := map[string]int{"first": 1, "last": -1}[ties]
	settings := j.reads("input", input) + fmt.Sprintf(", key: [k], n: %d, by: [%s], order: asc, ties: %s, as: place", n, by, ties)
	id := j.add("top-n", settings, func(id string, a *answer) {
		late, rows := split(a.rows[input], behindMarkBy(0))
		a.lines[id], a.rows[id+".late"] = nil, late
		for _, rivals := range groupBy(rows, func(r row) bucket { return bucket{k: r.k, end: r.at} }) {
			slices.SortFunc(rivals, func(a, b row) int { return cmp.Or(score(a, b), direction*byPosition(a, b), byValue(a, b)) })
			for i, r := range rivals {
				ahead := rivals[:i]
				if ties == "keep" || ties == "dense" {
					ahead, _ = split(ahead, func(other row) bool { return score(other, r) < 0 })
				}
				switch ties {
				case "dense":
					ahead = slices.CompactFunc(ahead, func(a, b row) bool { return score(a, b) == 0 })
				case "break":
					r.position = position{}
				}
				if r.mark = noMark; len(ahead) < n {
					a.rows[id], a.lines[id] = append(a.rows[id], r), append(a.lines[id], fmt.Sprintf(`{%s,"place":%d}`, r.fields(), len(ahead)+1))
				}
			}
		}
		a.count(id, len(a.rows[input]), len(a.rows[id]), map[operator.Counter]int{operator.Late: len(late), operator.Filtered: len(rows) - len(a.rows[id])})
	})
	j.exposeLate(id + ".late")
	j.expose(id, "v: v")
}

// sortOrFirst adds a sort, or a dedupe that keeps each key's first row ever.
func (j *randomJob) sortOrFirst() {
	inputs, operatorType := j.someOf(j.timed), pick(j.random, "sort", "dedupe", "dedupe")
	settings := j.reads("input", inputs...) + ", then_by: " + highestValue
	if operatorType == "dedupe" {
		settings += ", key: [k]"
	}
	id := j.add(operatorType, settings, func(id string, a *answer) {
		late, rows := split(a.union(inputs), behindMarkBy(0))
		slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.at, b.at), byHighestValue(a, b), byTime(a, b)) })
		seen := map[string]bool{}
		for _, r := range rows {
			if r.mark = noMark; operatorType == "sort" || !seen[r.k] {
				a.rows[id], seen[r.k] = append(a.rows[id], r), true
			}
		}
		a.rows[id+".late"] = late
		a.count(id, len(rows)+len(late), len(a.rows[id]), map[operator.Counter]int{operator.Late: len(late), operator.Duplicate: len(rows) - len(a.rows[id])})
	})
	j.exposeLate(id + ".late")
	j.timed = append(j.timed, id)
}
