package match

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// partial is one way in which some rows fit the start of the pattern.
type partial struct {
	mapping
	state int
	// tallies belongs to this one alone.
	tallies []tally
}

// candidate is the search for a match that starts at one row.
type candidate struct {
	start int64
	// partials counts those of the key's that are its own. With none it is decided.
	partials int
	// match is the best so far, or empty.
	match mapping
	// followers are the next candidates, if no row can tell them from this one.
	followers []follower
}

// follower is a candidate as it was just before a row, from which on it has done as the candidate before it.
type follower struct {
	start, joined int64
	partials      []mapping
	match         mapping
}

// keyState is a key's rows, numbered in their order, and the search through them.
// All but the rows can be worked out again, by a search from the first undecided one.
type keyState struct {
	// rows has the places in the pool of the rows from the number base on.
	rows []int32
	base int64
	// The store has the rows before saved. cold is set if reads see some, and changed if there is more to save.
	saved                  int64
	cold, changed, visited bool

	// candidates are in the order of their starts. partials has those of each in turn, the preferred one first.
	candidates []candidate
	partials   []partial
	// cursor is the row that the candidates test next. nextStart is the first that is yet
	// to become one; if it is behind the cursor, it waits until they have all been decided.
	cursor, nextStart int64
	// clock is the time of the latest row or deadline that the search has met.
	clock int64
}

func (k *keyState) row(number int64) int32 { return k.rows[number-k.base] }
func (k *keyState) end() int64             { return k.base + int64(len(k.rows)) }

// undecided returns the first row at which a match may yet start.
func (k *keyState) undecided() int64 {
	if len(k.candidates) > 0 {
		return k.candidates[0].start
	}
	return k.nextStart
}

// skipTo gives up the candidates that start before a row.
func (k *keyState) skipTo(row int64) {
	k.nextStart = max(k.nextStart, row)
	for len(k.candidates) > 0 && k.candidates[0].start < row {
		c := &k.candidates[0]
		if len(c.followers) > 0 && c.followers[len(c.followers)-1].start >= row {
			c.promote(k.partials[:c.partials])
			continue
		}
		k.partials = slices.Delete(k.partials, 0, c.partials)
		k.candidates = slices.Delete(k.candidates, 0, 1)
	}
}

// promote turns a candidate into its first follower.
func (c *candidate) promote(partials []partial) {
	f := c.followers[0]
	for i := range partials {
		partials[i].mapping = partials[i].rebased(f.joined, f.partials)
	}
	if c.match.end > f.joined {
		f.match = c.match.rebased(f.joined, f.partials)
	}
	c.start, c.match, c.followers = f.start, f.match, c.followers[1:]
}

// lead makes followers of the next candidate and its own, just before a row.
func (c *candidate) lead(next *candidate, partials []partial, row int64) {
	f := follower{start: next.start, joined: row, partials: make([]mapping, len(partials)), match: next.match}
	for i := range partials {
		f.partials[i] = partials[i].mapping
	}
	c.followers = append(append(c.followers, f), next.followers...)
}

// appendFuture writes all that decides what a partial match will do with later rows.
func (m *matcher) appendFuture(dst []byte, p *partial, start int64) []byte {
	dst = binary.AppendVarint(dst, int64(p.state))
	for _, to := range m.recalledFrom[m.states[p.state].firstTested] {
		dst = p.appendRows(dst, to, start)
	}
	return dst
}

// canLead reports whether two candidates will do the same with every later row. A
// follower tells its partial matches apart by their last variables, so these must differ.
func (m *matcher) canLead(a *candidate, as []partial, b *candidate, bs []partial) bool {
	const mostCompared = 16
	if len(as) != len(bs) || len(as) == 0 || len(as) > mostCompared || a.match.isEmpty() != b.match.isEmpty() {
		return false
	}
	for i := range as {
		sameVariable := func(other partial) bool { return other.variable == as[i].variable }
		if as[i].state != bs[i].state || !sameVariable(bs[i]) || slices.ContainsFunc(as[:i], sameVariable) {
			return false
		}
		m.future = m.appendFuture(m.future[:0], &as[i], a.start)
		length := len(m.future)
		if m.future = m.appendFuture(m.future, &bs[i], b.start); !bytes.Equal(m.future[:length], m.future[length:]) {
			return false
		}
	}
	return true
}

// withoutRepeats drops each of a candidate's partial matches that can only do as a preferred one does.
func (m *matcher) withoutRepeats(partials []partial, start int64) []partial {
	const few = 8
	shareState := len(partials) > few
	for i := 1; i < len(partials) && !shareState; i++ {
		shareState = slices.ContainsFunc(partials[:i], func(other partial) bool { return other.state == partials[i].state })
	}
	if !shareState {
		return partials
	}
	seen, kept := make(map[string]bool, len(partials)), partials[:0]
	for i := range partials {
		if m.future = m.appendFuture(m.future[:0], &partials[i], start); !seen[string(m.future)] {
			seen[string(m.future)], kept = true, append(kept, partials[i])
		}
	}
	return kept
}
