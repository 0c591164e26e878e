package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operators/format"
)

func TestEncodingIsNeverGuessed(t *testing.T) {
	const table = "ts,city\n2026-03-01 09:30:00,Bonn\n2026-03-01 10:00:05,K\xf6ln\n"
	for _, content := range []string{table, strings.Repeat("2026-03-01 09:30:00 up\n", 2*sampleLines) + "2026-03-01 09:30:00 K\xf6ln\n"} {
		if _, err := draftFor(t, "in.txt", content); !errors.Is(err, format.ErrNotText) || !strings.Contains(err.Error(), "--encoding") {
			t.Errorf("got %v", err)
		}
	}
	job, got := timesOf(t, Request{Path: "in.csv", Encoding: "windows-1252"}, table)
	if got != morning || !strings.Contains(job.Text, "encoding: windows-1252") {
		t.Errorf("got %s from\n%s", got, job.Text)
	}
}

func TestDialects(t *testing.T) {
	const first, last = "2026-03-01 09:30:00", "2026-03-01 10:00:05"
	for _, c := range [][2]string{
		{`ts,note¶@,"say \"hi\", ok"¶$,"plain"`, `escape: '\'`},
		{`ts,path¶@,"C:\"¶$,"say ""hi"""`, `delimiter: ","`},
		{"ts\tquery¶@\t\"red shoes\" cheap¶$\tblue", "quote: none"},
		{"ts\tquery¶@\t\"open¶$\tshut\"", "quote: none"},
		{`ts,note¶@,"two¶lines"¶$,one`, `delimiter: ","`},
		{"ts||v¶@||a|b¶$||c", `delimiter: "||"`},
		{`"ts","v"¶"1","@",1.5¶"2","$",2.5`, "v: float"},
		{`{"id":1,"orders":[{"items":[{"ts":"@"}]},{"items":[{"ts":"$"}]}]}`, "explode: orders.items"},
	} {
		job, got := timesOf(t, Request{Path: "in.txt"}, strings.NewReplacer("¶", "\n", "@", first, "$", last).Replace(c[0])+"\n")
		if got != morning || !strings.Contains(job.Text, c[1]) || strings.Contains(job.Text, "on_error") {
			t.Errorf("%s\ngave %s, and should have %s\n%s", c[0], got, c[1], job.Text)
		}
	}
}

func TestEscapedQuoteBeforeADelimiter(t *testing.T) {
	wantJob(t, "in.csv", "k,note\n"+`a,"say \"hi\", ok"`+"\n", `escape: '\'`, "note: string", "!on_error")
}

func TestArrayThatOnlyWrapsAnotherIsCrossed(t *testing.T) {
	wantJob(t, "in.json", `{"id":1,"orders":[{"items":[{"qty":1},{"qty":2}]},{"items":[{"qty":3}]}]}`, "explode: orders.items", "3 rows")
}

func TestLeapDaySettlesTheYear(t *testing.T) {
	job, got := timesOf(t, Request{Path: "in.log"}, "Feb 28 23:00:00 h a\n"+strings.Repeat("Feb 29 08:00:00 h b\n", 5)+"Mar  1 08:00:00 h c\n")
	if !strings.HasPrefix(got, "7 ") || strings.Contains(job.Text, "on_error") {
		t.Errorf("got %s from\n%s", got, job.Text)
	}
}

func TestManyBadRowsAreNotSetAsideUnasked(t *testing.T) {
	job := wantJob(t, "in.csv", "ts,v\n"+strings.Repeat("2026-03-01,1\n2026-03-01,1\n2026-03-01,1,2\n", 3), "# on_error: skip", "!\n    on_error")
	if len(job.Questions) != 1 {
		t.Errorf("asked %q", job.Questions)
	}
}

func TestSampleAndKeysHoldLittleOfLongRows(t *testing.T) {
	const rows, length = 24, 1 << 20
	var content strings.Builder
	for i := range rows {
		fmt.Fprintf(&content, `{"%d%s":1,"ts":%d}`+"\n", i, strings.Repeat("k", length), 1772357400+3*i)
	}
	in := &input{ctx: t.Context(), Request: Request{Path: "in.json", Dir: t.TempDir(), Registry: registry}}
	if err := os.WriteFile(filepath.Join(in.Dir, in.Path), []byte(content.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	sample, _, err := in.sample()
	if size := len(strings.Join(sample, "")); err != nil || size > 4*length {
		t.Errorf("the sample has %d bytes, %v", size, err)
	}
	d, err := in.sniffJSON("")
	if err != nil || len(d.fields) != 1 || d.fields[0].label != "ts" {
		t.Fatalf("long keys became columns, or %v", err)
	}
}

func TestTimeIsFoundAmongTooManyFields(t *testing.T) {
	var keys strings.Builder
	for i := range 2 * mostJSONFields {
		fmt.Fprintf(&keys, `"k%d":1,`, i)
	}
	wantJob(t, "in.json", "{"+keys.String()+`"ts":1772357400}`, "time: ts", "more than 200 different keys", "!k200")
}
