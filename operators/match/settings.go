package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/state"
)

type settings struct {
	Key               []string                            `setting:"key" doc:"The columns whose rows are searched apart. With none, all rows share one key."`
	ThenBy            []timeorder.Term                    `setting:"then_by" doc:"The order of rows that have one time, ahead of their position."`
	Pattern           string                              `setting:"pattern,required" doc:"The variables that consecutive rows must fit, as a regular expression such as A B+ C."`
	Define            operator.Named[operator.Expression] `setting:"define" doc:"The condition of each variable. One with none fits any row."`
	Measures          operator.Named[operator.Expression] `setting:"measures" doc:"The columns of a match's row, after the key."`
	Within            *time.Duration                      `setting:"within" doc:"A match's last row comes less than this after its first."`
	AfterMatch        string                              `setting:"after_match" doc:"Where the next match may start: past last row, to next row, to first X or to last X."`
	MaxPartialMatches int                                 `setting:"max_partial_matches" doc:"The most partial matches that one key may need at once."`
	lateness.Allowance

	// mostCandidates is lower in tests.
	mostCandidates int
}

func newSettings() *settings {
	return &settings{AfterMatch: pastLastRow, MaxPartialMatches: 100_000, mostCandidates: sideBySide}
}

const pastLastRow, toNextRow = "past last row", "to next row"

// spec is what a plan's instances share.
type spec struct {
	_ memory.Uncounted
	automaton
	input                        batch.Schema
	key                          []int
	thenBy                       []timeorder.Order
	within, grace                int64
	mostPartials, mostCandidates int
	skip                         skip

	variables []string
	// conditions has nil for a variable that fits any row.
	conditions, measures []*formula
	folds                []*fold
	// asks has those of each state's tests that read earlier rows.
	asks [][]int
	// recalledFrom has the earlier rows that are read by the conditions of each variable and all later ones.
	recalledFrom [][]navigation
	// lookBack is the most rows that prev goes back.
	lookBack int64
}

// skip is where the search resumes after a match: some rows beyond one of the match's own.
type skip struct {
	navigation
	beyond int64
	text   string
}

// waitsForEnd reports whether the end of the input can give matches that no row or deadline gives a time.
func (s *spec) waitsForEnd() bool { return !s.simple && s.within == 0 }

func (s *settings) Plan(p *operator.Planner) (_ *operator.Plan, err error) {
	input := p.Inputs[0]
	m := &spec{input: input.Schema, mostPartials: s.MaxPartialMatches, mostCandidates: s.mostCandidates}
	if m.key, err = input.Columns(s.Key, "key"); err != nil {
		return nil, err
	}
	if m.thenBy, err = timeorder.Resolve(input, "then_by", s.ThenBy, false); err != nil {
		return nil, err
	}
	if s.MaxPartialMatches < 1 {
		return nil, operator.At("max_partial_matches").Errorf("%d allows no match; give 1 or more", s.MaxPartialMatches)
	}
	plan := &operator.Plan{
		Routes: []operator.Route{{Key: m.key}}, Single: len(m.key) == 0, NeedsTime: true, NeedsPositions: true, New: m.open,
		Shape: map[string]string{"input": input.Schema.String(), "key": input.Schema.Pick(m.key).String(), "then_by": timeorder.Describe(m.thenBy, input.Schema)},
		Adapt: map[string]func(string) (string, bool){"input": state.AdaptColumns(input.Schema), "measures": m.adaptLookBack},
	}
	if s.Within != nil {
		if err := shape.Positive(*s.Within, "within"); err != nil {
			return nil, err
		}
		m.within, plan.Span, plan.Shape["within"] = s.Within.Microseconds(), *s.Within, eventtime.FormatDuration(*s.Within)
		plan.Holding = &operator.Holding{Tables: []string{waitingTable, rowsTable}, Reach: m.reach}
	}
	if m.grace, err = s.Grace(plan); err != nil {
		return nil, err
	}
	if plan.Shape["pattern"], err = m.planPattern(s.Pattern); err != nil {
		return nil, operator.At("pattern").Wrap(err)
	}
	if m.skip, err = m.parseSkip(s.AfterMatch); err != nil {
		return nil, operator.At("after_match").Wrap(err)
	}
	result, err := m.planFormulas(p, s)
	if err != nil {
		return nil, err
	}
	plan.Shape["after_match"], plan.Shape["define"], plan.Shape["measures"] = m.skip.text, m.describeConditions(), fmt.Sprintf(lookBackText, m.lookBack)
	matches := operator.Stream{Schema: result, Timed: true, Bounded: input.Bounded}
	plan.Outputs = []operator.Output{mainOutput: {Stream: matches}, lateOutput: lateness.Output(lateName, input, input.Bounded)}
	if m.within > 0 {
		plan.Outputs = append(plan.Outputs, operator.Output{Name: timedOutName, Stream: matches})
	}
	plan.NeedsExtent = m.waitsForEnd()
	return plan, nil
}

// reach returns the latest time of a result that a row can be part of, if only through prev.
func (s *spec) reach(at int64) int64 {
	if s.lookBack > 0 {
		at = eventtime.Add(at, s.within)
	}
	return eventtime.Add(at, s.within)
}

func (s *spec) planPattern(text string) (canonical string, err error) {
	parsed, err := parsePattern(text)
	if err != nil {
		return "", err
	}
	for _, name := range parsed.variables {
		if s.input.Index(name) >= 0 {
			return "", fmt.Errorf("%s is both a variable and a column; give the variable another name", name)
		}
	}
	s.variables = parsed.variables
	s.automaton, err = newAutomaton(parsed)
	return parsed.format(parsed.root), err
}

func (s *spec) variable(name string) (int, error) {
	if !slices.Contains(s.variables, name) {
		return 0, fmt.Errorf("the pattern has no variable %q; %s", name, suggest.Remedy(name, s.variables))
	}
	return slices.Index(s.variables, name), nil
}

func (s *spec) parseSkip(text string) (skip, error) {
	words := strings.Fields(text)
	switch text = strings.Join(words, " "); {
	case text == pastLastRow || text == toNextRow:
		return skip{navigation{variable: anyVariable, fromFirst: text == toNextRow}, 1, text}, nil
	case len(words) == 3 && words[0] == "to" && (words[1] == "first" || words[1] == "last"):
		variable, err := s.variable(words[2])
		return skip{navigation{variable: variable, fromFirst: words[1] == "first"}, 0, text}, err
	}
	return skip{}, fmt.Errorf("%q is not a place to resume; write %s, %s, to first X or to last X, where X is a variable", text, pastLastRow, toNextRow)
}

func (s *spec) planFormulas(p *operator.Planner, given *settings) (result batch.Schema, err error) {
	scope := newScope(p, s.input, s.variables)
	s.conditions = make([]*formula, len(s.variables))
	for _, entry := range given.Define {
		at := operator.At("define", entry.Name)
		variable, err := s.variable(entry.Name)
		if err != nil {
			return nil, at.Wrap(err)
		}
		condition, err := scope.formula(entry.Value, "the condition of "+entry.Name, at)
		if err != nil {
			return nil, at.Wrap(err)
		}
		if s.conditions[variable] = condition; condition.Type() != batch.Bool {
			return nil, at.Errorf("%s is of type %s, not a condition; compare it with something, using ==, != or >", condition, condition.Type())
		}
	}
	result = s.input.Pick(s.key)
	for _, entry := range given.Measures {
		at := operator.At("measures", entry.Name)
		if result.Index(entry.Name) >= 0 {
			return nil, at.Errorf("the result already has a column %q; give this measure another name", entry.Name)
		}
		measure, err := scope.formula(entry.Value, "the measure "+strconv.Quote(entry.Name), at)
		if err != nil {
			return nil, at.Wrap(err)
		}
		s.measures, result = append(s.measures, measure), append(result, batch.Field{Name: entry.Name, Type: measure.Type()})
	}
	if len(result) == 0 {
		return nil, operator.At("measures").Errorf("with no key and no measures, a match has no columns; add one, such as rows: count()")
	}
	s.folds = make([]*fold, len(scope.folds))
	for _, f := range scope.folds {
		s.folds[f.id] = f
	}
	s.surveyFormulas()
	return result, nil
}
