package join

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// selection computes the columns of results from pairs of rows.
type selection struct {
	scope    *scope
	schema   batch.Schema
	programs []*expression.Program
	// reads lists the names in scope that any program needs.
	reads []int
}

func selectForJoin(r rules, chosen operator.Named[operator.Expression], bounds batch.Schema) (*selection, error) {
	s := &selection{scope: newScope(r.inputs, r.leftOnly, bounds)}
	if chosen == nil {
		chosen = s.scope.leftColumns(bounds)
		if !r.leftOnly {
			chosen = s.scope.withRightColumns(chosen, bounds)
		}
	} else if len(chosen) == 0 {
		return nil, operator.At("select").Errorf("select is empty; name some columns, or remove it to get them all")
	}
	for _, name := range bounds.Names() {
		if !has(chosen, name) {
			chosen = with(slices.Clip(chosen), name, name)
		}
	}
	return s, s.compile(chosen)
}

func selectForLookup(inputs [2]input, chosen operator.Named[operator.Expression]) (*selection, error) {
	s := &selection{scope: newScope(inputs, false, nil)}
	all := s.scope.leftColumns(nil)
	if chosen == nil {
		all = s.scope.withRightColumns(all, nil)
	}
	for _, entry := range chosen {
		if replaced := inputs[left].schema.Index(entry.Name); replaced >= 0 {
			all[replaced] = entry
		} else {
			all = append(all, entry)
		}
	}
	return s, s.compile(all)
}

func has(entries operator.Named[operator.Expression], name string) bool {
	return slices.ContainsFunc(entries, func(e operator.Entry[operator.Expression]) bool { return e.Name == name })
}

func with(entries operator.Named[operator.Expression], name, text string) operator.Named[operator.Expression] {
	return append(entries, operator.Entry[operator.Expression]{Name: name, Value: operator.Expression(text)})
}

// leftColumns selects every left column. A key comes from whichever side has a row.
func (s *scope) leftColumns(bounds batch.Schema) (entries operator.Named[operator.Expression]) {
	own, other := s.inputs[left], s.inputs[right]
	for column, name := range own.schema.Names() {
		text := s.reference(left, name)
		if i := slices.Index(own.key, column); i >= 0 && other.outer {
			text += " ?? " + s.reference(right, other.schema[other.key[i]].Name)
		}
		for bounds.Index(name) >= 0 || has(entries, name) {
			name = own.name + "_" + name
		}
		entries = with(entries, name, text)
	}
	return entries
}

// withRightColumns adds those that are not in the key, with a prefix where a name is taken.
func (s *scope) withRightColumns(entries operator.Named[operator.Expression], bounds batch.Schema) operator.Named[operator.Expression] {
	own := s.inputs[right]
	for column, original := range own.schema.Names() {
		if slices.Contains(own.key, column) {
			continue
		}
		name := original
		for bounds.Index(name) >= 0 || has(entries, name) || name != original && own.schema.Index(name) >= 0 {
			name = own.name + "_" + name
		}
		entries = with(entries, name, s.reference(right, original))
	}
	return entries
}

func (s *selection) compile(entries operator.Named[operator.Expression]) error {
	for _, entry := range entries {
		at := operator.At("select", entry.Name)
		if entry.Name == "" {
			return at.Errorf("a column's name is empty; give it one")
		}
		if s.schema.Index(entry.Name) >= 0 {
			return at.Errorf("%q is selected twice; remove or rename one", entry.Name)
		}
		program, err := s.scope.compile(expression.Compile, entry.Value)
		if err != nil {
			return at.Wrap(err)
		}
		s.schema = append(s.schema, batch.Field{Name: entry.Name, Type: program.Type()})
		s.programs, s.reads = append(s.programs, program), append(s.reads, program.Reads()...)
	}
	slices.Sort(s.reads)
	s.reads = slices.Compact(s.reads)
	return nil
}

// eval computes the columns of count results, calling fetch for just the columns that it needs.
func (s *selection) eval(count int, fetch func(source) batch.Column) ([]batch.Column, error) {
	pairs := s.scope.gather(s.reads, count, fetch)
	columns := make([]batch.Column, len(s.programs))
	for i, program := range s.programs {
		var failed []expression.RowError
		if columns[i], failed = program.Eval(pairs); len(failed) > 0 {
			return nil, operator.At("select", s.schema[i].Name).Errorf("%w: %w%w",
				s.scope.failedPair(fmt.Sprintf("column %q", s.schema[i].Name), s.reads, pairs, failed[0].Row), s.scope.unflattenCall(failed[0].Err), advice.SkipPairByColumn)
		}
	}
	return columns, nil
}
