package format

import (
	"fmt"
	"strconv"
	"testing"
)

func TestPathsLeadIntoStrings(t *testing.T) {
	q := strconv.Quote
	for _, c := range [][3]string{
		{"int from log.status", q(`{"status":200}` + "\n"), "200"},
		{"string from log.a.b", q(`{"a":` + q(` { "b": "é\"" }`) + `}`), `"é\""`},
		{"int from log.1.a", q(`[0,` + q(`{"a":3}`) + `]`), "3"},
		{"list<decimal(4,1)> from log.a", q(`{"a":[1,2.5]}`), "[1.0,2.5]"},
		{"int from log.status", q("starting up"), "null"},
		{"int from log.status", q("{main} started"), "null"},
		{"int from log.0", q("[12:00] started"), "null"},
		{"int from log.status", `""`, "null"},
		{"int from log.status", q(`{"status":200,"path":"/a`), "!cut off or not valid"},
		{"int from log.status", q(`{"status":200} {"status":500}`), "!cut off or not valid"},
		{"int from log.status", q(`{"status":200,"status":500}`), "!twice"},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			wantValue(t, decode(t, settings("json", "v "+c[0]), `{"log":`+c[1]+"}\n"), c[2])
		})
	}
	got := decode(t, settings("json", "log string", "a int from log.a", "b string from other.b", "n int"),
		`{"log":"{\"a\":\n1}","other":"{\"b\":\"x\"}","n":1}`+"\n"+`{"log":"plain","other":{"b":"y"},"n":2}`+"\n")
	wantRows(t, got, `{"log":"{\"a\":\n1}","a":1,"b":"x","n":1}`, `{"log":"plain","a":null,"b":"y","n":2}`)
}

func TestExplodeLeadsIntoStrings(t *testing.T) {
	q := strconv.Quote
	s := settings("json", "id int from $.id", "order int from Records.body.order", "sku string from Records.body.items.sku")
	s.Explode = "Records.body.items"
	first, second := q(`{"order":1,"items":[{"sku":"a"},`+"\n"+`{"sku":"b"}]}`), q(`{"items":`+q(`[{"sku":"c"}]`)+`,"order":2}`)
	got := decode(t, s, `{"id":7,"Records":[{"body":`+first+"},\n"+`{"body":`+second+"}]}\n")
	wantRows(t, got, `{"id":7,"order":1,"sku":"a"}`, `{"id":7,"order":1,"sku":"b"}`, `{"id":7,"order":2,"sku":"c"}`)
	if lines := fmt.Sprint(got.Lines); lines != "[1 1 2]" {
		t.Errorf("the rows are on the lines %s", lines)
	}
}
