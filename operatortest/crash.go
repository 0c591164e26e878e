package operatortest

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/harness"
)

var errCrashed = errors.New("the test kit has crashed the disk")

// crashingDisk fails a seeded sample of writes, each with all that follow it until a restart.
// The gaps grow, so a case always gets to its end, and a long one stays quick.
type crashingDisk struct {
	random         *rand.Rand
	armed, crashed bool
	// left counts the writes before the next crash.
	left, crashes int
}

func newCrashingDisk(seed int) *crashingDisk {
	d := &crashingDisk{random: rand.New(rand.NewPCG(uint64(seed), 0))}
	d.restart()
	return d
}

func (d *crashingDisk) write() error {
	if d.armed && !d.crashed {
		if d.left--; d.left < 0 {
			d.crashed, d.crashes = true, d.crashes+1
		}
	}
	if d.crashed {
		return errCrashed
	}
	return nil
}

func (d *crashingDisk) restart() {
	const firstGap = 4
	d.crashed, d.left = false, d.random.IntN(firstGap*(d.crashes+1))
}

// recovery is a checkpoint, and the runner's place in its case at the time.
type recovery struct {
	harness.Moment
	progress
}

func (r *runner) keep(moment harness.Moment) {
	r.last = recovery{moment, r.progress}
	r.last.checked = slices.Clone(r.checked)
}

// keepCheckpoint takes the one that the next crash goes back to.
func (r *runner) keepCheckpoint() {
	if tables := r.snapshot(); r.failure == nil {
		r.keep(r.harness.Moment(tables))
	}
}

// rewind restarts the operator from that checkpoint, and has the steps since then taken again.
func (r *runner) rewind() {
	r.progress, r.pending, r.extent = r.last.progress, nil, eventtime.NoExtent
	r.checked = slices.Clone(r.checked)
	r.failure = r.harness.Rewind(r.last.Moment)
	r.try(r.openPartition)
}

// recovered reports whether the operator had failed for a crash, which is now over.
func (r *runner) recovered() (was bool) {
	for r.failure != nil && r.disk != nil && r.disk.crashed {
		was = true
		r.disk.restart()
		r.rewind()
	}
	return was
}

// replays reports whether steps may be taken twice. A Do may count an operator's calls, or change what they return.
func (c Case) replays() bool {
	return !slices.ContainsFunc(c.Steps, func(s Step) bool { return s.kind == doCheck })
}

// riskCrash follows each step that feeds the operator.
func (r *runner) riskCrash() {
	running := r.watermark != eventtime.End
	if r.replays {
		if r.spill(); running && r.disk.random.IntN(2) == 0 {
			r.keepCheckpoint()
		}
	} else if running {
		// The disk fails only while all steps so far are in a checkpoint.
		r.keepCheckpoint()
		r.disk.armed = true
		r.spill()
		r.try(r.restart)
		r.try(r.harness.Tidy)
		r.disk.armed = false
		if r.disk.crashed {
			r.try(r.disk.write)
		}
	}
}

// repeatStep has the step that has just fed the operator taken a second time, with no disk at fault.
func (r *runner) repeatStep() {
	if r.next > r.repeated {
		r.repeated = r.next
		r.try(r.harness.Settle)
		r.rewind()
	} else if r.watermark != eventtime.End {
		r.keepCheckpoint()
	}
}
