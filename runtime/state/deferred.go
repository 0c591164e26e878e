package state

import "context"

// Deferred is the part of a Host that has only one goroutine: work beside the operator is done when that waits.
type Deferred struct{ work []func() }

// Beside implements Host.
func (d *Deferred) Beside(work func(context.Context) error, done func(error)) {
	d.work = append(d.work, func() { done(work(context.Background())) })
}

// WaitUntil implements Host.
func (d *Deferred) WaitUntil(condition func() bool) {
	for !condition() {
		if len(d.work) == 0 {
			panic("the state store waits for nothing")
		}
		next := d.work[0]
		d.work[0], d.work = nil, d.work[1:]
		next()
	}
}

// Finish does all the work that is waiting.
func (d *Deferred) Finish() { d.WaitUntil(func() bool { return len(d.work) == 0 }) }

// Nudge implements Host, for one that looks at Store.Crowded by itself.
func (*Deferred) Nudge() {}
