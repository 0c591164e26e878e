package task

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
)

// process ends the sender's hold on the rows, if the operator keeps none of them.
func (d *operatorDriver) process(input int, rows *batch.Batch) error {
	if borrower, ok := d.operator.(arena.Borrower); !ok || !borrower.Borrows() {
		return d.operator.Process(input, keepForGood(rows))
	}
	err := d.operator.Process(input, rows)
	rows.Arena.Release()
	for _, memory := range d.emitted {
		memory.Release()
	}
	clear(d.emitted)
	d.emitted = d.emitted[:0]
	return err
}

// holdEmitted lets an operator go on using a copy of which it has emitted a part.
// Rows on side outputs may be kept as samples, so their hold never ends.
func (d *operatorDriver) holdEmitted(output int, rows *batch.Batch) {
	if rows == nil || rows.Arena == nil {
		return
	}
	if rows.Arena.Hold(); output == 0 {
		d.emitted = append(d.emitted, rows.Arena)
	}
}

// keepForGood returns the rows as if they were on the ordinary heap.
func keepForGood(rows *batch.Batch) *batch.Batch {
	if rows.Arena == nil {
		return rows
	}
	rows.Arena.Hold()
	plain := *rows
	plain.Arena = nil
	return &plain
}
