package javatime

import "strings"

// readStrictly follows DateTimeFormatter.
func (r *reader) readStrictly(parts []part) bool {
	for i := range parts {
		fits := true
		switch p := &parts[i]; p.form {
		case literal:
			fits = r.take(p.text)
		case number, shortYear, fraction:
			fits = r.strictNumber(p)
		case name:
			at := r.takeName(p.names, false)
			fits = at >= 0 && r.agree(p.field, at+p.field.lowest())
		case section:
			if before := *r; !r.readStrictly(p.parts) {
				*r = before
			}
		default:
			fits = r.strictZone(p)
		}
		if !fits {
			return false
		}
	}
	return true
}

func (r *reader) strictNumber(p *part) bool {
	count := p.count
	switch {
	case p.padded > 0:
		for count = p.padded; count > p.count && r.take(" "); {
			count--
		}
	case p.most > p.count:
		count = max(count, r.countDigits(p.most+p.reserved)-p.reserved)
	}
	n, found := r.takeNumber(count, min(count, mostDigits))
	switch p.form {
	case shortYear:
		n += 2000
	case fraction:
		n *= powersOfTen[9-count]
	default:
	}
	return found && r.agree(p.field, n)
}

func (r *reader) strictZone(p *part) bool {
	switch {
	case p.form == offset && p.count == 1:
		return r.takeOffset(2, "", 1, 2) || r.take(p.text)
	case p.form == offset:
		return r.seesSign() && r.takeOffset(2, p.offsetMark(), 2, p.count/2+1) || p.text == "Z" && r.take("Z")
	case p.form == gmtOffset:
		return r.take("GMT") && (!r.seesSign() || r.takeOffset(min(p.count, 2), ":", min(p.count, 2), 3))
	case r.seesSign():
		return r.takeOffset(2, ":", 2, 3)
	case r.take("GMT"), r.take("UTC"):
		return !r.seesSign() || r.takeOffset(2, ":", 2, 3)
	}
	// Any name will do, as it has no effect on the wall time.
	count := 0
	for count < len(r.rest) && (isLetter(r.rest[count]) || count > 0 && strings.IndexByte("/_-+0123456789", r.rest[count]) >= 0) {
		count++
	}
	r.rest = r.rest[count:]
	return count > 0
}

// resolveStrictly takes what the text does not say from the start of 1970.
func (r *reader) resolveStrictly() bool {
	micros, isTime := r.strictTime()
	days, isWhole, isDate := r.strictDate()
	if !isWhole {
		micros %= dayMicros
	}
	return isTime && isDate && r.settle(days, micros)
}

// strictTime allows 24:00 for the end of a day. An hour of a half day counts only with AM or PM.
func (r *reader) strictTime() (micros int64, ok bool) {
	v := &r.values
	ok = v[hourFromOne] <= 24 && v[halfDayHourFromOne] <= 12 && v[halfDayHour] < 12 && v[minute] < 60 && v[second] < 60
	if r.has(hourFromOne) {
		ok = ok && r.agree(hour, v[hourFromOne]%24)
	}
	if r.has(halfDayHourFromOne) {
		ok = ok && r.agree(halfDayHour, v[halfDayHourFromOne]%12)
	}
	if r.has(halfDay) && r.has(halfDayHour) {
		ok = ok && r.agree(hour, v[halfDay]*12+v[halfDayHour])
	}
	if r.has(hour) {
		ok = ok && r.agree(halfDay, v[hour]%24/12) && r.agree(halfDayHour, v[hour]%12)
	}
	micros = int64((v[hour]*60+v[minute])*60+v[second])*1e6 + int64(v[nanosecond]/1e3)
	return micros, ok && v[hour] <= 24 && micros <= dayMicros
}

// strictDate also reports whether the text has a whole date. In one, a day up to the 31st that the month lacks is its last.
func (r *reader) strictDate() (days int, isWhole, ok bool) {
	y, m, d := r.or(year, 1970), r.or(month, 1), r.or(day, 1)
	if r.or(era, 1) == 0 || m < 1 || m > 12 || d < 1 || d > 31 {
		return 0, false, false
	}
	switch v := &r.values; {
	case r.has(year) && r.has(month) && r.has(day):
		if d > 28 {
			d = min(d, daysIn(y, m))
		}
		days, r.given = daysTo(y, m, d), r.given&^(1<<year|1<<month|1<<day)
	case r.has(year) && r.has(dayOfYear):
		days = daysTo(y, 1, v[dayOfYear])
	case r.has(weekday) && r.has(year) && r.has(month) && r.has(weekOfMonth):
		days = dayInWeeks(daysTo(y, m, 1), v[weekOfMonth], v[weekday])
	case r.has(weekday) && r.has(weekYear) && r.has(weekOfYear):
		days = dayInWeeks(daysTo(v[weekYear], 1, 1), v[weekOfYear], v[weekday])
	default:
		return daysTo(y, m, d), false, d <= daysIn(y, m)
	}
	return days, true, r.given&(1<<halfDay-1) == 0 || r.fitsDate(days)
}

// fitsDate reports whether all that the text says of the date is true of a day.
func (r *reader) fitsDate(days int) bool {
	c := civilOf(int64(days) * dayMicros)
	for f := range halfDay {
		if r.has(f) && r.values[f] != c.value(f) {
			return false
		}
	}
	return true
}
