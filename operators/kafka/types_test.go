package kafka

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestRandomValuesAndKeysGoBothWays(t *testing.T) {
	for seed := range uint64(16) {
		name := []string{"json", "csv"}[seed%2]
		t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
			b, random := startBroker(t), rand.New(rand.NewPCG(seed, 3))
			schema := harness.RandomSchema(random, 6, 3)
			rows, sink := harness.RandomRows(random, schema, 30), b.sink()
			if sink.Key, sink.Format = "c0", name; name == "csv" {
				harness.DropEmptyText(rows)
			}
			w, err := tryWriter(t, sink, schema, alone(1))
			must(t, err)
			must(t, w.Process(0, rows))
			w.checkpoint(1)
			must(t, w.Commit(1))

			source := b.source()
			source.Format, source.Schema = name, nil
			for _, field := range schema {
				source.Schema = append(source.Schema, column(field.Name, field.Type.String(), ""))
			}
			source.Schema = append(source.Schema, column("key", schema[0].Type.String(), "$key"))
			r := open(t, source, fresh).toEnd()
			must(t, r.err)
			withKey := &batch.Batch{Len: rows.Len, Columns: append(slices.Clone(rows.Columns), rows.Columns[0])}
			wantList(t, r.rows, harness.Lines(append(schema, batch.Field{Name: "key", Type: schema[0].Type}), withKey)...)
		})
	}
}

func TestASinksKeyIsItsTextOrItsBytes(t *testing.T) {
	for _, c := range [][3]string{
		{"bytes", `"AP8="`, "\x00\xff"}, {"date", `"2026-03-01"`, "2026-03-01"}, {"struct<id: int, s: string>", `{"id": 1}`, `{"id":1,"s":null}`},
		{"decimal(38,38)", "-0.1", "-0.1" + strings.Repeat("0", 37)}, {"list<string>", `["` + strings.Repeat("x", 50) + `"]`, `["` + strings.Repeat("x", 50) + `"]`},
	} {
		kind, err := batch.ParseType(c[0])
		must(t, err)
		keys := &harness.Rows(batch.Schema{{Name: "k", Type: kind}}, "["+c[1]+"]").Columns[0]
		if _, key := keyOf(nil, keys, 0); string(key) != c[2] || wireBytes(nil, keys, 0) < framingBytes+len(key) {
			t.Errorf("%s: the key is %q, and its record is reckoned at %d bytes", c[0], key, wireBytes(nil, keys, 0))
		}
	}
}

func TestAKeyThatDoesNotFitIsSetAside(t *testing.T) {
	b := startBroker(t)
	for _, key := range []string{"1.5", "1.55", "\xff", "2"} {
		b.write(&kgo.Record{Key: []byte(key), Value: []byte(`[{"n":1},{"n":2}]`)})
	}
	s := b.source()
	s.Schema = append(s.Schema, column("raw", "bytes", "$key"), column("k", "decimal(2,1)", "$key"))
	wantFailure(t, open(t, s, fresh).toEnd().err, `t/0:1: the key does not fit column "k"`)
	s.OnError.OnError = "skip"
	r := open(t, s, fresh).toEnd()
	wantList(t, r.rows, `{"n":1,"raw":"MS41","k":1.5}`, `{"n":2,"raw":"MS41","k":1.5}`, `{"n":1,"raw":"Mg==","k":2.0}`, `{"n":2,"raw":"Mg==","k":2.0}`)
	if len(r.skipped) != 2 || !strings.Contains(r.skipped[1], "read $key as bytes") {
		t.Errorf("set aside %q", r.skipped)
	}
}
