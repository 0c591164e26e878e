package match

import (
	"fmt"
	"slices"
	"strings"
)

// isTestedRow reports whether a term of a variable's condition starts from the row that is being tested.
func (t term) isTestedRow(variable int) bool {
	return t.kind == columnTerm && !t.fromFirst && t.offset == 0 && (t.variable == variable || t.variable == anyVariable)
}

func (f *formula) readsOneRow(variable int) bool {
	return !slices.ContainsFunc(f.terms, func(t term) bool { return !t.isTestedRow(variable) || t.back > 0 })
}

// surveyFormulas works out which rows the formulas read.
func (s *spec) surveyFormulas() {
	for _, f := range slices.Concat(s.conditions, s.measures) {
		for i := 0; f != nil && i < len(f.terms); i++ {
			s.lookBack = max(s.lookBack, f.terms[i].back)
		}
	}
	var recalled []navigation
	s.recalledFrom = make([][]navigation, len(s.variables)+1)
	asked := make([]bool, len(s.variables))
	for variable, condition := range slices.Backward(s.conditions) {
		if condition != nil {
			asked[variable], recalled = !condition.readsOneRow(variable), condition.appendRecalled(recalled, variable)
		}
		s.recalledFrom[variable] = recalled
	}
	s.asks = make([][]int, len(s.states))
	for id := range s.states {
		s.asks[id] = slices.DeleteFunc(slices.Clone(s.states[id].tests), func(variable int) bool { return !asked[variable] })
	}
}

// appendRecalled adds the rows before the tested one that a variable's condition reads.
func (f *formula) appendRecalled(recalled []navigation, variable int) []navigation {
	for _, t := range f.terms {
		if t.kind != columnTerm && t.kind != aggregateTerm || t.isTestedRow(variable) {
			continue
		}
		if !t.fromFirst && (t.variable == variable || t.variable == anyVariable) {
			t.offset--
		}
		if !slices.Contains(recalled, t.navigation) {
			recalled = append(recalled, t.navigation)
		}
	}
	return recalled
}

// describeConditions is for Plan.Shape.
func (s *spec) describeConditions() string {
	var texts []string
	for variable, condition := range s.conditions {
		if condition != nil {
			texts = append(texts, s.variables[variable]+": "+condition.String())
		}
	}
	return strings.Join(texts, ", ")
}

// lookBackText is all that Plan.Shape has of the measures, since whole rows are held.
const lookBackText = "able to use prev(x, %d)"

func (s *spec) adaptLookBack(saved string) (outcome string, allowed bool) {
	var before int64
	if _, err := fmt.Sscanf(saved, lookBackText, &before); err != nil || s.lookBack > before {
		return "the rows that prev would need are not held", false
	}
	return "", true
}
