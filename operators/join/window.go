package join

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/window/shape"
)

type windowSettings struct {
	Pairing
	shape.Settings
	Session *time.Duration `setting:"session" doc:"Windows that last while a key's rows, of both sides together, are at most this far apart."`
}

const windowStart = 0

var windowBounds = batch.Schema{windowStart: {Name: "window_start", Type: batch.Timestamp}, {Name: "window_end", Type: batch.Timestamp}}

func (s *windowSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if s.Session != nil {
		return s.planSessions(p)
	}
	plan, r, err := s.plan(p, windowBounds)
	if err != nil {
		return nil, err
	}
	buckets, err := s.Shape(r.inputs[left].keySchema(), r.inputs[right].keySchema())
	if err != nil {
		return nil, err
	}
	plan.Span, plan.Shape["window"] = buckets.Size(), buckets.String()
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &windowJoin{shape: buckets, assigner: shape.NewAssigner(buckets)}
		j.pairer = newPairer(ctx, r, 0)
		return j, j.load(j.restored())
	}
	return plan, nil
}

// never is the end of the next bucket of a key that has none.
const never = eventtime.End

// windowJoin stores a row once, however many buckets it is in, and visits a key
// only for the buckets in which it may have results.
type windowJoin struct {
	bucketPairer
	shape    shape.Shape
	assigner *shape.Assigner
	// nextEnd has the next bucket to visit for each key. The entries in visits
	// are at a bucket's last microsecond, and are stale unless they agree with it.
	nextEnd []int64
	visits  held.Queue[int32]

	// firingShape is that of the key that is firing, and following its next bucket.
	firingShape *shape.Cached
	following   bucket

	deadlines []int64
}

func (j *windowJoin) LateRule() lateness.Rule {
	return lateness.Rule{Shape: j.shape, Keys: [][]int{j.inputs[left].key, j.inputs[right].key}}
}

func (j *windowJoin) Process(side int, rows *batch.Batch) error {
	if err := j.assigner.Assign(rows, rows.Pick(j.inputs[side].key)); err != nil {
		return err
	}
	j.deadlines = j.deadlines[:0]
	unassigned := 0
	for row, at := range rows.Times {
		if slice := j.assigner.OfRow(row).SliceAt(at); slice.InGap() {
			j.deadlines = append(j.deadlines, never)
			unassigned++
		} else {
			j.deadlines = append(j.deadlines, slice.LastEnd-1)
		}
	}
	j.ctx.Count(operator.Unassigned, unassigned)
	admitted := j.admit(side, rows, j.deadlines)
	j.hold(side, rows, slices.DeleteFunc(admitted, func(row int32) bool { return j.deadlines[row] == never }))
	return nil
}

// hold takes rows of the batch that was last assigned.
func (j *windowJoin) hold(side int, from *batch.Batch, rows []int32) {
	first, keys := j.store(side, from, rows)
	j.nextEnd = held.Extend(j.nextEnd, j.keys.Len(), never)
	own := &j.sides[side]
	for i, row := range rows {
		at, mark := from.Times[row], max(from.Mark(int(row)), j.watermark)
		buckets := j.assigner.OfRow(int(row))
		slice := buckets.SliceAt(at)
		j.marks[side] = append(j.marks[side], mark)
		own.Insert(keys[i], at, treap.Point{})
		own.live.Push(slice.LastEnd-1, first+int32(i))
		if mark < slice.FirstEnd {
			j.schedule(keys[i], slice.FirstEnd)
		} else {
			j.schedule(keys[i], buckets.EndAfter(mark))
		}
	}
}

func (j *windowJoin) schedule(key int32, end int64) {
	if end < j.nextEnd[key] {
		j.nextEnd[key] = end
		j.visits.Push(end-1, key)
	}
}

func (j *windowJoin) Advance(watermark int64) (int64, error) {
	j.watermark = watermark
	for j.visits.Due(watermark) && j.err == nil {
		visit := j.visits.Pop()
		key, end := visit.Item, visit.Time+1
		if j.nextEnd[key] != end {
			continue
		}
		own, err := j.assigner.OfKey(j.keys.Keys(), int(key))
		if err != nil {
			return 0, err
		}
		if j.firing.end != end || j.firingShape != own {
			next := own.EndAfter(end)
			j.firingShape, j.firing, j.following = own, bucket{own.Start(end), end}, bucket{own.Start(next), next}
		}
		j.fire(key)
		j.nextEnd[key] = never
		j.schedule(key, j.nextVisit(key))
	}
	for side := range j.sides {
		for live := &j.sides[side].live; live.Due(watermark); {
			live.Pop()
		}
	}
	if j.flush(); j.err == nil && j.sparse(j.liveRows()) {
		j.err = j.load(j.save())
	}
	return watermark, j.err
}

// nextVisit returns the first bucket after the one firing in which a key may have results.
func (j *windowJoin) nextVisit(key int32) int64 {
	ends := [2]int64{never, never}
	for side := range j.sides {
		own := &j.sides[side]
		switch row := own.First(key, j.following.start, eventtime.End); {
		case row == absent:
		case own.rows.Times[row] < j.following.end:
			ends[side] = j.following.end
		default:
			ends[side] = j.firingShape.SliceAt(own.rows.Times[row]).FirstEnd
		}
	}
	next := max(ends[left], ends[right])
	for side, in := range j.inputs {
		if in.outer {
			next = min(next, ends[side])
		}
	}
	return next
}

// save gives each side's live rows, marked so that they miss the buckets that have fired.
func (j *windowJoin) save() (saved [2][]*batch.Batch) {
	for side := range j.sides {
		live := j.sides[side].live.Items()
		rows := j.sides[side].rows.Take(live)
		for _, row := range live {
			rows.Marks = append(rows.Marks, max(j.marks[side][row], j.watermark))
		}
		saved[side] = []*batch.Batch{rows}
	}
	return saved
}

func (j *windowJoin) load(saved [2][]*batch.Batch) error {
	j.clear()
	j.nextEnd, j.visits = nil, held.Queue[int32]{}
	for side, parts := range saved {
		j.marks[side] = []int64{absent: eventtime.None}
		for _, part := range parts {
			if err := j.assigner.Assign(part, part.Pick(j.inputs[side].key)); err != nil {
				return err
			}
			j.hold(side, part, held.All(part))
		}
	}
	return nil
}

func (j *windowJoin) Snapshot() ([]operator.Table, error) { return j.tables(j.save()), nil }
