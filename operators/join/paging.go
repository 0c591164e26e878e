package join

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// coldRowsOf asks for some visits' cold rows.
func (r *round) coldRowsOf(visits []visit) state.Query {
	query := state.Query{Ranges: len(visits), Equal: r.keysOf(visits), From: make([]int64, len(visits)), To: make([]int64, len(visits))}
	for i := range visits {
		query.From[i], query.To[i] = visits[i].coldFrom, visits[i].coldTo
	}
	return query
}

// fireAll fires some visits in order, as many at a time as have cold rows that fit in memory.
func (p *bucketPairer) fireAll(by visitor, r *round, visits []visit) {
	if len(visits) == 0 || p.err != nil {
		return
	}
	fits := p.pageIn(r, visits)
	for i := 0; fits && i < len(visits) && p.err == nil; i++ {
		p.firing, p.guests = visits[i].bucket, visits[i].guests
		by.firePaged(r, &visits[i])
	}
	p.guests = [2]span{}
	for side := range p.sides {
		p.dismiss(side)
	}
	switch {
	case fits:
	case len(visits) == 1:
		p.firing = visits[0].bucket
		by.fireLarge(r, &visits[0])
	default:
		p.fireAll(by, r, visits[:len(visits)/2])
		p.fireAll(by, r, visits[len(visits)/2:])
	}
}

// pageIn hosts the visits' cold rows, and reports whether they all fit.
func (p *bucketPairer) pageIn(r *round, visits []visit) bool {
	query, room := r.coldRowsOf(visits), min(p.store.WorkBytes()/2, mostPairBytes)
	for side, table := range p.tables {
		for i := range visits {
			visits[i].guests[side] = span{}
		}
		for found := range p.chunks(table.Read(query)) {
			if room -= found.Size(); room < 0 {
				return false
			}
			first := p.host(side, found.Batch).first
			for i, position := range found.Range {
				own, guest := &visits[position].guests[side], first+int32(i)
				if own.end != guest {
					own.first = guest
				}
				own.end = guest + 1
			}
		}
	}
	return true
}

// dismiss finishes with a side's guests.
func (p *bucketPairer) dismiss(side int) {
	p.flush()
	p.revoke(side, p.tables[side])
	p.sides[side].dismiss()
}

// blocks gives a side's members of the bucket that is firing: the cold ones a chunk at a time and in
// order of time, and then those in memory. No block is empty, and each is the caller's to change.
func (p *bucketPairer) blocks(side int, r *round, v *visit) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		give := func(key int32, guests span) (more bool) {
			var rows []int32
			p.guests[side] = guests
			p.members(side, key, func(row int32) bool {
				rows = append(rows, row)
				return true
			})
			p.guests[side] = span{}
			more = len(rows) == 0 || yield(rows)
			p.dismiss(side)
			return more
		}
		for found := range p.chunks(p.tables[side].Read(r.coldRowsOf([]visit{*v}))) {
			if !give(keys.Absent, p.host(side, found.Batch)) {
				return
			}
		}
		if p.err == nil {
			give(v.key, span{})
		}
	}
}

// firstMember returns the time of the first row that blocks gives, or never.
func (p *bucketPairer) firstMember(side int, r *round, v *visit) int64 {
	for rows := range p.blocks(side, r, v) {
		return p.sides[side].rows.Times[rows[0]]
	}
	return never
}

// fireInBlocks is fire for a key whose rows in one bucket do not fit in memory.
func (p *bucketPairer) fireInBlocks(r *round, v *visit) {
	matches := r.canMatch(v) && p.firstMember(left, r, v) != never && p.firstMember(right, r, v) != never
	for side, in := range p.inputs {
		givesPairs, mayMiss := matches && side == left && !p.leftOnly, in.outer && (!matches || p.where != nil)
		givesMatched := matches && side == left && p.semi
		if !givesPairs && !mayMiss && !givesMatched {
			continue
		}
		// With no condition, all rows have the same fate.
		givesAll := givesMatched && p.where == nil
		p.pairsGiven = !givesPairs
		for rows := range p.blocks(side, r, v) {
			if matches && !givesAll {
				rows = p.meetBlocks(side, rows, r, v)
			}
			for i := 0; (mayMiss || givesAll) && i < len(rows); i++ {
				p.emitIn(p.firing, side, rows[i], absent)
			}
		}
	}
	p.pairsGiven = false
}

// meetBlocks pairs some rows with all of the other side's, and returns those that the condition leaves unmatched.
func (p *bucketPairer) meetBlocks(side int, rows []int32, r *round, v *visit) []int32 {
	matched := func(row int32) bool { return p.where == nil || p.sides[side].matchedAt[row] == p.firing.last() }
	p.expectMatches()
	for partners := range p.blocks(1-side, r, v) {
		p.expectMatches()
		for i := 0; i < len(partners) && len(rows) > 0 && p.err == nil; i++ {
			for _, row := range rows {
				if p.where == nil {
					p.emitIn(p.firing, side, row, partners[i])
				} else if p.addCandidate(side, row, partners[i]); p.candidates.len() >= p.mostPairs {
					p.testCandidates()
				}
			}
			if p.pairsGiven {
				rows = slices.DeleteFunc(rows, matched)
			}
		}
		if len(rows) == 0 {
			break
		}
	}
	return slices.DeleteFunc(rows, matched)
}
