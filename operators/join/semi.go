package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// semiJoin is a regular join of the kind semi. It is an interval join in which all rows have the time 0, and no time passes.
type semiJoin struct {
	pairs *intervalJoin
	zeros []int64
}

func planSemi(plan *operator.Plan, r rules) {
	plan.Shape["right rows kept"] = "all, for where"
	if r.where == nil {
		plan.Shape["right rows kept"] = "one of each key"
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &semiJoin{pairs: &intervalJoin{pairer: newPairer(ctx, r, storedColumns[:firstVisitColumn], "")}}
		j.pairs.untimed, j.pairs.sides[left].untilResolved = true, true
		j.pairs.store.Attach(j)
		return j, nil
	}
}

func (j *semiJoin) Process(side int, rows *batch.Batch) error {
	matchable := j.pairs.matchable(side, rows)
	if side == right && j.pairs.where == nil {
		matchable = j.firstOfEachKey(rows, matchable)
	}
	j.zeros = held.Extend(j.zeros, rows.Len, 0)
	return j.pairs.take(side, &batch.Batch{Len: rows.Len, Columns: rows.Columns, Times: j.zeros[:rows.Len]}, matchable)
}

// firstOfEachKey leaves out the right rows whose key already has one in memory.
func (j *semiJoin) firstOfEachKey(rows *batch.Batch, matchable []int32) []int32 {
	ids, seen := j.pairs.addKeys(rows.Pick(j.pairs.inputs[right].key), rows.Len, matchable), map[int32]bool{}
	var firsts []int32
	for i, id := range ids {
		if j.pairs.sides[right].First(id, 0, 0) == absent && !seen[id] {
			seen[id], firsts = true, append(firsts, matchable[i])
		}
	}
	return firsts
}

func (j *semiJoin) Snapshot() ([]operator.Table, error) {
	j.pairs.save()
	return nil, nil
}

func (j *semiJoin) Spill() error { return j.pairs.Spill() }

func (j *semiJoin) StateBytes() int64 { return j.pairs.StateBytes() }
