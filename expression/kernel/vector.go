package kernel

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
)

// Row i of a vector is at i&mask, so one kernel serves columns and constants.
const (
	constantMask = 0
	columnMask   = -1
)

// Vector is the value of part of an expression for every row of a batch.
type Vector struct {
	batch.Column
	mask int
	// failures is in row order, and its rows are null. They travel with the
	// value so that a branch that is not taken can leave them behind.
	failures []failure
}

// ConstantVector gives every row the one value of a column.
func ConstantVector(value batch.Column) *Vector { return &Vector{Column: value, mask: constantMask} }

// Failures puts the failures into words, in row order.
func Failures(v *Vector) (failed []RowError) {
	for _, failure := range v.failures {
		failed = append(failed, RowError{failure.row, failure.explain()})
	}
	return failed
}

func (v *Vector) null(row int) bool     { return v.IsNull(row & v.mask) }
func (v *Vector) int(row int) int64     { return v.Ints[row&v.mask] }
func (v *Vector) float(row int) float64 { return v.Floats[row&v.mask] }

func (v *Vector) failed(row int) bool {
	_, found := slices.BinarySearchFunc(v.failures, row, func(f failure, row int) int { return f.row - row })
	return found
}

// is reports whether a bool is known to have this value.
func (v *Vector) is(row int, value bool) bool { return !v.null(row) && (v.int(row) != 0) == value }

// text does not copy, which is safe as long as the string does not outlast the Eval.
func (v *Vector) text(row int) string { return view(v.Text(row & v.mask)) }

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// items returns where a list's items are in v.Items.
func (v *Vector) items(row int) (from, to int) {
	return int(v.Offsets[row&v.mask]), int(v.Offsets[row&v.mask+1])
}

// count returns how many items a list has, or 0 if it is null.
func (v *Vector) count(row int) int {
	if v.null(row) {
		return 0
	}
	from, to := v.items(row)
	return to - from
}

// decimal reads an int too.
func (v *Vector) decimal(row int) batch.Decimal { return v.Decimal(row & v.mask) }

// failure is put into words only if it reaches the result.
type failure struct {
	// at is its row in the call, which within a predicate is an item of the row.
	row, at int
	reason  error
	call    *call
}

func (f failure) explain() error {
	values := make([]string, len(f.call.args))
	for i, arg := range f.call.args {
		switch at := f.at & arg.mask; {
		case arg.Type == Duration:
			values[i] = fmt.Sprintf("%gs", float64(arg.Ints[at])/1e6)
		case jsonNameBytes(&arg.Column, at, at+1) > foldedBytes:
			values[i] = "a long " + arg.Type.Kind().String()
		default:
			values[i] = fmt.Sprintf("%.100s", arg.AppendJSON(nil, at))
		}
	}
	return &advice.FailedCall{Call: f.call.text, Given: strings.Join(values, " and "), Reason: f.reason}
}
