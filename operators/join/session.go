package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/keys"
)

func (s *windowSettings) planSessions(p *operator.Planner) (*operator.Plan, error) {
	if err := shape.OnlyOne(append(s.Given(), "session")); err != nil {
		return nil, err
	}
	gap := *s.Session
	if err := shape.Positive(gap, "session"); err != nil {
		return nil, err
	}
	plan, r, err := s.plan(p, windowBounds)
	if err != nil {
		return nil, err
	}
	plan.Span, plan.Shape["window"] = gap, "session "+eventtime.FormatDuration(gap)
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &sessionJoin{gap: gap.Microseconds()}
		j.pairer, j.gates = newPairer(ctx, r, storedColumns[:firstVisitColumn], ""), newGates(ctx, r.inputs, 0)
		j.sides[left].untilResolved, j.sides[right].untilResolved, j.inStore = true, true, j.store.DiskBytes() > 0
		return j, j.start(j, func(side int, rows *batch.Batch) error {
			j.hold(side, rows, held.All(rows))
			return nil
		})
	}
	return plan, nil
}

// sessionJoin keeps no sessions, and so merges none. Sessions close in order, so
// a row that nothing follows within the gap closes all that its key holds up to it.
type sessionJoin struct {
	bucketPairer
	gap int64
	// ends has each row's key, at the time at which its session ends if the row is the last.
	ends held.Queue[int32]
	// pasts has what has become of keys' cold rows since the last spill. It may be shorter than the keys.
	pasts []past
	// inStore is set if the tables may have rows.
	inStore bool
}

func (j *sessionJoin) Process(side int, rows *batch.Batch) error {
	j.hold(side, rows, j.admit(side, rows, rows.Times))
	return j.grew(rows)
}

func (j *sessionJoin) hold(side int, from *batch.Batch, rows []int32) {
	_, keys := j.add(side, from, rows)
	for i, row := range rows {
		j.sides[side].Insert(keys[i], from.Times[row], treap.Point{})
		j.ends.Push(from.Times[row]+j.gap, keys[i])
	}
}

// earliest returns the time of a key's first row of either side from one time to another, or never.
func (j *sessionJoin) earliest(key int32, from, to int64) int64 {
	at := never
	for side := range j.sides {
		if row := j.sides[side].First(key, from, to); row != absent {
			at = min(at, j.sides[side].rows.Times[row])
		}
	}
	return at
}

func (j *sessionJoin) Advance(watermark int64) (int64, error) {
	j.watermark = watermark
	for j.earliestVisit(&j.ends) < watermark {
		if j.coldVisits.next != never || !j.closeInMemory() {
			j.fireRound(j, &j.ends, false)
		}
	}
	j.flush()
	for side, table := range j.tables {
		j.revoke(side, table)
	}
	j.coldVisits.pass(watermark)
	if j.inStore && j.err == nil && j.coldVisits.next == never && j.ends.Len() == 0 {
		// Nothing is open, so the disk need not wait for a compaction.
		j.tables[left].Clear()
		j.tables[right].Clear()
		j.inStore = false
	}
	if j.sparse() {
		j.compact()
	}
	// A session that ends at the watermark is still open, and its rows' time is just before that.
	return eventtime.Add(watermark, -1), j.err
}

// closeInMemory closes the sessions that are due, and reports whether it got to the end before one that has cold rows.
func (j *sessionJoin) closeInMemory() bool {
	for j.ends.Due(j.watermark) && j.err == nil {
		end := j.ends.Earliest()
		if key, last := end.Item, end.Time-j.gap; j.earliest(key, last+1, end.Time) == never {
			if j.pastOf(key).open() {
				return false
			}
			// With no start, another row with the same time has closed it.
			if j.firing = (bucket{j.earliest(key, eventtime.None, last), end.Time}); j.firing.start != never {
				j.fire(key, j.canMatch(key))
				j.release(key)
			}
		}
		j.ends.Pop()
	}
	return true
}

// release ends the rows of the session that has fired.
func (j *sessionJoin) release(key int32) {
	for side := range j.sides {
		s := &j.sides[side]
		for guest := j.guests[side].first; guest < j.guests[side].end; guest++ {
			s.revoked = append(s.revoked, guest)
		}
		if key == keys.Absent {
			continue
		}
		s.Walk(key, j.firing.start, j.firing.last(), func(row int32) bool {
			if s.resolved[row] = true; row < s.saved {
				s.revoked = append(s.revoked, row)
			}
			return true
		})
		s.RemoveRange(key, j.firing.start, j.firing.last())
	}
}

func (j *sessionJoin) compact() {
	kept, renumbered := j.pairer.compact(func(key int32) bool { return j.coldVisits.next != never && j.pastOf(key).deleted })
	if len(j.pasts) > 0 {
		j.pasts = held.AppendPicked(nil, held.Extend(j.pasts, len(renumbered), noPast), kept)
	}
	if j.coldVisits.next == never && !slices.ContainsFunc(j.pasts, past.open) {
		j.pasts = nil
	}
	if j.ends.Clear(); len(kept) == 0 {
		j.ends = held.Queue[int32]{}
	}
	for side := range j.sides {
		for _, node := range j.sides[side].Nodes[absent+1:] {
			if end := node.Start + j.gap; end >= j.watermark {
				j.ends.Push(end, node.Key)
			}
		}
	}
}
