package state_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/state"
)

func TestHeldRowsSurviveOnlyEditsThatMisreadNothing(t *testing.T) {
	adapt := state.AdaptColumns(batch.Schema{{Name: "id", Type: batch.Int}, {Name: "tags", Type: batch.ListOf(batch.String)}})
	for saved, want := range map[string]struct {
		outcome string
		allowed bool
	}{
		"{id: int}":                              {"have null in tags", true},
		"{}":                                     {"have null in id, tags", true},
		"{tags: list of string, id: int}":        {"new order", true},
		"{id: int, a, b: c: decimal(9,2)}":       {"have null in tags and lose a, b: c", true},
		"{id: int, tags: list<string>, n: int}":  {"held lose n", true},
		"{id: float, tags: list<string>}":        {"id as float, not int", false},
		"{id: int, labels: list of string}":      {"if tags is labels renamed", false},
		"{id: int, tags: list<string>, n: wide}": {"", false},
		"":                                       {"", false},
	} {
		if outcome, allowed := adapt(saved); allowed != want.allowed || !strings.Contains(outcome, want.outcome) {
			t.Errorf("from %s: %q, %v; want %v", saved, outcome, allowed, want)
		}
	}
}

func TestAnySchemaIsReadBackFromItsText(t *testing.T) {
	for seed := range uint64(200) {
		schema := harness.RandomSchema(rand.New(rand.NewPCG(seed, 0)), 4, 3)
		schema = append(schema, batch.Field{Name: `size: "a<b", (c`, Type: batch.StructOf(batch.Field{Name: `>, "`, Type: batch.Int})})
		if got, ok := checkpoint.SavedColumns(schema.String()); !ok || !slices.Equal(got, schema) {
			t.Fatalf("%v reads back as %v", schema, got)
		}
	}
}
