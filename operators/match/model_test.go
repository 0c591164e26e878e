package match

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/operators/held/heldtest"
)

// The model backtracks over a key's whole input. It shares only the type node with the operator.

type modelRow struct {
	time, value int64
	null        bool
}

// path is the variables of the rows from start on.
type path struct {
	rows   []modelRow
	start  int
	labels []int
	within int64
}

func (p path) with(variable int) path {
	p.labels = append(slices.Clip(p.labels), variable)
	return p
}

func (p path) end() int { return p.start + len(p.labels) }

func (p path) of(variable int) (numbers []int) {
	for i, label := range p.labels {
		if label == variable || variable == anyVariable {
			numbers = append(numbers, p.start+i)
		}
	}
	return numbers
}

// value counts from the last row if the index is negative, and then goes back some rows.
func (p path) value(variable, index, back int) (int64, bool) {
	numbers := p.of(variable)
	if index < 0 {
		index += len(numbers)
	}
	if index < 0 || index >= len(numbers) || numbers[index] < back {
		return 0, false
	}
	from, to := p.rows[numbers[index]], p.rows[numbers[index]-back]
	return to.value, !to.null && (p.within == 0 || from.time-to.time < p.within)
}

func (p path) values(variable int) (values []int64) {
	for _, number := range p.of(variable) {
		if !p.rows[number].null {
			values = append(values, p.rows[number].value)
		}
	}
	return values
}

func (p path) sum(variable int) (sum int64, known bool) {
	for _, value := range p.values(variable) {
		sum, known = sum+value, true
	}
	return sum, known
}

func jsonInt(value int64, known bool) string {
	if !known {
		return heldtest.Null
	}
	return strconv.FormatInt(value, 10)
}

type model struct {
	root       *node
	simple     bool
	conditions []func(path) bool
	within     int64
	// resume returns the row at which the next match may start.
	resume func(path) int
	// ended is the highest time of the input.
	ended int64
	// steps stops a search that would take too long.
	steps int

	// In the search from one start, furthest is the last row that was looked at, and
	// limit the first that is too late. waiting is the first path that got there.
	furthest, limit int
	best, waiting   *path
}

const mostSteps = 60_000

func (m *model) fits(p path, variable int) bool { return m.conditions[variable](p.with(variable)) }

// take maps the next row, unless it fits one of the greedy variables that were left for it.
func (m *model) take(p path, variable int, left []int) bool {
	if m.steps++; m.steps > mostSteps {
		return false
	}
	if m.furthest = max(m.furthest, p.end()); p.end() == m.limit {
		if m.waiting == nil {
			m.waiting = &p
		}
		return false
	}
	return m.fits(p, variable) && !slices.ContainsFunc(left, func(other int) bool { return m.fits(p, other) })
}

// standard tries the ways in order of preference, until one is accepted.
func (m *model) standard(n *node, p path, then func(path) bool) bool {
	switch n.kind {
	case variableNode:
		return m.take(p, n.variable, nil) && then(p.with(n.variable))
	case alternationNode:
		return slices.ContainsFunc(n.parts, func(part *node) bool { return m.standard(part, p, then) })
	case sequenceNode:
		if len(n.parts) == 0 {
			return then(p)
		}
		return m.standard(n.parts[0], p, func(p path) bool { return m.standard(&node{kind: sequenceNode, parts: n.parts[1:]}, p, then) })
	default:
		rest := *n
		if rest.least = max(n.least-1, 0); n.most > 0 {
			rest.most--
		}
		again := func() bool {
			return n.most != 0 && m.standard(n.parts[0], p, func(p path) bool { return m.standard(&rest, p, then) })
		}
		if n.reluctant {
			return n.least == 0 && then(p) || again()
		}
		return again() || n.least == 0 && then(p)
	}
}

// flink tries every way, and keeps the first of the shortest. The first term has had count rows.
func (m *model) flink(terms []*node, count int, p path, left []int) {
	if len(terms) == 0 {
		// Greedy variables that are left at the end are tested on the last row again.
		before := p
		before.labels = p.labels[:len(p.labels)-1]
		if !slices.ContainsFunc(left, func(other int) bool { return m.fits(before, other) }) && (m.best == nil || p.end() < m.best.end()) {
			m.best = &p
		}
		return
	}
	term, variable := terms[0], terms[0].parts[0].variable
	if count != term.most && m.take(p, variable, left) {
		m.flink(terms, count+1, p.with(variable), nil)
	}
	if count >= term.least {
		if !term.reluctant && term.least != term.most && (term.least != 0 || term.most != 1) {
			left = append(slices.Clip(left), variable)
		}
		m.flink(terms[1:], 0, p, left)
	}
}

// search gives each of a key's matches and timeouts, with its time.
func (m *model) search(rows []modelRow, report func(output int, p path, time int64)) {
	clock := rows[0].time
	for start := 0; start < len(rows); {
		m.furthest, m.best, m.waiting = start, nil, nil
		for m.limit = start; m.limit < len(rows) && (m.within == 0 || rows[m.limit].time < rows[start].time+m.within); {
			m.limit++
		}
		if p := (path{rows: rows, start: start, within: m.within}); !m.simple {
			m.standard(m.root, p, func(p path) bool { m.best = &p; return true })
		} else if m.flink(m.root.parts, 0, p, nil); m.best != nil {
			m.furthest = m.best.end() - 1
		}
		switch {
		case m.furthest < m.limit:
			clock = max(clock, rows[m.furthest].time)
		case m.within > 0:
			clock = max(clock, rows[start].time+m.within)
		case m.simple:
			return
		default:
			clock = m.ended
		}
		if start++; m.best != nil {
			report(mainOutput, *m.best, clock)
			start = m.resume(*m.best)
		} else if m.waiting != nil && m.within > 0 {
			report(timedOutOutput, *m.waiting, clock)
		}
	}
}

func variableName(variable int) string { return fmt.Sprintf("%c", 'A'+variable) }
