package window

import (
	"slices"

	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Each row says for itself which results it still owes, so keys from instances
// with different watermarks can be restored side by side.
var (
	// The ends of the first and the last window that have yet to take in the row.
	panesTable = keyedTable{"panes", []batch.Type{batch.Int, batch.Int}}
	// The window's end and the key's next revision.
	previewedTable = keyedTable{"previewed", []batch.Type{batch.Int, batch.Int}}
	firedTable     = keyedTable{"fired", []batch.Type{batch.Int, batch.Int}}
)

// quietTable holds the fields of quiet.
const quietTable = "quiet"

func (f *fixed) Snapshot() ([]operator.Table, error) {
	tables := []operator.Table{f.late.save()}
	if f.emitEmpty {
		tables = append(tables, numbersTable(quietTable, f.quiet.first, f.quiet.next, f.quiet.latest))
	}
	out := panesTable.writer(f.core, &tables)
	savePanesFrom := func(earliest func(*pane) int64) btree.ItemIteratorG[*pane] {
		return func(p *pane) bool {
			out.add(f.save(p.group, earliest(p), repeat(p.last, p.keys.Len())))
			return true
		}
	}
	f.panes.entered.Ascend(savePanesFrom(func(*pane) int64 { return f.panes.upcoming }))
	f.panes.waiting.Ascend(savePanesFrom(func(p *pane) int64 { return p.first }))
	out.flush()
	f.saveBuckets(f.previewed, previewedTable.writer(f.core, &tables))
	f.saveBuckets(f.fired, firedTable.writer(f.core, &tables))
	return tables, nil
}

func (f *fixed) saveBuckets(buckets *btree.BTreeG[*bucket], out *gatherer) {
	buckets.Ascend(func(b *bucket) bool {
		out.add(f.save(b.group, b.end, slices.Clone(b.revisions)))
		return true
	})
	out.flush()
}

func (f *fixed) save(g *group, end int64, second []int64) *batch.Batch {
	cells := f.whole(g).cells
	own := []batch.Column{intColumn(repeat(end, len(cells))), intColumn(second)}
	return &batch.Batch{Len: len(cells), Columns: slices.Concat(takeRows(g.keys.Keys(), cells), own, g.states.Save(cells))}
}

func (f *fixed) restore() error {
	if err := restoreNumbers(f.ctx, quietTable, 3, func(saved []int64) { f.quiet = quiet{saved[0], saved[1], saved[2]} }); err != nil {
		return err
	}
	if err := panesTable.restore(f.core, f.restorePanes); err != nil {
		return err
	}
	if err := previewedTable.restore(f.core, f.restoreBuckets(f.previewed)); err != nil {
		return err
	}
	return firedTable.restore(f.core, f.restoreBuckets(f.fired))
}

func (f *fixed) restorePanes(saved savedRows) error {
	f.wakeSoon()
	for target, rows := range rowsBy(saved, func(row int) *pane { return f.panes.between(saved.own[0].Ints[row], saved.own[1].Ints[row]) }) {
		if err := target.states.Load(f.cellsFor(target.group, saved.key, saved.hashes, rows), saved.states, rows); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixed) restoreBuckets(buckets *btree.BTreeG[*bucket]) func(savedRows) error {
	return func(saved savedRows) error {
		for end, rows := range rowsBy(saved, func(row int) int64 { return saved.own[0].Ints[row] }) {
			whole := f.bucketIn(buckets, end)
			cells := f.cellsFor(whole.group, saved.key, saved.hashes, rows)
			whole.revisions = extend(whole.revisions, whole.keys.Len(), 0)
			for i, row := range rows {
				whole.revisions[cells[i]] = saved.own[1].Ints[row]
			}
			if err := whole.states.Load(cells, saved.states, rows); err != nil {
				return err
			}
		}
		return nil
	}
}

func rowsBy[K comparable](saved savedRows, classify func(row int) K) map[K][]int32 {
	classes := map[K][]int32{}
	for row := range saved.hashes {
		class := classify(row)
		classes[class] = append(classes[class], int32(row))
	}
	return classes
}
