package scalar

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// Date is a day of the calendar, in no time zone, counted from 1970-01-01.
type Date int32

// Bytes is a []byte that stands for a bytes column with no tag.
type Bytes []byte

const secondsPerDay = eventtime.Day / 1e6

// NewDate carries a month or a day that is out of range over, as time.Date does.
func NewDate(year int, month time.Month, day int) Date {
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func (d Date) midnight() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Date returns the year, month and day.
func (d Date) Date() (year int, month time.Month, day int) { return d.midnight().Date() }

// Weekday returns the day of the week.
func (d Date) Weekday() time.Weekday { return d.midnight().Weekday() }

// Start returns the day's first moment in a zone.
func (d Date) Start(zone *time.Location) time.Time {
	year, month, day := d.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if NewDate(start.Date()) < d {
		// The clocks skipped midnight.
		_, start = start.ZoneBounds()
	} else if changed, _ := start.ZoneBounds(); !changed.IsZero() {
		// The clocks may have gone back to midnight.
		_, offset := changed.Add(-time.Second).Zone()
		if first := d.midnight().Add(-time.Duration(offset) * time.Second); first.Before(changed) {
			start = first.In(zone)
		}
	}
	return start
}

// String writes the date as 2006-01-02.
func (d Date) String() string { return string(eventtime.AppendDate(nil, int64(d))) }

// MarshalText writes the date as String does.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what String writes.
func (d *Date) UnmarshalText(text []byte) error {
	at, err := time.Parse(time.DateOnly, string(text))
	if err != nil {
		return fmt.Errorf("%.50q is not a date; write one such as 2026-03-01", text)
	}
	*d = NewDate(at.Date())
	return nil
}
