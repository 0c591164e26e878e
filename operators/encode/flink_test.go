package encode

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestOnlyTextThatCouldRunIsEscaped(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}}
	encoder, err := Settings{Format: "csv", EscapeFormulas: true, Flink: &Flink{Quote: new("")}}.Encoder(schema)
	if err != nil {
		t.Fatal(err)
	}
	for prefix, texts := range map[string][]string{
		"":  {"-", "---", "-5", "+1.5e3", "-1;-2", "- an item", "--verbose", "-Infinity", "-été 2024", "a=b", "'=1"},
		"'": {"=1", " =1", "@SUM(A1)", "+A", "-2+3", "-A1", "-a:b", "-SUM(1)", "-cmd|' /C calc'!A0", "-1;=2"},
	} {
		for _, text := range texts {
			if got := string(encoder.AppendRow(nil, harness.Rows(schema, "["+strconv.Quote(text)+"]"), 0)); got != prefix+text {
				t.Errorf("got %s, want %s", got, prefix+text)
			}
		}
	}
}

func TestTypesMustFitTheirColumns(t *testing.T) {
	for name, want := range map[string]string{"n": "TIMESTAMP(3) is held in a column of the type timestamp", "m": `"m"`} {
		types := operator.Named[sqltype.Type]{{Name: name, Value: sqltype.Sized(sqltype.Timestamp, 3)}}
		_, err := Settings{Flink: &Flink{Types: types}}.Encoder(batch.Schema{{Name: "n", Type: batch.Int}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkEncoders(b *testing.B) {
	schema := batch.Schema{
		{Name: "id", Type: batch.Int}, {Name: "name", Type: batch.String}, {Name: "at", Type: batch.Timestamp}, {Name: "price", Type: batch.DecimalOf(12, 2)}, {Name: "ratio", Type: batch.Float},
	}
	random, lines := rand.New(rand.NewPCG(1, 2)), make([]string, 1024)
	for i := range lines {
		n := strconv.Itoa(random.IntN(1e6))
		lines[i] = "[" + n + `, "customer_` + n + `", "2024-03-01T13:05:09.25Z", ` + n + ".25, 0." + n + "]"
	}
	rows := harness.Rows(schema, lines...)
	for _, format := range []string{"json", "csv"} {
		for name, flink := range map[string]*Flink{"own": nil, "flink": {}} {
			b.Run(format+"/"+name, func(b *testing.B) {
				encoder, err := Settings{Format: format, EscapeFormulas: true, Flink: flink}.Encoder(schema)
				if err != nil {
					b.Fatal(err)
				}
				var text []byte
				for b.Loop() {
					text = encoder.AppendLines(text[:0], rows)
				}
			})
		}
	}
}
