package transform

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

type mapSettings struct {
	Set  operator.Named[operator.Expression] `setting:"set" doc:"Columns to add or replace; each expression sees the input's columns and those added above it."`
	Keep []string                            `setting:"keep" doc:"The columns to pass on, in order, followed by any others that set names; by default, all."`
	operator.OnError
}

// mapping computes a row as the input's columns followed by one for each entry
// of set, and then picks the output's columns from that.
type mapping struct {
	names    []string
	programs []*expression.Program
	picks    []int
}

func (s *mapSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if len(s.Set) == 0 && len(s.Keep) == 0 {
		return nil, operator.At().Errorf("a map with nothing to set or keep has no effect; give it set, keep or both")
	}
	input := p.Inputs[0]
	output := input
	var m mapping
	var err error
	if output.Schema, err = m.compile(p, s.Set, input.Schema); err != nil {
		return nil, err
	}
	if s.Keep != nil {
		if output.Schema, err = m.keep(s.Keep, output); err != nil {
			return nil, err
		}
	}
	return &operator.Plan{
		Outputs:          []operator.Output{{Stream: output}, operator.ErrorsOutput},
		AcceptsRevisions: true,
		New: func(ctx operator.Context) (operator.Operator, error) {
			return &mapper{newRejecter(ctx, s.OnError, input.Schema), m}, nil
		},
	}, nil
}

func (m *mapping) compile(p *operator.Planner, set operator.Named[operator.Expression], input batch.Schema) (batch.Schema, error) {
	computed, output := slices.Clone(input), slices.Clone(input)
	for position := range input {
		m.picks = append(m.picks, position)
	}
	for _, entry := range set {
		at := operator.At("set", entry.Name)
		if entry.Name == "" {
			return nil, at.Errorf("a column's name is empty; give it one")
		}
		if slices.Contains(m.names, entry.Name) {
			return nil, at.Errorf("%q is set twice; remove or rename one", entry.Name)
		}
		program, err := expression.Compile(p, entry.Value, computed)
		if err != nil {
			return nil, at.Wrap(err)
		}
		field := batch.Field{Name: entry.Name, Type: program.Type()}
		if replaced := input.Index(entry.Name); replaced >= 0 {
			output[replaced], m.picks[replaced] = field, len(computed)
		} else {
			output, m.picks = append(output, field), append(m.picks, len(computed))
		}
		// A name finds its first column, so later entries still see a replaced one's old value.
		computed = append(computed, field)
		m.names, m.programs = append(m.names, entry.Name), append(m.programs, program)
	}
	return output, nil
}

func (m *mapping) keep(names []string, all operator.Stream) (batch.Schema, error) {
	var kept, picks []int
	for i, name := range slices.Concat(names, m.names) {
		position, err := all.Column(name, "keep", strconv.Itoa(i))
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(kept, position):
			kept, picks = append(kept, position), append(picks, m.picks[position])
		case i < len(names):
			return nil, operator.At("keep", strconv.Itoa(i)).Errorf("%q is listed twice; remove one", name)
		}
	}
	m.picks = picks
	return all.Schema.Pick(kept), nil
}

type mapper struct {
	rejecter
	mapping
}

func (m *mapper) Process(_ int, rows *batch.Batch) error {
	result := *rows
	result.Columns = append(make([]batch.Column, 0, len(rows.Columns)+len(m.programs)), rows.Columns...)
	var failed []expression.RowError
	var budget expression.Budget
	for i, program := range m.programs {
		column, failures := program.EvalWithin(&budget, &result)
		if budget.TooSmall() {
			return inHalves(m, rows)
		}
		result.Columns = append(result.Columns, column)
		for _, failure := range failures {
			failed = append(failed, expression.RowError{Row: failure.Row, Err: operator.At("set", m.names[i]).Errorf("column %q: %w", m.names[i], failure.Err)})
		}
	}
	result.Columns = result.Pick(m.picks)
	if len(failed) == 0 {
		m.ctx.Emit(mainOutput, &result)
		return nil
	}

	// A row is reported once, for the first entry that failed.
	slices.SortStableFunc(failed, func(a, b expression.RowError) int { return a.Row - b.Row })
	failed = slices.CompactFunc(failed, func(a, b expression.RowError) bool { return a.Row == b.Row })
	if err := m.reject(rows, failed); err != nil {
		return err
	}
	kept := make([]int32, 0, rows.Len)
	for row := range rows.Len {
		if len(failed) > 0 && failed[0].Row == row {
			failed = failed[1:]
		} else {
			kept = append(kept, int32(row))
		}
	}
	emitRows(m.ctx, &result, kept)
	return nil
}
