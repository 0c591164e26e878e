package format

import (
	"strings"
	"testing"
)

func TestEveryLineIsARowOrIsCounted(t *testing.T) {
	timed, untimed, text := settings("csv", "k string", "ts timestamp", "v float"), settings("csv", "k string", "v float"), settings("csv", "k string", "v string")
	const header, a = "k,ts,v\n", "a,2026-03-01,1.5\n"
	for name, c := range map[string]struct {
		s                     Settings
		text                  string
		rows, bad, passedOver int
	}{
		"clean":                      {timed, "\n" + header + a + "\n \n" + a, 2, 0, 0},
		"title":                      {timed, "sep=,\nSales\n,,\n\n" + header + a, 1, 0, 3},
		"only delimiters":            {timed, header + a + ",,\n" + a, 2, 0, 1},
		"rules and footers":          {timed, header + "--,--,--\n" + a + "-------\nTotal,,1.5\n,,\n(1 row)\n", 1, 0, 5},
		"dashes among rows":          {timed, header + a + "--,--,--\n-------\n" + a + "--,--,--\n", 2, 3, 0},
		"dashes among text":          {text, "k,v\n--,--\na,1\n--,--\nb,2\n", 3, 0, 1},
		"a key called sum":           {timed, header + a + "sum,,5\nTotal,,5\n\norder total,,5\n" + a, 5, 0, 0},
		"subtotals":                  {timed, header + a + "a Total,,1.5\n" + a + "Subtotal,,1.5\n" + a + "Grand Total,,4.5\n", 3, 0, 3},
		"joined with totals":         {timed, header + a + "Total,,1.5\n\ufeff" + header + a + "Total,,1.5", 2, 0, 3},
		"totals and a note":          {timed, header + a + "Total,,1.5\nMade on Monday\n", 1, 1, 1},
		"totals that add up":         {untimed, "k,v\na,1.254\nb,2\nTotal,3.25\nk,v\nc,7\nTotal,7\n", 3, 0, 3},
		"a last row that does not":   {untimed, "k,v\nmin,1\nmax,2\nsum,5\n", 3, 0, 0},
		"a sum that is not the last": {untimed, "k,v\nmax,2\nsum,2\nmin,2\n", 3, 0, 0},
		"a label for a number":       {settings("csv", "id int", "v int"), "id,v\n1,2\nTotal,2\n", 1, 0, 1},
		"fenced JSON":                {settings("json", "k string"), "```json\n{\"k\":\"a\"}\n```\n", 1, 0, 2},
		"no elements":                {exploding("a.b", "n int"), `{"a":[{"b":[]},{"b":[{"n":1}]},{}]}{"a":[]}{}`, 1, 0, 4},
	} {
		if got := decode(t, c.s.skipping(), c.text); len(got.Rows) != c.rows || len(got.Skipped) != c.bad || got.PassedOver != c.passedOver || got.Failure != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	wantText(t, decode(t, untimed, "k,v\na,1\nTotal,7\n").warnings, `the last row starts with "Total"`)
}

func TestEveryRecordIsARowOrIsCounted(t *testing.T) {
	f, err := settings("csv", "k string", "ts timestamp").CompileRecords()
	if err != nil {
		t.Fatal(err)
	}
	if chunk, _ := decodeRecords(t, f, nil, "k,ts", "a,2026-03-01", "sum,", ",", "(2 rows)"); chunk.Rows.Len != 2 || chunk.PassedOver != 3 {
		t.Errorf("got %d rows and passed over %d", chunk.Rows.Len, chunk.PassedOver)
	}
	if chunk, _ := decodeRecords(t, recordFormat(t, "json"), nil, "[]"); chunk.PassedOver != 1 {
		t.Errorf("passed over %d", chunk.PassedOver)
	}
}

func TestTotalsAreFoundOnSeveralCores(t *testing.T) {
	f, text := compile(t, settings("csv", "k string", "v int")), strings.Repeat("k,v\n"+strings.Repeat("a,2\n", 300)+"Total,600\n", 3)
	many, err := f.OpenParallel("in", strings.NewReader(text), int64(len(text)), Position{}, func() int { return 4 })
	if err != nil {
		t.Fatal(err)
	}
	many.spanBytes, many.guessFrom = 100, 100
	if got := transcribe(many.Read, many.Position, f); len(got.rows) != 900 || got.passedOver != 5 {
		t.Errorf("got %d rows and passed over %d: %s", len(got.rows), got.passedOver, got.failure)
	}
}
