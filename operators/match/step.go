package match

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// step gives the row at a key's cursor to its candidates, with the answers to what they asked.
func (m *matcher) step(k *keyState, answers []verdict) error {
	m.tested, m.unread = k.row(k.cursor), answers
	k.clock = max(k.clock, m.rows.time(k, k.cursor))
	old, kept := k.partials, k.candidates[:0]
	m.next = m.next[:0]
	for _, c := range k.candidates {
		first, own := len(m.next), old[:c.partials]
		old = old[c.partials:]
		if fault := m.extend(k, &c, own); fault != nil {
			if len(kept) == 0 {
				return fault()
			}
			// An earlier match may yet skip this start. If none does, it will fail again.
			m.next, k.nextStart = m.next[:first], c.start
			break
		}
		partials := m.next[first:]
		c.partials = len(partials)
		switch last := len(kept) - 1; {
		case c.partials == 0 && c.match.isEmpty():
		case last >= 0 && m.canLead(&kept[last], m.next[first-kept[last].partials:first], &c, partials):
			kept[last].lead(&c, partials, k.cursor+1)
			m.next = m.next[:first]
		default:
			kept = append(kept, c)
		}
	}
	clear(k.candidates[len(kept):])
	k.candidates, k.partials = kept, append(k.partials[:0], m.next...)
	k.cursor++
	return nil
}

// extend adds to next what becomes of a candidate's partial matches. It may return a way to make an error.
func (m *matcher) extend(k *keyState, c *candidate, partials []partial) (fault func() error) {
	first, start, matched := len(m.next), c.start, false
	for i := range partials {
		p := &partials[i]
		asked := m.asks[p.state]
		for j, variable := range asked {
			m.answerFor[variable] = m.unread[j]
		}
		if m.unread = m.unread[len(asked):]; matched {
			continue
		}
		m.failure = noFailure
		if matched = m.branch(c, p); m.failure != noFailure {
			condition, test := m.conditions[m.failure], []subject{m.test(k, start, p, m.failure)}
			return func() error { return m.blame(condition, test, errors.New("it gave two results for one row")) }
		}
	}
	if matched && m.simple {
		m.next = m.next[:first]
	}
	if m.next = m.next[:first+len(m.withoutRepeats(m.next[first:], start))]; len(m.next) > m.mostPartials {
		return func() error {
			return operator.At("pattern").Errorf("%s has over %d partial matches; %w", m.describe(k, start), m.mostPartials, advice.LimitPartialMatches)
		}
	}
	return nil
}

// branch makes each move that the row allows. It stops at one that completes a match, which beats all later ones.
func (m *matcher) branch(c *candidate, p *partial) (matched bool) {
	tallies := p.tallies
	for _, move := range m.states[p.state].moves {
		if slices.ContainsFunc(move.unless, m.holds) || !m.holds(move.variable) {
			continue
		}
		to, mapped := &m.states[move.to], p.extended(move.variable, p.end+1)
		if len(to.moves) > 0 {
			m.next, tallies = append(m.next, partial{mapped, move.to, tallies}), nil
		}
		if to.accepts && !slices.ContainsFunc(to.acceptsUnless, m.holds) {
			c.match = mapped
			return true
		}
	}
	return false
}

const noFailure = -1

// holds reports whether the tested row fits a variable, and notes the first condition that fails.
func (m *matcher) holds(variable int) bool {
	answer := m.answerFor[variable]
	if verdicts := m.rows.verdicts[variable]; verdicts != nil {
		answer = verdicts[m.tested]
	}
	if answer == failed && m.failure == noFailure {
		m.failure = variable
	}
	return answer == fits
}

// test is a partial match as it would be with the row at the cursor mapped to a variable.
func (m *matcher) test(k *keyState, start int64, p *partial, variable int) subject {
	return subject{mapping: mapping{variable, p.end, p.end + 1, &p.mapping}, key: k, start: start, time: m.rows.time(k, p.end), partial: p}
}
