package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/window/shape"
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
		j.pairer = newPairer(ctx, r, 0)
		j.load(j.restored())
		return j, nil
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
}

func (j *sessionJoin) Process(side int, rows *batch.Batch) error {
	j.hold(side, rows, j.admit(side, rows, rows.Times))
	return nil
}

func (j *sessionJoin) hold(side int, from *batch.Batch, rows []int32) {
	_, keys := j.store(side, from, rows)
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
	for j.ends.Due(watermark) && j.err == nil {
		end := j.ends.Pop()
		if key, last := end.Item, end.Time-j.gap; j.earliest(key, last+1, end.Time) == never {
			j.close(key, bucket{j.earliest(key, eventtime.None, last), end.Time})
		}
	}
	if j.flush(); j.sparse(j.sides[left].Len() + j.sides[right].Len()) {
		j.load(j.save())
	}
	// A session that ends at the watermark is still open, and its rows' time is just before that.
	return eventtime.Add(watermark, -1), j.err
}

func (j *sessionJoin) close(key int32, session bucket) {
	if session.start == never {
		return // Another row with the same time has closed it.
	}
	j.firing = session
	j.fire(key)
	for side := range j.sides {
		j.sides[side].RemoveRange(key, session.start, session.last())
	}
}

func (j *sessionJoin) save() (saved [2][]*batch.Batch) {
	for side := range j.sides {
		var open []int32
		for key := range int32(j.keys.Len()) {
			open = j.sides[side].AppendAll(open, key)
		}
		saved[side] = []*batch.Batch{j.sides[side].rows.Take(open)}
	}
	return saved
}

func (j *sessionJoin) load(saved [2][]*batch.Batch) {
	j.clear()
	j.ends = held.Queue[int32]{}
	for side, parts := range saved {
		for _, part := range parts {
			j.hold(side, part, held.All(part))
		}
	}
}

func (j *sessionJoin) Snapshot() ([]operator.Table, error) { return j.tables(j.save()), nil }
