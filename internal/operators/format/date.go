package format

import (
	"bytes"
	"errors"
	"fmt"
	"time"
)

var (
	errNotDate    = errors.New(`is not a timestamp in a known form; give its layout, such as "timestamp(%d/%m/%Y %H:%M)", or, if it stands for no value, list it under nulls`)
	errDayOrMonth = errors.New(`could have the day or the month first; give the column a layout, such as "timestamp(%d/%m/%Y %H:%M:%S)" or "timestamp(%m/%d/%Y)"`)
	errNoSuchDate = errors.New("is not a date and time that exists; correct it")
	errNeedsUnit  = errors.New(`is a number, so it needs a unit; use timestamp(unix_s), unix_ms, unix_us or unix_ns, or a layout such as "timestamp(%Y%m%d)"`)
)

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
}

// ParseTimestamp reads text as a plain timestamp column in UTC does.
func ParseTimestamp(text string) (int64, error) {
	micros, err := (&clock{zone: time.UTC}).parseDate(trimSpace([]byte(text)), &isoDay{})
	if err != nil {
		return 0, fmt.Errorf("%q %w", text, err)
	}
	return micros, nil
}

func (c *clock) parseDate(text []byte, last *isoDay) (micros int64, err error) {
	wall, rest, ok := last.isoTime(text)
	if !ok {
		if wall, rest, err = anyTime(text, last); err != nil {
			return 0, err
		}
	}
	if micros, err = (&dateScanner{rest: rest}).inZone(wall, c); err != nil {
		return 0, err
	}
	return inRange(micros)
}

// anyTime returns a wall time and the text after it.
func anyTime(text []byte, last *isoDay) (wall int64, rest []byte, err error) {
	if _, isNumber := splitNumber(text); isNumber {
		return 0, nil, errNeedsUnit
	}
	s := dateScanner{rest: text}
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
	midnight := time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC)
	if s.month < 1 || s.month > 12 || midnight.Day() != s.day {
		return 0, nil, errNoSuchDate
	}
	if len(date) == isoDateLength {
		*last = isoDay{[isoDateLength]byte(date), midnight.UnixMicro()}
	}
	return midnight.UnixMicro() + s.micros, s.rest, nil
}

func (s *dateScanner) date() error {
	if s.name(weekdayNames) > 0 {
		s.skip("., ")
	}
	if s.month = s.name(monthNames); s.month > 0 {
		s.skip("./ -")
		s.day, _ = s.number(2)
		s.ordinal()
		s.skip(",/ -")
		return s.fullYear()
	}
	first, digits := s.number(8)
	if digits == 8 {
		s.year, s.month, s.day = first/10000, first/100%100, first%100
		return nil
	}
	s.ordinal()
	dotted := s.take('.')
	s.skip("/ -")
	named := s.name(monthNames)
	second, secondDigits := named, 2
	if named == 0 {
		second, secondDigits = s.number(2)
	}
	if separated := s.skip(".,/ -"); !separated || digits == 0 || secondDigits == 0 {
		return errNotDate
	}
	if digits == 4 {
		s.year, s.month = first, second
		if s.day, digits = s.number(2); digits == 0 {
			return errNotDate
		}
		return nil
	}
	if err := s.fullYear(); err != nil {
		return err
	}
	switch {
	case named > 0 || dotted || first > 12 || first == second:
		s.day, s.month = first, second
	case second > 12:
		s.day, s.month = second, first
	default:
		return errDayOrMonth
	}
	return nil
}

func (s *dateScanner) fullYear() error {
	var digits int
	if s.year, digits = s.number(5); digits != 4 {
		return errNotDate
	}
	return nil
}

func (s *dateScanner) ordinal() {
	if len(s.rest) > 0 && isLetter(s.rest[0]) {
		_ = s.word("st") || s.word("nd") || s.word("rd") || s.word("th")
	}
}

func (s *dateScanner) timeOfDay() error {
	var second, micros, digits int
	hour, _ := s.number(2)
	colons := s.take(':')
	minute, minuteDigits := s.number(2)
	if minuteDigits == 1 || minuteDigits == 0 && (colons || s.take('-')) {
		return errNotDate
	}
	if colons && s.take(':') || !colons && countDigits(s.rest) > 0 {
		if second, digits = s.number(2); digits != 2 {
			return errNotDate
		}
		if s.take('.') || s.take(',') {
			micros, digits = s.number(6)
			micros *= int(powersOfTen[6-digits])
			s.rest = s.rest[countDigits(s.rest):]
		}
	}
	s.skip(" \u00a0\u202f")
	if len(s.rest) > 1 && isLetter(s.rest[0]) {
		morning := s.word("am") || s.word("a.m.")
		if afternoon := !morning && (s.word("pm") || s.word("p.m.")); morning || afternoon {
			if hour < 1 || hour > 12 {
				return errNoSuchDate
			}
			if hour %= 12; afternoon {
				hour += 12
			}
		}
	}
	// 24:00 is the end of the day, and a leap second counts as the second after it.
	if hour > 24 || hour == 24 && minute+second+micros > 0 || minute > 59 || second > 60 || second == 60 && minute != 59 {
		return errNoSuchDate
	}
	s.micros = int64((hour*60+minute)*60+second)*1e6 + int64(micros)
	return nil
}

// inZone reads the rest of the text as the zone of a wall time.
func (s *dateScanner) inZone(wall int64, c *clock) (int64, error) {
	s.skip(" ")
	switch {
	case len(s.rest) == 0:
		return c.instant(wall), nil
	case len(s.rest) == 1 && s.rest[0]|0x20 == 'z':
		return wall, nil
	}
	if name := leadingLetters(s.rest); len(name) > 0 && len(name) == len(s.rest) {
		return c.instantIn(wall, string(bytes.ToUpper(name)))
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

func (s *dateScanner) number(most int) (value, digits int) {
	for digits < most && digits < len(s.rest) && isDigit(s.rest[digits]) {
		value = value*10 + int(s.rest[digits]-'0')
		digits++
	}
	s.rest = s.rest[digits:]
	return value, digits
}

func (s *dateScanner) take(c byte) bool {
	found := len(s.rest) > 0 && s.rest[0] == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *dateScanner) skip(set string) bool {
	before := len(s.rest)
	for i := 0; i < len(set) && len(s.rest) > 0 && !isDigit(s.rest[0]); i++ {
		if s.take(set[i]) {
			i = -1
		}
	}
	return len(s.rest) < before
}

// word takes a word in any case, and the spaces after it.
func (s *dateScanner) word(word string) bool {
	if len(s.rest) < len(word) || s.rest[0]|0x20 != word[0] || !bytes.EqualFold(s.rest[:len(word)], []byte(word)) {
		return false
	}
	s.rest = s.rest[len(word):]
	s.skip(" ")
	return true
}

// name takes one of the names or its first three or more letters, and returns its number from 1.
func (s *dateScanner) name(names []string) int {
	if letters := leadingLetters(s.rest); len(letters) >= 3 {
		for i, name := range names {
			if len(letters) <= len(name) && bytes.EqualFold(letters, []byte(name[:len(letters)])) {
				s.rest = s.rest[len(letters):]
				return i + 1
			}
		}
	}
	return 0
}
