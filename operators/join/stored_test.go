package join

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// numbered makes the rows from one number up to another, each with that as its value and time.
func numbered(from, to int, key func(n int) string) *batch.Batch {
	rows := batch.New(heldtest.Schema)
	for n := from; n < to; n++ {
		rows.Columns[0].AppendString(key(n))
		rows.Columns[1].AppendInt(int64(n))
		rows.Times, rows.Len = append(rows.Times, int64(n)), rows.Len+1
	}
	return rows
}

func ownKey(n int) string { return fmt.Sprint("key-", n) }
func oneKey(int) string   { return "hot" }

func countRows(parts []*batch.Batch) (count int) {
	for _, rows := range parts {
		count += rows.Len
	}
	return count
}

// longJoins hold the rows of the first second until it is over.
func longJoins(p Pairing) map[string]operator.Settings {
	sliding := shape.Settings{Sliding: &shape.Sliding{Size: micros(2e6), Slide: micros(1e6)}}
	return map[string]operator.Settings{
		"interval": between(p, -1e6, 1e6), "tumbling": tumbling(p, 1e6), "session": sessions(p, 1e6),
		"sliding": &windowSettings{Pairing: p, Settings: sliding},
	}
}

func TestCheckpointsWriteOnlyWhatChanged(t *testing.T) {
	all := longJoins(pairing("full"))
	all["lookup"], all["regular"] = lookupBy("left"), regular(pairing("inner"))
	for name, settings := range all {
		t.Run(name, func(t *testing.T) {
			h := harness.Start(t, mustPlan(t, settings), operator.Instance{})
			written := func(side, from, to int) uint64 {
				must(t, h.Operator.Process(side, numbered(from, to, ownKey)))
				h.Snapshot()
				return h.Saved.GetNewBytes()
			}
			whole := written(right, 0, 20_000)
			if idle := written(right, 0, 0); idle != 0 || whole == 0 {
				t.Errorf("wrote %d bytes, and then %d with no change", whole, idle)
			}
			if changed := written(left, 0, 200); changed > whole/20 {
				t.Errorf("wrote %d bytes of %d for a change of 1%%", changed, whole)
			}
		})
	}
}

func TestTheWatermarkEmptiesTheDisk(t *testing.T) {
	for name, settings := range longJoins(pairing("left")) {
		t.Run(name, func(t *testing.T) {
			h := harness.StartWith(t, mustPlan(t, settings), operator.Instance{}, harness.Limits{Budget: 200 << 10})
			for from := 0; from < 4000; from += 500 {
				must(t, h.Operator.Process(left, numbered(from, from+500, ownKey)))
				must(t, h.Operator.Process(right, numbered(from, from+250, ownKey)))
			}
			before := h.Store.DiskBytes()
			must(t, h.Advance(3e6))
			must(t, h.Tidy())
			want := 4000
			if name == "sliding" {
				want *= 2
			}
			if got := countRows(h.Outputs[mainOutput]); got != want || before == 0 || h.Store.DiskBytes() != 0 {
				t.Errorf("got %d of %d results, and the disk went from %d bytes to %d", got, want, before, h.Store.DiskBytes())
			}
		})
	}
}

const watchedBudget = 128 << 10

// watched notes the most memory that a join has had when it wrote a file.
func watched(t *testing.T, settings operator.Settings) (h *harness.Harness, most *int64) {
	most = new(int64)
	h = harness.StartWith(t, mustPlan(t, settings), operator.Instance{BatchRows: 100}, harness.Limits{Budget: watchedBudget, Fault: func() error {
		if h != nil && h.Operator != nil {
			*most = max(*most, h.Operator.(operator.Sizer).StateBytes())
		}
		return nil
	}})
	return h, most
}

func TestOneHotKeyStaysWithinTheBudget(t *testing.T) {
	const count = 10_000
	for kind, want := range map[string]int{"inner": count / 2, "full": count + 1, "semi": count / 2, "anti": count / 2} {
		p := pairing(kind)
		p.Where = new(operator.Expression("left.value % 2 == 0 and right.value == 0"))
		for name, settings := range longJoins(p) {
			t.Run(kind+"/"+name, func(t *testing.T) {
				h, most := watched(t, settings)
				for from := 0; from < count; from += 100 {
					must(t, h.Operator.Process(left, numbered(from, from+100, oneKey)))
				}
				must(t, h.Operator.Process(right, numbered(0, 2, oneKey)))
				must(t, h.Advance(eventtime.End))
				got := countRows(h.Outputs[mainOutput])
				if name == "sliding" {
					got /= 2
				}
				if got != want || *most == 0 || *most > watchedBudget {
					t.Errorf("got %d of %d results, with up to %d bytes in memory", got, want, *most)
				}
			})
		}
	}
}

func TestALookupTableMayBeLargerThanMemory(t *testing.T) {
	const count = 10_000
	h, most := watched(t, lookupBy("inner", "found", "table.value"))
	for from := 0; from < count; from += 100 {
		must(t, h.Operator.Process(right, numbered(from, from+100, ownKey)))
	}
	for range 2 {
		for from := 0; from < count+500; from += 100 {
			must(t, h.Operator.Process(left, numbered(from, from+100, ownKey)))
			*most = max(*most, h.Operator.(operator.Sizer).StateBytes())
		}
		h.Restore(h.Snapshot())
	}
	for _, rows := range h.Outputs[mainOutput] {
		if !slices.Equal(rows.Columns[1].Ints, rows.Columns[2].Ints) {
			t.Fatalf("the rows %v found %v", rows.Columns[1].Ints, rows.Columns[2].Ints)
		}
	}
	if got := countRows(h.Outputs[mainOutput]); got != 2*count || *most > watchedBudget {
		t.Errorf("got %d results, with up to %d bytes in memory", got, *most)
	}
	if err := h.Operator.Process(right, numbered(7, 8, ownKey)); err == nil || !strings.Contains(err.Error(), `{"key":"key-7"} twice`) {
		t.Errorf("a key that is on disk came again, and gave %v", err)
	}
}

func TestASmallRestoredTableIsReadOnce(t *testing.T) {
	f := launch(t, lookupBy("inner"))
	f.Send(right, numbered(0, 10, ownKey))
	f.Rescale(1)
	if f.Send(left, numbered(9, 11, ownKey)); !f.First().Operator.(*lookup).table.whole {
		t.Error("keys that the table lacks would each cost a read")
	}
	f.Expect(mainOutput, `{"key":"key-9","value":9,"table_value":9} @9`)
}

func TestAKeyMayNameAColumnTwice(t *testing.T) {
	p := pairing("inner", "l", "left.value", "r", "right.value", "key", "right.key")
	p.Key = named[string]("key", "key", "alias", "key")
	twice := operator.Stream{Schema: append(slices.Clip(heldtest.Schema), batch.Field{Name: "alias", Type: batch.String}), Timed: true}
	h := harness.Start(t, mustPlan(t, between(p, 0, 0), twice), operator.Instance{})
	must(t, h.Operator.Process(right, numbered(1, 3, ownKey)))
	must(t, h.Spill())
	rows := numbered(1, 3, ownKey)
	rows.Columns = append(rows.Columns, rows.Columns[0])
	must(t, h.Operator.Process(left, rows))
	if got, want := slices.Sorted(slices.Values(h.Lines(mainOutput))), []string{`{"l":1,"r":1,"key":"key-1"}`, `{"l":2,"r":2,"key":"key-2"}`}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestColdRowsAreStillShown(t *testing.T) {
	p := pairing("left")
	for name, c := range map[string]struct {
		settings operator.Settings
		due      int64
	}{
		"interval": {between(p, 0, 5), 18}, "tumbling": {tumbling(p, 10), 20}, "session": {sessions(p, 10), 23}, "temporal": {asOf(p, forever), 13},
	} {
		f := launch(t, c.settings)
		f.Send(left, heldtest.Batch(at(12, "a", 1)))
		for _, disturb := range []func(){func() {}, f.Spill, func() { f.Rescale(1) }} {
			disturb()
			if got := f.First().Operator.(interface{ Awaits() int64 }).Awaits(); got != c.due {
				t.Errorf("%s awaits %d, want %d", name, got, c.due)
			}
			if windower, ok := f.First().Operator.(inspect.Windower); ok {
				if got, _ := windower.OpenBuckets(); !slices.Equal(got, []inspect.Bucket{{Start: 10, End: 20}}) {
					t.Errorf("%s has the buckets %v", name, got)
				}
			}
		}
	}
}
