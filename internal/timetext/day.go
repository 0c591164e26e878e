package timetext

import (
	"cmp"
	"errors"
)

var errNotDay = errors.New(`is not a date in a known form; give its layout, such as "date(%d/%m/%Y)", or its unit, such as date(unix_ms), or, if it stands for no value, list it under nulls`)

// ofDates has what to say in place of an error whose remedy is for timestamps.
var ofDates = map[error]error{
	errNotDate:    errNotDay,
	errNeedsUnit:  errNotDay,
	errDayOrMonth: errors.New(`could have the day or the month first; set date_order: dmy or date_order: mdy, or give the column a layout, such as "date(%d/%m/%Y)"`),
	errShortYear:  errors.New(`has a year of two digits, which could be the day; set date_order: dmy, mdy or ymd, or give the column a layout, such as "date(%d/%m/%y)"`),
	errDayCount:   errors.New("is a count of days, which could start in 1900 or in 1970; format the column as a date before saving"),
}

// ParseWall is ParseTime for the time as it is written, whatever zone follows it. Only a count
// from 1970 is an instant. It also reads 20260301, which as a time could be such a count.
func (c *Clock) ParseWall(text []byte, last *LastDay) (micros int64, isInstant bool, err error) {
	if len(text) == isoDateLength && [isoDateLength]byte(text) == last.text && text[0] != 0 {
		micros, err = InRange(last.midnight)
		return micros, false, err
	}
	if millis, found := dotNetMillis(text); found {
		micros, err = fromMillis(millis)
		return micros, true, err
	}
	if len(text) == len("20260301") && countDigits(text) == len(text) {
		text = append(text[:len(text):len(text)], 'Z')
	}
	wall, rest, err := anyTime(text, c.Order, last)
	if err == nil {
		_, err = (&dateScanner{rest: rest}).inZone(wall, c)
	}
	if err != nil {
		return 0, false, cmp.Or(ofDates[err], err)
	}
	wall, err = InRange(wall)
	return wall, false, err
}
