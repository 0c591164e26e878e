package format

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func exploding(path string, columns ...string) Settings {
	s := settings("", columns...)
	s.Explode = path
	return s
}

func TestExplode(t *testing.T) {
	const orders = `{"cart":{"items":[{"id":"a","n":1}, {"id":"b"}]},"id":"first","shop":"x"}
{"id":"empty","cart":{"items":[ ]}}
{"id":"null","cart":{"items":null}}
{"id":"last","cart":{"items":[{"id":"c","n":"3"}]}}`
	want := []string{`{"order":"first","item":"a","n":1,"shop":"x"}`, `{"order":"first","item":"b","n":null,"shop":"x"}`, `{"order":"last","item":"c","n":3,"shop":null}`}
	got := decode(t, exploding("cart.items", "order string from id", "item string from cart.items.id", "n int", "shop string"), orders)
	if wantRows(t, got, want...); got.warnings != "" || !slices.Equal(got.Lines, []int64{1, 1, 4}) {
		t.Errorf("lines %v, warnings %q", got.Lines, got.warnings)
	}
	got = decode(t, exploding("cart.items", "order string from $.id", "item string from cart.items.id", "n int", "shop string"), asUTF16("\ufeff"+orders, false))
	if wantRows(t, got, want...); got.PassedOver != 2 {
		t.Errorf("passed over %d objects, want the two with no elements", got.PassedOver)
	}
	wantText(t, decode(t, exploding("cart.items", "id string").skipping(), orders).Failure, "in:1", "from: cart.items.id or from: $.id")
	wantRows(t, decode(t, exploding("v", "id int"), `{"id":1,"v":[{"id":1},{}]}`), `{"id":1}`, `{"id":1}`)

	wantRows(t, decode(t, exploding("v", "k string", "v int"), `[{"k":"a","v":[1,null,"2"]}]`), `{"k":"a","v":1}`, `{"k":"a","v":null}`, `{"k":"a","v":2}`)
	wantRows(t, decode(t, exploding("v", "x int from v.0", "y int from v.1"), `{"v":[[1,2],[3]]}`), `{"x":1,"y":2}`, `{"x":3,"y":null}`)
	wantText(t, decode(t, exploding("itmes", "n int"), `{"items":[{"n":1}]}`).Failure, `"itmes"`, `rows have "items"`)
	wantText(t, decode(t, exploding("data", "n int"), `{"items":[{"n":1}]}`).warnings, `no "data"`)
}

func TestABadElementIsSkippedAlone(t *testing.T) {
	got := decode(t, exploding("data", "n int").skipping(), "{\r\n\"data\": [\r\n{\"n\":1},\r\n{\"n\":\"x\"},\r\n{\"n\":3}\r\n]}\r\n{\"data\":5}\r\n{\"data\":[{\"n\":4}]}")
	wantRows(t, got, `{"n":1}`, `{"n":3}`, `{"n":4}`)
	if len(got.Skipped) != 2 || !slices.Equal(got.Lines, []int64{3, 5, 8}) {
		t.Fatalf("lines %v, skipped %v", got.Lines, got.Skipped)
	}
	wantText(t, got.Skipped[0], "in:4", "element 2")
	wantText(t, got.Skipped[1], "in:7", "not an array")
}

func TestExplodingALargeValueKeepsBatchesSmall(t *testing.T) {
	text := `{"k":"` + strings.Repeat("x", 100_000) + `","v":[0` + strings.Repeat(",0", 199) + `]}`
	d, rows := open(t, compile(t, exploding("v", "k string")), strings.NewReader(text), Position{}), 0
	for ended := false; !ended; {
		chunk, err := d.Read(4096)
		if err != nil || chunk.Rows != nil && chunk.Rows.Size() > 2*maxBatchBytes {
			t.Fatalf("a batch is too large, or %v", err)
		}
		if ended = chunk.Ended; chunk.Rows != nil {
			rows += chunk.Rows.Len
		}
	}
	if rows != 200 {
		t.Errorf("got %d rows", rows)
	}
}

func TestPathsIntoArraysAndTheWholeRow(t *testing.T) {
	s := settings("json", "lat float from at.1", "name string from tags.0.name", "raw string from $")
	wantRows(t, decode(t, s, `{"at": [1.5,2.5],"tags":[{"name":"a"}]}`), `{"lat":2.5,"name":"a","raw":"{\"at\":[1.5,2.5],\"tags\":[{\"name\":\"a\"}]}"}`)
}

func TestPythonsNaNCanBeANull(t *testing.T) {
	const text = `{"v":NaN,"x":[-Infinity]}` + "\n" + `{"v":-1}`
	s := settings("json", "v float")
	wantText(t, decode(t, s, text).Failure, "NaN", "nulls")
	s.Nulls = []string{"NaN", "-Infinity"}
	wantRows(t, decode(t, s, text), `{"v":null}`, `{"v":-1}`)
}

// An array gives as many rows as encoding/json finds elements.
func FuzzExplode(f *testing.F) {
	for _, seed := range []string{`[]`, `[1, "a" ,{"b":[2]},null,[ ]]`, "[\r1,\n2\r\n]", `[1,]`, `[1`, `null`, `{}`, `[{"b":1,"b":2}]`} {
		f.Add(seed)
	}
	s := exploding("1", "whole string from 1", "b string").skipping()
	f.Fuzz(func(t *testing.T, array string) {
		got := decode(t, s, fmt.Sprintf(`{"1":%s}`+"\n", array))
		var elements []json.RawMessage
		if json.Unmarshal([]byte(array), &elements) == nil && len(array) < maxJSONDepth && len(got.Rows)+len(got.Skipped) != len(elements) {
			t.Fatalf("%d elements gave %+v", len(elements), got)
		}
	})
}

func TestAPathMayCrossArrays(t *testing.T) {
	const text = `{"id":1,"orders":[{"no":7,"items":[{"n":1},{"n":"x"}]},{"no":8,"items":[]},` + "\n" + `{"items":[{"n":3,"no":0}],"no":9}]}
{"id":2,"orders":{"no":5,"items":[{"n":4}]}}`
	got := decode(t, exploding("orders.items", "id int", "no int from orders.no", "n int").skipping(), text)
	wantRows(t, got, `{"id":1,"no":7,"n":1}`, `{"id":1,"no":9,"n":3}`, `{"id":2,"no":5,"n":4}`)
	if len(got.Skipped) != 1 || got.PassedOver != 1 || !slices.Equal(got.Lines, []int64{1, 2, 3}) {
		t.Errorf("got %+v", got)
	}
	wantText(t, decode(t, exploding("orders.items", "no int"), text).Failure, "in:2", "from: orders.items.no or from: orders.no")
	wantRows(t, decode(t, exploding("orders.2.items", "n int"), text), `{"n":3}`)
	wantRows(t, decode(t, exploding("a.b.c.d", "k string", "v int from a.b.c.d"), `{"a":[{"b":{"c":[{"k":"x","d":[1,2]},{"k":"y","d":[3]}]}}]}`),
		`{"k":"x","v":1}`, `{"k":"x","v":2}`, `{"k":"y","v":3}`)
}
