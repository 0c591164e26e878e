package web

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

func TestRequestsHoldNestedValues(t *testing.T) {
	s := testSettings(t)
	s.Schema = operator.Named[format.Column]{{Name: "v", Value: format.Column{Type: "list<struct<price: decimal(20,2), on: date>>"}}}
	l := listen(t, s)
	if answer := l.post(`{"v":[{"price":1},{"price":0.125}]}`); !strings.HasPrefix(answer, "400") || !strings.Contains(answer, "v[1].price") {
		t.Errorf("a bad value got %s", answer)
	}
	l.post(`[{"v":[{"price":"0.1","on":"2026-03-01"},null]},{"v":null}]`)
	want := []string{`{"v":[{"price":0.10,"on":"2026-03-01"},null]}`, `{"v":null}`}
	if !slices.Equal(l.rows, want) {
		t.Errorf("got %q", l.rows)
	}
}
