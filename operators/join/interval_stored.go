package join

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// rowID tells a stored row from all others. Serials repeat only among instances, which share no hash.
type rowID struct {
	hash   uint64
	serial int64
}

func (in input) idsOf(stored *batch.Batch) []rowID {
	ids := make([]rowID, stored.Len)
	for row, hash := range keys.Hash(nil, stored.Pick(in.key), stored.Len) {
		ids[row] = rowID{hash, stored.Columns[len(in.schema)+serialColumn].Ints[row]}
	}
	return ids
}

// arrival is a row of the batch that is being matched.
type arrival struct {
	key, row int32
	time     int64
}

// matchCold pairs the rows of a side from first on, which have these keys, with the other's cold rows.
func (j *intervalJoin) matchCold(side int, first int32, ids []int32) {
	query, groups := j.partnersOf(side, first, ids)
	cursor := j.tables[1-side].Read(query)
	other, waiting := &j.sides[1-side], &j.unmatched[1-side]
	for found := range j.chunks(cursor) {
		guests := j.host(1-side, found.Batch)
		var identities []rowID
		if j.tracksMatches(1 - side) {
			identities = j.inputs[1-side].idsOf(found.Batch)
			for i, id := range identities {
				_, other.resolved[int(guests.first)+i] = waiting.matchedCold[id]
			}
		}
		known := slices.Clone(other.resolved[guests.first:])
		for i, group := range found.Range {
			if guest := guests.first + int32(i); j.settled(1-side, guest) {
				waiting.reread++
			} else {
				groups[group] = j.meet(side, groups[group], guest)
			}
		}
		j.testCandidates()
		j.releaseSettled()
		j.flush()
		if j.tracksMatches(1 - side) {
			j.noteMatched(1-side, guests, identities, known)
		}
		other.dismiss()
		// Only the last group can go on in the next chunk.
		last := found.Range[found.Len-1]
		if groups[last] = slices.DeleteFunc(groups[last], func(a arrival) bool { return j.settled(side, a.row) }); len(groups[last]) == 0 {
			cursor.Skip(last)
		}
	}
}

// partnersOf asks for the partners of some new rows. Those whose reaches overlap are a group and
// share one range, so that a hot key's cold rows are read once for a batch.
func (j *intervalJoin) partnersOf(side int, first int32, ids []int32) (query state.Query, groups [][]arrival) {
	arrivals, within := make([]arrival, 0, len(ids)), j.reach[side]
	for i, key := range ids {
		if row := first + int32(i); j.canMatch(key) && !j.settled(side, row) {
			arrivals = append(arrivals, arrival{key, row, j.sides[side].rows.Times[row]})
		}
	}
	slices.SortFunc(arrivals, func(a, b arrival) int {
		if a.key != b.key {
			return int(a.key - b.key)
		}
		return cmp.Or(cmp.Compare(a.time, b.time), int(a.row-b.row))
	})
	if j.leftOnly && side == left && j.where == nil {
		query.Limit = 1
	}
	var groupKeys []int32
	for from, to := 0, 1; from < len(arrivals); from, to = to, to+1 {
		for query.Limit == 0 && to < len(arrivals) && arrivals[to].key == arrivals[from].key && arrivals[to].time+within.from <= arrivals[to-1].time+within.to {
			to++
		}
		groups, groupKeys = append(groups, arrivals[from:to]), append(groupKeys, arrivals[from].key)
		query.From, query.To = append(query.From, arrivals[from].time+within.from), append(query.To, arrivals[to-1].time+within.to)
	}
	query.Ranges, query.Equal = len(groups), (&batch.Batch{Columns: j.keys.Keys()}).Take(groupKeys).Columns
	return query, groups
}

// meet pairs a guest with those of a group that reach it. Guests come in order of time, and it returns the rows that later ones may still need.
func (j *intervalJoin) meet(side int, group []arrival, guest int32) []arrival {
	at := j.sides[1-side].rows.Times[guest]
	for len(group) > 0 && (group[0].time+j.reach[side].to < at || j.settled(side, group[0].row)) {
		group = group[1:]
	}
	for i, a := range group {
		if a.time+j.reach[side].from > at || j.settled(1-side, guest) {
			break
		}
		var pair [2]int32
		switch pair[side], pair[1-side] = a.row, guest; {
		case j.settled(side, a.row):
		case j.where == nil:
			j.accept(pair[left], pair[right], max(at, a.time))
		default:
			if j.candidates.add(side, a.row, guest, max(at, a.time)); j.candidates.len() >= j.mostPairs || j.leftOnly && side == right && worthTesting(i+1) {
				j.testCandidates()
			}
		}
	}
	return group
}

// noteMatched takes the guests that have matched, and were not known to, out of the unmatched rows.
func (j *intervalJoin) noteMatched(side int, guests span, identities []rowID, known []bool) {
	s, waiting := &j.sides[side], &j.unmatched[side]
	if waiting.matchedCold == nil {
		waiting.matchedCold = map[rowID]struct{}{}
	}
	remember := !j.crowded()
	for i, id := range identities {
		if guest := guests.first + int32(i); s.resolved[guest] && !known[i] {
			if s.revoked = append(s.revoked, guest); remember {
				waiting.matchedCold[id] = struct{}{}
			}
		}
	}
	j.revokeMatched(side)
}

func (j *intervalJoin) revokeMatched(side int) {
	switch unmatched := j.unmatched[side].cold.table; {
	case j.semi:
		j.revoke(side, j.tables[side])
	case j.leftOnly:
		j.revoke(side, unmatched, j.tables[side])
	default:
		j.revoke(side, unmatched)
	}
}

// expireCold gives the cold unmatched rows that are earlier than a time, each after the earlier ones in memory.
func (j *intervalJoin) expireCold(side int, before int64) {
	s, waiting := &j.sides[side], &j.unmatched[side]
	for j.ok(waiting.cold.fill()) && waiting.cold.next < before {
		due := waiting.cold.before(before)
		guests := j.host(side, due)
		for i, id := range j.inputs[side].idsOf(due) {
			guest := guests.first + int32(i)
			if _, matched := waiting.matchedCold[id]; matched {
				delete(waiting.matchedCold, id)
				continue
			}
			j.expireHeld(side, s.rows.Times[guest])
			j.emitUnmatched(side, guest)
		}
		j.flush()
		s.dismiss()
		waiting.cold.take(due.Len)
	}
	waiting.cold.pass(before)
}

func (j *intervalJoin) save() {
	for side, in := range j.inputs {
		if rows, some := j.handOver(side); some {
			if j.tables[side].PutAll(rows.living()); in.outer {
				j.unmatched[side].cold.table.PutAll(rows.parts(true))
			}
		}
	}
}

func (j *intervalJoin) Snapshot() ([]operator.Table, error) {
	j.save()
	return append(j.gateTables(), j.savePromised()), nil
}

func (j *intervalJoin) Spill() error {
	j.save()
	j.forget()
	for side := range j.unmatched {
		waiting := &j.unmatched[side]
		waiting.cold.restart(waiting.held.Awaits())
		*waiting = unmatched{cold: waiting.cold}
	}
	j.newlySettled = nil
	return j.err
}
