package held

import (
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
	// Shape is nil if a row is judged by its own time.
	Shape shape.Shape
	Grace int64
	// Hold is how much longer than the watermark its first results wait.
	Hold int64
	// ByArrival is set if it goes by its own watermark, which is at most the mark.
	ByArrival bool

	slice shape.Slice
}

// Deadlines returns the highest marks with which a row at t joins all of its
// buckets, and any. Both are eventtime.End for a row that has none.
func (r *Rule) Deadlines(t int64) (all, some int64) {
	if r.Shape == nil {
		return t + r.Grace, t + r.Grace
	}
	if t < r.slice.From || t >= r.slice.To {
		r.slice = r.Shape.SliceAt(t)
	}
	if r.slice.InGap() {
		return eventtime.End, eventtime.End
	}
	return r.slice.FirstEnd - 1 + r.Grace, r.slice.LastEnd - 1 + r.Grace
}

// Rule is that of an operator whose deadlines are its rows' own times.
func (g *Gate) Rule() Rule { return Rule{Grace: g.grace, Hold: g.grace} }
