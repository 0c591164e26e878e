package typed

import (
	"encoding/hex"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

type recalling struct{}

func (recalling) Build(b *Builder) error {
	type seen struct{ At time.Time }
	type line struct{ Text string }
	out := NewOutput[line](b, "")
	value, list, table := NewValue[seen](b, "value", ExpireAfter(time.Hour)), NewList[int](b, "list"), NewMap[string, bool](b, "map")
	NewTimer(b, "due", func(c *Context) error {
		last, _ := value.Get(c)
		flag, _ := table.Get(c, "k")
		out.Emit(c, line{fmt.Sprint(c.Time().UnixMicro(), last.At.Unix(), list.Get(c), flag)})
		return nil
	})
	Handle(b, "input", func(*Context, struct{}) error { return nil }).KeyBy("key")
	return nil
}

// These rows are as format 1 stores them, and must never change.
func TestStateOfFormat1Opens(t *testing.T) {
	key := batch.Schema{{Name: "key", Type: batch.String}}
	rows := batch.New(slices.Concat(key, batch.Schema{{Name: "name", Type: batch.String}, {Name: "kind", Type: batch.String}, {Name: "content", Type: batch.String}}))
	for _, saved := range [][3]string{
		{"value", "value that expires by event time", "82a162417474" + hex.EncodeToString([]byte("1970-01-01T00:00:09Z")) + "1864"},
		{"list", "list", "82820100820200"},
		{"map", "map", "a1616b82f500"},
		{"due", "timer by event time", "07"},
	} {
		content, _ := hex.DecodeString(saved[2])
		for column, text := range []string{"a", saved[0], saved[1], string(content)} {
			rows.Columns[column].AppendString(text)
		}
		rows.Len++
	}
	plan, err := Operator("recalling", "", recalling{}).Settings().Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: key, Timed: true}}})
	if err != nil {
		t.Fatal(err)
	}
	h := harness.Start(t, plan, operator.Instance{})
	h.Restore([]operator.Table{{Name: "state", Rows: rows, Key: []int{0}}})
	if err := h.Advance(eventtime.End); err != nil || !slices.Equal(h.Lines(0), []string{`{"text":"7 9 [1 2] true"}`}) {
		t.Errorf("got %q, %v", h.Lines(0), err)
	}
}
