package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/held"
)

// intervalJoin pairs each row, as it comes, with those of the other side that came before it.
type intervalJoin struct {
	pairer
	gates
	reach [2]reach
	grace int64
	// promised is a watermark that was passed on before an edit of between. No result may be behind it.
	promised  int64
	unmatched [2]unmatched
	// newlySettled lists the rows that have been settled and that are still in the forest.
	newlySettled []int32
}

// unmatched is the rows of an outer side that may go out with no partner. A semi join has only matchedCold and reread.
type unmatched struct {
	// held has those in memory by their times, and cold those in the store. Some have matched since.
	held held.Queue[int32]
	cold timeline
	// matchedCold has the cold rows that have matched since the last spill, and reread counts how often one has been read in vain.
	matchedCold map[rowID]struct{}
	reread      int
}

func newIntervalJoin(ctx operator.Context, r rules, reaches [2]reach, grace int64) (*intervalJoin, error) {
	j := &intervalJoin{pairer: newPairer(ctx, r, storedColumns[:firstVisitColumn], storedColumns[timeColumn].Name), gates: newGates(ctx, r.inputs, grace), reach: reaches, grace: grace}
	j.promised, j.sides[left].untilResolved = j.restorePromised(), j.leftOnly
	for side, in := range j.inputs {
		if in.outer {
			j.unmatched[side].cold = newTimeline(j.store.Open(in.unmatchedByTime()))
			j.ok(j.unmatched[side].cold.fill())
		}
	}
	j.store.Attach(j)
	for side, in := range j.inputs {
		for rows, matched := range format1.IntervalJoinRows(ctx, in.name, in.schema) {
			first, keys := j.add(side, rows, held.All(rows))
			for i, key := range keys {
				j.sides[side].resolved[int(first)+i] = matched[i] != 0
				j.hold(side, key, first+int32(i))
			}
			if err := j.grew(rows); err != nil {
				return nil, err
			}
		}
	}
	return j, j.err
}

func (j *intervalJoin) Process(side int, rows *batch.Batch) error {
	return j.take(side, rows, j.admit(side, rows, rows.Times))
}

func (j *intervalJoin) take(side int, rows *batch.Batch, admitted []int32) error {
	first, keys := j.add(side, rows, admitted)
	for i, key := range keys {
		row := first + int32(i)
		if j.canMatch(key) {
			j.match(side, key, row)
		}
		j.hold(side, key, row)
	}
	j.testCandidates()
	j.releaseSettled()
	if j.tables[1-side].Spilled() {
		j.matchCold(side, first, keys)
	}
	// A row whose partners are all earlier than itself may have expired already.
	for side := range j.sides {
		j.revokeMatched(side)
		j.expireHeld(side, j.sides[side].floor)
	}
	j.tidy()
	// Only a spill takes settled rows out of the reads' way.
	const readsPerSpilledRow = 16
	if j.err == nil && j.unmatched[left].reread > readsPerSpilledRow*(j.sides[left].rows.Len+j.sides[right].rows.Len+j.batchRows) {
		return j.store.Spill()
	}
	return j.grew(rows)
}

func (j *intervalJoin) match(side int, key, row int32) {
	own, other := &j.sides[side], &j.sides[1-side]
	at := own.rows.Times[row]
	from, to := at+j.reach[side].from, at+j.reach[side].to
	switch {
	case j.where != nil:
		j.listCandidates(side, key, row, from, to)
	case j.leftOnly && side == left:
		if other.First(key, from, to) != absent {
			j.resolve(left, row)
		}
	default:
		other.Walk(key, from, to, func(partner int32) bool {
			own.resolved[row] = true
			if j.resolve(1-side, partner); !j.leftOnly {
				j.emit(side, row, partner, max(at, other.rows.Times[partner]))
			}
			return true
		})
		if j.leftOnly && own.resolved[row] {
			other.RemoveRange(key, from, to)
		}
	}
}

// resolve notes that a row has matched, which the store must learn if it has the row as unmatched.
func (j *intervalJoin) resolve(side int, row int32) {
	s := &j.sides[side]
	if s.resolved[row] {
		return
	}
	if s.resolved[row] = true; row < s.saved && j.tracksMatches(side) {
		s.revoked = append(s.revoked, row)
	}
	if j.semi && side == left {
		j.emit(left, row, absent, max(s.rows.Times[row], j.promised))
	}
}

func (j *intervalJoin) listCandidates(side int, key, row int32, from, to int64) {
	at, other, listed := j.sides[side].rows.Times[row], &j.sides[1-side], 0
	other.Walk(key, from, to, func(partner int32) bool {
		j.candidates.add(side, row, partner, max(at, other.rows.Times[partner]))
		if listed++; j.candidates.len() >= j.mostPairs || j.leftOnly && side == left && worthTesting(listed) {
			j.testCandidates()
		}
		return j.err == nil && !j.settled(side, row)
	})
	j.releaseSettled()
}

func (j *intervalJoin) testCandidates() {
	c := &j.candidates
	found, ok := j.verdicts()
	for i := 0; ok && i < c.len(); i++ {
		if found.holds(i) {
			j.accept(c.rows[left][i], c.rows[right][i], c.times[i])
		}
	}
	c.clear()
}

func (j *intervalJoin) accept(l, r int32, time int64) {
	if !j.leftOnly {
		j.emit(left, l, r, time)
	} else if !j.settled(left, l) {
		j.newlySettled = append(j.newlySettled, l)
	}
	j.resolve(left, l)
	j.resolve(right, r)
}

// releaseSettled takes rows out of the forest, which cannot be done during a walk.
func (j *intervalJoin) releaseSettled() {
	own := &j.sides[left]
	for _, row := range j.newlySettled {
		// A guest has no node, nor yet has the row that is being matched.
		if int(row) < len(own.Nodes) {
			own.Remove(row)
		}
	}
	j.newlySettled = j.newlySettled[:0]
}

// settled holds for a left row of an anti join once it has a match. No later row need meet it.
func (j *intervalJoin) settled(side int, row int32) bool {
	return j.leftOnly && side == left && j.sides[left].resolved[row]
}

func (j *intervalJoin) hold(side int, key, row int32) {
	own := &j.sides[side]
	if j.settled(side, row) {
		own.Skip()
		return
	}
	own.Insert(key, own.rows.Times[row], treap.Point{})
	j.await(side, row)
}

func (j *intervalJoin) await(side int, row int32) {
	if own := &j.sides[side]; j.inputs[side].outer && !own.resolved[row] {
		j.unmatched[side].held.Push(own.rows.Times[row], row)
	}
}

func (j *intervalJoin) Advance(watermark int64) (int64, error) {
	j.watermark = eventtime.Add(watermark, -j.grace)
	for side, in := range j.inputs {
		floor := eventtime.Add(j.watermark, -j.reach[side].to)
		if in.outer {
			j.expireCold(side, floor)
			j.expireHeld(side, floor)
		}
		j.sides[side].floor = floor
		if j.tables[side].DropBefore(floor); !j.tables[side].Spilled() && (!in.outer || j.unmatched[side].cold.next == never) {
			j.unmatched[side].matchedCold, j.unmatched[side].reread = nil, 0
		}
	}
	j.tidy()
	return j.passed(), j.err
}

// passed is the watermark to pass on. A row still to come may give a result at a time before its own.
func (j *intervalJoin) passed() int64 { return eventtime.Add(j.watermark, j.lag(j.reach)) }

// expireHeld gives the unmatched rows in memory that are earlier than a time.
func (j *intervalJoin) expireHeld(side int, before int64) {
	for waiting := &j.unmatched[side].held; waiting.Due(before); {
		if row := waiting.Pop().Item; !j.sides[side].resolved[row] {
			j.emitUnmatched(side, row)
		}
	}
}

func (j *intervalJoin) emitUnmatched(side int, row int32) {
	j.emit(side, row, absent, max(j.sides[side].rows.Times[row]+j.reach[side].to, j.promised))
}

// tidy emits the results that wait, and frees dead rows if they are many.
func (j *intervalJoin) tidy() {
	if j.flush(); !j.sparse() {
		return
	}
	j.compact(nil)
	for side, in := range j.inputs {
		j.unmatched[side].held.Clear()
		for row := absent + 1; in.outer && int(row) < j.sides[side].rows.Len; row++ {
			j.await(side, row)
		}
	}
}
