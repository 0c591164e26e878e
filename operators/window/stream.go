package window

import (
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// mostKeys and mostBytes bound a part of a bucket that is read in one piece. Under any budget
// they let a small bucket come whole, so that its results are in order.
func (f *fixed) mostKeys() int  { return min(max(f.store.WorkBytes()/256, mostSorted), 1<<16) }
func (f *fixed) mostBytes() int { return max(f.store.WorkBytes(), 4<<20) }

// prepareStream leaves the first bucket that has cold rows with no others.
func (f *fixed) prepareStream() error {
	if err := f.survey(); err != nil || f.cold.next == eventtime.End || f.cold.next != f.panes.nextEnd() {
		return err
	}
	if err := f.store.Spill(); err != nil {
		return err
	}
	return f.survey()
}

// survey finds that bucket and its panes, by reading one row of each.
func (f *fixed) survey() error {
	c := &f.cold
	c.next, c.covering = eventtime.End, c.covering[:0]
	q := state.Query{Ranges: 1, From: []int64{f.firstAlive()}, Limit: 1}
	for {
		found, err := f.paneTable.Read(q).Next()
		if err != nil || found == nil && q.Equal == nil {
			return err
		}
		if found == nil {
			q.Equal, q.From = nil, []int64{q.Equal[0].Ints[0] + 1}
			continue
		}
		ends := span{found.Columns[0].Ints[0], found.Columns[1].Ints[0]}
		if ends.first > c.next {
			return nil
		}
		if owed := f.owedAfter(ends, c.through); owed != eventtime.End {
			c.next, c.covering = owed, append(c.covering, ends)
		}
		if !f.overlaps() {
			return nil
		}
		q.Equal, q.From = []batch.Column{intColumn([]int64{ends.first})}, []int64{ends.last + 1}
	}
}

// stream gives a bucket a range of hashes at a time, whose width it fits to the keys that it finds.
func (f *fixed) stream(end int64, use func(view) error) error {
	f.cold.streaming--
	q := state.Query{Ranges: len(f.cold.covering), Equal: batch.New(paneColumns).Columns}
	for _, ends := range f.cold.covering {
		q.Equal[0].AppendInt(ends.first)
		q.Equal[1].AppendInt(ends.last)
	}
	firstGroup, lastGroup := keys.Range(f.store.Instance.Index, f.store.Instance.Parallelism)
	from, last := keys.FirstHash(firstGroup), keys.FirstHash(lastGroup+1)-1
	for part, width := f.take(), last-from; ; part.reset() {
		q.Hashes = &state.Hashes{First: from, Last: from + min(width, last-from)}
		fullness, err := f.gather(part, q, end)
		if err != nil {
			return err
		}
		if fullness > 1 && width > 0 {
			part, width = f.take(), width/4
			continue
		}
		if err := use(f.whole(part)); err != nil || q.Hashes.Last == last {
			return err
		}
		if from = q.Hashes.Last + 1; fullness < 0.4 && width < math.MaxUint64/2 {
			width = 2*width + 1
		}
	}
}

// gather combines the rows of a query, unless they prove too many and their range can be split.
// It returns how much they take of what a part may.
func (f *fixed) gather(into *group, q state.Query, end int64) (fullness float64, err error) {
	defer func(grown int) { f.grown = grown }(f.grown)
	cursor, measured, unmeasured := f.paneTable.Read(q), 0, 0
	catchingUp := end <= f.store.Restore.Watermark()
	var hashes []uint64
	for fullness <= 1 || q.Hashes.First == q.Hashes.Last {
		found, err := cursor.Next()
		if found == nil {
			return fullness, err
		}
		from := f.split(found.Batch, paneColumns)
		if catchingUp {
			hashes = keys.Hash(hashes, from.key, found.Len)
		}
		for owes, rows := range stretches(f.groups, found.Len, func(row int) bool { return !catchingUp || f.store.RestoredWatermark(hashes[row]) < end }) {
			if !owes {
				continue
			}
			if err := f.load(into, from, rows); err != nil {
				return 0, err
			}
		}
		if unmeasured += found.Size(); unmeasured > f.mostBytes()/16 {
			measured, unmeasured = int(memory.Of(into)), 0
		}
		fullness = max(float64(into.keys.Len())/float64(f.mostKeys()), float64(measured)/float64(f.mostBytes()))
	}
	return fullness, nil
}
