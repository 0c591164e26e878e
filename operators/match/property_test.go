package match

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/timeorder"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func repeated(random *rand.Rand, part *node) *node {
	bounds := pick(random, [2]int{1, 1}, [2]int{1, 1}, [2]int{0, unbounded}, [2]int{1, unbounded}, [2]int{1, unbounded}, [2]int{0, 1}, [2]int{2, 2}, [2]int{2, unbounded}, [2]int{1, 3}, [2]int{0, 2})
	return &node{kind: repetitionNode, parts: []*node{part}, least: bounds[0], most: bounds[1], reluctant: random.IntN(2) == 0 && bounds[0] != bounds[1]}
}

// simplePattern has each variable once.
func simplePattern(random *rand.Rand, variables int) *node {
	root := &node{kind: sequenceNode}
	for variable := range variables {
		term := repeated(random, &node{variable: variable})
		if term.isOptional() || variable == variables-1 {
			term.reluctant = !term.isOptional() && term.least != term.most
		}
		root.parts = append(root.parts, term)
	}
	return root
}

// standardPattern repeats no part that can be empty, on which the model would loop.
func standardPattern(random *rand.Rand, variables, depth int) *node {
	n := &node{variable: random.IntN(variables)}
	if depth > 0 {
		n = &node{kind: pick(random, sequenceNode, sequenceNode, alternationNode)}
		for range 2 {
			n.parts = append(n.parts, standardPattern(random, variables, random.IntN(depth)))
		}
	}
	if !n.canBeEmpty() && random.IntN(2+depth) < 2 {
		return repeated(random, n)
	}
	return n
}

func randomCondition(random *rand.Rand, own, variables int) (string, func(path) bool) {
	other, bound := random.IntN(variables), random.Int64N(10)
	name := variableName(other)
	compare := func(text string, variable, index, back int) (string, func(path) bool) {
		return fmt.Sprintf("%s == nil or value + %d >= %[1]s", text, bound/3), func(p path) bool {
			value, known := p.value(own, -1, 0)
			earlier, found := p.value(variable, index, back)
			return !found || known && value+bound/3 >= earlier
		}
	}
	switch random.IntN(16) {
	case 0, 1, 2:
		return "", func(path) bool { return true }
	case 3, 4, 5:
		return fmt.Sprint("value >= ", bound), func(p path) bool { value, known := p.value(own, -1, 0); return known && value >= bound }
	case 6, 7:
		return fmt.Sprint(variableName(own), ".value <= ", bound), func(p path) bool { value, known := p.value(own, -1, 0); return known && value <= bound }
	case 8:
		return compare(name+".value", other, -1, 0)
	case 9:
		return compare("last("+name+".value, 1)", other, -2, 0)
	case 10:
		index := random.IntN(2)
		return compare(fmt.Sprintf("first(%s.value, %d)", name, index), other, index, 0)
	case 11:
		return compare("last(value, 2)", anyVariable, -3, 0)
	case 12:
		return compare("prev("+name+".value)", other, -1, 1)
	case 13:
		return fmt.Sprintf("(sum(%s.value) ?? 0) < %d", name, 4*bound), func(p path) bool { sum, _ := p.sum(other); return sum < 4*bound }
	case 14:
		return fmt.Sprint("count() > ", bound/3), func(p path) bool { return int64(len(p.labels)) > bound/3 }
	default:
		return fmt.Sprintf("count_distinct(%s.value) < 3", name), func(p path) bool { return len(slices.Compact(slices.Sorted(slices.Values(p.values(other))))) < 3 }
	}
}

// randomSearch returns false for a pattern that cannot be used.
func randomSearch(random *rand.Rand) (s *settings, m *model, line func(path, int64) string, usable bool) {
	variables, names := 1+random.IntN(4), pattern{variables: []string{"A", "B", "C", "D"}}
	s, m = newSettings(), &model{simple: random.IntN(2) == 0, within: pick[int64](random, 0, 0, 1, 9, 40)}
	if m.root = standardPattern(random, variables, 2); m.simple {
		m.root = simplePattern(random, variables)
	}
	s.Pattern, s.mostCandidates = names.format(m.root), pick(random, 1, 2, 5, sideBySide)
	parsed, err := parsePattern(s.Pattern)
	if err != nil || len(parsed.variables) < variables || m.simple != parsed.isSimple() {
		return nil, nil, nil, false
	}
	if m.within > 0 {
		s.Within = new(time.Duration(m.within) * time.Microsecond)
	}
	for variable := range variables {
		text, condition := randomCondition(random, variable, variables)
		if m.conditions = append(m.conditions, condition); text != "" {
			s.Define = append(s.Define, named(variableName(variable), text)...)
		}
	}
	skipTo := random.IntN(variables)
	switch random.IntN(5) {
	case 0, 1:
		m.resume = path.end
	case 2, 3:
		s.AfterMatch, m.resume = toNextRow, func(p path) int { return p.start + 1 }
	default:
		which := random.IntN(2)
		s.AfterMatch = "to " + []string{"first ", "last "}[which] + variableName(skipTo)
		m.resume = func(p path) int {
			if numbers := p.of(skipTo); len(numbers) > 0 && numbers[which*(len(numbers)-1)] > p.start {
				return numbers[which*(len(numbers)-1)]
			}
			m.steps = mostSteps + 1
			return len(p.rows)
		}
	}
	last := variables - 1
	s.Measures = named("n", "count()", "label", "classifier()", "before", "prev(first(value), 2)", "a", "sum(A.value)",
		"z", "collect("+variableName(last)+".value)", "second", "last("+variableName(skipTo)+".value, 1)")
	return s, m, func(p path, at int64) string {
		list, _ := json.Marshal(p.values(last))
		return heldtest.Line(fmt.Sprintf(`"n":%d,"label":%q,"before":%s,"a":%s,"z":%s,"second":%s}`, len(p.labels), variableName(p.labels[len(p.labels)-1]),
			jsonInt(p.value(anyVariable, 0, 2)), jsonInt(p.sum(0)), list, jsonInt(p.value(skipTo, -2, 0))), at)
	}, true
}

func TestAgainstTheModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		for compared := false; !compared; {
			compared = compareWithModel(t, random)
		}
	})
}

func compareWithModel(t *testing.T, random *rand.Rand) bool {
	s, m, line, usable := randomSearch(random)
	if !usable {
		return false
	}
	rows, grace, keyed, descending := heldtest.Partition(random), pick[int64](random, 0, 3), random.IntN(4) > 0, random.IntN(2) == 0
	if s.AllowedLateness = time.Duration(grace) * time.Microsecond; keyed {
		s.Key = []string{"key"}
	}
	if descending {
		s.ThenBy = []timeorder.Term{{Column: "value", Order: "desc", Nulls: "first"}}
	}
	onTime, late := heldtest.Split(rows, grace)
	slices.SortFunc(onTime, func(a, b heldtest.Row) int {
		order := cmp.Compare(a.Time, b.Time)
		if descending {
			order = cmp.Or(order, strings.Compare(b.Value, a.Value))
		}
		return cmp.Or(order, strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
	})
	byKey, want := map[string][]modelRow{}, [outputs][]string{lateOutput: late}
	for _, r := range onTime {
		start := "{"
		if keyed {
			start = `{"key":` + r.Key + ","
		}
		byKey[start], m.ended = append(byKey[start], modelRow{r.Time, int64(r.Value[0] - '0'), r.Value == heldtest.Null}), r.Time
	}
	for start, rows := range byKey {
		m.search(rows, func(output int, p path, at int64) { want[output] = append(want[output], start+line(p, at)) })
	}
	if m.steps > mostSteps {
		return false
	}
	t.Logf("%s, within %d, %s, %v", s.Pattern, m.within, s.AfterMatch, s.Define)
	plan := planFor(t, s)
	open := plan.New
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		instance, err := open(ctx)
		if err != nil {
			return nil, err
		}
		return instance, instance.(operator.Spanner).Reach(eventtime.Extent{Last: m.ended})
	}
	fleet := heldtest.Play(t, random, plan, rows)
	for output := range plan.Outputs {
		fleet.Expect(output, want[output]...)
	}
	return true
}
