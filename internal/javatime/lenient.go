package javatime

import "strings"

// readLeniently follows SimpleDateFormat, which passes over blanks before a field, and whatever follows the last.
func (r *reader) readLeniently(parts []part) bool {
	for i := range parts {
		p := &parts[i]
		if p.form == literal {
			if !r.take(p.text) {
				return false
			}
			continue
		}
		blanks := 0
		for r.take(" ") || r.take("\t") {
			blanks++
		}
		var fits bool
		switch {
		case p.isZone():
			fits = r.lenientZone(p)
		case p.form == name:
			fits = r.lenientName(p.field)
		case i+1 < len(parts) && parts[i+1].isNumber():
			// Only where numbers adjoin does the count of letters matter.
			fits = len(r.rest) >= p.count-blanks && r.lenientNumber(p, p.count-blanks)
		default:
			fits = r.lenientNumber(p, len(r.rest))
		}
		if !fits {
			return false
		}
	}
	return true
}

// replaces has, for a field, those that say the same in another way. The last to be read counts.
var replaces = [fieldCount]uint32{year: 1 << weekYear, day: 1 << dayOfYear, hour: 1 << halfDayHour}

func (r *reader) lenientNumber(p *part, width int) bool {
	negative := r.take("-")
	if negative {
		width--
	}
	count := r.countDigits(width)
	if count == 0 || count > mostDigits {
		return false
	}
	n, f := r.takeDigits(count), p.field
	switch {
	case negative:
		n = -n
	case (f == year || f == weekYear) && p.count <= 2 && count == 2:
		// Java's hundred years move with the clock, which would give a replay other rows.
		n = 1950 + (n+50)%100
	case f == hourFromOne && n == 24, f == halfDayHourFromOne && n == 12:
		n = 0
	}
	switch f {
	case hourFromOne:
		f = hour
	case halfDayHourFromOne:
		f = halfDayHour
	case isoWeekday:
		f, n = weekday, n%7+1
	default:
	}
	r.given &^= replaces[f]
	r.set(f, n)
	return true
}

func (r *reader) lenientName(f field) bool {
	names := spellings[f]
	at := r.takeName(names[1], true)
	if at < 0 {
		at = r.takeName(names[0], true)
	}
	r.set(f, at+f.lowest())
	return at >= 0
}

func (r *reader) lenientZone(p *part) bool {
	switch isISO := p.text == "Z"; {
	case isISO && r.take("Z"):
	case isISO:
		return r.takeOffset(2, p.offsetMark(), min(p.count, 2), min(p.count, 2))
	case r.seesSign():
		return r.takeOffset(2, "", 2, 2)
	case r.take("GMT"):
		if r.seesSign() {
			return r.takeOffset(1, ":", 2, 2)
		}
	default:
		return r.takeAbbreviation()
	}
	r.HasOffset = true
	return true
}

// resolveLeniently carries what is out of range into the next field, so that 32 January is 1 February.
func (r *reader) resolveLeniently() bool {
	v := &r.values
	if r.has(halfDayHour) || !r.has(hour) {
		v[hour] = v[halfDay]*12 + v[halfDayHour]
	}
	y, m, dayOfWeek := r.or(year, 1970), r.or(month, 1), r.or(weekday, 1)
	if r.or(era, 1) == 0 {
		y = 1 - y
	}
	var days int
	switch {
	case r.has(weekYear):
		days = dayInWeeks(daysTo(v[weekYear], 1, 1), r.or(weekOfYear, 1), dayOfWeek)
	case r.has(dayOfYear):
		days = daysTo(y, 1, v[dayOfYear])
	case r.has(day):
		days = daysTo(y, m, v[day])
	case r.has(weekOfYear):
		days = dayInWeeks(daysTo(y, 1, 1), v[weekOfYear], dayOfWeek)
	case r.has(weekOfMonth):
		days = dayInWeeks(daysTo(y, m, 1), v[weekOfMonth], dayOfWeek)
	case r.has(weekday), r.has(weekdayInMonth):
		days = dayInWeeks(daysTo(y, m, 8-dayOfWeek), r.or(weekdayInMonth, 1), dayOfWeek)
	default:
		days = daysTo(y, m, 1)
	}
	return r.settle(days, int64((v[hour]*60+v[minute])*60+v[second])*1e6+int64(v[millisecond])*1e3)
}

// ReadJDBC reads a text as java.sql.Timestamp or java.sql.Date does: 2026-1-31, and then perhaps 23:59:0 and a fraction.
func ReadJDBC(text string) (wall int64, ok bool) {
	r := reader{rest: strings.TrimFunc(text, func(char rune) bool { return char <= ' ' })}
	next := func(mark string, f field, least, most int) (found bool) {
		if r.take(mark) {
			r.values[f], found = r.takeNumber(least, most)
		}
		return found
	}
	v := &r.values
	ok = next("", year, 4, 4) && next("-", month, 1, 2) && next("-", day, 1, 2) && v[month] >= 1 && v[month] <= 12 && v[day] >= 1 && v[day] <= 31
	if ok && r.rest != "" {
		ok = next(" ", hour, 1, mostDigits) && next(":", minute, 1, mostDigits) && next(":", second, 1, mostDigits)
	}
	if digits := len(r.rest) - 1; ok && digits >= 0 {
		if ok = next(".", nanosecond, 1, 9) && r.rest == ""; ok {
			v[nanosecond] *= powersOfTen[9-digits]
		}
	}
	ok = ok && r.settle(daysTo(v[year], v[month], v[day]), int64((v[hour]*60+v[minute])*60+v[second])*1e6+int64(v[nanosecond]/1e3))
	return r.Wall, ok
}
