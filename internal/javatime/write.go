package javatime

import (
	"slices"
	"strconv"
	"time"
)

var powersOfTen = [...]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// Moment is a wall time in a zone, whose clocks are then Ahead of UTC by some microseconds.
type Moment struct {
	Wall, Ahead int64
	Zone        *time.Location
}

// Append writes a moment. It leaves out an optional section that has a zone, as Java does for a wall time.
func (p *Pattern) Append(dst []byte, m Moment) []byte {
	c := civilOf(m.Wall)
	return appendParts(dst, p.parts, &c, m)
}

// Grain returns a length in microseconds such that wall times which round down to one multiple of it
// are written alike, unless the pattern NeedsZone.
func (p *Pattern) Grain() int64 { return p.grain }

func grainOf(parts []part) int64 {
	grain := int64(dayMicros)
	for _, p := range parts {
		switch {
		case p.form == section:
			grain = min(grain, grainOf(p.parts))
		case p.field > second:
			grain = 1
		case p.field == second:
			grain = min(grain, 1e6)
		case p.field >= halfDay:
			grain = min(grain, 60e6)
		}
	}
	return grain
}

func appendParts(dst []byte, parts []part, c *civil, m Moment) []byte {
	for i := range parts {
		switch p := &parts[i]; p.form {
		case literal:
			if len(p.text) == 1 {
				dst = append(dst, p.text[0])
			} else {
				dst = append(dst, p.text...)
			}
		case number:
			start := len(dst)
			for dst = appendDigits(dst, c.value(p.field), p.count); len(dst)-start < p.padded; {
				dst = slices.Insert(dst, start, ' ')
			}
		case shortYear:
			dst = appendDigits(dst, c.value(p.field)%100, 2)
		case fraction:
			dst = appendDigits(dst, c.value(p.field)/powersOfTen[9-p.count], p.count)
		case name:
			dst = append(dst, p.names[c.value(p.field)-p.field.lowest()]...)
		case section:
			if !hasZone(p.parts) {
				dst = appendParts(dst, p.parts, c, m)
			}
		default:
			dst = p.appendZone(dst, m)
		}
	}
	return dst
}

// appendDigits takes a number that is not negative.
func appendDigits(dst []byte, n, least int) []byte {
	switch {
	case least == 2 && n < 100:
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	case least == 4 && n < 10000:
		return append(dst, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	}
	for rest := n / 10; least > 1; rest, least = rest/10, least-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func (p *part) appendZone(dst []byte, m Moment) []byte {
	seconds := int(m.Ahead / 1e6)
	switch {
	case p.form == zoneID:
		return append(dst, m.Zone.String()...)
	case p.form == zoneAbbreviation:
		// The database has digits for a zone with no abbreviation.
		if abbreviation, _ := time.UnixMicro(m.Wall - m.Ahead).In(m.Zone).Zone(); isLetter(abbreviation[0]) {
			return append(dst, abbreviation...)
		}
		return appendOffset(append(dst, "GMT"...), seconds, 2, ":", 2, 2)
	case p.form == gmtOffset && seconds == 0:
		return append(dst, "GMT"...)
	case p.form == gmtOffset:
		return appendOffset(append(dst, "GMT"...), seconds, min(p.count, 2), ":", min(p.count, 2), 3)
	case seconds == 0:
		return append(dst, p.text...)
	case p.count == 1:
		return appendOffset(dst, seconds, 2, "", 1, 2)
	}
	return appendOffset(dst, seconds, 2, p.offsetMark(), 2, p.count/2+1)
}

// offsetMark gives what stands between an offset's hours and its minutes.
func (p *part) offsetMark() string {
	if p.count == 3 || p.count == 5 {
		return ":"
	}
	return ""
}

// appendOffset writes at least and at most so many of the hours, the minutes and the seconds.
func appendOffset(dst []byte, seconds, hourDigits int, mark string, least, most int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendDigits(append(dst, sign), seconds/3600, hourDigits)
	withSeconds := most > 2 && seconds%60 != 0
	if least > 1 || seconds/60%60 != 0 || withSeconds {
		dst = appendDigits(append(dst, mark...), seconds/60%60, 2)
	}
	if withSeconds {
		dst = appendDigits(append(dst, mark...), seconds%60, 2)
	}
	return dst
}
