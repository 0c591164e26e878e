package heldtest

import (
	"math/rand/v2"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// barrier is what it takes to go back to the start of a snapshot.
type barrier struct {
	watermark int64
	sent      eventtime.Progress
	// undo takes back what the instances have emitted and counted since, and redo repeats their input.
	undo, redo []func()
}

func (f *Fleet) remember(input func()) {
	if f.open != nil {
		f.open.redo = append(f.open.redo, input)
	}
}

// BeginSnapshot passes a barrier through every instance. Rows may follow before EndSnapshot or Rescale.
func (f *Fleet) BeginSnapshot() {
	f.t.Helper()
	f.open = &barrier{watermark: f.watermark}
	for _, h := range f.running {
		f.must(h.BeginSnapshot())
		counts, emitted := h.Counts, make([]int, len(h.Outputs))
		for output := range emitted {
			emitted[output] = len(h.Outputs[output])
		}
		f.open.sent = h.Sent
		f.open.undo = append(f.open.undo, func() {
			h.Counts = counts
			for output, batches := range emitted {
				h.Outputs[output] = h.Outputs[output][:batches]
			}
		})
	}
}

// EndSnapshot returns the state of all instances as it was at BeginSnapshot. They run on.
func (f *Fleet) EndSnapshot() (saved []operator.Table) {
	f.t.Helper()
	for _, h := range f.running {
		tables, err := h.EndSnapshot()
		f.must(err)
		saved = append(saved, tables...)
	}
	f.open = nil
	return saved
}

// Rescale replaces the instances with new ones, restored from their snapshots. If one is under
// way, the fleet goes back to its barrier as after a crash, and is given the later input again.
func (f *Fleet) Rescale(parallelism int) {
	f.t.Helper()
	if f.open == nil {
		f.BeginSnapshot()
	}
	back := f.open
	saved := f.EndSnapshot()
	for _, undo := range back.undo {
		undo()
	}
	f.watermark = back.watermark
	f.start(parallelism, saved, back.sent)
	for _, redo := range back.redo {
		redo()
	}
}

// Spill has every instance spill.
func (f *Fleet) Spill() {
	f.t.Helper()
	for _, h := range f.running {
		f.must(h.Spill())
	}
}

// Disturb does one thing that must not change the results: a spill, the store's upkeep or a step of a snapshot.
func (f *Fleet) Disturb(random *rand.Rand) {
	f.t.Helper()
	h := f.running[random.IntN(len(f.running))]
	switch choice := random.IntN(8); {
	case choice < 2:
		f.must(h.Spill())
	case choice == 2:
		f.must(h.Tidy())
	case f.open == nil:
		f.BeginSnapshot()
	case choice < 5:
		h.ContinueSnapshot()
	case choice < 7:
		f.EndSnapshot()
	default:
		f.Rescale(len(f.running))
	}
}

// RandomLimits returns plenty of memory half of the time, and otherwise a few kilobytes.
func RandomLimits(random *rand.Rand) harness.Limits {
	budgets := []int64{0, 0, 2 << 10, 16 << 10}
	return harness.Limits{Budget: budgets[random.IntN(len(budgets))]}
}

func (f *Fleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
