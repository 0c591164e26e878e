package task

import (
	"time"

	"github.com/tidemark/tidemark/operator"
)

// Silence is measured at the source, and counts only time spent waiting for
// rows. A partition held up by backpressure or alignment is never silent.

// quietPoll spaces out an instance's reads of partitions that have long been silent.
const quietPoll = 500 * time.Microsecond

func (d *sourceDriver) endSilence(p *partition) {
	if p.silencesTold > 0 {
		d.notify(operator.Woke, p)
	}
	p.silence, p.silencesTold = 0, 0
}

// noteSilence accounts for a read that found nothing, and gives the pause before the
// next: the reader's own, unless thousands of quiet partitions would crowd out the rest.
func (d *sourceDriver) noteSilence(p *partition, pause time.Duration) time.Duration {
	if !d.plan.Stored {
		p.silence += d.host.Now().Sub(p.readSince)
	}
	d.tellSilence(p, p.silence)
	if pause > 0 {
		pause = max(pause, min(p.silence, quietPoll*time.Duration(len(d.live))))
	}
	p.silence += pause
	return pause
}

func (d *sourceDriver) tellSilence(p *partition, silence time.Duration) {
	for p.silencesTold < len(d.idleAfter) && d.idleAfter[p.silencesTold] <= silence {
		p.silencesTold++
		d.outputs.sendEvent(operator.PartitionEvent{Kind: operator.Silent, Partition: p.Partition, Silence: silence})
	}
}

// watchSilence sees that a check is due by the time that a waiting read turns silent.
func (d *sourceDriver) watchSilence(p *partition) {
	if d.plan.Stored || d.plan.Polled || p.silencesTold == len(d.idleAfter) {
		return
	}
	due := p.readSince.Add(d.idleAfter[p.silencesTold] - p.silence)
	if !d.silenceCheck.IsZero() && !due.Before(d.silenceCheck) {
		return
	}
	d.silenceCheck = due
	d.host.After(due.Sub(d.host.Now()), func() {
		if !d.silenceCheck.Equal(due) || d.halted {
			return
		}
		d.silenceCheck = time.Time{}
		for _, p := range d.live {
			if p.reading {
				d.tellSilence(p, p.silence+d.host.Now().Sub(p.readSince))
				d.watchSilence(p)
			}
		}
	})
}
