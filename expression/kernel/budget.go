package kernel

import (
	"errors"

	"github.com/tidemark/tidemark/batch"
)

const (
	// budgetBytes bounds the text and lists that are built at once, and so for any one row.
	budgetBytes = 64 << 20
	// foldedBytes bounds a constant that is worked out once and kept.
	foldedBytes = 64 << 10
)

var errOverBudget = errors.New("the text and lists built for this row pass 64 MiB; shorten them, as with [0:1000], or filter such rows out first")

// Budget bounds the memory of evaluations whose results are kept together. Its zero value is unspent.
type Budget struct {
	spent    int
	tooSmall bool
}

// TooSmall reports that the results are void, because the rows must be evaluated
// fewer at a time. A single row that passes the budget fails instead.
func (b *Budget) TooSmall() bool { return b.tooSmall }

// spend takes bytes from the budget, if it has them.
func (f *Frame) spend(bytes int) bool {
	if f.budget.tooSmall || f.budget.spent+bytes > budgetBytes {
		f.budget.tooSmall = f.divisible
		return false
	}
	f.budget.spent += bytes
	return true
}

// room returns how much more a call's result may grow.
func (c *call) room() int { return budgetBytes - c.budget.spent - builtBytes(&c.out) }

func (c *call) affords(bytes int) bool { return !c.budget.tooSmall && bytes <= c.room() }

// overspend fails a row that the budget cannot hold.
func (c *call) overspend(row int) {
	c.budget.tooSmall = c.frame.divisible
	c.out.Truncate(row)
	c.fail(row, errOverBudget)
}

// reserve overspends unless the result may grow by this much more.
func (c *call) reserve(row, bytes int) bool {
	if !c.affords(bytes) {
		c.overspend(row)
		return false
	}
	return true
}

// builtBytes leaves out what every row takes, whatever its value.
func builtBytes(column *batch.Column) int {
	if column.Items == nil && column.Fields == nil {
		return len(column.Bytes)
	}
	return heldBytes(column)
}

// heldBytes is Column.Size for a column that is no slice of another, at a cost that suits every row.
func heldBytes(column *batch.Column) int {
	size := len(column.Bytes) + 8*(len(column.Ints)+len(column.Floats)+len(column.Offsets)) + 16*len(column.Wides)
	for i := range column.Fields {
		size += heldBytes(&column.Fields[i])
	}
	if column.Items != nil {
		size += heldBytes(column.Items)
	}
	return size
}

func rowBytes(column *batch.Column, row int) int {
	one := column.Slice(row, row+1)
	return one.Size()
}

// Width returns about how many bytes any value of a type takes, even a null.
func Width(typ batch.Type) int {
	width := 8
	if typ.Layout() == batch.InWides {
		width = 16
	}
	for _, field := range typ.Fields() {
		width += Width(field.Type)
	}
	return width
}
