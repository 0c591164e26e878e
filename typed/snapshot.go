package typed

import (
	"iter"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// progressTable is saved whole, as is a table for each gate.
const progressTable = "progress"

// keyedInstance is an instance with state.
type keyedInstance struct{ *instance }

// turns tell what has changed since it was saved. Each call of a handler has one, and marks the items that it may change with it.
type turns struct {
	// turn is that of the handler that is running, or else of the next.
	turn int64
	// All changes up to saved have been put. Those up to barrier are owed to the snapshot or spill that is under way.
	saved, barrier int64
	// step takes the snapshot further, and effort is how much it has done in this one.
	step   func() (_ struct{}, more bool)
	stop   func()
	effort int
}

func (t *turns) owes(turn int64) bool { return turn <= t.barrier && turn > t.saved }

// worked counts the writing of an item, in looks at one that has not changed.
func (t *turns) worked(bytes int) { t.effort += 16 + bytes/8 }

func (in keyedInstance) Reach(extent eventtime.Extent) error {
	in.lastTime = max(in.lastTime, extent.Last)
	return nil
}

func (in keyedInstance) Snapshot() ([]operator.Table, error) {
	progress := &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{in.lastTime}}, {Type: batch.Int, Ints: []int64{in.watermark}}}}
	tables := []operator.Table{{Name: progressTable, Rows: progress}}
	for input := range in.gates {
		in.waiting[input].Save()
		tables = append(tables, in.gates[input].Table())
	}
	for _, s := range in.states {
		s.sendDeleted()
	}
	if in.barrier = in.turn - 1; in.barrier > in.saved {
		in.step, in.stop = iter.Pull(in.saveInSteps)
	}
	return tables, in.failure
}

// saveInSteps goes on while handlers run. They save an item that is owed before they change it.
func (in *instance) saveInSteps(pause func(struct{}) bool) {
	const mostEffort = 1 << 14
	going, most := true, min(mostEffort, in.stepBytes)
	in.saveOwed(func() bool {
		if in.effort++; in.effort >= most && going {
			going = pause(struct{}{})
			in.effort = 0
		}
		return going && in.failure == nil
	})
}

func (in *instance) saveOwed(proceed func() bool) {
	for _, e := range in.entries {
		for i, s := range in.states {
			if c := e.cells[i]; c != nil {
				c.save(s, e, proceed)
			}
		}
		if !proceed() {
			return
		}
	}
	for _, s := range in.states {
		s.sendChanged()
	}
}

func (in keyedInstance) ContinueSnapshot() (_ []operator.Table, done bool) {
	if in.step != nil {
		if _, more := in.step(); more {
			return nil, false
		}
	}
	if in.step, in.stop, in.saved = nil, nil, in.barrier; in.failure != nil {
		in.store.Fail(in.failure)
	}
	return nil, true
}
