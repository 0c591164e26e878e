package aggregate

import (
	"fmt"
	"strconv"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// quantileError is the relative error of approx_quantile. Saved sketches depend on it.
const quantileError = 0.01

// sketchKind adapts a library's sketch, S, to sketches.
type sketchKind[S any] interface {
	Create() *S
	// Inserter returns a function that adds one row of values.
	Inserter(values *batch.Column) func(sketch *S, row int32) error
	Merge(into, from *S) error
	// Results takes nil for an empty cell.
	Results(sketches []*S, cells []int32) batch.Column
	Encode(dst []byte, sketch *S) []byte
	Decode(encoded []byte) (*S, error)
}

// sketches keeps a sketch for each cell that has a value.
type sketches[S any] struct {
	flat[*S]
	kind sketchKind[S]
}

func (s *sketches[S]) Reset() {
	clear(s.cells)
	s.flat.Reset()
}

func (s *sketches[S]) at(cell int32) *S {
	if s.cells[cell] == nil {
		s.cells[cell] = s.kind.Create()
	}
	return s.cells[cell]
}

func (s *sketches[S]) Add(cells []int32, in *Input, rows []int32) error {
	values := in.Args[0].Take(rows)
	insert := s.kind.Inserter(&values)
	for i, cell := range cells {
		if values.IsNull(i) {
			continue
		}
		if err := insert(s.at(cell), int32(i)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sketches[S]) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*sketches[S]).cells
	for i, other := range fromCells {
		if others[other] == nil {
			continue
		}
		if err := s.kind.Merge(s.at(cells[i]), others[other]); err != nil {
			panic(fmt.Sprintf("two sketches of one aggregate do not merge: %v", err))
		}
	}
}

func (s *sketches[S]) Finish(cells []int32) (batch.Column, error) {
	return s.kind.Results(s.cells, cells), nil
}

func (s *sketches[S]) Save(cells []int32) []batch.Column {
	saved := batch.Column{Type: batch.String}
	var encoded []byte
	for _, cell := range cells {
		if s.cells[cell] == nil {
			saved.AppendNull()
			continue
		}
		encoded = s.kind.Encode(encoded[:0], s.cells[cell])
		saved.AppendText(encoded)
	}
	return []batch.Column{saved}
}

func (s *sketches[S]) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		if saved[0].IsNull(int(row)) {
			continue
		}
		sketch, err := s.kind.Decode(saved[0].Text(int(row)))
		if err == nil {
			err = s.kind.Merge(s.at(cells[i]), sketch)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", err, errSavedState)
		}
	}
	return nil
}

func bindApproxQuantile(args []*expression.Program, _ batch.Schema) (Binding, error) {
	quantile, err := strconv.ParseFloat(args[1].String(), 64)
	if _, isColumn := args[1].Column(); isColumn || err != nil || quantile < 0 || quantile > 1 {
		return Binding{}, fmt.Errorf("cannot find the quantile %s; write a number from 0 to 1, such as 0.99", args[1])
	}
	bins, err := mapping.NewLogarithmicMapping(quantileError)
	if err != nil {
		return Binding{}, err
	}
	kind := quantileSketch{quantile, bins}
	return Binding{Result: batch.Float, New: func() Accumulator { return &sketches[ddsketch.DDSketch]{kind: kind} }}, needNumber(args[0])
}

// quantileSketch is a DDSketch that never collapses its bins, which are plain counts.
type quantileSketch struct {
	quantile float64
	bins     mapping.IndexMapping
}

func (q quantileSketch) Create() *ddsketch.DDSketch {
	return ddsketch.NewDDSketchFromStoreProvider(q.bins, store.BufferedPaginatedStoreConstructor)
}

func (quantileSketch) Inserter(values *batch.Column) func(*ddsketch.DDSketch, int32) error {
	return func(sketch *ddsketch.DDSketch, row int32) error {
		if value := floatAt(values, row); sketch.Add(value) != nil {
			return fmt.Errorf("approx_quantile cannot rank the value %v; filter such rows out first", value)
		}
		return nil
	}
}

func (quantileSketch) Merge(into, from *ddsketch.DDSketch) error { return into.MergeWith(from) }

func (q quantileSketch) Results(sketches []*ddsketch.DDSketch, cells []int32) batch.Column {
	return numbers(batch.Float, sketches, cells, func(sketch **ddsketch.DDSketch) (float64, bool) {
		if *sketch == nil {
			return 0, false
		}
		value, err := (*sketch).GetValueAtQuantile(q.quantile)
		return value, err == nil
	})
}

func (quantileSketch) Encode(dst []byte, sketch *ddsketch.DDSketch) []byte {
	sketch.Encode(&dst, true)
	return dst
}

func (q quantileSketch) Decode(encoded []byte) (*ddsketch.DDSketch, error) {
	return ddsketch.DecodeDDSketch(encoded, store.BufferedPaginatedStoreConstructor, q.bins)
}
