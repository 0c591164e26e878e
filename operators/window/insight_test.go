package window

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func TestOpenBucketsAreThoseThatHaveYetToFire(t *testing.T) {
	for name, test := range map[string]struct {
		settings settings
		ends     []int64
	}{
		"tumbling": {settings{Settings: tumbling(10 * time.Second)}, []int64{20, 50}},
		"sliding":  {settings{Settings: sliding(10*time.Second, 5*time.Second)}, []int64{15, 20, 45, 50}},
		"session":  {settings{Session: new(3 * time.Second)}, []int64{15, 44}},
	} {
		h := harness.Start(t, plan(t, test.settings, false), operator.Instance{})
		var rows []event
		for _, at := range []int64{1, 7, 12, 41} {
			rows = append(rows, event{at: at * second, mark: eventtime.None})
		}
		if err := errors.Join(h.Operator.Process(0, batchOf(rows)), h.Advance(11*second)); err != nil {
			t.Fatal(err)
		}
		buckets, total := h.Operator.(inspect.Windower).OpenBuckets()
		var ends []int64
		for _, b := range buckets {
			ends = append(ends, b.End/second)
		}
		if awaited := h.Operator.(operator.Waiter).Awaits(); !slices.Equal(ends, test.ends) || total != len(ends) || awaited/second != ends[0] {
			t.Errorf("%s awaits %d with %d buckets that end at %v, not %v", name, awaited, total, ends, test.ends)
		}
	}
}
