package format

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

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

func yearOf(micros int64) int { return time.UnixMicro(micros).UTC().Year() }

// clock turns times on the wall of one zone into instants.
type clock struct {
	zone *time.Location
	// order is the date_order setting.
	order string
	// unclear is set by a time that the zone's clocks skipped or showed twice.
	unclear bool
}

// instant takes a wall time, counted as if in UTC. In a change of the clocks it
// uses the offset before the change.
func (c *clock) instant(wall int64) int64 {
	if c.zone == time.UTC {
		return wall
	}
	const day = 24 * 3600 * 1e6
	before, after := c.offsetAt(wall-day), c.offsetAt(wall+day)
	if before == after {
		return wall - before
	}
	fitsBefore, fitsAfter := c.offsetAt(wall-before) == before, c.offsetAt(wall-after) == after
	c.unclear = fitsBefore == fitsAfter
	if fitsAfter && !fitsBefore {
		return wall - after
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
	const halfYear = 182 * 24 * 3600 * 1e6
	for _, near := range [...]int64{wall, wall - halfYear, wall + halfYear} {
		if name, seconds := time.UnixMicro(near).In(c.zone).Zone(); name == abbreviation {
			return wall - int64(seconds)*1e6, nil
		}
	}
	return 0, fmt.Errorf("is in the zone %s, an abbreviation that %s does not use; set timezone to the place that it stands for, such as America/New_York",
		strings.Clone(abbreviation), c.zone)
}

// unzoned is the location of a parsed time whose text names none.
var unzoned = time.FixedZone("unzoned", 0)

func (c *clock) parseLayout(text []byte, layout string) (int64, error) {
	parsed, err := timefmt.ParseInLocation(string(text), layout, unzoned)
	if err != nil {
		return 0, fmt.Errorf("does not fit the layout %q, which reads times such as %q; correct one of them", layout, timefmt.Format(sampleTime, layout))
	}
	if parsed.Year() < 0 || parsed.Year() > 10000 {
		return 0, errTimeRange
	}
	if parsed.Year() < 100 && strings.Contains(layout, "%Y") && !strings.Contains(string(text), fmt.Sprintf("%04d", parsed.Year())) {
		return 0, fmt.Errorf("has a year of two digits where the layout %q has %%Y; write %%y there", layout)
	}
	if parsed.Day() <= 3 && rolledOver(string(text), layout, parsed) {
		return 0, errNoSuchDate
	}
	micros := parsed.UnixMicro()
	switch name, _ := parsed.Zone(); {
	case strings.Contains(layout, "%s"):
	case parsed.Location() == unzoned:
		micros = c.instant(micros)
	case strings.Contains(layout, "%Z") && !strings.Contains(layout, "%z") && !strings.Contains(layout, ":z"):
		wall := micros + zoneOffset(parsed)
		if micros, err = c.instantIn(wall, name); err != nil {
			return 0, err
		}
	}
	return inRange(micros)
}

func zoneOffset(t time.Time) int64 {
	_, seconds := t.Zone()
	return int64(seconds) * 1e6
}

// rolledOver detects a day past its month's end, such as 30 February, which the
// library carries into the next month.
func rolledOver(text, layout string, parsed time.Time) bool {
	lastOfMonth := parsed.AddDate(0, 0, -parsed.Day())
	missingDay := strconv.Itoa(lastOfMonth.Day() + parsed.Day())
	for at := 0; at+2 <= len(text); at++ {
		if text[at:at+2] == missingDay {
			other, err := timefmt.ParseInLocation(text[:at]+strconv.Itoa(lastOfMonth.Day())+text[at+2:], layout, unzoned)
			if err == nil && other.Equal(lastOfMonth) {
				return true
			}
		}
	}
	return false
}

var (
	sampleTime    = time.Date(2026, 11, 25, 13, 45, 56, 0, time.UTC)
	yearDirective = regexp.MustCompile(`%[YyGgCFDxvcs+]`)
)

func hasYear(layout string) bool { return yearDirective.MatchString(layout) }

func checkLayout(layout string) error {
	if _, err := timefmt.Parse(timefmt.Format(sampleTime, layout), layout); err != nil {
		return fmt.Errorf("the layout cannot be read (%w); use strftime directives such as %%Y, %%m, %%d, %%H, %%M, %%S, %%f and %%z", err)
	}
	return nil
}
