package window

import (
	"slices"

	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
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

// emptiesTable holds the fields of emptyWindows.
const emptiesTable = "quiet"

func (f *fixed) Snapshot() ([]operator.Table, error) {
	tables := []operator.Table{f.late.Table()}
	if f.emitEmpty {
		tables = append(tables, numbersTable(emptiesTable, f.empties.first, f.empties.next, f.empties.latest))
	}
	f.snapshot = snapshot{}
	panes := f.writer(panesTable, f.spec)
	savePanesFrom := func(earliest func(*pane) int64) btree.ItemIteratorG[*pane] {
		return func(p *pane) bool {
			last := p.last
			f.startSaving(p.group, panes, earliest(p), func(cells []int32) batch.Column { return intColumn(repeat(last, len(cells))) })
			return true
		}
	}
	f.panes.entered.Ascend(savePanesFrom(func(*pane) int64 { return f.panes.upcoming }))
	f.panes.waiting.Ascend(savePanesFrom(func(p *pane) int64 { return p.first }))
	f.saveBuckets(f.previewed, f.writer(previewedTable, f.spec))
	f.saveBuckets(f.fired, f.writer(firedTable, f.spec))
	return tables, nil
}

func (f *fixed) saveBuckets(buckets *btree.BTreeG[*bucket], out *gatherer) {
	buckets.Ascend(func(b *bucket) bool {
		revisions := intColumn(slices.Clone(b.revisions))
		f.startSaving(b.group, out, b.end, revisions.Take)
		return true
	})
}

// savingGroup is a group as it was when a snapshot began.
type savingGroup struct {
	unsavedSet
	out *gatherer
	// first and second are the two columns between the key and the aggregates.
	first  int64
	second func(cells []int32) batch.Column
}

func (g *groups) startSaving(of *group, out *gatherer, first int64, second func([]int32) batch.Column) {
	of.saving = &savingGroup{newUnsavedSet(of.keys.Len()), out, first, second}
	g.unsaved = append(g.unsaved, of)
}

// saveCells gives a snapshot that is under way these cells, before they change.
func (g *groups) saveCells(of *group, cells []int32) {
	if s := of.saving; s != nil {
		if cells = s.take(cells); len(cells) > 0 {
			s.out.add(of.rows(cells, s.first, s.second(cells)))
		}
	}
}

// saveNext saves one step's worth of a group, and returns how many cells that was.
func (g *groups) saveNext(of *group) int {
	cells := of.saving.next(g.snapshotStep())
	g.saveCells(of, cells)
	if of.saving.done() {
		of.saving = nil
	}
	return len(cells)
}

func (f *fixed) ContinueSnapshot() ([]operator.Table, bool) {
	for room := f.snapshotStep(); room > 0 && len(f.unsaved) > 0; {
		if f.unsaved[0].saving == nil {
			f.unsaved = f.unsaved[1:]
		} else {
			room -= f.saveNext(f.unsaved[0])
		}
	}
	if len(f.unsaved) == 0 {
		f.unsaved = nil
	}
	return f.takeTables(), f.unsaved == nil
}

// rows returns cells in the form of the three keyed tables.
func (g *group) rows(cells []int32, first int64, second batch.Column) *batch.Batch {
	own := []batch.Column{intColumn(repeat(first, len(cells))), second}
	return &batch.Batch{Len: len(cells), Columns: slices.Concat(takeRows(g.keys.Keys(), cells), own, g.states.Save(cells))}
}

func (f *fixed) restore() error {
	if err := restoreNumbers(f.ctx, emptiesTable, 3, func(saved []int64) { f.empties = emptyWindows{saved[0], saved[1], saved[2]} }); err != nil {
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
		if err := target.states.Load(f.cellsFor(target.group, saved.key, saved.codes, rows), saved.states, rows); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixed) restoreBuckets(buckets *btree.BTreeG[*bucket]) func(savedRows) error {
	return func(saved savedRows) error {
		for end, rows := range rowsBy(saved, func(row int) int64 { return saved.own[0].Ints[row] }) {
			whole := f.bucketIn(buckets, end)
			cells := f.cellsFor(whole.group, saved.key, saved.codes, rows)
			whole.revisions = held.Extend(whole.revisions, whole.keys.Len(), 0)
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
	for row := range saved.codes {
		class := classify(row)
		classes[class] = append(classes[class], int32(row))
	}
	return classes
}
