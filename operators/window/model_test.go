package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
)

// The model works in whole microseconds, keeps every row, and tries every bucket.

type event struct {
	key             string
	at, value, mark int64
}

type windowID struct {
	key        string
	start, end int64
}

type model struct {
	kind                         string
	size, step, offset, lateness int64
	byArrival, emitEmpty         bool

	watermark      int64
	windows        map[windowID][]event
	late           []event
	unassigned     int
	firstEnd, seen int64
}

const modelAggregates = "n=count() total=sum(value) high=max(value) kinds=count_distinct(value) newest=last(value) all=collect(value) about=approx_count_distinct(value) " +
	"once=sum_distinct(value) middle=int(2*percentile(value,0.5)) firsts=collect_by_position_distinct(value)"

func describe(rows []event) string {
	if len(rows) == 0 {
		return "0 null null 0 null null 0 null null null"
	}
	slices.SortFunc(rows, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.value, b.value)) })
	var total, once int64
	var values, firsts []int64
	for _, row := range rows {
		if !slices.Contains(firsts, row.value) {
			once, firsts = once+row.value, append(firsts, row.value)
		}
		total, values = total+row.value, append(values, row.value)
	}
	sorted, kinds := slices.Sorted(slices.Values(values)), len(firsts)
	list := func(values []int64) string { return " " + strings.ReplaceAll(fmt.Sprint(values), " ", ",") }
	return fmt.Sprint(len(rows), total, slices.Max(values), kinds, values[len(values)-1]) + list(values) +
		fmt.Sprint(" ", kinds, once, sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) + list(firsts)
}

// buckets lists every window that the tests' times can reach, in order of their ends.
func (m *model) buckets(key string) []windowID {
	var all []windowID
	period := m.step
	if m.kind == "cumulating" {
		period = m.size
	}
	for start := m.offset - (100/period+2)*period; start < 400; start += period {
		for length := m.step; m.kind == "cumulating" && length < m.size; length += m.step {
			all = append(all, windowID{key, start, start + length})
		}
		all = append(all, windowID{key, start, start + m.size})
	}
	return all
}

func (m *model) add(row event) {
	mark := max(row.mark, m.watermark)
	if m.byArrival {
		mark = m.watermark
	}
	if m.kind == "session" {
		m.addToSession(row, mark)
		return
	}
	held, joined, next := 0, 0, eventtime.End
	for _, id := range m.buckets(row.key) {
		if id.end > row.at {
			next = min(next, id.end)
		}
		if id.start <= row.at && row.at < id.end {
			if held++; id.end+m.lateness > mark {
				joined++
				m.windows[id] = append(m.windows[id], row)
				m.firstEnd, m.seen = min(m.firstEnd, id.end), max(m.seen, row.at)
			}
		}
	}
	if held == 0 {
		if m.unassigned++; next+m.lateness > mark {
			m.firstEnd, m.seen = min(m.firstEnd, next), max(m.seen, row.at)
		}
	} else if joined == 0 {
		m.late = append(m.late, row)
	}
}

func (m *model) addToSession(row event, mark int64) {
	merged, rows := windowID{row.key, row.at, row.at + m.size}, []event{row}
	var touched []windowID
	for id := range m.windows {
		if id.key == row.key && id.start <= row.at+m.size && row.at <= id.end && !m.dropped(id) {
			merged.start, merged.end = min(merged.start, id.start), max(merged.end, id.end)
			touched = append(touched, id)
		}
	}
	if m.byArrival && merged.end+m.lateness < mark || !m.byArrival && row.at+m.lateness < mark {
		m.late = append(m.late, row)
		return
	}
	for _, id := range touched {
		rows = append(rows, m.windows[id]...)
		delete(m.windows, id)
	}
	m.windows[merged] = rows
}

func (m *model) dropped(id windowID) bool { return id.end+m.lateness < m.watermark }

func (m *model) advance(watermark int64) {
	m.watermark = max(m.watermark, watermark)
	if !m.emitEmpty || watermark == eventtime.End {
		return
	}
	m.seen = max(m.seen, m.watermark)
	for _, id := range m.buckets("") {
		if m.firstEnd == eventtime.End && id.end > m.watermark {
			m.firstEnd = id.end
		}
	}
}

// closed returns the results of the windows that the watermark has closed.
func (m *model) closed() map[windowID]string {
	results := map[windowID]string{}
	if m.emitEmpty {
		for _, id := range m.buckets("") {
			if m.firstEnd <= id.end && id.end <= m.watermark && id.start <= m.seen {
				results[id] = describe(nil)
			}
		}
	}
	for id, rows := range m.windows {
		if m.isClosed(id) {
			results[id] = describe(rows)
		}
	}
	return results
}

func (m *model) isClosed(id windowID) bool {
	return id.end < m.watermark || id.end == m.watermark && m.kind != "session"
}
