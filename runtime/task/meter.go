package task

import "time"

// Meters only describe a task and never steer it, so they read the real clock.
var epoch = time.Now()

func uptime() time.Duration { return time.Since(epoch) }

// meterSpan is about how far back a meter remembers.
const meterSpan = 2 * time.Second

// meter measures the share of recent time for which something has been so.
type meter struct {
	on          bool
	at          time.Duration
	held, total time.Duration
}

func newMeter() meter { return meter{at: uptime()} }

func (m *meter) set(on bool, now time.Duration) {
	passed := now - m.at
	if passed >= meterSpan {
		m.held, m.total, passed = 0, 0, meterSpan
	}
	if m.total += passed; m.on {
		m.held += passed
	}
	if m.total > 2*meterSpan {
		m.held, m.total = m.held/2, m.total/2
	}
	m.on, m.at = on, now
}

// follow reads the clock only if there is a change.
func (m *meter) follow(on bool) {
	if on != m.on {
		m.set(on, uptime())
	}
}

func (m meter) share() float64 {
	m.set(m.on, uptime())
	return float64(m.held) / float64(max(m.total, 1))
}

// setWorking marks the start of a piece of the operator's own work, or its end.
func (t *Task) setWorking(working bool) {
	if !working && !t.busy.on {
		return
	}
	now := uptime()
	if t.busy.set(working, now); !working {
		now = 0
	}
	t.workingSince.Store(int64(now))
}

// Working returns how long the operator has been at one piece of work, its own
// I/O included. It may be called from any goroutine.
func (t *Task) Working() time.Duration {
	if since := t.workingSince.Load(); since != 0 {
		return uptime() - time.Duration(since)
	}
	return 0
}
