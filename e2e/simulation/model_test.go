package simulation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The model works on whole inputs, with no watermarks in motion, and shares no code with the engine.

const (
	second = int64(1_000_000)
	// null is a number with no value. It sorts last.
	null = int64(math.MaxInt64)
	// noMark is below every time, even after a duration is added.
	noMark = int64(math.MinInt64 / 2)
)

// row is a row of rowSchema. An empty k is null.
type row struct {
	k     string
	ts, v int64

	// arrives is when a live source gets it, and a garbled one goes to the source's errors.
	arrives time.Duration
	garbled bool

	// partition is the source and its partition. position is zero for a result.
	partition string
	position  position
	at, mark  int64
	isLeft    bool
}

type position struct {
	partition string
	row       int
}

func (r row) String() string {
	if r.garbled {
		return "garbled"
	}
	at := "null"
	if r.ts != null {
		at = fmt.Sprint(float64(r.ts) / float64(second))
	}
	return fmt.Sprintf("%s@%s=%s", r.k, at, number(r.v))
}

func (r row) fields() string {
	return `"k":` + text(r.k) + `,"ts":` + timestamp(r.ts) + `,"v":` + number(r.v)
}

func text(value string) string {
	if value == "" {
		return "null"
	}
	return `"` + value + `"`
}

func number(value int64) string {
	if value == null {
		return "null"
	}
	return strconv.FormatInt(value, 10)
}

func timestamp(value int64) string {
	if value == null {
		return "null"
	}
	return text(time.UnixMicro(value).UTC().Format(time.RFC3339Nano))
}

func orZero(value int64) int64 {
	if value == null {
		return 0
	}
	return value
}

// byValue breaks the ties that positions do not.
func byValue(a, b row) int {
	return cmp.Or(cmp.Compare(cmp.Or(a.k, "\xff"), cmp.Or(b.k, "\xff")), cmp.Compare(a.ts, b.ts), cmp.Compare(a.v, b.v))
}

func byTime(a, b row) int {
	order := cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.position.partition, b.position.partition), cmp.Compare(a.position.row, b.position.row))
	return cmp.Or(order, byValue(a, b))
}

func groupBy[K comparable](rows []row, key func(row) K) map[K][]row {
	groups := map[K][]row{}
	for _, r := range rows {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}

func split(rows []row, condition func(row) bool) (yes, no []row) {
	groups := groupBy(rows, condition)
	return groups[true], groups[false]
}

// clockRules are a watermark operator's settings.
type clockRules struct {
	delay, maxJump int64
	punctuates     func(row) bool
}

// assign gives each row its time and mark, and leaves out the bad ones.
func (c clockRules) assign(rows []row) (timed []row) {
	rows, _ = split(rows, func(r row) bool { return r.ts != null })
	for _, partition := range groupBy(rows, func(r row) string { return r.partition }) {
		partition = c.withoutJumps(partition)
		highest, watermark, trusted := noMark, noMark, day*second+c.delay
		follow := func(r row) {
			if highest = max(highest, r.ts); c.punctuates(r) {
				watermark = max(watermark, r.ts-c.delay)
			}
		}
		var doubted *row
		for _, r := range partition {
			r.at, r.mark = r.ts, watermark
			if doubted != nil && r.ts >= doubted.ts-trusted {
				follow(*doubted)
			}
			// No first row is ahead of the wall clock.
			if doubted = nil; highest != noMark && r.ts > highest+trusted {
				doubted = &r
			} else {
				follow(r)
			}
			timed = append(timed, r)
		}
	}
	return timed
}

func (c clockRules) withoutJumps(partition []row) (kept []row) {
	highest := noMark
	for i, r := range partition {
		if c.maxJump == 0 || r.ts <= highest+c.maxJump || i+1 == len(partition) || partition[i+1].ts >= r.ts-c.maxJump {
			kept, highest = append(kept, r), max(highest, r.ts)
		}
	}
	return kept
}

type bucket struct {
	k          string
	start, end int64
}

// windowRules are a window shape. It is a session if gap is set, cumulates if step is,
// and is a local day if zone is.
type windowRules struct {
	size, slide, step, offset, gap int64
	lateness                       int64
	global                         bool
	zone                           *time.Location
}

func (w windowRules) keyOf(r row) string {
	if w.global {
		return ""
	}
	return r.k
}

func (w windowRules) bucketsOf(r row) (buckets []bucket) {
	if w.zone != nil {
		year, month, date := time.UnixMicro(r.at).In(w.zone).Date()
		midnight := time.Date(year, month, date, 0, 0, 0, 0, w.zone)
		return []bucket{{w.keyOf(r), midnight.UnixMicro(), midnight.AddDate(0, 0, 1).UnixMicro()}}
	}
	for start := ((r.at-w.size)/w.slide-2)*w.slide + w.offset%w.slide; start <= r.at; start += w.slide {
		step := cmp.Or(w.step, w.size)
		for end := start + step; end <= start+w.size; end += step {
			if r.at < end {
				buckets = append(buckets, bucket{w.keyOf(r), start, end})
			}
		}
	}
	return buckets
}

func (w windowRules) fill(rows []row) (filled map[bucket][]row, late []row, unassigned int) {
	if w.gap > 0 {
		late, rows = split(rows, behindMarkBy(w.lateness))
		return w.sessions(rows), late, 0
	}
	filled = map[bucket][]row{}
	for _, r := range rows {
		buckets, joined := w.bucketsOf(r), false
		for _, b := range buckets {
			if b.end+w.lateness > r.mark {
				filled[b], joined = append(filled[b], r), true
			}
		}
		if len(buckets) == 0 {
			unassigned++
		} else if !joined {
			late = append(late, r)
		}
	}
	return filled, late, unassigned
}

func (w windowRules) sessions(rows []row) map[bucket][]row {
	filled := map[bucket][]row{}
	for k, rows := range groupBy(rows, w.keyOf) {
		slices.SortFunc(rows, byTime)
		first := 0
		for i, r := range rows {
			if i+1 == len(rows) || rows[i+1].at > r.at+w.gap {
				filled[bucket{k, rows[first].at, r.at + w.gap}], first = rows[first:i+1], i+1
			}
		}
	}
	return filled
}

func sumAndMax(rows []row) (total, highest int64) {
	rows, _ = split(rows, func(r row) bool { return r.v != null })
	if len(rows) == 0 {
		return null, null
	}
	highest = rows[0].v
	for _, r := range rows {
		total, highest = total+r.v, max(highest, r.v)
	}
	return total, highest
}

// inOrder lists the values as collect does, and returns the ends of that list.
func inOrder(rows []row) (list string, first, last int64) {
	rows, _ = split(rows, func(r row) bool { return r.v != null })
	if len(rows) == 0 {
		return "null", null, null
	}
	slices.SortFunc(rows, byTime)
	values := make([]string, len(rows))
	for i, r := range rows {
		values[i] = number(r.v)
	}
	return "[" + strings.Join(values, ",") + "]", rows[0].v, rows[len(rows)-1].v
}

func behindMarkBy(lateness int64) func(row) bool {
	return func(r row) bool { return r.at+lateness < r.mark }
}

func dedupe(rows []row, within int64) (kept []row) {
	for _, rows := range groupBy(rows, func(r row) string { return r.k }) {
		slices.SortFunc(rows, byTime)
		last := noMark
		for _, r := range rows {
			if r.at-last >= within {
				// A kept row is a result, and so never late.
				r.mark = noMark
				kept, last = append(kept, r), r.at
			}
		}
	}
	return kept
}

// pair is a row of a join. The side that it lacks is absent.
type pair struct {
	left, right row
	at          int64
	// window is set by a window join.
	window *bucket
}

var absent = row{ts: null, v: null}

func leftOnly(kind string) bool { return kind == "semi" || kind == "anti" }

func keepsUnmatched(kind string, isLeft bool) bool {
	return kind == "full" || isLeft && (kind == "left" || kind == "anti") || !isLeft && kind == "right"
}

// join compares every left row with every right one. timeOf is also given unmatched rows.
func join(kind string, left, right []row, near func(left, right row) bool, timeOf func(left, right *row) int64) (pairs []pair) {
	matches := func(l, r row) bool { return l.k != "" && l.k == r.k && near(l, r) }
	for _, l := range left {
		partners, _ := split(right, func(r row) bool { return matches(l, r) })
		if len(partners) == 0 && keepsUnmatched(kind, true) || len(partners) > 0 && kind == "semi" {
			pairs = append(pairs, pair{left: l, right: absent, at: timeOf(&l, nil)})
		}
		for _, r := range partners {
			if !leftOnly(kind) {
				pairs = append(pairs, pair{left: l, right: r, at: timeOf(&l, &r)})
			}
		}
	}
	for _, r := range right {
		if keepsUnmatched(kind, false) && !slices.ContainsFunc(left, func(l row) bool { return matches(l, r) }) {
			pairs = append(pairs, pair{left: absent, right: r, at: timeOf(nil, &r)})
		}
	}
	return pairs
}

type ranked struct {
	row
	rank int
}

// topRules are a top-n's settings. It ranks by v.
type topRules struct {
	n                          int
	keyed, ascending, keepTies bool
}

func (t topRules) rank(rows []row) (top []ranked) {
	order := func(a, b row) int {
		if t.ascending || a.v == null || b.v == null {
			return cmp.Compare(a.v, b.v)
		}
		return cmp.Compare(b.v, a.v)
	}
	for _, rows := range groupBy(rows, func(r row) bucket { return bucket{k: windowRules{global: !t.keyed}.keyOf(r), end: r.at} }) {
		slices.SortFunc(rows, func(a, b row) int { return cmp.Or(order(a, b), byValue(a, b)) })
		rank := 0
		for i, r := range rows {
			if i == 0 || !t.keepTies || r.v != rows[i-1].v {
				rank = i + 1
			}
			if rank <= t.n {
				top = append(top, ranked{r, rank})
			}
		}
	}
	return top
}
