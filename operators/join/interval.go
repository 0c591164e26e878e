package join

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
)

// longestReach keeps the width of an interval within a time.Duration.
const longestReach = 100 * 365 * 24 * time.Hour

type intervalSettings struct {
	Pairing
	Between []time.Duration `setting:"between,required" doc:"The least and the most by which the right row's time may exceed the left row's, such as [-2s, 5s]. Both ends count."`
	lateness.Allowance
}

func (s *intervalSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if len(s.Between) != 2 {
		return nil, operator.At("between").Errorf("between takes two durations, not %d; write the least and the most for right time minus left time, such as [0s, 5m]", len(s.Between))
	}
	for i, bound := range s.Between {
		if bound.Abs() > longestReach {
			return nil, operator.At("between", strconv.Itoa(i)).Errorf("%s is more than a century; use a shorter time, or a lookup for rows that never expire", eventtime.FormatDuration(bound))
		}
	}
	lower, upper := s.Between[0], s.Between[1]
	lowerText, upperText := eventtime.FormatDuration(lower), eventtime.FormatDuration(upper)
	if lower > upper {
		return nil, operator.At("between").Errorf("%s is above %s, so no rows could match; write [%[2]s, %[1]s]", lowerText, upperText)
	}
	plan, r, err := s.plan(p, nil)
	if err != nil {
		return nil, err
	}
	grace, err := s.Grace(plan)
	if err != nil {
		return nil, err
	}
	plan.Span, plan.Shape["between"] = max(upper, 0)-min(lower, 0), fmt.Sprintf("[%s, %s]", lowerText, upperText)
	if r.where != nil && (r.inputs[left].outer || r.inputs[right].outer) {
		// The state says which rows have matched, and that decides which go out unmatched.
		plan.Shape["where"] = r.where.String()
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &intervalJoin{pairer: newPairer(ctx, r, grace), grace: grace, reach: [2]reach{
			{lower.Microseconds(), upper.Microseconds()},
			{-upper.Microseconds(), -lower.Microseconds()},
		}}
		j.load(j.restored())
		return j, nil
	}
	return plan, nil
}

// reach is where a row's partners are, from its own time.
type reach struct{ from, to int64 }

// intervalJoin pairs each row, as it comes, with those of the other side that came before it.
type intervalJoin struct {
	pairer
	reach   [2]reach
	grace   int64
	matched [2][]bool
	// newlySettled lists the rows that the condition has settled and that are still in the forest.
	newlySettled []int32
}

func (j *intervalJoin) Process(side int, rows *batch.Batch) error {
	first, keys := j.store(side, rows, j.admit(side, rows, rows.Times))
	j.matched[side] = held.Extend(j.matched[side], j.sides[side].rows.Len, false)
	for i, key := range keys {
		row := first + int32(i)
		if j.canMatch(key) {
			j.match(side, key, row)
		}
		j.hold(side, key, row)
	}
	j.testCandidates()
	j.releaseSettled()
	// A row whose partners are all earlier than itself may have expired already.
	return j.expire()
}

func (j *intervalJoin) match(side int, key, row int32) {
	at, other := j.sides[side].rows.Times[row], &j.sides[1-side]
	from, to := at+j.reach[side].from, at+j.reach[side].to
	switch {
	case j.where != nil:
		j.listCandidates(side, key, row, from, to)
	case j.anti && side == left:
		j.matched[left][row] = other.First(key, from, to) != absent
	default:
		other.Walk(key, from, to, func(partner int32) bool {
			j.matched[side][row], j.matched[1-side][partner] = true, true
			if !j.anti {
				j.emit(side, row, partner, max(at, other.rows.Times[partner]))
			}
			return true
		})
		if j.anti && j.matched[side][row] {
			other.RemoveRange(key, from, to)
		}
	}
}

func (j *intervalJoin) listCandidates(side int, key, row int32, from, to int64) {
	at, other, listed := j.sides[side].rows.Times[row], &j.sides[1-side], 0
	other.Walk(key, from, to, func(partner int32) bool {
		j.candidates.add(side, row, partner, max(at, other.rows.Times[partner]))
		if listed++; j.candidates.len() >= j.mostPairs || j.anti && side == left && worthTesting(listed) {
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
		if !found.holds(i) {
			continue
		}
		l, r := c.rows[left][i], c.rows[right][i]
		if !j.anti {
			j.emit(left, l, r, c.times[i])
		} else if !j.matched[left][l] {
			j.newlySettled = append(j.newlySettled, l)
		}
		j.matched[left][l], j.matched[right][r] = true, true
	}
	c.clear()
}

// releaseSettled takes rows out of the forest, which cannot be done during a walk.
func (j *intervalJoin) releaseSettled() {
	own := &j.sides[left]
	for _, row := range j.newlySettled {
		// The row that is being matched has no node yet.
		if int(row) < len(own.Nodes) {
			own.Remove(row)
		}
	}
	j.newlySettled = j.newlySettled[:0]
}

// settled holds for a left row of an anti join once it has a match. No later row need meet it.
func (j *intervalJoin) settled(side int, row int32) bool {
	return j.anti && side == left && j.matched[left][row]
}

func (j *intervalJoin) hold(side int, key, row int32) {
	own := &j.sides[side]
	if j.settled(side, row) {
		own.Skip()
		return
	}
	at := own.rows.Times[row]
	own.Insert(key, at, treap.Point{})
	own.live.Push(at+j.reach[side].to, row)
}

func (j *intervalJoin) Advance(watermark int64) (int64, error) {
	j.watermark = eventtime.Add(watermark, -j.grace)
	// A row still to come may go unmatched at a time before its own.
	var lag int64
	for side, in := range j.inputs {
		if in.outer {
			lag = min(lag, j.reach[side].to)
		}
	}
	return eventtime.Add(j.watermark, lag), j.expire()
}

func (j *intervalJoin) expire() error {
	for side := range j.sides {
		for live := &j.sides[side].live; live.Due(j.watermark); {
			if row := live.Pop(); j.inputs[side].outer && !j.matched[side][row.Item] {
				j.emit(side, row.Item, absent, row.Time)
			}
		}
	}
	if j.flush(); j.sparse(j.liveRows()) {
		j.load(j.save())
	}
	return j.err
}

// save gives each side's live rows, with a last column that says whether they have matched.
func (j *intervalJoin) save() (saved [2][]*batch.Batch) {
	for side := range j.sides {
		live := slices.DeleteFunc(j.sides[side].live.Items(), func(row int32) bool { return j.settled(side, row) })
		matched := batch.Column{Type: batch.Bool, Ints: make([]int64, 0, len(live))}
		for _, row := range live {
			matched.AppendBool(j.matched[side][row])
		}
		rows := j.sides[side].rows.Take(live)
		rows.Columns = append(rows.Columns, matched)
		saved[side] = []*batch.Batch{rows}
	}
	return saved
}

func (j *intervalJoin) load(saved [2][]*batch.Batch) {
	j.clear()
	for side, parts := range saved {
		j.matched[side] = []bool{absent: false}
		for _, part := range parts {
			first, keys := j.store(side, part, held.All(part))
			for i, matched := range part.Columns[len(part.Columns)-1].Ints {
				j.matched[side] = append(j.matched[side], matched != 0)
				j.hold(side, keys[i], first+int32(i))
			}
		}
	}
}

func (j *intervalJoin) Snapshot() ([]operator.Table, error) { return j.tables(j.save()), nil }
