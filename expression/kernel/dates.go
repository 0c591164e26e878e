package kernel

import (
	"errors"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

const lastYear = 9999

var errNoSuchDay = errors.New("there is no such day in the years 1 to 9999; give the year, the month and the day, in that order")

func dateFunctions() []*Entry {
	return []*Entry{
		function("toDate", "toDate(s); toDate(s, layout); toDate(ts, zone); toDate(year, month, day)",
			"The date in text such as `2026-01-31` or in text of a layout, on which a timestamp falls, or with those numbers.",
			oneString.gives(batch.Date, convertAll), takes(batch.Date).gives(batch.Date, identity),
			takes(batch.Int, batch.Int, batch.Int).gives(batch.Date, perRow(makeDate))).
			or(withYear(twoStrings.gives(batch.Date, perRow(func(c *call, row int) {
				if t, ok := parseByLayout(c, row, time.UTC); ok {
					appendDate(c, row, t)
				}
			})))...).
			or(zoned(oneTime, batch.Date, func(c *call, row int, zone *time.Location) {
				appendDate(c, row, time.UnixMicro(c.args[0].int(row)).In(zone))
			})...).makingLiterals(),
		function("addMonths", "addMonths(day, n)", "The date `n` months later, or that month's last if it is too short.",
			takes(batch.Date, batch.Int).gives(batch.Date, perRow(addMonths))),
	}
}

func dayOf(micros int64) int64 { return eventtime.Floor(micros, eventtime.Day) / eventtime.Day }

func midnight(days int64) time.Time { return time.UnixMicro(days * eventtime.Day).UTC() }

func withinDays(f func(a, b int64) (int64, bool)) func(a, b int64) (int64, bool) {
	return func(a, b int64) (int64, bool) {
		days, fits := f(a, b)
		return days, fits && days >= eventtime.Earliest/eventtime.Day && days <= eventtime.Latest/eventtime.Day
	}
}

// appendDate takes the day that a time has in its own zone.
func appendDate(c *call, row int, t time.Time) {
	year, month, day := t.Date()
	days := dayOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro())
	c.check(row, appendInt(&c.out, days, year >= 1 && year <= lastYear, errTimeRange))
}

func makeDate(c *call, row int) {
	year, month, day := c.args[0].int(row), c.args[1].int(row), c.args[2].int(row)
	t := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	exists := year >= 1 && year <= lastYear && int64(t.Month()) == month && int64(t.Day()) == day
	c.check(row, appendInt(&c.out, dayOf(t.UnixMicro()), exists, errNoSuchDay))
}

func addMonths(c *call, row int) {
	appendDate(c, row, midnight(monthsAfter(c.args[0].int(row), c.args[1].int(row))))
}

// monthsAfter gives the same day of a later month, or that month's last. It may be outside the years 1 to 9999.
func monthsAfter(days, months int64) int64 {
	const most = 12 * lastYear
	year, month, day := midnight(days).Date()
	month += time.Month(max(min(months, most), -most))
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
	return dayOf(last.UnixMicro()) + int64(min(day-last.Day(), 0))
}

// startOfDay gives the first instant of a date, though clocks may skip its midnight or show it twice.
func startOfDay(c *call, row int, zone *time.Location) {
	wall := midnight(c.args[0].int(row))
	// No zone is a whole day from UTC, so this is before the day starts.
	t := wall.Add(-24 * time.Hour).In(zone)
	for {
		_, offset := t.Zone()
		_, end := t.ZoneBounds()
		if start := wall.Add(-time.Duration(offset) * time.Second); !end.After(t) || start.Before(end) {
			appendTime(c, row, max(start.UnixMicro(), t.UnixMicro()))
			return
		}
		t = end
	}
}
