package javatime

import "strings"

// Reading is what a text says.
type Reading struct {
	Wall int64
	// HasOffset is set if it says that its clocks are Ahead of UTC by some microseconds.
	HasOffset bool
	Ahead     int64
	// Abbreviation is a zone that it names, such as CET. It is a part of the text.
	Abbreviation string
}

// reader is copied to go back to where an optional section began.
type reader struct {
	Reading
	rest   string
	values [fieldCount]int
	// given has a bit for each field that has been read.
	given uint32
}

// Read reports false for a text that does not fit, or whose time is outside the years 1 to 9999.
func (p *Pattern) Read(text string) (_ Reading, ok bool) {
	r := reader{rest: text}
	if p.dialect == SimpleDateFormat {
		ok = r.readLeniently(p.parts) && r.resolveLeniently()
	} else {
		ok = r.readStrictly(p.parts) && r.rest == "" && r.resolveStrictly()
	}
	return r.Reading, ok
}

func (r *reader) has(f field) bool { return r.given&(1<<f) != 0 }

func (r *reader) set(f field, value int) { r.values[f], r.given = value, r.given|1<<f }

// or gives a field's value, if it has one.
func (r *reader) or(f field, otherwise int) int {
	if r.has(f) {
		return r.values[f]
	}
	return otherwise
}

// agree sets a field, and reports whether it had no other value.
func (r *reader) agree(f field, value int) bool {
	agrees := r.or(f, value) == value
	r.set(f, value)
	return agrees
}

// settle sets the wall time, if it is within the years 1 to 9999.
func (r *reader) settle(days int, micros int64) bool {
	const firstDay, days9999 = -719162, 3652059
	// The first test keeps the product from overflowing.
	r.Wall = int64(days)*dayMicros + micros
	return max(days, -days) < 10*days9999 && r.Wall >= firstDay*dayMicros && r.Wall < (firstDay+days9999)*dayMicros
}

func (r *reader) take(text string) (found bool) {
	if len(text) == 1 {
		if found = r.rest != "" && r.rest[0] == text[0]; found {
			r.rest = r.rest[1:]
		}
		return found
	}
	r.rest, found = strings.CutPrefix(r.rest, text)
	return found
}

// countDigits counts those that come next, up to a limit.
func (r *reader) countDigits(most int) (count int) {
	for count < most && count < len(r.rest) && r.rest[count]-'0' <= 9 {
		count++
	}
	return count
}

// takeDigits takes digits that have been counted.
func (r *reader) takeDigits(count int) (n int) {
	for _, digit := range []byte(r.rest[:count]) {
		n = n*10 + int(digit-'0')
	}
	r.rest = r.rest[count:]
	return n
}

func (r *reader) takeNumber(least, most int) (n int, found bool) {
	count := r.countDigits(most)
	if count < least {
		return 0, false
	}
	return r.takeDigits(count), true
}

// takeName returns the position of the name that comes next, or -1.
func (r *reader) takeName(names []string, inAnyCase bool) int {
	for i, name := range names {
		if start := r.rest[:min(len(name), len(r.rest))]; start == name || inAnyCase && strings.EqualFold(start, name) {
			r.rest = r.rest[len(name):]
			return i
		}
	}
	return -1
}

// takeOffset takes a sign, and then at least and at most so many of the hours, the minutes and the seconds.
func (r *reader) takeOffset(hourDigits int, mark string, least, most int) bool {
	unit := int64(3600e6)
	if r.take("-") {
		unit = -unit
	} else if !r.take("+") {
		return false
	}
	hours, found := r.takeNumber(hourDigits, 2)
	r.HasOffset, r.Ahead = true, int64(hours)*unit
	for taken := 1; found && taken < most; taken++ {
		before := r.rest
		marked := r.take(mark)
		n, isNumber := r.takeNumber(2, 2)
		if !marked || !isNumber || n > 59 {
			r.rest, found = before, taken >= least
			break
		}
		unit /= 60
		r.Ahead += int64(n) * unit
	}
	return found && hours < 24
}

// takeAbbreviation takes three to five capitals.
func (r *reader) takeAbbreviation() bool {
	count := len(r.rest) - len(strings.TrimLeft(r.rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	r.Abbreviation, r.rest = r.rest[:count], r.rest[count:]
	return count >= 3 && count <= 5
}

func (r *reader) seesSign() bool { return r.rest != "" && (r.rest[0] == '+' || r.rest[0] == '-') }

// dayInWeeks gives the date that a week's number and a weekday stand for, counting from the week of a day.
func dayInWeeks(first, week, weekday int) int { return sunday(first) + 7*(week-1) + weekday - 1 }
