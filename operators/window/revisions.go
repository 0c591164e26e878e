package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/state"
)

// fold adds rows to their bucket, and unless they are for one that fires next, gives the new results.
func (f *fixed) fold(rows view, end int64, why firing) error {
	for cells := inOrder(rows); len(cells) > 0; {
		count, err := f.pageInCells(rows.keys.Keys(), rows.keys.Codes(), cells[:min(len(cells), f.cellsAtOnce())], func(int) int64 { return end })
		if err != nil {
			return err
		}
		whole := f.bucketAt(end)
		if merged := f.merge(whole.group, view{rows.group, cells[:count]}); why != onTime || f.early == 0 {
			err = f.emitRevisions(whole, merged, why)
		}
		if cells, f.grown = cells[count:], f.grown+count*f.cellBytes; err == nil {
			err = f.grew()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// firePreviewed gives the result on time for every key of a bucket that still owes one.
func (f *fixed) firePreviewed(end int64) error {
	cursor, unread := f.bucketTable.Read(state.Query{Ranges: 1, Equal: []batch.Column{intColumn([]int64{end})}}), f.bucketAt(end).partial
	// All cells in memory fire before any spill, so none that the cursor has passed can still owe.
	for done := 0; ; {
		whole, bytes := f.bucketAt(end), 0
		for most := whole.keys.Len() + f.mostKeys(); unread && whole.keys.Len() <= most && bytes <= f.mostBytes()/2; {
			found, err := cursor.Next()
			if unread = found != nil; unread {
				bytes, err = bytes+found.Size(), f.pageInBuckets(found)
			}
			if err != nil {
				return err
			}
		}
		var owing []int32
		for ; done < whole.keys.Len(); done++ {
			if !whole.fired[done] {
				owing = append(owing, int32(done))
			}
		}
		if err := f.emitRevisions(whole, inOrder(view{whole.group, owing}), onTime); err != nil || !unread {
			return err
		}
		if err := f.grew(); err != nil {
			return err
		}
		if f.bucketAt(end) != whole {
			done = 0
		}
	}
}

// revision is a row of the current batch that joins a bucket which has fired.
type revision struct {
	row int32
	end int64
}

// revise may put the row off until reviseAll, so that many keys are read at once.
func (f *fixed) revise(row int, end int64) error {
	f.revising = append(f.revising, revision{int32(row), end})
	if f.bucketTable.Spilled() && f.trace == nil && !f.emitEmpty && len(f.revising) < f.results.limit {
		return nil
	}
	return f.reviseAll()
}

func (f *fixed) reviseAll() error {
	left, rows := f.revising, make([]int32, len(f.revising))
	for i, r := range left {
		rows[i] = r.row
	}
	for f.revising = f.revising[:0]; len(left) > 0; {
		count, err := f.pageInCells(f.rowKeys, f.codes, rows, func(i int) int64 { return left[i].end })
		for i := 0; i < count && err == nil; i++ {
			whole := f.bucketAt(left[i].end)
			cells := f.cellsFor(whole.group, f.rowKeys, f.codes, rows[i:i+1])
			if err = f.add(whole.states, cells, rows[i:i+1]); err == nil {
				err = f.emitRevisions(whole, cells, late)
			}
		}
		if left, rows, f.grown = left[count:], rows[count:], f.grown+count*f.rowBytes; err == nil {
			err = f.grew()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
