package format

import (
	"errors"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/timetext"
)

var errNotMidnight = errors.New("has a time of day, which a date cannot hold; make the column a timestamp")

// setDate stores the day that is written, whatever zone follows it.
func (v *converter) setDate(c *column, row int, text []byte) error {
	wall, isInstant, err := v.readDay(c, row, text)
	if err == nil && isInstant && wall%eventtime.Day != 0 {
		// A count from 1970 may be of midnight in UTC, or in the source's zone.
		wall, err = timetext.InRange(wall + v.OffsetAt(wall))
	}
	if c.Ints[row] = wall / eventtime.Day; err == nil && wall%eventtime.Day != 0 {
		return errNotMidnight
	}
	return err
}

func (v *converter) readDay(c *column, row int, text []byte) (micros int64, isInstant bool, err error) {
	inYear := func(year int) (int64, error) { return c.layout.wallTime(text, year) }
	switch {
	case c.hasUnit:
		micros, err = c.unit.parse(text)
	case c.layout.lacksYear:
		micros, err = v.parseYearless(c, row, inYear)
	case c.layout.text != "":
		micros, err = inYear(0)
	default:
		return v.ParseWall(text, &c.lastDay)
	}
	return micros, c.hasUnit || c.layout.countsSeconds(), err
}
