package javatime

import (
	"fmt"
	"strings"
)

// mostDigits keeps every number that is read far from overflow.
const mostDigits = 9

// spellings has the short, the full and the narrow names of a field's values, from its lowest.
var spellings = map[field][3][]string{
	era:     {{"BC", "AD"}, {"Before Christ", "Anno Domini"}, {"B", "A"}},
	quarter: {{"Q1", "Q2", "Q3", "Q4"}, {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}, {"1", "2", "3", "4"}},
	month:   abridged("January February March April May June July August September October November December"),
	weekday: abridged("Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
	halfDay: {{"AM", "PM"}},
}

func abridged(names string) (all [3][]string) {
	for _, name := range strings.Fields(names) {
		all = [3][]string{append(all[0], name[:3]), append(all[1], name), append(all[2], name[:1])}
	}
	return all
}

// sharedLetters mean the same in both dialects.
var sharedLetters = map[byte]field{
	'G': era, 'y': year, 'Y': weekYear, 'M': month, 'L': month, 'w': weekOfYear, 'W': weekOfMonth, 'D': dayOfYear, 'd': day, 'E': weekday,
	'a': halfDay, 'H': hour, 'k': hourFromOne, 'K': halfDayHour, 'h': halfDayHourFromOne, 'm': minute, 's': second,
}

func named(f field, count int) part {
	return part{form: name, field: f, names: spellings[f][max(count-3, 0)]}
}

func unknownLetter(letter byte) error {
	return fmt.Errorf("has the letter %c, which this function does not support; put it in single quotes if it is text", letter)
}

func unknownRun(letter byte, count int) error {
	return fmt.Errorf("has %.20s, which is not supported; write the letter another number of times", strings.Repeat(string(letter), count))
}

// longestRuns has how many times DateTimeFormatter's letters may be repeated.
var longestRuns = map[byte]int{
	'G': 5, 'y': mostDigits, 'u': mostDigits, 'Y': mostDigits, 'Q': 5, 'q': 5, 'M': 5, 'L': 5, 'w': 2, 'W': 1, 'D': 3, 'd': 2, 'E': 5, 'e': 5, 'c': 5,
	'a': 1, 'H': 2, 'k': 2, 'K': 2, 'h': 2, 'm': 2, 's': 2, 'S': 9, 'n': 9, 'V': 2, 'z': 3, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

func formatterPart(letter byte, count int) (part, error) {
	switch longest := longestRuns[letter]; {
	case longest == 0:
		return part{}, unknownLetter(letter)
	case count > longest, letter == 'V' && count == 1, letter == 'O' && count != 1 && count != 4:
		return part{}, unknownRun(letter, count)
	}
	f := sharedLetters[letter]
	switch letter {
	case 'V', 'z', 'O', 'X', 'x', 'Z':
		return zonePart(letter, count), nil
	case 'S':
		return part{form: fraction, field: nanosecond, count: count, most: count}, nil
	case 'n':
		return part{form: number, field: nanosecond, count: count, most: 9}, nil
	case 'u':
		f = year
	case 'Q', 'q':
		f = quarter
	case 'e', 'c':
		f = weekday
	}
	p := part{form: number, field: f, count: count, most: count}
	switch isYear := f == year || f == weekYear; {
	case letter == 'G', letter == 'E', letter == 'a', count >= 3 && spellings[f][0] != nil:
		return named(f, count), nil
	case isYear && count == 2:
		p.form = shortYear
	case f == weekOfYear, f == dayOfYear && count > 1:
		p.most = longestRuns[letter]
	case isYear && count == 3, count == 1 && f != weekday && f != weekOfMonth:
		p.most = mostDigits
	}
	return p, nil
}

// zonePart gives an offset the count that X would have for its form.
func zonePart(letter byte, count int) part {
	switch {
	case letter == 'V':
		return part{form: zoneID}
	case letter == 'z':
		return part{form: zoneAbbreviation}
	case letter == 'O', letter == 'Z' && count == 4:
		return part{form: gmtOffset, count: count}
	case letter == 'Z' && count < 4:
		return part{form: offset, count: 2, text: "+0000"}
	case letter == 'x':
		return part{form: offset, count: count, text: []string{"+00", "+0000", "+00:00", "+0000", "+00:00"}[count-1]}
	}
	return part{form: offset, count: count, text: "Z"}
}

func simplePart(letter byte, count int) (part, error) {
	f, known := sharedLetters[letter]
	switch {
	case letter == 'u':
		f = isoWeekday
	case letter == 'F':
		f = weekdayInMonth
	case letter == 'S':
		f = millisecond
	case letter == 'Z':
		return zonePart(letter, 1), nil
	case (letter == 'z' || letter == 'X') && count > 3:
		return part{}, unknownRun(letter, count)
	case letter == 'z', letter == 'X':
		return zonePart(letter, count), nil
	case !known:
		return part{}, unknownLetter(letter)
	case f == era, f == halfDay:
		return named(f, 1), nil
	case f == weekday, f == month && count >= 3:
		return named(f, min(count, 4)), nil
	case (f == year || f == weekYear) && count == 2:
		return part{form: shortYear, field: f, count: count}, nil
	}
	return part{form: number, field: f, count: count}, nil
}
