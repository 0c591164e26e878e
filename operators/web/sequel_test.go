package web

import (
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

func TestARequestIsReadInTheLightOfThoseBefore(t *testing.T) {
	s := testSettings(t)
	s.Timezone, s.Schema = "Europe/Paris", append(s.Schema, operator.Entry[format.Column]{Name: "at", Value: format.Column{Type: "timestamp"}})
	l := listen(t, s)
	const early = `{"n":1,"at":"2026-10-25 02:50"}`
	says(t, l.post(early, keyHeader, "a"), "200")
	checkpoint := l.position
	says(t, l.post(`{"N":2,"at":"2026-10-25 02:01"}`), "200")
	says(t, l.post(early, keyHeader, "a"), "duplicate")
	says(t, l.post(`{"n":3,"at":"2026-10-25 02:02"}`), "200")
	want := []string{`{"n":null,"at":"2026-10-25T01:01:00Z"}`, `{"n":3,"at":"2026-10-25T01:02:00Z"}`}
	same(t, l.rows[1:], want)
	must(t, l.restart(checkpoint))
	same(t, l.rows, want)

	// Requests that arrive together are decoded before either is taken.
	var offers []*offer
	for _, body := range []string{`{"n":4,"at":"2026-10-25 02:30"}`, `{"n":5,"at":"2026-10-25 02:58"}`} {
		rows, err := l.reader.decode([]byte(body), l.reader.at.known)
		must(t, err)
		offers = append(offers, &offer{body: []byte(body), decoded: rows, answer: make(chan answer, 1)})
	}
	chunk, err := l.reader.accept(offers)
	must(t, err)
	same(t, chunk.Rows.Columns[1].Ints[1]-chunk.Rows.Columns[1].Ints[0], int64(28*60e6))
}
