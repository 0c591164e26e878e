package timetext

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/internal/decimal"
)

var (
	errNotDate    = errors.New(`is not a timestamp in a known form; give its layout, such as "timestamp(%d/%m/%Y %H:%M)", or, if it stands for no value, list it under nulls`)
	errDayOrMonth = errors.New(`could have the day or the month first; set date_order: dmy or date_order: mdy, or give the column a layout, such as "timestamp(%d/%m/%Y %H:%M:%S)"`)
	errShortYear  = errors.New(`has a year of two digits, which could be the day; set date_order: dmy, mdy or ymd, or give the column a layout, such as "timestamp(%d/%m/%y)"`)
	errOtherOrder = errors.New("is not a date that exists in the order that date_order gives; correct one of them")
	errDayCount   = errors.New("is a number, so it needs a unit; if it is a spreadsheet's count of days, format the column as a date before saving, and otherwise use timestamp(unix_s), unix_ms, unix_us or unix_ns")
	errNeedsUnit  = errors.New(`is a number, so it needs a unit; use timestamp(unix_s), unix_ms, unix_us or unix_ns, or a layout such as "timestamp(%Y%m%d)"`)
)

// ErrNoSuchDate is the error for text such as 30 February.
var ErrNoSuchDate = errors.New("is not a date and time that exists; correct it")

var (
	monthNames   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// dateScanner reads ISO 8601 and the other spellings that have only one meaning.
type dateScanner struct {
	rest             []byte
	year, month, day int
	// micros is the time of day.
	micros int64
	// order is the date_order setting, and ordered is set once the date has followed it.
	order   string
	ordered bool
	// yearLast is set for a date such as "Thu Jan 17 09:43:15 2019".
	yearLast bool
}

// Parse reads text as a plain timestamp column in UTC does.
func Parse(text string) (int64, error) {
	micros, err := (&Clock{Zone: time.UTC}).ParseTime(bytes.TrimSpace([]byte(text)), &LastDay{})
	if err != nil {
		return 0, fmt.Errorf("%q %w", text, err)
	}
	return micros, nil
}

// ParseTime reads text that has no spaces around it, in the clock's zone unless it names another.
func (c *Clock) ParseTime(text []byte, last *LastDay) (micros int64, err error) {
	wall, rest, ok := last.isoTime(text)
	if !ok {
		if millis, found := dotNetMillis(text); found {
			return fromMillis(millis)
		}
		if wall, rest, err = anyTime(text, c.Order, last); err != nil {
			return 0, err
		}
	}
	if micros, err = (&dateScanner{rest: rest}).inZone(wall, c); err != nil {
		return 0, err
	}
	return InRange(micros)
}

// dotNetMillis finds the number in /Date(1547718195000+0100)/, as PowerShell writes times in JSON.
// It counts from 1970 in UTC, whatever the offset.
func dotNetMillis(text []byte) ([]byte, bool) {
	if !bytes.HasPrefix(text, []byte("/Date(")) {
		return nil, false
	}
	match := dotNetDate.FindSubmatch(text)
	if match == nil {
		return nil, false
	}
	return match[1], true
}

func fromMillis(digits []byte) (int64, error) {
	millis, err := strconv.ParseInt(string(digits), 10, 50)
	if err != nil {
		return 0, ErrRange
	}
	return InRange(millis * 1000)
}

var dotNetDate = regexp.MustCompile(`^/Date\((-?\d+)([+-]\d{4})?\)/$`)

// anyTime returns a wall time and the text after it.
func anyTime(text []byte, order string, last *LastDay) (wall int64, rest []byte, err error) {
	if _, err := decimal.Parse(text, 1, 0); !errors.Is(err, decimal.ErrSyntax) {
		if countDigits(bytes.TrimLeft(text, "+-")) == 5 {
			return 0, nil, errDayCount
		}
		return 0, nil, errNeedsUnit
	}
	s := dateScanner{rest: text, order: order}
	if err := s.date(); err != nil {
		return 0, nil, err
	}
	date := text[:len(text)-len(s.rest)]
	if len(s.rest) > 0 && s.rest[0] != 'Z' && !s.skip("Tt_:, ") {
		return 0, nil, errNotDate
	}
	_ = s.word("at") || s.skip("- ")
	if len(s.rest) > 0 && isDigit(s.rest[0]) {
		if err := s.timeOfDay(); err != nil {
			return 0, nil, err
		}
	}
	if s.yearLast {
		if err := s.lastYear(); err != nil {
			return 0, nil, err
		}
	}
	midnight := time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC)
	if s.month < 1 || s.month > 12 || midnight.Day() != s.day {
		if s.ordered {
			return 0, nil, errOtherOrder
		}
		return 0, nil, ErrNoSuchDate
	}
	if len(date) == isoDateLength && !s.yearLast {
		*last = LastDay{[isoDateLength]byte(date), midnight.UnixMicro()}
	}
	return midnight.UnixMicro() + s.micros, s.rest, nil
}

func (s *dateScanner) ordinal() {
	if len(s.rest) > 0 && isLetter(s.rest[0]) {
		_ = s.word("st") || s.word("nd") || s.word("rd") || s.word("th")
	}
}

func (s *dateScanner) timeOfDay() error {
	var second, micros, digits int
	hour, _ := s.number(2)
	separator := byte(':')
	// Oracle writes 09.43.15, as Finns do.
	if len(s.rest) > 3 && s.rest[0] == '.' && s.rest[3] == '.' {
		separator = '.'
	}
	colons := s.take(separator)
	minute, minuteDigits := s.number(2)
	if minuteDigits == 1 || minuteDigits == 0 && (colons || s.take('-')) {
		return errNotDate
	}
	if colons && s.take(separator) || !colons && countDigits(s.rest) > 0 {
		if second, digits = s.number(2); digits != 2 {
			return errNotDate
		}
		if s.take('.') || s.take(',') {
			micros, digits = s.number(6)
			micros *= int(math.Pow10(6 - digits))
			s.rest = s.rest[countDigits(s.rest):]
		}
	}
	s.skip(" \u00a0\u202f")
	if len(s.rest) > 1 && isLetter(s.rest[0]) {
		morning := s.word("am") || s.word("a.m.")
		if afternoon := !morning && (s.word("pm") || s.word("p.m.")); morning || afternoon {
			if hour < 1 || hour > 12 {
				return ErrNoSuchDate
			}
			if hour %= 12; afternoon {
				hour += 12
			}
		}
	}
	// 24:00 is the end of the day, and a leap second counts as the second after it.
	if hour > 24 || hour == 24 && minute+second+micros > 0 || minute > 59 || second > 60 || second == 60 && minute != 59 {
		return ErrNoSuchDate
	}
	s.micros = int64((hour*60+minute)*60+second)*1e6 + int64(micros)
	return nil
}

// inZone reads the rest of the text as the zone of a wall time.
func (s *dateScanner) inZone(wall int64, c *Clock) (int64, error) {
	s.skip(" ")
	switch {
	case len(s.rest) == 0:
		return c.Instant(wall), nil
	case len(s.rest) == 1 && s.rest[0]|0x20 == 'z':
		return wall, nil
	}
	if name := leadingLetters(s.rest); len(name) > 0 && len(name) == len(s.rest) {
		return c.InstantIn(wall, string(bytes.ToUpper(name)))
	}
	_ = s.word("utc") || s.word("gmt")
	sign := int64(1)
	if s.take('-') {
		sign = -1
	} else if !s.take('+') {
		return 0, errNotDate
	}
	hours, digits := s.number(2)
	s.take(':')
	minutes, minuteDigits := s.number(2)
	// A name may follow the offset, and adds nothing to it.
	s.skip(" ")
	named := len(leadingLetters(s.rest)) == len(s.rest) || s.take('[') || s.take('(')
	if digits == 0 || minuteDigits == 1 || hours > 23 || minutes > 59 || !named {
		return 0, errNotDate
	}
	return wall - sign*int64(hours*60+minutes)*60e6, nil
}
