package expression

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

// affords reports whether a call's result may grow by this much more.
func (c *call) affords(bytes int) bool {
	return !c.budget.tooSmall && c.budget.spent+builtBytes(&c.out)+bytes <= budgetBytes
}

// overspend fails a row that the budget cannot hold.
func (c *call) overspend(row int) {
	c.budget.tooSmall = c.rows > 1
	c.out.Truncate(row)
	c.fail(row, errOverBudget)
}

// builtBytes leaves out what every row takes, whatever its value.
func builtBytes(column *batch.Column) int {
	if column.Items == nil {
		return len(column.Bytes)
	}
	return len(column.Items.Bytes) + 8*column.Items.Len()
}

// spread returns a column with a value for each row, or an empty one if the budget is too small.
func (f *frame) spread(v *vector) batch.Column {
	if v.mask != constantMask {
		return v.Column
	}
	if f.rows.Len > 1 {
		f.budget.spent += f.rows.Len * builtBytes(&v.Column)
		if f.budget.tooSmall = f.budget.tooSmall || f.budget.spent > budgetBytes; f.budget.tooSmall {
			return batch.Column{Type: v.Type}
		}
	}
	return v.Take(make([]int32, f.rows.Len))
}
