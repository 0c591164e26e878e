package typed

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/structs"
)

type remembering struct{}

func (remembering) Build(b *Builder) error {
	type row struct{ Key int }
	NewOutput[row](b, "")
	expiry := ExpireAfter(time.Second)
	value, list, table := NewValue[int](b, "value", expiry), NewList[int](b, "list", expiry), NewMap[int, int](b, "map", expiry)
	Handle(b, "input", func(c *Context, _ row) error {
		value.Set(c, 1)
		list.Append(c, 1)
		table.Set(c, 1, 1)
		return nil
	}).KeyBy("key")
	return nil
}

func TestExpiredKeysAreFreedAfterARestore(t *testing.T) {
	schema := batch.Schema{{Name: "key", Type: batch.Int}}
	plan, err := Operator("remembering", "", remembering{}).Settings().Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema, Timed: true}}})
	if err != nil {
		t.Fatal(err)
	}
	h := harness.Start(t, plan, operator.Instance{})
	rows := harness.Rows(schema, "[1]", "[2]", "[1]")
	rows.Times = []int64{0, 0, harness.Seconds(5)}
	if err := h.Operator.Process(0, rows); err != nil {
		t.Fatal(err)
	}
	h.Restore(h.Snapshot())
	in := h.Operator.(keyedInstance)
	for i, want := range []int{2, 1, 0} {
		if err := h.Advance(harness.Seconds(3.5 * float64(i))); err != nil || len(in.entries) != want {
			t.Errorf("step %d: %d keys are left, not %d (%v)", i, len(in.entries), want, err)
		}
	}
}

func TestStateMayGainFieldsButNotLoseThem(t *testing.T) {
	type before struct{ At time.Time }
	type grown struct {
		At    time.Time
		Count int
	}
	at := time.Unix(1, 123456789)
	saved, _ := structs.Save(before{at})
	if got, err := structs.Load[grown](saved); err != nil || !got.At.Equal(at) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := structs.Load[struct{ When time.Time }](saved); err == nil {
		t.Error("a renamed field was silently lost")
	}
}
