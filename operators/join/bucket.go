package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// bucket is the times [start, end).
type bucket struct{ start, end int64 }

// last is the time of the bucket's results.
func (b bucket) last() int64 { return b.end - 1 }

// bucketPairer pairs all of a key's rows in one window.
type bucketPairer struct {
	pairer
	gates
	// coldVisits says when to look at the keys of cold rows.
	coldVisits timeline

	firing bucket
	// guests has the cold rows of the key that is firing.
	guests    [2]span
	partners  []int32
	undecided []undecided
	// pairsGiven is set while pairs are tested a second time, only to learn which rows they match.
	pairsGiven bool
}

// undecided is a row that is unmatched in a bucket, unless one of the candidates before it holds.
type undecided struct {
	bucket
	side int
	row  int32
	// after counts those candidates.
	after int
}

// start opens the visits, attaches the join to the store, and has it hold what format 1 saved.
func (p *bucketPairer) start(join state.Spiller, hold func(side int, rows *batch.Batch) error) error {
	p.coldVisits = newTimeline(p.store.Open(p.inputs[left].visitsByTime()))
	p.store.Attach(join)
	for side, in := range p.inputs {
		for rows := range format1.WindowJoinRows(p.ctx, in.name, in.schema) {
			if !p.ok(hold(side, rows)) || p.grew(rows) != nil {
				return p.err
			}
		}
	}
	return p.coldVisits.fill()
}

// members visits a key's rows in the bucket that is firing, and reports whether it got to the end.
// The key is keys.Absent if memory does not have it.
func (p *bucketPairer) members(side int, key int32, visit func(row int32) bool) bool {
	s, last := &p.sides[side], p.firing.last()
	ifInTime := func(row int32) bool { return s.byBucket && s.firstVisits[row] > last || visit(row) }
	for guest := p.guests[side].first; guest < p.guests[side].end; guest++ {
		if !ifInTime(guest) {
			return false
		}
	}
	return key == keys.Absent || s.Walk(key, p.firing.start, last, ifInTime)
}

func (p *bucketPairer) hasMembers(side int, key int32) bool {
	return !p.members(side, key, func(int32) bool { return false })
}

// fire gives a key's results for the bucket. Some wait for flush.
func (p *bucketPairer) fire(key int32, canMatch bool) {
	switch matches := canMatch && p.hasMembers(left, key) && p.hasMembers(right, key); {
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
	case p.semi:
		p.partners = append(p.partners[:0], absent)
		p.pairUp(left, key)
	case !p.leftOnly:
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

func (p *bucketPairer) expectMatches() {
	for side := range p.sides {
		p.sides[side].matchedAt = held.Extend(p.sides[side].matchedAt, p.sides[side].rows.Len, eventtime.None)
	}
}

func (p *bucketPairer) addCandidate(side int, row, partner int32) {
	p.candidates.add(side, row, partner, p.firing.last())
	p.candidates.starts = append(p.candidates.starts, p.firing.start)
}

// listCandidates queues a key's pairs, and behind them its rows that may be left
// unmatched, so that the condition is tested on many keys at once.
func (p *bucketPairer) listCandidates(key int32) {
	p.expectMatches()
	p.members(left, key, func(row int32) bool {
		for i, partner := range p.partners {
			if p.leftOnly && p.sides[left].matchedAt[row] == p.firing.last() {
				break
			}
			if p.addCandidate(left, row, partner); p.candidates.len() >= p.mostPairs || p.leftOnly && worthTesting(i+1) {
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
			if p.semi && p.sides[left].matchedAt[l] != at || !p.leftOnly && !p.pairsGiven {
				p.emitIn(bucket{c.starts[next], at + 1}, left, l, r)
			}
			p.sides[left].matchedAt[l], p.sides[right].matchedAt[r] = at, at
		}
	}
	for _, u := range p.undecided {
		if acceptUpTo(u.after); p.sides[u.side].matchedAt[u.row] != u.last() {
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
