package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/format1"
)

// emptiesTable holds the fields of emptyWindows.
const emptiesTable = "quiet"

func (f *fixed) Snapshot() ([]operator.Table, error) {
	tables := []operator.Table{f.late.Table(), f.stored.Editions()}
	if f.emitEmpty {
		tables = append(tables, numbersTable(emptiesTable, f.empties.first, f.empties.next, f.empties.latest))
	}
	f.barrier()
	return tables, nil
}

func (f *fixed) ContinueSnapshot() ([]operator.Table, bool) {
	done := f.saveSome(f.cellsAtOnce(), (*group).backfill)
	f.paneTable.backfills.flush()
	f.bucketTable.backfills.flush()
	return nil, done
}

// cellsAtOnce is how many cells take a millisecond or less to copy, and little memory.
func (f *fixed) cellsAtOnce() int {
	const mostBytes = 1 << 20
	return min(max(mostBytes/f.cellBytes, 1), f.results.limit)
}

// Spill may come in the middle of a batch or of a bucket's results.
func (f *fixed) Spill() error {
	if _, err := f.fill(f.groups); err != nil {
		return err
	}
	f.cold.next, f.cold.cursor, f.coldPreviewed = f.nextPaneEnd(), nil, f.firstPreviewed()
	for f.barrier(); !f.saveSome(f.cellsAtOnce(), (*group).put); {
		continue
	}
	f.paneTable.puts.flush()
	f.bucketTable.puts.flush()
	f.forgetPanes()
	f.panes = newPanes(f.groups, f.paneTable)
	f.overlapping = 0
	f.buckets, f.spare, f.ids, f.counting, f.changeLog = newBuckets(), nil, nil, nil, newChangeLog()
	return nil
}

// restore reads ahead a little, so that small state is as it was, and large state says what it waits for.
func (f *fixed) restore() error {
	if err := restoreNumbers(f.ctx, emptiesTable, 3, func(saved []int64) { f.empties = emptyWindows{saved[0], saved[1], saved[2]} }); err != nil {
		return err
	}
	f.firedUntil = f.store.LowestRestoredWatermark()
	if f.cold.through = f.firedUntil; f.paneTable.Spilled() {
		f.cold.next = eventtime.None
	}
	if err := f.old.Fixed(f.keySchema(), f.stored, f.adoptPanes, f.adoptBuckets); err != nil {
		return err
	}
	for f.cold.next != eventtime.End && (f.cold.cursor == nil || f.grown < f.mostBytes()) {
		if err := f.pageInPanes(); err != nil {
			return err
		}
	}
	if f.nextPaneEnd() != eventtime.End {
		f.wakeSoon()
	}
	return f.findColdPreviewed(f.results.limit)
}

func (f *fixed) adopted(old format1.Cells, own batch.Schema) cellRows {
	return f.takeIn(old.Columns[:len(own)], old.Columns[len(own):], old.Len, old.Bytes, func(into aggregate.States, cells, rows []int32) error {
		into.Combine(cells, old.States, rows)
		return nil
	})
}

func (f *fixed) adoptPanes(old format1.Cells) error { return f.addToPanes(f.adopted(old, paneColumns)) }

// addToPanes takes partial rows that the store does not have.
func (f *fixed) addToPanes(from cellRows) error {
	for ends, rows := range stretches(f.groups, len(from.codes), func(row int) span { return span{from.own[0].Ints[row], from.own[1].Ints[row]} }) {
		if err := f.load(f.panes.between(ends.first, ends.last).group, from, rows); err != nil {
			return err
		}
	}
	return f.grew()
}

func (f *fixed) adoptBuckets(old format1.Cells) error {
	from := f.adopted(old, bucketColumns)
	for end, rows := range stretches(f.groups, old.Len, func(row int) int64 { return from.own[0].Ints[row] }) {
		whole := f.bucketAt(end)
		f.list(whole.group)
		if err := f.loadMissing(whole, from, rows); err != nil {
			return err
		}
	}
	return f.grew()
}
