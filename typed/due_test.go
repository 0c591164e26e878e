package typed_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

func TestARowThatWaitedFailsWithItsPlace(t *testing.T) {
	definition := define(func(b *typed.Builder, _ sayer) {
		b.InEventTimeOrder()
		typed.Handle(b, "input", func(*typed.Context, event) error { return errors.New("no good") })
	})
	schema := batch.Schema{{Name: "key", Type: batch.String}, {Name: "n", Type: batch.Int}}
	plan, err := definition.Settings().Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema, Timed: true}}})
	if err != nil {
		t.Fatal(err)
	}
	h, rows := harness.Start(t, plan, operator.Instance{}), harness.Rows(schema, `["a",1]`, `["b",2]`)
	rows.Times, rows.Origin = []int64{7, 3}, batch.Origin{Partition: batch.Partition{Name: "in.csv"}, FirstLine: 2}
	if err := errors.Join(h.Operator.Process(0, rows), h.Advance(5)); err == nil || !strings.Contains(err.Error(), "in.csv:3: no good") {
		t.Errorf("got %v", err)
	}
}
