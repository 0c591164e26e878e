package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

func (j *windowJoin) accept(key int32, time int64, cold bool) bool {
	inMemory := key != keys.Absent && j.nextEnd[key] == time+1
	if cold {
		return !inMemory
	}
	if !inMemory || !j.turnTo(j.keys.Keys(), key, time+1) {
		return false
	}
	// The partners of a row on either side may be cold.
	ends := j.nextEnds(key)
	j.nextEnd[key] = never
	j.schedule(key, min(ends[left], ends[right]))
	return true
}

func (j *windowJoin) visitAll(r *round) {
	for i := range r.visits {
		if v := &r.visits[i]; j.turnTo(r.keys.Columns, v.row, v.time+1) {
			v.bucket, v.coldFrom, v.coldTo = j.firing, j.firing.start, j.firing.last()
		}
	}
	if j.fireAll(j, r, r.visits); len(r.goingOn) == 0 {
		return
	}
	if r.crowded {
		j.ok(j.coldVisits.table.Put(visitRows(r.keys.Columns, r.goingOn, slices.Repeat([]int64{j.following.last()}, len(r.goingOn)))))
		return
	}
	ids := j.addKeys(r.keys.Columns, r.keys.Len, r.goingOn)
	j.nextEnd = held.Extend(j.nextEnd, j.keys.Len(), never)
	for _, key := range ids {
		j.schedule(key, j.following.end)
		j.carry(key)
	}
}

func (j *windowJoin) firePaged(r *round, v *visit) {
	if j.fire(v.key, r.canMatch(v)); !j.overlapping {
		return
	}
	ends := [2]int64{never, never}
	if v.key != keys.Absent {
		ends = j.nextEnds(v.key)
	}
	for side, guests := range v.guests {
		if guests.end > guests.first && j.sides[side].rows.Times[guests.end-1] >= j.following.start {
			ends[side] = j.following.end
		}
	}
	if j.nextVisit(ends) == j.following.end {
		r.goingOn = append(r.goingOn, v.row)
	}
}

func (j *windowJoin) fireLarge(r *round, v *visit) {
	if j.fireInBlocks(r, v); j.overlapping {
		r.goingOn = append(r.goingOn, v.row)
	}
}

func (j *windowJoin) save() {
	if j.bucketPairer.save(0); len(j.carried) == 0 {
		return
	}
	key, carried, time, partRows := held.Freeze(j.keys.Keys()), j.carried, j.carriedTo-1, j.batchRows
	j.carried, j.keysLent = nil, true
	j.coldVisits.table.PutAll(func(yield func(*batch.Batch) bool) {
		for rows := range held.Chunks(key, carried, partRows) {
			if !yield(visitRows(key, rows, slices.Repeat([]int64{time}, len(rows)))) {
				return
			}
		}
	})
}

func (j *windowJoin) Snapshot() ([]operator.Table, error) {
	j.save()
	return j.gateTables(), nil
}

func (j *windowJoin) Spill() error {
	j.spilledBuckets, _ = j.OpenBuckets()
	j.save()
	j.forget(j.visits.Awaits())
	j.nextEnd, j.visits, j.carried = nil, held.Queue[int32]{}, nil
	return j.err
}
