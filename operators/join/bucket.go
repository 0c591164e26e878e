package join

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
)

// bucket is the times [start, end).
type bucket struct{ start, end int64 }

// last is the time of the bucket's results.
func (b bucket) last() int64 { return b.end - 1 }

// bucketPairer pairs all of a key's rows in one window.
type bucketPairer struct {
	pairer
	firing bucket
	// marks, unless it is nil, has each row's mark. The row misses the buckets that end by then.
	marks    [2][]int64
	partners []int32

	// With a condition, matchedAt has the time of the last bucket in which each row has matched.
	matchedAt [2][]int64
	undecided []undecided
}

// undecided is a row that is unmatched in a bucket, unless one of the candidates before it holds.
type undecided struct {
	bucket
	side int
	row  int32
	// after counts those candidates.
	after int
}

func (p *bucketPairer) clear() {
	p.pairer.clear()
	p.partners, p.matchedAt = nil, [2][]int64{}
}

// members visits a key's rows in the bucket that is firing, and reports whether it got to the end.
func (p *bucketPairer) members(side int, key int32, visit func(row int32) bool) bool {
	return p.sides[side].Walk(key, p.firing.start, p.firing.last(), func(row int32) bool {
		return p.marks[side] != nil && p.marks[side][row] >= p.firing.end || visit(row)
	})
}

func (p *bucketPairer) hasMembers(side int, key int32) bool {
	return !p.members(side, key, func(int32) bool { return false })
}

// fire gives a key's results for the bucket. Some wait for flush.
func (p *bucketPairer) fire(key int32) {
	switch matches := p.canMatch(key) && p.hasMembers(left, key) && p.hasMembers(right, key); {
	case !matches:
		p.partners = append(p.partners[:0], absent)
		for side, in := range p.inputs {
			if in.outer {
				p.pairUp(side, key)
			}
		}
	case p.where != nil:
		p.listPartners(key)
		p.listCandidates(key)
	case !p.anti:
		p.listPartners(key)
		p.pairUp(left, key)
	}
}

func (p *bucketPairer) listPartners(key int32) {
	p.partners = p.partners[:0]
	p.members(right, key, func(row int32) bool {
		p.partners = append(p.partners, row)
		return true
	})
}

// pairUp emits each member of one side with each of the partners.
func (p *bucketPairer) pairUp(side int, key int32) {
	p.members(side, key, func(row int32) bool {
		for _, partner := range p.partners {
			p.emitIn(p.firing, side, row, partner)
		}
		return p.err == nil
	})
}

func (p *bucketPairer) emitIn(b bucket, side int, row, partner int32) {
	p.results.starts = append(p.results.starts, b.start)
	p.emit(side, row, partner, b.last())
}

// listCandidates queues a key's pairs, and behind them its rows that may be left
// unmatched, so that the condition is tested on many keys at once.
func (p *bucketPairer) listCandidates(key int32) {
	for side := range p.sides {
		p.matchedAt[side] = held.Extend(p.matchedAt[side], p.sides[side].rows.Len, eventtime.None)
	}
	p.members(left, key, func(row int32) bool {
		for i, partner := range p.partners {
			if p.anti && p.matchedAt[left][row] == p.firing.last() {
				break
			}
			p.candidates.add(left, row, partner, p.firing.last())
			p.candidates.starts = append(p.candidates.starts, p.firing.start)
			if p.candidates.len() >= p.mostPairs || p.anti && worthTesting(i+1) {
				p.testCandidates()
			}
		}
		return p.err == nil
	})
	for side, in := range p.inputs {
		if !in.outer {
			continue
		}
		p.members(side, key, func(row int32) bool {
			if p.undecided = append(p.undecided, undecided{p.firing, side, row, p.candidates.len()}); len(p.undecided) == p.batchRows {
				p.testCandidates()
			}
			return true
		})
	}
}

// testCandidates goes through both queues in the order that they were filled, since a row may be in several buckets.
func (p *bucketPairer) testCandidates() {
	c, next := &p.candidates, 0
	found, ok := p.verdicts()
	acceptUpTo := func(count int) {
		for ; ok && next < count; next++ {
			if !found.holds(next) {
				continue
			}
			l, r, at := c.rows[left][next], c.rows[right][next], c.times[next]
			if p.matchedAt[left][l], p.matchedAt[right][r] = at, at; !p.anti {
				p.emitIn(bucket{c.starts[next], at + 1}, left, l, r)
			}
		}
	}
	for _, u := range p.undecided {
		if acceptUpTo(u.after); p.matchedAt[u.side][u.row] != u.last() {
			p.emitIn(u.bucket, u.side, u.row, absent)
		}
	}
	acceptUpTo(c.len())
	c.clear()
	p.undecided = p.undecided[:0]
}

// flush emits all results of the buckets that have fired.
func (p *bucketPairer) flush() {
	p.testCandidates()
	p.pairer.flush()
}
