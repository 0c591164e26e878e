package format

import (
	"strings"
	"testing"
)

func TestDelimitersQuotesAndEscapes(t *testing.T) {
	for _, c := range []struct{ delimiter, quote, escape, row, want string }{
		{"||", "", "", `a|b||1`, `"a|b"`},
		{"||", "", "", `"a||b" || 1`, `"a||b"`},
		{"~|~", "", "", "\"a\nb\"~|~1", `"a\nb"`},
		{" | ", "", "", `"a" | 1`, `"a"`},
		{"¦", "", "", `é¦1`, `"é"`},
		{`\t\t`, "", "", "a\tb\t\t1", `"a\tb"`},
		{",", "", `\`, `"say \"hi\", ""ok"" \\",1`, `"say \"hi\", \"ok\" \\"`},
		{",", "", `\`, `a\,b\"c\d,1`, `"a,b\"c\\d"`},
		{"tab", "none", `\`, "a\\\r\nb\\\t\t1", `"a\nb\t"`},
		{",", "", `\`, `\N,1`, `null`},
		{",", "", `"`, `"a""\",1`, `"a\"\\"`},
		{"tab", "none", "", "\"a\"\t1", `"\"a\""`},
		{",", "'", "", `'it''s, "x"',1`, `"it's, \"x\""`},
		{",", "'", "", `"a",1`, `"\"a\""`},
	} {
		s := settings("csv", "k string", "n int")
		s.Delimiter, s.Quote, s.Escape, s.Nulls = c.delimiter, c.quote, c.escape, []string{`\N`}
		line := func(fields ...string) string { return strings.Join(fields, compile(t, s).delimiter) + "\n" }
		const plain = `{"k":"x","n":2}`
		wantRows(t, decode(t, s, line("k", "n")+line("x", "2")+c.row+"\n"+line("x", "2")), plain, `{"k":`+c.want+`,"n":1}`, plain)
	}
	wantText(t, decode(t, settings("csv", "k string"), "k\n\"a \\\"b\\\"\"\n").Failure, "escape: ", "quote: none")
}

func TestRowNames(t *testing.T) {
	s := settings("csv", "k string", "n int")
	for _, text := range []string{
		"\"k\",\"n\"\n\"1\",\"a\",1\n\"2\",\"b\",2\n",
		"\"k\"\t\"n\"\n\"Mazda\"\t\"a\"\t1\n\"Fiat\"\t\"b\"\t2\n",
		"k,n\n1,a,1\nk,n\n1,b,2\n",
	} {
		wantRows(t, decode(t, s, text), `{"k":"a","n":1}`, `{"k":"b","n":2}`)
	}
	for _, text := range []string{"k,n\nSmith, Ann,1\n", "k,n\n1,2,5\n", "\"k\",\"n\"\n\"a\",2,5\n", "\"k\",\"n\"\n\"a\",1\n\"2\",\"b\",2\n"} {
		wantText(t, decode(t, s, text).Failure, "3 fields but the header has 2")
	}
}
