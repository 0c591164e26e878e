package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// temporalJoin goes through the rows of both sides in order of time, and so needs only each key's latest version.
type temporalJoin struct {
	rules
	gates
	ctx      operator.Context
	store    *state.Store
	grace    int64
	waiting  [2]*timeorder.Buffer
	versions *versions
}

func newTemporalJoin(ctx operator.Context, r rules, lifetime, grace int64) (_ *temporalJoin, err error) {
	j := &temporalJoin{rules: r, gates: newGates(ctx, r.inputs, grace), ctx: ctx, store: state.Of(ctx), grace: grace}
	j.versions = openVersions(j.store, r.inputs[right], lifetime)
	for side, in := range r.inputs {
		if j.waiting[side], err = timeorder.Open(j.store, timeorder.Spec{Name: in.name, Schema: in.schema, Key: in.key}); err != nil {
			return nil, err
		}
	}
	j.store.Attach(j)
	return j, nil
}

func (j *temporalJoin) Process(side int, rows *batch.Batch) error {
	j.waiting[side].Add(rows, j.admit(side, rows, rows.Times))
	return j.store.Grew(rows.Size())
}

func (j *temporalJoin) Advance(watermark int64) (int64, error) {
	j.watermark = eventtime.Add(watermark, -j.grace)
	// The sides may take turns row by row, so their runs are joined together, until one needs a new chunk.
	var due [2]timeorder.Run
	sideOf := [2]int{right, left}
	for run, err := range timeorder.Due(j.watermark, j.waiting[right], j.waiting[left]) {
		side := sideOf[run.Input]
		if err == nil && run.First == 0 && due[side].Chunk != nil {
			err, due = j.join(j.rowsOf(due)), [2]timeorder.Run{}
		}
		if err != nil {
			return 0, err
		}
		if due[side].Chunk != nil {
			run.First = due[side].First
		}
		due[side] = run
	}
	if due[left].Chunk != nil || due[right].Chunk != nil {
		if err := j.join(j.rowsOf(due)); err != nil {
			return 0, err
		}
	}
	j.versions.expire(j.watermark)
	return j.watermark, nil
}

func (j *temporalJoin) rowsOf(runs [2]timeorder.Run) (lefts, rights *batch.Batch) {
	var rows [2]*batch.Batch
	for side, run := range runs {
		if run.Chunk == nil {
			rows[side] = batch.New(j.inputs[side].schema)
		} else {
			rows[side] = run.Slice(run.First, run.End)
		}
	}
	return rows[left], rows[right]
}

// join takes the next rows of both sides, each in order of time.
func (j *temporalJoin) join(lefts, rights *batch.Batch) error {
	v, key := j.versions, lefts.Pick(j.inputs[left].key)
	v.expire(min(firstTime(lefts), firstTime(rights)))
	fits, err := v.recall(key, lefts.Len)
	if err != nil {
		return err
	}
	if !fits {
		return j.joinHalves(lefts, rights)
	}
	partners := v.apply(rights, key, lefts.Times)
	most := pairsThatFit(v.width, j.store.Instance.BatchRows)
	for from := 0; from < lefts.Len; from += most {
		to := min(from+most, lefts.Len)
		if err := j.enrich(j.ctx, lefts.Slice(from, to), v.rows, partners[from:to]); err != nil {
			return err
		}
	}
	return v.grew()
}

func firstTime(rows *batch.Batch) int64 {
	if rows.Len == 0 {
		return eventtime.End
	}
	return rows.Times[0]
}

// joinHalves is join for left rows whose cold versions do not fit in memory together.
func (j *temporalJoin) joinHalves(lefts, rights *batch.Batch) error {
	half := lefts.Len / 2
	earlier, _ := slices.BinarySearch(rights.Times, lefts.Times[half-1]+1)
	if err := j.versions.grew(); err != nil {
		return err
	}
	if err := j.join(lefts.Slice(0, half), rights.Slice(0, earlier)); err != nil {
		return err
	}
	return j.join(lefts.Slice(half, lefts.Len), rights.Slice(earlier, rights.Len))
}

func (j *temporalJoin) Snapshot() ([]operator.Table, error) {
	j.versions.save()
	for _, waiting := range j.waiting {
		waiting.Save()
	}
	return j.gateTables(), nil
}

func (j *temporalJoin) Spill() error {
	j.versions.spill()
	for _, waiting := range j.waiting {
		waiting.Spill()
	}
	return nil
}
