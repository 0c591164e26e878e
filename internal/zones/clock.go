package zones

import (
	"math"
	"time"
)

// day is in microseconds, as all times here are. No zone's clocks are that far from UTC.
const day = int64(24 * time.Hour / time.Microsecond)

// RuleAt returns how far a zone's clocks are ahead of UTC at t, and a range around t in which that holds.
func RuleAt(zone *time.Location, t int64) (ahead, from, until int64) {
	local := time.UnixMicro(t).In(zone)
	_, seconds := local.Zone()
	start, end := local.ZoneBounds()
	from, until = math.MinInt64, math.MaxInt64
	if !start.IsZero() {
		from = start.UnixMicro()
	}
	if !end.IsZero() {
		until = end.UnixMicro()
	}
	if until <= t {
		// Past a zone's listed changes, ZoneBounds ends a leap year a day early.
		until += day
	}
	return int64(seconds) * 1e6, from, until
}

// Clock converts between instants and the readings of a zone's clocks, for one goroutine.
// A reading is held as the time at which clocks in UTC show the same.
type Clock struct {
	zone *time.Location
	// Times near a change go back and forth between two rules.
	latest, before rule
}

type rule struct{ ahead, from, until int64 }

func (r rule) holds(t int64) bool { return r.from <= t && t < r.until }

// NewClock returns the clock of a zone.
func NewClock(zone *time.Location) *Clock { return &Clock{zone: zone} }

// Zone returns the clock's zone.
func (c *Clock) Zone() *time.Location { return c.zone }

func (c *Clock) ruleAt(t int64) rule {
	if !c.latest.holds(t) {
		if c.latest, c.before = c.before, c.latest; !c.latest.holds(t) {
			c.latest.ahead, c.latest.from, c.latest.until = RuleAt(c.zone, t)
		}
	}
	return c.latest
}

// Reading returns what the clock shows at an instant.
func (c *Clock) Reading(t int64) int64 { return t + c.ruleAt(t).ahead }

// LowestFrom returns the lowest reading at or after an instant.
func (c *Clock) LowestFrom(t int64) int64 {
	lowest := int64(math.MaxInt64)
	for at := t; at < t+2*day; at = c.ruleAt(at).until {
		lowest = min(lowest, c.Reading(at))
	}
	return lowest
}

// HighestUntil returns the highest reading at or before an instant.
func (c *Clock) HighestUntil(t int64) int64 {
	highest := int64(math.MinInt64)
	for at := t - 2*day; at <= t; {
		r := c.ruleAt(at)
		highest, at = max(highest, min(t, r.until-1)+r.ahead), r.until
	}
	return highest
}

// LastShowing returns the last instant at which the clock shows this reading or a lower one.
func (c *Clock) LastShowing(reading int64) (last int64) {
	for at := reading - day; at < reading+day; {
		r := c.ruleAt(at)
		if t := min(reading-r.ahead, r.until-1); t >= at {
			last = t
		}
		at = r.until
	}
	return last
}
