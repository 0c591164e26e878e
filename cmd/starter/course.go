package starter

import (
	"math"
	"time"
)

const (
	secondsInDay  = 24 * 3600
	secondsInYear = 365 * secondsInDay
)

// course is how a field's values move from row to row, which tells a time from a counter.
type course struct {
	lowest, highest, previous float64
	values, rises, falls      int
	// byOne counts the rises of exactly 1, by previousInt, since floats cannot tell long ids apart.
	byOne       int
	previousInt int64
}

func (c *course) add(value float64) {
	switch {
	case c.values == 0:
		c.lowest, c.highest = value, value
	case value > c.previous:
		c.rises++
	case value < c.previous:
		c.falls++
	}
	c.lowest, c.highest, c.previous, c.values = min(c.lowest, value), max(c.highest, value), value, c.values+1
}

func (c *course) addInt(value int64) {
	if c.values > 0 && value == c.previousInt+1 {
		c.byOne++
	}
	c.previousInt = value
	c.add(float64(value))
}

// per returns the course in a unit that is this many times as large.
func (c course) per(factor float64) course {
	c.lowest, c.highest = c.lowest/factor, c.highest/factor
	return c
}

func (c course) span() float64    { return c.highest - c.lowest }
func (c course) isConstant() bool { return c.values > 1 && c.span() == 0 && c.byOne == 0 }
func (c course) onlyRises() bool  { return c.values > 1 && c.rises == c.values-1 }
func (c course) isOrdered() bool  { return 3*c.falls <= c.values }

// countsByOne allows for a few ids that are missing.
func (c course) countsByOne() bool { return c.byOne > 0 && 5*c.byOne >= 4*(c.values-1) }

// The rest are for a course in seconds since 1970.

func (c course) yearsAgo() float64 { return (float64(time.Now().Unix()) - c.highest) / secondsInYear }
func (c course) isFarAhead() bool  { return c.yearsAgo() < -5 }

// keepsStep reports whether two fields could be times of the same events.
func (c course) keepsStep(other course) bool {
	return math.Abs(c.lowest-other.lowest) <= secondsInDay && math.Abs(c.span()-other.span()) <= 2+c.span()/2
}
