package expression_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

var texts = batch.Schema{{Name: "s", Type: batch.String}}

func textsOfLengths(lengths ...int) *batch.Batch {
	rows := batch.New(texts)
	for _, length := range lengths {
		rows.Columns[0].AppendString(strings.Repeat("x", length))
		rows.Len++
	}
	return rows
}

func doubled(start string, times int) string {
	text := "let v0 = " + start + "; "
	for i := range times {
		text += fmt.Sprintf("let v%d = v%d + v%[2]d; ", i+1, i)
	}
	return text + fmt.Sprintf("len(v%d)", times)
}

func TestOnlyARowThatBuildsTooMuchFails(t *testing.T) {
	rows := textsOfLengths(2, 100_000, 3)
	for text, want := range map[string]string{
		`len(replace(s, "x", s))`:                       "4 ! 9",
		`len(replace(s, "", s))`:                        "8 ! 15",
		`len(join(split(s, ""), s))`:                    "4 ! 9",
		`len(s) < 10 ? len(replace(s, "x", s)) : -1`:    "4 -1 9",
		"len([s" + strings.Repeat(", s", 999) + "][0])": "2 ! 3",
	} {
		if got := strings.Join(results(compile(t, text, texts), rows), " "); got != want {
			t.Errorf("%.60s gives %s, want %s", text, got, want)
		}
	}
	for _, start := range []string{"s", `"constant"`} {
		_, failed := compile(t, doubled(start, 40), texts).Eval(textsOfLengths(5))
		if len(failed) != 1 || !strings.Contains(failed[0].Err.Error(), "64 MiB") {
			t.Errorf("doubling %s gave %v", start, failed)
		}
	}
}

func TestRowsThatPassTheBudgetOnlyTogetherAllCount(t *testing.T) {
	got := results(compile(t, doubled("s", 10), texts), textsOfLengths(20_000, 0, 20_001))
	if want := "20480000 0 20481024"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestNestedValuesAndPatternsAreBoundedToo(t *testing.T) {
	wide, long := "a: int", strings.Repeat("n", 2000)
	for i := range 200 {
		wide += fmt.Sprintf(", f%d: int", i)
	}
	rows := textsOfLengths(2, 100_000, 3)
	for text, want := range map[string]string{
		`len(regexReplace(s, "x", s))`:                                                        "4 ! 9",
		`len(regexReplace(s, "x+", replace(s, "x", "$0")))`:                                   "4 ! 9",
		`len(regexExtractAll(s, "x` + strings.Repeat("()", 50) + `"))`:                        "2 ! 3",
		`len(map(split(s, ""), s))`:                                                           "2 ! 3",
		`let l = split(s, ""); len(filter(l, any(l, # == "y") or # in l))`:                    "2 ! 3",
		`len(map(split(s, ""), "` + long + `"))`:                                              "2 ! 3",
		`len(concat(` + strings.Repeat(`split(s, ""), `, 100) + `[]))`:                        "200 ! 300",
		`len(toJSON(map(split(s, ""), ({` + long + `: 1}))))`:                                 "4015 ! 6022",
		`len(fromJSON("[" + replace(s, "x", "{},") + "{}]", "list<struct<` + wide + `>>"))`:   "3 ! 4",
		`len(map(split(s, ""), fromJSON(# == "x" ? nil : #, "struct<` + wide + `>") == nil))`: "2 ! 3",
		`try(len(replace(s, "x", s)))`:                                                        "4 ! 9",
	} {
		if got := strings.Join(results(compile(t, text, texts), rows), " "); got != want {
			t.Errorf("%.70s gives %s, want %s", text, got, want)
		}
	}
	text := "let v = s; " + strings.Repeat("let v = {a: v, b: v}; ", 40) + "v"
	if _, err := expression.Compile(nil, operator.Expression(text), texts); err == nil || !strings.Contains(err.Error(), "64 KiB") {
		t.Errorf("a type that doubles gave %v", err)
	}
}
