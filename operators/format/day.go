package format

import (
	"errors"

	"github.com/tidemark/tidemark/eventtime"
)

var (
	errNotMidnight = errors.New("has a time of day, which a date cannot hold; make the column a timestamp")
	errNotDay      = errors.New(`is not a date in a known form; give its layout, such as "date(%d/%m/%Y)", or its unit, such as date(unix_ms), or, if it stands for no value, list it under nulls`)
)

// setDate stores the day that is written, whatever zone follows it.
func (v *converter) setDate(c *column, row int, text []byte) error {
	wall, isInstant, err := v.readDay(c, row, text)
	if err == nil && isInstant && wall%eventtime.Day != 0 {
		// A count from 1970 may be of midnight in UTC, or in the source's zone.
		wall, err = inRange(wall + v.offsetAt(wall))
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
		return v.parseDay(text, &c.lastDay)
	}
	return micros, c.hasUnit || c.layout.countsSeconds(), err
}

// parseDay is parseDate for the time as it is written.
func (c *clock) parseDay(text []byte, last *isoDay) (micros int64, isInstant bool, err error) {
	if len(text) == isoDateLength && [isoDateLength]byte(text) == last.text && text[0] != 0 {
		micros, err = inRange(last.midnight)
		return micros, false, err
	}
	if millis, found := dotNetMillis(text); found {
		micros, err = unit(1).parse(millis)
		return micros, true, err
	}
	if len(text) == len("20260301") && countDigits(text) == len(text) {
		text = append(text[:len(text):len(text)], 'Z')
	}
	wall, rest, err := anyTime(text, c.order, last)
	if err == nil {
		_, err = (&dateScanner{rest: rest}).inZone(wall, c)
	}
	if errors.Is(err, errNotDate) || errors.Is(err, errNeedsUnit) {
		return 0, false, errNotDay
	}
	if err == nil {
		wall, err = inRange(wall)
	}
	return wall, false, err
}
