package match

import (
	"encoding/binary"
	"math"
	"slices"
)

// anyVariable stands for all the rows of a match.
const anyVariable = -1

// mapping says which variable each row of a match has. It is the last run of rows with one
// variable, by their numbers in the key, and the runs before it, which are shared and never change.
type mapping struct {
	variable   int
	first, end int64
	before     *mapping
}

func emptyMapping(start int64) mapping {
	return mapping{variable: anyVariable, first: start, end: start}
}

func (m *mapping) isEmpty() bool { return m.first == m.end }

// extended maps the rows up to end to a variable.
func (m *mapping) extended(variable int, end int64) mapping {
	switch {
	case m.variable == variable:
		return mapping{variable, m.first, end, m.before}
	case m.isEmpty():
		return mapping{variable, m.end, end, nil}
	}
	before := *m
	return mapping{variable, m.end, end, &before}
}

// rebased replaces all before a row with the one of pasts that ends with the same variable.
func (m *mapping) rebased(row int64, pasts []mapping) mapping {
	later := make([]*mapping, 0, 4)
	run := m
	for ; run.first >= row; run = run.before {
		later = append(later, run)
	}
	result := pasts[slices.IndexFunc(pasts, func(past mapping) bool { return past.variable == run.variable })]
	result.end = run.end
	for _, run := range slices.Backward(later) {
		result = result.extended(run.variable, run.end)
	}
	return result
}

// navigation picks one of a variable's rows.
type navigation struct {
	variable  int
	fromFirst bool
	offset    int64
}

// find returns the row's number, in a match that begins at start.
func (m *mapping) find(to navigation, start int64) (row int64, found bool) {
	if to.variable == anyVariable {
		if row = m.end - 1 - to.offset; to.fromFirst {
			row = start + to.offset
		}
		return row, start <= row && row < m.end
	}
	back := to.offset
	if to.fromFirst {
		back = -1 - to.offset
		for run := m; run != nil; run = run.before {
			if run.variable == to.variable {
				back += run.end - run.first
			}
		}
	}
	for run := m; run != nil && back >= 0; run = run.before {
		if run.variable != to.variable {
			continue
		}
		if back < run.end-run.first {
			return run.end - 1 - back, true
		}
		back -= run.end - run.first
	}
	return 0, false
}

// everyRow is the offset of a navigation that stands for all of a variable's rows.
const everyRow = math.MaxInt64 - 1

// appendRows writes which rows a navigation passes over. Two mappings that end
// on one row and write the same will give it the same row, however they both go on.
func (m *mapping) appendRows(dst []byte, to navigation, start int64) []byte {
	wanted := to.offset + 1
	if to.fromFirst {
		if row, found := m.find(to, start); found {
			return binary.AppendVarint(dst, -1-row)
		}
		wanted = everyRow
	}
	if to.variable == anyVariable {
		return binary.AppendVarint(dst, min(wanted, m.end-start))
	}
	for run := m; run != nil && wanted > 0; run = run.before {
		if run.variable == to.variable {
			count := min(wanted, run.end-run.first)
			dst, wanted = binary.AppendVarint(binary.AppendVarint(dst, run.end), count), wanted-count
		}
	}
	return append(dst, 0)
}
