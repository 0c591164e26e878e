package expression_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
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
