package javaregex

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// A search may take 64 MiB to note where it has been, and about as much for the ways that it has yet to try.
const (
	mostTried   = 8 * 64 << 20
	mostPending = 4 << 20
)

// ErrTooLong is a search that needs more memory than it may have.
var ErrTooLong = errors.New("the text is too long for this pattern; shorten the text first, or use a simpler pattern")

// Matcher finds one match after another. It backtracks, but never tries a fork twice at one place.
// Reset must come first, and reuses the memory.
type Matcher struct {
	pattern *Pattern
	text    string
	// from is where the next search begins.
	from   int
	bounds []int32
	// tried has a bit for each fork at each place.
	tried   []uint64
	pending []attempt
	err     error
}

// attempt is an instruction to try at each place from at back to least. If the instruction
// is negative, it is instead the complement of a bound to set back to at.
type attempt struct{ instruction, at, least int32 }

// Reset begins a search.
func (m *Matcher) Reset(pattern *Pattern, text string) {
	m.pattern, m.text, m.from, m.err = pattern, text, 0, nil
	bits, bounds := pattern.forks*(len(text)+1), 2*pattern.groups+2
	if bits > mostTried {
		m.err = ErrTooLong
		return
	}
	m.tried, m.bounds = slices.Grow(m.tried[:0], bits/64+1)[:bits/64+1], slices.Grow(m.bounds[:0], bounds)[:bounds]
	clear(m.tried)
}

// Err tells whether Find gave up.
func (m *Matcher) Err() error { return m.err }

// Span returns the offsets of the last match.
func (m *Matcher) Span() (from, to int) { return int(m.bounds[0]), int(m.bounds[1]) }

// Group returns the text of a group of the last match, if it took part. Group 0 is all of the match.
func (m *Matcher) Group(number int) (text string, matched bool) {
	if m.bounds[2*number+1] < 0 {
		return "", false
	}
	return m.text[m.bounds[2*number]:m.bounds[2*number+1]], true
}

// Find moves to the next match. An empty one may follow directly on one that is not.
func (m *Matcher) Find() bool {
	p, text := m.pattern, m.text
	for i := range m.bounds {
		m.bounds[i] = -1
	}
	for at := m.from; at <= len(text) && m.err == nil && (at == 0 || !p.anchored); at++ {
		if p.prefix != "" {
			skipped := strings.Index(text[at:], p.prefix)
			if at += skipped; skipped < 0 {
				break
			}
		}
		for at > 0 && at < len(text) && !p.starts[text[at]] {
			at++
		}
		if end, found := m.matchAt(at); found {
			m.bounds[0], m.bounds[1], m.from = int32(at), int32(end), max(end, at+1)
			// All that was tried further on has failed, and would again. What was tried here led to this match.
			for bit := end * p.forks; bit < (end+1)*p.forks; bit++ {
				m.tried[bit/64] &^= 1 << (bit % 64)
			}
			return true
		}
	}
	m.from = len(text) + 1
	return false
}

// firstTry reports whether a fork is new at a place, and notes that it no longer is.
func (m *Matcher) firstTry(in *instruction, at int) bool {
	bit := uint(at*m.pattern.forks + in.slot)
	word, mask := &m.tried[bit/64], uint64(1)<<(bit%64)
	isNew := *word&mask == 0
	*word |= mask
	return isNew
}

// width returns the bytes of the character at a place if the set has it, and otherwise 0.
func (l *lookup) width(text string, at int) int {
	if at < len(text) && l.ascii[text[at]] {
		return 1
	}
	return l.wideWidth(text[at:])
}

func (l *lookup) wideWidth(text string) int {
	if char, width := utf8.DecodeRuneInString(text); char >= utf8.RuneSelf && l.set.has(char) {
		return width
	}
	return 0
}

func (m *Matcher) matchAt(at int) (end int, found bool) {
	program, text, next := m.pattern.program, m.text, m.pattern.start
	m.pending = m.pending[:0]
	for {
		in, ok := &program[next], true
		switch next = in.next; in.op {
		case opMatch:
			return at, true
		case opLiteral:
			ok = at < len(text) && text[at] == in.literal[0] && (len(in.literal) == 1 || strings.HasPrefix(text[at:], in.literal))
			at += len(in.literal)
		case opSet:
			width := in.chars.width(text, at)
			at, ok = at+width, width > 0
		case opRun:
			if ok = m.firstTry(in, at); ok {
				at = m.run(in, at)
			}
		case opAssert:
			ok = in.assertion.holds(text, at)
		case opSave:
			m.pending = append(m.pending, attempt{instruction: ^int32(in.slot), at: m.bounds[in.slot]})
			m.bounds[in.slot] = int32(at)
		case opFork:
			if len(m.pending) > mostPending {
				m.err = ErrTooLong
				return 0, false
			}
			if ok = m.firstTry(in, at); ok {
				m.pending = append(m.pending, attempt{in.other, int32(at), int32(at)})
			}
		}
		if !ok {
			if next, at = m.backtrack(); next < 0 {
				return 0, false
			}
		}
	}
}

// run returns the end of a run of characters, and leaves the shorter runs pending.
func (m *Matcher) run(in *instruction, from int) (to int) {
	for to = from; ; {
		width := in.chars.width(m.text, to)
		if width == 0 || !m.firstTry(in, to+width) {
			break
		}
		to += width
	}
	if to > from {
		m.pending = append(m.pending, attempt{in.next, int32(to - 1), int32(from)})
	}
	return to
}

// backtrack returns the next way to try, or a negative instruction if there is none.
func (m *Matcher) backtrack() (instruction int32, at int) {
	for last := len(m.pending) - 1; last >= 0; last-- {
		top := &m.pending[last]
		if top.instruction < 0 {
			m.bounds[^top.instruction] = top.at
			continue
		}
		for top.at > top.least && !utf8.RuneStart(m.text[top.at]) {
			top.at--
		}
		if at = int(top.at); top.at > top.least {
			top.at--
			last++
		}
		m.pending = m.pending[:last]
		return top.instruction, at
	}
	return -1, 0
}
