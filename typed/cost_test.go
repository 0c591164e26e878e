package typed_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

const (
	hoardedRows = 10_000
	hoardedFor  = time.Hour
	// A row with one of these values adds nothing.
	onlyRead, addUp = -1, -2
)

// hoard is an operator that keeps each row in every kind of state.
type hoard struct {
	*harness.Harness
	t    *testing.T
	keys int
	// fired counts its timers, and peak is the most that its state has taken in memory.
	fired int
	peak  int64
}

func (h *hoard) build(b *typed.Builder, say sayer) {
	expiry := typed.ExpireAfter(hoardedFor)
	last, list, table := typed.NewValue[map[int]int](b, "last", expiry), typed.NewList[int](b, "list", expiry), typed.NewMap[int, int](b, "map", expiry)
	timer := typed.NewTimer(b, "timer", func(*typed.Context) error {
		h.fired++
		return nil
	})
	typed.Handle(b, "input", func(c *typed.Context, r reading) error {
		switch r.Value {
		case onlyRead:
			last.Get(c)
			table.Get(c, 0)
		case addUp:
			items, sum := list.Get(c), 0
			for _, value := range table.All(c) {
				if sum += value; value%1000 == 0 {
					h.measure()
				}
			}
			say(c, "%d %t %d", len(items), slices.IsSorted(items), sum)
		default:
			last.Set(c, map[int]int{1: r.Value, 2: 0, 3: 0})
			list.Append(c, r.Value)
			table.Set(c, r.Value, r.Value)
			timer.Add(c, c.Time().Add(hoardedFor-time.Duration(r.Value)*time.Microsecond))
		}
		return nil
	}).KeyBy("key")
}

func (h *hoard) measure() { h.peak = max(h.peak, h.Operator.(operator.Sizer).StateBytes()) }

// send gives each of some rows the key that its number picks.
func (h *hoard) send(from, end int, value func(n int) int) {
	for ; from < end; from += 500 {
		var rows *batch.Batch
		for n := from; n < min(from+500, end); n++ {
			rows = addEvent(rows, fmt.Sprint("key", n%h.keys), int64(value(n)), 0)
		}
		must(h.t, h.Operator.Process(0, rows))
		h.measure()
	}
}

func itself(n int) int { return n }

func (h *hoard) checkpoint() (newBytes int64) {
	h.Snapshot()
	return int64(h.Saved.GetNewBytes())
}

const tightBudget = 1 << 20

func forHoards(t *testing.T, check func(*testing.T, *hoard)) {
	for _, keys := range []int{1, hoardedRows} {
		for _, budget := range []int64{0, tightBudget} {
			t.Run(fmt.Sprintf("%d keys and a budget of %d", keys, budget), func(t *testing.T) {
				h := &hoard{t: t, keys: keys}
				h.Harness = harness.StartWith(t, planOf(t, define(h.build)), operator.Instance{}, harness.Limits{Budget: budget})
				h.send(0, hoardedRows, itself)
				check(t, h)
			})
		}
	}
}

func TestACheckpointWritesWhatChangedAndExpiryFreesTheDisk(t *testing.T) {
	forHoards(t, func(t *testing.T, h *hoard) {
		h.checkpoint()
		whole := h.Store.DiskBytes()
		h.send(0, hoardedRows/10, func(int) int { return onlyRead })
		if written := h.checkpoint(); written > 0 {
			t.Errorf("%d bytes were written after rows that only read", written)
		}
		h.send(hoardedRows, hoardedRows+hoardedRows/100, itself)
		if written := h.checkpoint(); written == 0 || written > whole/20 {
			t.Errorf("a change of 1%% wrote %d bytes of %d", written, whole)
		}
		must(t, h.Advance(hoardedFor.Microseconds()+1))
		if h.checkpoint(); h.fired != hoardedRows+hoardedRows/100 || h.Store.DiskBytes() > 0 {
			t.Errorf("%d timers have fired, and %d bytes of %d are left", h.fired, h.Store.DiskBytes(), whole)
		}
	})
}

func TestStateStaysWithinTheBudget(t *testing.T) {
	forHoards(t, func(t *testing.T, h *hoard) {
		h.send(0, 1, func(int) int { return addUp })
		h.measure()
		items := hoardedRows / h.keys
		if got, want := h.Lines(0), fmt.Sprintf(`{"text":"%d true %d"}`, items, items*(items-1)/2); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %s", got, want)
		}
		if tight := h.Budget == tightBudget; tight != (h.peak <= tightBudget) {
			t.Errorf("the state took %d bytes", h.peak)
		}
	})
}

func TestASnapshotGoesInSteps(t *testing.T) {
	for _, keys := range []int{1, hoardedRows} {
		h := &hoard{t: t, keys: keys}
		h.Harness = harness.Start(t, planOf(t, define(h.build)), operator.Instance{})
		h.send(0, hoardedRows, itself)
		must(t, h.BeginSnapshot())
		steps := 1
		for !h.ContinueSnapshot() {
			steps++
		}
		if steps < hoardedRows/500 {
			t.Errorf("%d keys were saved in %d steps", keys, steps)
		}
	}
}

func TestAValueOverTheBudgetIsNotSpilledForEachRow(t *testing.T) {
	const rows = 200
	h := harness.StartWith(t, planOf(t, define(func(b *typed.Builder, say sayer) {
		kept := typed.NewValue[[]byte](b, "kept")
		typed.Handle(b, "input", func(c *typed.Context, r reading) error {
			text, ok := kept.Get(c)
			if !ok {
				text = make([]byte, 2*tightBudget)
				kept.Set(c, text)
			}
			if text[0]++; r.Value == rows-1 {
				say(c, "%d", text[0])
			}
			return nil
		}).KeyBy("key")
	})), operator.Instance{}, harness.Limits{Budget: tightBudget})
	for n := range int64(rows) {
		must(t, h.Operator.Process(0, addEvent(nil, "key", n, 0)))
	}
	if spills := h.Store.Activity.Spills; spills == 0 || spills > 5 || !slices.Equal(h.Lines(0), []string{`{"text":"200"}`}) {
		t.Errorf("got %q after %d spills", h.Lines(0), spills)
	}
}
