package timetext

import "bytes"

// date reads the day, the month and the year, in whichever order they come.
func (s *dateScanner) date() error {
	if s.name(weekdayNames) > 0 {
		s.skip("., ")
	}
	if s.month = s.name(monthNames); s.month > 0 {
		return s.afterMonthName()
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
	if digits == 4 || digits == 2 && s.order == "ymd" && countDigits(s.rest) <= 2 {
		if s.year, s.month = first, second; digits == 2 {
			s.year, s.ordered = fullYear(first), true
		}
		if s.day, digits = s.number(2); digits == 0 {
			return errNotDate
		}
		return nil
	}
	if err := s.finalYear(s.order != ""); err != nil {
		return err
	}
	s.day, s.month = first, second
	switch {
	case named > 0:
	case s.order == "ymd":
		return errOtherOrder
	case s.order == "dmy":
		s.ordered = true
	case s.order == "mdy":
		s.day, s.month, s.ordered = second, first, true
	case dotted || first > 12 || first == second:
	case second > 12:
		s.day, s.month = second, first
	default:
		return errDayOrMonth
	}
	return nil
}

func (s *dateScanner) afterMonthName() error {
	s.skip("./ -")
	s.day, _ = s.number(2)
	s.ordinal()
	afterDay := s.rest
	s.skip(",/ -")
	if digits := countDigits(s.rest); digits <= 2 && digits < len(s.rest) && s.rest[digits] == ':' {
		s.rest, s.yearLast = afterDay, true
		return nil
	}
	return s.finalYear(s.order == "mdy")
}

// finalYear reads a year after the day and the month.
func (s *dateScanner) finalYear(mayBeShort bool) error {
	var digits int
	switch s.year, digits = s.number(5); {
	case digits == 4:
	case digits != 2 || len(s.rest) > 0 && s.rest[0] == ':':
		return errNotDate
	case !mayBeShort || s.order == "ymd":
		return errShortYear
	default:
		s.year = fullYear(s.year)
	}
	return nil
}

// lastYear takes the year from the end of the text, and leaves the zone before it.
func (s *dateScanner) lastYear() error {
	at := bytes.LastIndexByte(s.rest, ' ') + 1
	zone := bytes.TrimSpace(s.rest[:at])
	s.rest = s.rest[at:]
	if len(s.rest) != 4 || countDigits(s.rest) != 4 {
		return errNotDate
	}
	s.year, _ = s.number(4)
	s.rest = zone
	return nil
}

// fullYear reads two digits as strftime's %y does.
func fullYear(short int) int {
	if short < 69 {
		return 2000 + short
	}
	return 1900 + short
}
