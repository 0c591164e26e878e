package kernel

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// Frame is the rows for which kernels run: those of a batch, or the items of a list in each.
type Frame struct {
	rows int
	// input is the batch, for all but a frame of items.
	input *batch.Batch
	// scratch holds the numbers on the way to the result.
	scratch *arena.Arena
	budget  *Budget
	// divisible is set if the batch has several rows, and so can be taken in parts.
	divisible bool
	// now is the time at which a kernel first read the clock, so that all of an expression's readings agree.
	now int64

	// A frame of items has the row of outer that each came from, and where it is in list.Items.
	outer           *Frame
	list            *Vector
	owners, sources []int32
	overspent       bool
}

// NewFrame makes a frame of a batch. The scratch memory may be nil.
func NewFrame(rows *batch.Batch, scratch *arena.Arena, budget *Budget) *Frame {
	return &Frame{rows: rows.Len, input: rows, scratch: scratch, budget: budget, divisible: rows.Len > 1}
}

// Len returns the number of rows.
func (f *Frame) Len() int { return f.rows }

// Column returns a column of the batch.
func (f *Frame) Column(position int) *Vector {
	return &Vector{Column: f.input.Columns[position], mask: columnMask}
}

// Spread returns a column with a value for each row, unless the budget is too small.
func (f *Frame) Spread(v *Vector) (_ batch.Column, ok bool) {
	if v.mask != constantMask {
		return v.Column, true
	}
	if f.rows > 1 && !f.spend(f.rows*builtBytes(&v.Column)) {
		return batch.Column{}, false
	}
	return v.Take(make([]int32, f.rows)), true
}

// Items returns a frame with a row for each item of a list. Its width is the sum of
// the Width of each value that will be computed in it, since a row may have any number of items.
func (f *Frame) Items(list *Vector, width int) *Frame {
	items := &Frame{budget: f.budget, divisible: f.divisible, outer: f, list: list}
	for row := range f.rows {
		items.rows += list.count(row)
	}
	if items.overspent = !f.spend((8 + width) * items.rows); items.overspent {
		items.rows = 0
		return items
	}
	items.owners, items.sources = make([]int32, 0, items.rows), make([]int32, 0, items.rows)
	for row := range f.rows {
		from, _ := list.items(row)
		for at := range list.count(row) {
			items.owners, items.sources = append(items.owners, int32(row)), append(items.sources, int32(from+at))
		}
	}
	return items
}

// Item returns the items themselves.
func (f *Frame) Item() *Vector {
	if first := int(f.sources[0]); f.list.mask == columnMask && int(f.sources[f.rows-1]) == first+f.rows-1 {
		return &Vector{Column: f.list.Items.Slice(first, first+f.rows), mask: columnMask}
	}
	return f.gather(f.list.Items, f.sources)
}

// Index returns where each item is in its list.
func (f *Frame) Index() *Vector {
	indexes := make([]int64, f.rows)
	for item, owner := range f.owners {
		from, _ := f.list.items(int(owner))
		indexes[item] = int64(int(f.sources[item]) - from)
	}
	return &Vector{Column: batch.Column{Type: batch.Int, Ints: indexes}, mask: columnMask}
}

// Repeat gives each item a value of the outer frame's, from the row that it came from.
func (f *Frame) Repeat(outer *Vector) *Vector {
	if outer.mask == constantMask {
		return outer
	}
	repeated := f.gather(&outer.Column, f.owners)
	if len(repeated.failures) > 0 {
		return repeated
	}
	for _, failed := range outer.failures {
		owner := int32(failed.row)
		for item, _ := slices.BinarySearch(f.owners, owner); item < f.rows && f.owners[item] == owner; item++ {
			failed.row = item
			repeated.failures = append(repeated.failures, failed)
		}
	}
	return repeated
}

func (f *Frame) gather(column *batch.Column, rows []int32) *Vector {
	if !f.spendOnCopy(column, rows) {
		c := f.newCall("the predicate", column.Type, nil)
		c.failAll(errOverBudget)
		return c.result()
	}
	return &Vector{Column: column.Take(rows), mask: columnMask}
}

func (f *Frame) spendOnCopy(column *batch.Column, rows []int32) bool {
	total, size := 0, 0
	for i, row := range rows {
		if i == 0 || row != rows[i-1] {
			size = rowBytes(column, int(row))
		}
		total += size
	}
	return f.spend(total)
}

// wholeRows returns the batch's row for each of the frame's, unless the budget is too small.
func (f *Frame) wholeRows() (_ *batch.Batch, ok bool) {
	if f.outer == nil {
		// A user's function may keep what it is given.
		f.scratch.Hold()
		f.input.Arena.Hold()
		rows := *f.input
		rows.Arena = nil
		return &rows, true
	}
	rows, ok := f.outer.wholeRows()
	for i := 0; ok && i < len(rows.Columns); i++ {
		ok = f.spendOnCopy(&rows.Columns[i], f.owners)
	}
	if !ok {
		return nil, false
	}
	return rows.Take(f.owners), true
}

// Collect makes a list for each row of the outer frame from a value for each item. A row
// fails if any of its items does. The values are nil if there are no items.
func (f *Frame) Collect(text string, typ batch.Type, values *Vector) *Vector {
	c := f.outer.newCall(text, typ, []*Vector{f.list})
	if f.overspent {
		c.failAll(errOverBudget)
		return c.result()
	}
	if values != nil {
		owned := &Vector{}
		for _, failed := range values.failures {
			if failed.row = int(f.owners[failed.row]); len(owned.failures) == 0 || owned.failures[len(owned.failures)-1].row < failed.row {
				owned.failures = append(owned.failures, failed)
			}
		}
		c.inherit(owned, nil)
	}
	strict(perRow(func(c *call, row int) {
		first, _ := slices.BinarySearch(f.owners, int32(row))
		for item := first; item < first+f.list.count(row); item++ {
			if c.out.OpenItems().AppendFrom(&values.Column, item&values.mask); !c.reserve(row, 0) {
				return
			}
		}
		c.out.EndList()
	}))(c)
	return c.result()
}
