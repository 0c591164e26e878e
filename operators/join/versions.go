package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// versionsTable has each key's latest version, and then its time.
const versionsTable = "versions"

// forever is the lifetime of versions that only the next one ends.
const forever int64 = 0

// versions has the latest version of each key. The table is asked only for keys that memory does not have.
type versions struct {
	input
	store    *state.Store
	table    *state.Table
	lifetime int64
	// Versions before floor have expired.
	floor int64
	inMemory
}

// inMemory only appends to its rows, or replaces them all, so that the store can read them beside the operator.
type inMemory struct {
	keys held.Keys
	// rows keeps replaced and expired versions until a compaction. keyOf has the key of each, and width is that of the widest.
	rows  *batch.Batch
	keyOf []int32
	width int
	// latest has a row for each key.
	latest []int32
	// unsaved lists the rows that have come since the last save, and reported counts those that the store knows to take memory.
	unsaved  []int32
	reported int
}

func openVersions(store *state.Store, in input, lifetime int64) *versions {
	spec := state.Spec{Name: versionsTable, Schema: in.storedSchema(storedColumns[:serialColumn]), Key: in.key, Expiry: storedColumns[timeColumn].Name}
	v := &versions{input: in, store: store, table: store.Open(spec), lifetime: lifetime, floor: eventtime.None}
	v.forget()
	return v
}

func (v *versions) forget() {
	v.inMemory = inMemory{keys: held.NewKeys(v.keySchema()), rows: newStore(v.schema), keyOf: []int32{absent: keys.Absent}}
}

// add copies versions, and returns where the first now is. None is the latest yet.
func (v *versions) add(from *batch.Batch) (first int32) {
	first, all := int32(v.rows.Len), held.All(from)
	held.Append(v.rows, from, all)
	v.keyOf = append(v.keyOf, v.keys.Add(from.Pick(v.key), from.Len, all)...)
	v.latest, v.width = held.Extend(v.latest, v.keys.Len(), absent), max(v.width, widthOf(from))
	return first
}

func (v *versions) install(row int32) { v.latest[v.keyOf[row]] = row }

// addLatest is add for versions that hold already.
func (v *versions) addLatest(from *batch.Batch) {
	for row := v.add(from); int(row) < v.rows.Len; row++ {
		v.install(row)
	}
}

// recall brings the cold versions of some keys into memory, and reports whether they fit. That of one key always does.
func (v *versions) recall(key []batch.Column, count int) (fits bool, err error) {
	if count == 0 || !v.table.Spilled() {
		return true, nil
	}
	var missing []int32
	for row, id := range v.keys.Find(key, count) {
		if id == keys.Absent && !hasNull(key, int32(row)) {
			missing = append(missing, int32(row))
		}
	}
	if len(missing) == 0 {
		return true, nil
	}
	wanted := held.NewKeys(v.keySchema())
	wanted.Add(key, count, missing)
	cursor, room := v.table.Fetch(wanted.Keys(), wanted.Len()), min(v.store.WorkBytes()/2, mostPairBytes)
	for room >= 0 || wanted.Len() == 1 {
		found, err := cursor.Next()
		if found == nil {
			return true, err
		}
		v.addLatest(&batch.Batch{Len: found.Len, Columns: found.Columns[:len(v.schema)], Times: found.Columns[len(v.schema)+timeColumn].Ints})
		room -= found.Size()
	}
	return false, nil
}

// apply takes in the next versions, and returns the row that holds for each of some keys at its time, or
// absent. Both come in order of time, and the keys have been recalled.
func (v *versions) apply(next *batch.Batch, key []batch.Column, times []int64) []int32 {
	row := v.add(next)
	installUpTo := func(time int64) {
		for ; int(row) < v.rows.Len && v.rows.Times[row] <= time; row++ {
			v.install(row)
			v.unsaved = append(v.unsaved, row)
		}
	}
	partners := make([]int32, len(times))
	for i, id := range v.keys.Find(key, len(times)) {
		if installUpTo(times[i]); id != keys.Absent && v.rows.Times[v.latest[id]] >= v.earliestAt(times[i]) {
			partners[i] = v.latest[id]
		}
	}
	installUpTo(eventtime.End)
	return partners
}

// earliestAt returns the time of the oldest version that can hold at a time.
func (v *versions) earliestAt(time int64) int64 {
	if v.lifetime == forever && time != eventtime.End {
		return eventtime.None
	}
	return eventtime.Add(time, 1-v.lifetime)
}

func (v *versions) alive(row int32) bool {
	return v.latest[v.keyOf[row]] == row && v.rows.Times[row] >= v.floor
}

// expire frees the versions that hold neither at a time nor later, once they are many.
func (v *versions) expire(now int64) {
	v.floor = max(v.floor, v.earliestAt(now))
	v.table.DropBefore(v.floor)
	stored, slack := v.rows.Len-1, pairsThatFit(v.width, v.store.Instance.BatchRows)
	if stored > slack && held.Sparse(stored, aboutAlive(v.rows, v.alive), slack) {
		v.compact()
	}
}

func (v *versions) living(rows []int32) []int32 {
	return slices.DeleteFunc(rows, func(row int32) bool { return !v.alive(row) })
}

func (v *versions) compact() {
	kept, unsaved := v.living(held.All(v.rows)[absent+1:]), v.living(v.unsaved)
	values := v.rows.Take(kept)
	v.forget()
	v.addLatest(values)
	for i, row := range unsaved {
		place, _ := slices.BinarySearch(kept, row)
		unsaved[i] = absent + 1 + int32(place)
	}
	v.unsaved, v.reported = slices.Clone(unsaved), v.rows.Len
}

// grew may spill.
func (v *versions) grew() error {
	added := v.rows.Slice(v.reported, v.rows.Len)
	v.reported = v.rows.Len
	return grew(v.store, added, v.rows)
}

func (v *versions) save() {
	changed := v.living(v.unsaved)
	if v.unsaved = nil; len(changed) == 0 {
		return
	}
	frozen, most := &batch.Batch{Columns: append(held.Freeze(v.rows.Columns), timeValues(v.rows.Times))}, v.store.Instance.BatchRows
	v.table.PutAll(func(yield func(*batch.Batch) bool) {
		for rows := range held.Chunks(frozen.Columns, changed, most) {
			if !yield(frozen.Take(rows)) {
				return
			}
		}
	})
}

func (v *versions) spill() {
	v.save()
	v.forget()
}
