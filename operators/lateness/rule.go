package lateness

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/window/shape"
)

// Judge is an operator that can say which rows it would find late without taking
// them in. Those of input i go to output 1+i, and no row of its main output has a mark.
type Judge interface {
	LateRule() Rule
}

// Rule is how an operator judges a row against its mark. Lengths are in microseconds.
type Rule struct {
	// Shape is nil if a row is judged by its own time. Otherwise Keys has each input's key.
	Shape shape.Shape
	Keys  [][]int
	Grace int64
	// Hold is how much longer than the watermark its first results wait.
	Hold int64
	// ByArrival is set if it goes by its own watermark, which is at most the mark.
	ByArrival bool

	assigner *shape.Assigner
}

// Rule is that of an operator whose deadlines are its rows' own times.
func (g *Gate) Rule() Rule { return Rule{Grace: g.grace, Hold: g.grace} }

// ByKey reports whether a row's deadlines depend on its key as well as its time.
func (r *Rule) ByKey() bool { return r.Shape != nil && shape.ByKey(r.Shape) }

// Begin readies Deadlines for a batch of one input.
func (r *Rule) Begin(input int, rows *batch.Batch) error {
	if r.Shape == nil {
		return nil
	}
	if r.assigner == nil {
		r.assigner = shape.NewAssigner(r.Shape)
	}
	return r.assigner.Assign(rows, rows.Pick(r.Keys[input]))
}

// Deadlines returns the highest marks with which a row of that batch, at t, joins all
// of its buckets, and any. Both are eventtime.End for a row that has none.
func (r *Rule) Deadlines(row int, t int64) (all, some int64) {
	if r.Shape == nil {
		return t + r.Grace, t + r.Grace
	}
	slice := r.assigner.OfRow(row).SliceAt(t)
	if slice.InGap() {
		return eventtime.End, eventtime.End
	}
	return slice.FirstEnd - 1 + r.Grace, slice.LastEnd - 1 + r.Grace
}

// DeadlineAt returns the highest mark with which any row at t is kept, whatever its key. It follows Begin.
func (r *Rule) DeadlineAt(t int64) int64 {
	if r.ByKey() {
		return t + r.Grace
	}
	_, some := r.Deadlines(0, t)
	return some
}
