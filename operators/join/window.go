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
	"github.com/tidemark/tidemark/runtime/inspect"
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
	plan.Holding.Reach = shape.Reach(buckets)
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &windowJoin{shape: buckets, assigner: shape.NewAssigner(buckets), overlapping: buckets.Size() > buckets.Step()}
		j.pairer, j.gates = newPairer(ctx, r, storedColumns, storedColumns[lastVisitColumn].Name), newGates(ctx, r.inputs, 0)
		return j, j.start(j, func(side int, rows *batch.Batch) error {
			err := j.assigner.Assign(rows, rows.Pick(r.inputs[side].key))
			if err == nil {
				j.hold(side, rows, held.All(rows))
			}
			return err
		})
	}
	return plan, nil
}

// never is the end of the next bucket of a key that has none.
const never = eventtime.End

// windowJoin stores a row once, however many buckets it is in, and visits a key
// only for the buckets in which it may have results.
type windowJoin struct {
	bucketPairer
	shape       shape.Shape
	assigner    *shape.Assigner
	overlapping bool
	// nextEnd has the next bucket to visit for each key. The entries in visits
	// are at a bucket's last microsecond, and are stale unless they agree with it.
	nextEnd []int64
	visits  held.Queue[int32]

	// The store gets a visit for each row's first bucket. To save the others, carried has the
	// keys whose rows go on from the last bucket that fired into the next, which ends at carriedTo.
	carried   []int32
	carriedTo int64
	// spilledBuckets were open at the last spill.
	spilledBuckets []inspect.Bucket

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
	return j.grew(rows)
}

// hold takes rows of the batch that was last assigned.
func (j *windowJoin) hold(side int, from *batch.Batch, rows []int32) {
	_, keys := j.add(side, from, rows)
	j.nextEnd = held.Extend(j.nextEnd, j.keys.Len(), never)
	own := &j.sides[side]
	for i, row := range rows {
		at, mark := from.Times[row], max(from.Mark(int(row)), j.watermark)
		buckets := j.assigner.OfRow(int(row))
		slice := buckets.SliceAt(at)
		end := slice.FirstEnd
		if mark >= end {
			end = buckets.EndAfter(mark)
		}
		own.firstVisits, own.lastVisits = append(own.firstVisits, end-1), append(own.lastVisits, slice.LastEnd-1)
		own.Insert(keys[i], at, treap.Point{})
		j.schedule(keys[i], end)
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
	if j.earliestVisit(&j.visits); j.coldVisits.next != never || j.tables[left].Spilled() || j.tables[right].Spilled() {
		for j.earliestVisit(&j.visits) < watermark {
			// With overlap, a visit can lead to another at the very next time.
			j.fireRound(j, &j.visits, j.overlapping)
		}
	}
	for j.visits.Due(watermark) && j.err == nil {
		visit := j.visits.Pop()
		if key, end := visit.Item, visit.Time+1; j.nextEnd[key] == end && j.turnTo(j.keys.Keys(), key, end) {
			j.fire(key, j.canMatch(key))
			j.nextEnd[key] = never
			next := j.nextVisit(j.nextEnds(key))
			if j.schedule(key, next); j.overlapping && next == j.following.end {
				j.carry(key)
			}
		}
	}
	j.coldVisits.pass(watermark)
	for side := range j.sides {
		j.sides[side].floor = watermark
		j.tables[side].DropBefore(watermark)
	}
	if j.flush(); j.err == nil && j.sparse() {
		j.compact()
	}
	return watermark, j.err
}

// turnTo makes a bucket of one key the one that is firing, and reports whether it could.
func (j *windowJoin) turnTo(key []batch.Column, row int32, end int64) bool {
	own, err := j.assigner.OfKey(key, int(row))
	if err != nil {
		return j.ok(err)
	}
	if j.firing.end != end || j.firingShape != own {
		next := own.EndAfter(end)
		j.firingShape, j.firing, j.following = own, bucket{own.Start(end), end}, bucket{own.Start(next), next}
	}
	return true
}

// nextEnds returns for each side the first bucket, after the one firing, in which a key has rows in memory.
func (j *windowJoin) nextEnds(key int32) [2]int64 {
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
	return ends
}

// nextVisit returns the first bucket in which rows that start in these may have results.
func (j *windowJoin) nextVisit(ends [2]int64) int64 {
	next := max(ends[left], ends[right])
	for side, in := range j.inputs {
		if in.outer {
			next = min(next, ends[side])
		}
	}
	return next
}

// carry notes that a key is to be visited in the following bucket.
func (j *windowJoin) carry(key int32) {
	if j.carriedTo != j.following.end {
		j.carried, j.carriedTo = j.carried[:0], j.following.end
	}
	j.carried = append(j.carried, key)
}

func (j *windowJoin) compact() {
	kept, renumbered := j.pairer.compact(func(key int32) bool { return j.nextEnd[key] != never })
	ends := held.AppendPicked(nil, j.nextEnd, kept)
	j.nextEnd = held.Extend(j.nextEnd[:0], len(ends), never)
	j.visits.Clear()
	if cap(j.nextEnd) > 8*len(renumbered) {
		j.nextEnd, j.visits = slices.Clone(j.nextEnd), held.Queue[int32]{}
	}
	for key, end := range ends {
		j.schedule(int32(key), end)
	}
	if j.carriedTo <= j.watermark {
		j.carried = nil
	}
	for i, key := range j.carried {
		j.carried[i] = renumbered[key]
	}
}
