package format

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

var errTimeRange = errors.New("is outside the years 1 to 9999; check the value and the column's type")

// unit is a position in unitNames. Each is a thousandth of the one before.
type unit uint8

var unitNames = []string{"unix_s", "unix_ms", "unix_us", "unix_ns"}

// unitScales turns whole numbers below a limit into microseconds.
var unitScales = [4]struct {
	micros int64
	limit  uint64
}{{1e6, uint64(eventtime.Latest / 1e6)}, {1e3, uint64(eventtime.Latest / 1e3)}, {1, uint64(eventtime.Latest)}, {}}

// A number that gives a time from 2001 to 2100 in some unit was probably meant in it.
const earliestLikely, latestLikely = 1e15, 4.1e15

func (u unit) shift() int { return 6 - 3*int(u) }

func (u unit) parse(text []byte) (int64, error) {
	number, ok := splitNumber(text)
	if !ok {
		return 0, errNotNumber
	}
	micros, _, fits := number.floor(u.shift())
	if !fits {
		return 0, errTimeRange
	}
	return inRange(micros)
}

func inRange(micros int64) (int64, error) {
	if micros < eventtime.Earliest || micros > eventtime.Latest {
		return 0, errTimeRange
	}
	return micros, nil
}

// suspect explains the first of these times that was probably meant in a larger unit.
func (u unit) suspect(times []int64) string {
	for _, micros := range times {
		if micros > latestLikely/1000 {
			continue
		}
		for larger, scale := u, int64(1000); larger > 0; larger, scale = larger-1, scale*1000 {
			if micros >= earliestLikely/scale && micros <= latestLikely/scale {
				return u.explain(strconv.FormatFloat(float64(micros*1000)/math.Pow10(u.shift()+3), 'f', -1, 64))
			}
		}
	}
	return ""
}

// explain names the unit that a number was probably meant in, if that is another.
func (u unit) explain(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	for other := range unit(len(unitNames)) {
		micros := value * math.Pow10(other.shift())
		if err != nil || other == u || micros < earliestLikely || micros > latestLikely {
			continue
		}
		gives := time.Unix(int64(value*math.Pow10(u.shift()-6)), 0).UTC().Format(time.RFC3339)
		return fmt.Sprintf("%s as %s is %s, but as %s it is %s; if that is what it means, use timestamp(%[4]s)",
			number, unitNames[u], gives, unitNames[other], time.Unix(int64(micros/1e6), 0).UTC().Format(time.RFC3339))
	}
	return ""
}

// clock turns times on the wall of one zone into instants.
type clock struct {
	zone *time.Location
	// order is the date_order setting.
	order string
	// change tells of the last time, if it fell in a change of the zone's clocks.
	change clockChange
}

type clockChange struct {
	skipped bool
	// repeatedAfter is how much later the clocks showed the time again, or 0.
	repeatedAfter int64
}

// instant takes a wall time, counted as if in UTC. In a change of the clocks it
// uses the offset before the change.
func (c *clock) instant(wall int64) int64 {
	if c.zone == time.UTC {
		return wall
	}
	before, after := c.offsetAt(wall-dayMicros), c.offsetAt(wall+dayMicros)
	if before == after {
		return wall - before
	}
	fitsBefore, fitsAfter := c.offsetAt(wall-before) == before, c.offsetAt(wall-after) == after
	switch {
	case fitsBefore && fitsAfter:
		c.change.repeatedAfter = before - after
	case fitsAfter:
		return wall - after
	case !fitsBefore:
		c.change.skipped = true
	}
	return wall - before
}

func (c *clock) offsetAt(micros int64) int64 {
	_, seconds := time.UnixMicro(micros).In(c.zone).Zone()
	return int64(seconds) * 1e6
}

// instantIn is instant for a time with an abbreviation such as CET. Those are not
// unique, so only UTC's and the clock's own are known.
func (c *clock) instantIn(wall int64, abbreviation string) (int64, error) {
	if abbreviation == "UTC" || abbreviation == "GMT" {
		return wall, nil
	}
	for _, near := range [...]int64{wall, wall - halfYear, wall + halfYear} {
		if name, seconds := time.UnixMicro(near).In(c.zone).Zone(); name == abbreviation {
			return wall - int64(seconds)*1e6, nil
		}
	}
	return 0, fmt.Errorf("is in the zone %s, an abbreviation that %s does not use; set timezone to the place that it stands for, such as America/New_York",
		strings.Clone(abbreviation), c.zone)
}
