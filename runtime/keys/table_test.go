package keys_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

func TestTableNumbersKeysAsAListWould(t *testing.T) {
	values := map[batch.Type]*rapid.Generator[string]{
		batch.String:            rapid.OneOf(rapid.Just("null"), rapid.StringMatching(`"(aaaaaa|aaaaaaaaaaaaaa)?([ab]|\\u0000){0,4}"`)),
		batch.Int:               rapid.OneOf(rapid.Just("null"), rapid.StringMatching(`[1-4]?[0-9]`)),
		batch.ListOf(batch.Int): rapid.SampledFrom([]string{"null", "[]", "[1]", "[1,2]"}),
	}
	rapid.Check(t, func(t *rapid.T) {
		var schema batch.Schema
		for _, column := range rapid.SliceOfN(rapid.SampledFrom([]batch.Type{batch.String, batch.Int, batch.ListOf(batch.Int)}), 0, 2).Draw(t, "types") {
			schema = append(schema, batch.Field{Type: column})
		}
		collide := rapid.Bool().Draw(t, "codes collide")
		draw := func(t *rapid.T) (rows *batch.Batch, codes []keys.Code) {
			rows = harness.Rows(schema, rapid.SliceOf(rapid.Custom(func(t *rapid.T) string {
				rapid.Bool().Draw(t, "a generator must draw something")
				var cells []string
				for _, field := range schema {
					cells = append(cells, values[field.Type].Draw(t, "value"))
				}
				return "[" + strings.Join(cells, ",") + "]"
			})).Draw(t, "rows")...)
			codes = keys.Encode(nil, rows.Columns, rows.Len)
			if collide {
				keys.Collide(codes)
			}
			return rows, codes
		}
		table := keys.NewTable(schema)
		var model []string
		expect := func(t *rapid.T, rows *batch.Batch, ids []int32, insert bool) {
			for row, key := range harness.Lines(schema, rows) {
				if insert && !slices.Contains(model, key) {
					model = append(model, key)
				}
				if want := slices.Index(model, key); int(ids[row]) != want {
					t.Fatalf("%s has the id %d, want %d", key, ids[row], want)
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) {
				rows, codes := draw(t)
				expect(t, rows, table.Insert(nil, rows.Columns, codes), true)
			},
			"insert odd rows": func(t *rapid.T) {
				rows, codes := draw(t)
				var odd []int32
				for row := 1; row < rows.Len; row += 2 {
					odd = append(odd, int32(row))
				}
				expect(t, rows.Take(odd), table.InsertRows(nil, rows.Columns, codes, odd), true)
			},
			"look up": func(t *rapid.T) {
				rows, codes := draw(t)
				expect(t, rows, table.Lookup(make([]int32, 3), rows.Columns, codes), false)
			},
			"compact": func(*rapid.T) {
				var keep []int32
				var kept []string
				for id := len(model) - 1; id >= 0; id -= 2 {
					keep, kept = append(keep, int32(id)), append(kept, model[id])
				}
				table.Compact(keep)
				model = kept
			},
			"reset": func(*rapid.T) {
				table.Reset()
				model = nil
			},
			"": func(t *rapid.T) {
				if got := harness.Lines(schema, &batch.Batch{Len: table.Len(), Columns: table.Keys()}); !slices.Equal(got, model) {
					t.Fatalf("the keys are %v, want %v", got, model)
				}
			},
		})
	})
}

func TestTableShowsMinusZeroAsZero(t *testing.T) {
	key := []batch.Column{{Type: batch.Float, Floats: []float64{math.Copysign(0, -1), 0, math.NaN(), math.NaN()}}}
	table := keys.NewTable(batch.Schema{{Type: batch.Float}})
	ids := table.Insert(nil, key, keys.Encode(nil, key, 4))
	if !slices.Equal(ids, []int32{0, 0, 1, 1}) || math.Signbit(table.Keys()[0].Floats[0]) {
		t.Errorf("got the ids %v for the keys %v", ids, table.Keys()[0].Floats)
	}
}

func TestAKeyOfMinusZeroShowsAsZero(t *testing.T) {
	schema := batch.Schema{{Name: "x", Type: batch.Float}, {Name: "l", Type: batch.ListOf(batch.Float)}}
	key := harness.Rows(schema, "[-0.0, [1, -0.0]]", "[0, [1, 0]]").Columns
	table := keys.NewTable(schema)
	table.Insert(nil, key, keys.Encode(nil, key, 2))
	if got := harness.Lines(schema, &batch.Batch{Len: table.Len(), Columns: table.Keys()}); len(got) != 1 || got[0] != `{"x":0,"l":[1,0]}` {
		t.Errorf("the keys are %v", got)
	}
}
