package watermark

import (
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

// Probe is what a profile needs to know of an assigner's settings.
type Probe struct {
	// Delay is the job's, in microseconds.
	Delay int64
	// When is nil unless it is punctuated.
	When                                 *expression.Program
	Ingestion, Idles, MaxJump, MaxFuture bool
	// Strategy is set for one that a program has added, and for a watermark that follows another time than its rows'.
	Strategy bool
}

// Undelay takes the delay off an assigner that has had no input yet. A row's mark
// under any delay is then the one that it gets, minus that delay. It reports
// false for any other operator.
func Undelay(instance operator.Operator) (Probe, bool) {
	a, ok := instance.(*assigner)
	if !ok {
		return Probe{}, false
	}
	probe := Probe{
		Delay: a.delay, When: a.when, Strategy: a.generators != nil || a.follows != nil,
		Ingestion: a.time == nil, Idles: a.idleAfter > 0, MaxJump: a.maxJump > 0, MaxFuture: a.maxFuture > 0,
	}
	a.rules = new(*a.rules)
	a.delay = 0
	return probe, true
}
