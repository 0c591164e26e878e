package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// largeElements are together longer than a row may be.
const largeElements = 90

func largeArray(separator string) string {
	elements := make([]string, largeElements)
	for i := range elements {
		elements[i] = fmt.Sprintf(`{"n":%d,"pad":"%s"}`, i, strings.Repeat("x", 50_000))
	}
	return "[" + strings.Join(elements, separator) + "]"
}

func TestAnObjectOfAnySizeIsExploded(t *testing.T) {
	small := `{"page":{"id":"small","data":[{"n":-1}]}}` + "\r\n"
	text := small + `{"tags":[1],"page":{"id":"large","data":` + largeArray(",\r\n ") + `,"n":0},"more":true}` + "\r\n" + small
	want, lines := []string{`{"id":"small","n":-1}`}, []int64{1}
	for i := range largeElements {
		want, lines = append(want, fmt.Sprintf(`{"id":"large","n":%d}`, i)), append(lines, int64(2+i))
	}
	want, lines = append(want, want[0]), append(lines, 2+largeElements)
	s := exploding("page.data", "id string from page.id", "n int")
	wantRows(t, decodeWhole(t, s, text), want...)
	wantRows(t, decodeWhole(t, s, asUTF16("\ufeff"+text, false)), want...)

	var reopened outcome
	for at, more := (Position{}), true; more; {
		d := open(t, compile(t, s), strings.NewReader(text), at)
		for before := len(reopened.Rows); more && len(reopened.Rows) < before+20; {
			more = reopened.readOnce(t, d, 10)
		}
		var err error
		if at, err = ParsePosition(d.Position().Append(nil)); err != nil {
			t.Fatal(err)
		}
	}
	if wantRows(t, reopened, want...); !slices.Equal(reopened.Lines, lines) {
		t.Errorf("lines %v", reopened.Lines)
	}
}

func TestALargeObjectIsNeverMisread(t *testing.T) {
	array := largeArray(",")
	unclosed := `{"data":` + strings.TrimSuffix(array, "]")
	s := exploding("data", "id string", "n int")
	for want, text := range map[string]string{
		`column "id": its field comes after`: `{"data":` + array + `,"id":"a"}`,
		`the key "data" twice`:               `{"data":` + array + `,"data":[]}`,
		"cut off":                            unclosed + `,{"n":1`,
		"the input is complete":              unclosed + "]",
		"not valid after element 90":         unclosed + ",]}",
		`within "{}]}"`:                      unclosed + "{}]}",
		"shorten what follows element 90":    unclosed + `,"` + strings.Repeat("x", 2*maxRowBytes) + `"]}`,
	} {
		wantText(t, decodeWhole(t, s.skipping(), text).Failure, want)
	}
	wantText(t, decodeWhole(t, s, `{"other":`+array+`,"data":[]}`).Failure, "longer than 4 MiB")
	wantText(t, decodeWhole(t, exploding("data", "all string from $"), unclosed+"]}").Failure, "longer than 4 MiB")
	wantText(t, decodeWhole(t, settings("json", "n int"), `{"a":{"b":`+array+"}}").Failure, "explode: a.b")
}

func TestALargeObjectIsExplodedAcrossArrays(t *testing.T) {
	text := `{"id":7,"data":` + strings.ReplaceAll(largeArray(","), `"pad"`, `"v":[1,2],"pad"`) + "}"
	var want []string
	for i := range 2 * largeElements {
		want = append(want, fmt.Sprintf(`{"id":7,"n":%d,"v":%d}`, i/2, 1+i%2))
	}
	f := compile(t, exploding("data.v", "id int", "n int from data.n", "v int from data.v"))
	var got outcome
	first := open(t, f, strings.NewReader(text), Position{})
	got.readOnce(t, first, 5)
	got.Rows = append(got.Rows, drain(t, open(t, f, strings.NewReader(text), first.Position()), 100).Rows...)
	wantRows(t, got, want...)
}
