package format

import (
	"io"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/runtime/harness"
)

func TestNoOtherSpellingStandsInOnceTheExactOneIsShown(t *testing.T) {
	for text, s := range map[string]Settings{
		`{"Q":5,"q":1} {"Q":9} {"Q":9} {"q":2}`:                                 settings("json", "q int"),
		`{"Q":1} {"q":null} {"Q":9} {"q":2}`:                                    settings("json", "q int"),
		`{"D":{"q":5},"d":{"q":1}} {"D":{"q":9}} {"d":{"Q":9}} {"d":{"q":2}}`:   settings("json", "q int from d.q"),
		`{"r":[{"q":1},{"Q":9}]} {"r":[{"Q":9},{"Q":9,"q":2}]} {"R":[{"q":9}]}`: exploding("r", "q int"),
	} {
		want := []string{`{"q":1}`, `{"q":null}`, `{"q":null}`, `{"q":2}`}
		wantRows(t, decode(t, s, strings.ReplaceAll(text, " ", "\n")+"\n"), want...)

		var restored outcome
		var learned []byte
		for record := range strings.FieldsSeq(text) {
			chunk, after := decodeRecords(t, compile(t, s), learned, record)
			if learned = after; chunk.Rows != nil {
				restored.Rows = append(restored.Rows, harness.Lines(compile(t, s).Schema(), chunk.Rows)...)
			}
		}
		wantRows(t, restored, want...)
	}
	wantText(t, decode(t, settings("json", "id int"), `{"id":1}{"ID":2}`).warnings, `others "ID", which is taken for another field`)
}

func TestAStandInThatProvesToBeAnotherFieldFails(t *testing.T) {
	const text = `{"d":{"Q":900}}` + "\n" + `{"d":{"q":1}}` + "\n" + `{"d":{"q":2,"Q":500}}` + "\n"
	wantText(t, decode(t, settings("json", "q int from d.q").skipping(), text).Failure, "in:3", "two fields", "from: d.Q")
	wantRows(t, decode(t, settings("json", "q int from d.q", "total int from d.Q"), text), `{"q":null,"total":900}`, `{"q":1,"total":null}`, `{"q":2,"total":500}`)
}

func TestAMisspeltFieldFails(t *testing.T) {
	const row = `{"k":"a","amount":1,"min":1,"line1":"x","meta":{"device":"d"}}` + "\n"
	for from, near := range map[string]string{"amuont": "amount", "Amounts": "amount", "amont": "amount", "meta.devise": "device", "mata.device": "meta"} {
		wantText(t, decode(t, settings("json", "k string", "v string from "+from).skipping(), row+row).Failure, from, `rows have "`+near)
	}
	for _, columns := range [][]string{{"max int"}, {"line2 string"}, {"note string"}, {"amount int", "amounts int"}} {
		if got := decode(t, settings("json", columns...), row); len(got.Rows) != 1 || got.Failure != "" || !strings.Contains(got.warnings, "is in none") {
			t.Errorf("%v gave %+v", columns, got)
		}
	}
	rare, rows := settings("json", "k string", "amounts int"), strings.Repeat(row, 2*rowsBeforeAbsence)
	if got := decodeWhole(t, rare, rows+`{"amounts":2}`); got.Failure != "" {
		t.Errorf("a field in a file's last row failed: %s", got.Failure)
	}
	endless := readerFunc(func(into []byte) (int, error) { return copy(into, row), nil })
	got := drain(t, compile(t, rare).NewDecoder("in", io.LimitReader(endless, int64(len(rows)))), 10)
	if wantText(t, got.warnings, "so far no row"); len(got.Rows) != rowsBeforeAbsence || !strings.Contains(got.Failure, `"amount"`) {
		t.Errorf("a stream gave %d rows and %q", len(got.Rows), got.Failure)
	}
}
