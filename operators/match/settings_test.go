package match

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operators/held/heldtest"
)

func TestPatternsHaveOneText(t *testing.T) {
	for text, want := range map[string]string{
		" A  B{1,}(C D{0,1})E{,3}? F{2,2}? ": "A B+ C D? E{0,3}? F{2}",
		"((A))+ (B|C D)*? (E{2,})??":         "A+ (B | C D)*? (E{2,})??",
		"größe_1 | $x":                       "größe_1 | $x",
	} {
		if got := planFor(t, search(text, "1")).Shape["pattern"]; got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestWhichPatternsAreSimple(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"A", "(A)+ (B C)", "A B?", "A*? B* C+?", "A+ B{0,2} C{2}", "A? B? C"},
		false: {"A+", "A B{1,2}", "A | B", "(A B){2}", "A B A", "A?? B", "A+ B? C", "A* B*? C"},
	} {
		for _, text := range texts {
			if parsed, err := parsePattern(text); err != nil || parsed.isSimple() != want {
				t.Errorf("%s: %v, want simple to be %v", text, err, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, pattern := range map[string]string{
		"needs a variable in place of its end":  "A |",
		"in place of '+' at character 3":        "A++",
		"needs a closing bracket":               "(A B",
		"needs a closing brace in place of 'x'": "A{1,x}",
		"needs a number":                        "A{}",
		"{3,2} allows no rows":                  "A{3,2}",
		"{0} allows no rows":                    "A{0} B",
		"A* B? can match no rows":               "A* B?",
		"over 10000 terms":                      "A{1000000}",
		"the pattern has over 10000 terms":      "((A{999}){999}){99999999999999999999999}",
		"too many optional terms":               "(A?){9000} B",
		"nest over 32":                          strings.Repeat("(", 99),
		"over 10000 characters":                 strings.Repeat("A ", 9000),
		"value is both a variable and a column": "A value",
	} {
		_, err := tryPlan(search(pattern, "1"))
		heldtest.Refused(t, err, "pattern", want)
	}
	for want, measure := range map[string]string{
		"A is a variable of the pattern, not a value": "A != nil",
		`no field "valu"`:                 "A.valu",
		`no column "C"`:                   "C.value",
		"more than one variable":          "sum(A.value + value)",
		"reads the rows of more than one": "last(A.value - B.value, 1)",
		"inside it":                       "collect(last(A.value))",
		"-1 is not a number of rows":      "last(A.value, -1)",
		"value is not a number of rows":   "prev(A.value, value)",
		"takes no argument":               "classifier(A)",
		"needs a number":                  "sum(A.key)",
	} {
		_, err := tryPlan(search("A B", measure))
		heldtest.Refused(t, err, "measures.m", want)
	}
	for _, test := range []struct {
		*settings
		path, want string
	}{
		{search("A B", "1", "C", "true"), "define.C", `no variable "C"`},
		{search("A B", "1", "A", "value"), "define.A", "not a condition"},
		{search("A B", "1").skipping("to last C"), "after_match", `no variable "C"`},
		{search("A B", "1").skipping("never"), "after_match", "write past last row"},
		{search("A B", "1").within(0), "within", ""},
		{&settings{Pattern: "A", AfterMatch: toNextRow}, "max_partial_matches", "give 1 or more"},
		{&settings{Pattern: "A", AfterMatch: toNextRow, MaxPartialMatches: 1}, "measures", "no columns"},
		{&settings{Pattern: "A", AfterMatch: toNextRow, MaxPartialMatches: 1, Key: []string{"key"}, Measures: named("key", "1")}, "measures.key", "already has"},
	} {
		_, err := tryPlan(test.settings)
		heldtest.Refused(t, err, test.path, test.want)
	}
}

func TestMeasuresMayChangeIfTheirRowsAreHeld(t *testing.T) {
	saved := planFor(t, search("A B", "prev(A.value, 2)")).Shape["measures"]
	for measure, want := range map[string]bool{"sum(B.value)": true, "prev(B.key, 2)": true, "prev(A.value, 3)": false} {
		if _, allowed := planFor(t, search("A B", measure)).Adapt["measures"](saved); allowed != want {
			t.Errorf("%s: allowed is %v", measure, allowed)
		}
	}
}
