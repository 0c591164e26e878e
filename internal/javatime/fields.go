package javatime

import "time"

const dayMicros = 86400e6

type field uint8

// The fields of a date, and then those of a time of day.
const (
	era field = iota
	year
	weekYear
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	day
	// weekday is 1 on Sunday, and isoWeekday on Monday.
	weekday
	isoWeekday
	// weekdayInMonth is 2 on a month's second Friday.
	weekdayInMonth

	halfDay
	hour
	hourFromOne
	halfDayHour
	halfDayHourFromOne
	minute
	second
	millisecond
	nanosecond

	fieldCount
)

// lowest gives the value that a field's first name stands for.
func (f field) lowest() int {
	if f == era || f == halfDay {
		return 0
	}
	return 1
}

// civil is a wall time, taken apart.
type civil struct {
	days, year, month, day int
	// micros are those since midnight.
	micros int64
}

func civilOf(wall int64) civil {
	days, micros := wall/dayMicros, wall%dayMicros
	if micros < 0 {
		days, micros = days-1, micros+dayMicros
	}
	y, m, d := time.Unix(days*86400, 0).UTC().Date()
	return civil{int(days), y, int(m), d, micros}
}

// daysTo counts from 1970. A month or a day that is out of range rolls over.
func daysTo(year, month, day int) int {
	return int(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}

func daysIn(year, month int) int { return daysTo(year, month+1, 1) - daysTo(year, month, 1) }

// sunday gives the start of a day's week.
func sunday(days int) int { return days - ((days+4)%7+7)%7 }

func (c *civil) value(f field) int {
	hours := int(c.micros / 3600e6)
	switch f {
	case year:
		return max(c.year, 1-c.year)
	case month:
		return c.month
	case day:
		return c.day
	case hour:
		return hours
	case minute:
		return int(c.micros / 60e6 % 60)
	case second:
		return int(c.micros / 1e6 % 60)
	case millisecond:
		return int(c.micros % 1e6 / 1e3)
	case nanosecond:
		return int(c.micros % 1e6 * 1e3)
	case halfDay:
		return hours / 12
	case hourFromOne:
		return (hours+23)%24 + 1
	case halfDayHour:
		return hours % 12
	case halfDayHourFromOne:
		return (hours+11)%12 + 1
	case era:
		return min(max(c.year, 0), 1)
	case quarter:
		return (c.month + 2) / 3
	case dayOfYear:
		return c.days - daysTo(c.year, 1, 0)
	case weekday:
		return c.days - sunday(c.days) + 1
	case isoWeekday:
		return (c.days-sunday(c.days)+6)%7 + 1
	case weekdayInMonth:
		return (c.day + 6) / 7
	case weekOfMonth:
		return (c.days-sunday(c.days-c.day+1))/7 + 1
	default:
	}
	// A year's first week is the one with 1 January, so a week belongs to the year of its Saturday.
	saturday := time.Unix(int64(sunday(c.days)+6)*86400, 0).UTC()
	if f == weekYear {
		return saturday.Year()
	}
	return (saturday.YearDay() + 6) / 7
}
