package join

import (
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

// past is what memory knows of one key's cold rows.
type past struct {
	// Those before from are in sessions that have closed, and deleted is set if there are any.
	from    int64
	deleted bool
	// Those before followedTo have had their visits, at which rows in memory kept them from closing.
	followedTo int64
}

var noPast = past{from: eventtime.None, followedTo: eventtime.None}

// open reports whether cold rows wait for the visit of a row in memory.
func (p past) open() bool { return p.from < p.followedTo }

func (j *sessionJoin) pastOf(key int32) past {
	if key == keys.Absent || int(key) >= len(j.pasts) {
		return noPast
	}
	return j.pasts[key]
}

func (j *sessionJoin) changePast(key int32) *past {
	j.pasts = held.Extend(j.pasts, j.keys.Len(), noPast)
	return &j.pasts[key]
}

// accept passes the visits whose row nothing in memory follows.
func (j *sessionJoin) accept(key int32, end int64, cold bool) bool {
	last := end - j.gap
	if !cold {
		return j.earliest(key, last+1, end) == never && j.earliest(key, last, last) != never
	}
	if key == keys.Absent || j.earliest(key, last, end) == never {
		return true
	}
	j.changePast(key).followedTo = last + 1
	return false
}

func (j *sessionJoin) visitAll(r *round) {
	visits := r.visits
	if r.hadCold {
		visits = j.withoutFollowed(r, visits)
	}
	if r.hadCold && !r.crowded {
		for i, key := range j.addKeys(r.keysOf(visits), len(visits), held.All(r.keys)[:len(visits)]) {
			visits[i].key = key
		}
	}
	closing := visits[:0]
	for _, v := range visits {
		known, last := j.pastOf(v.key), v.time-j.gap
		if known.from > last {
			continue // Another row with the same time closes it.
		}
		if v.bucket, v.coldFrom, v.coldTo = (bucket{eventtime.None, v.time}), known.from, last; !r.hadCold && !known.open() {
			// Any cold rows that the key has are closed, though memory may no longer say so.
			v.coldFrom = never
		}
		if closing = append(closing, v); v.key != keys.Absent {
			j.changePast(v.key).from = last + 1
		}
	}
	j.fireAll(j, r, closing)
}

// withoutFollowed drops the visits whose row a cold one follows within the gap.
func (j *sessionJoin) withoutFollowed(r *round, visits []visit) []visit {
	for i := range visits {
		visits[i].coldFrom, visits[i].coldTo = visits[i].time-j.gap+1, visits[i].time
	}
	for _, table := range j.tables {
		query := r.coldRowsOf(visits)
		query.Limit = 1
		for found := range j.chunks(table.Read(query)) {
			for _, position := range found.Range {
				visits[position].coldFrom = never
			}
		}
		visits = slices.DeleteFunc(visits, func(v visit) bool { return v.coldFrom == never })
	}
	return visits
}

// begin gives the session that is firing its start, which is that of its cold rows or of those in memory.
func (j *sessionJoin) begin(v *visit, coldStart int64) {
	if j.firing.start = coldStart; v.key == keys.Absent {
		return
	}
	j.firing.start = min(coldStart, j.earliest(v.key, eventtime.None, v.coldTo))
	if coldStart != never {
		j.changePast(v.key).deleted = true
	}
}

func (j *sessionJoin) firePaged(r *round, v *visit) {
	start := never
	for side, guests := range v.guests {
		if guests.end > guests.first {
			start = min(start, j.sides[side].rows.Times[guests.first])
		}
	}
	if j.begin(v, start); j.firing.start != never {
		j.fire(v.key, r.canMatch(v))
		j.release(v.key)
	}
}

func (j *sessionJoin) fireLarge(r *round, v *visit) {
	j.begin(v, min(j.firstMember(left, r, v), j.firstMember(right, r, v)))
	j.fireInBlocks(r, v)
	cold := *v
	cold.key = keys.Absent
	for side := range j.sides {
		for guests := range j.blocks(side, r, &cold) {
			j.sides[side].revoked = append(j.sides[side].revoked, guests...)
		}
	}
	j.release(v.key)
	for side := range j.sides {
		j.dismiss(side)
	}
}

func (j *sessionJoin) Snapshot() ([]operator.Table, error) {
	j.inStore = j.save(j.gap) || j.inStore
	return j.gateTables(), nil
}

func (j *sessionJoin) Spill() error {
	j.inStore = j.save(j.gap) || j.inStore
	j.forget(j.ends.Awaits())
	j.ends, j.pasts = held.Queue[int32]{}, nil
	return j.err
}
