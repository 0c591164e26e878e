// Package eventtime holds the arithmetic of event time and the rules by which
// watermarks combine. Times are microseconds since 1970-01-01T00:00:00Z.
package eventtime

import (
	"math"
	"time"
)

const (
	// None is the watermark before any has been sent, and the mark of a row
	// that is not behind its partition.
	None int64 = math.MinInt64
	// End is the watermark once all input has finished.
	End int64 = math.MaxInt64

	// Earliest and Latest bound every timestamp to the years 1 to 9999, which
	// RFC 3339 can print and window arithmetic cannot overflow.
	Earliest int64 = -62135596800_000000
	Latest   int64 = 253402300799_999999
)

// Add shifts a time or watermark by micros. None and End stay as they are.
func Add(t, micros int64) int64 {
	if t == None || t == End {
		return t
	}
	return t + micros
}

// Floor rounds t down to a multiple of step, before 1970 too.
func Floor(t, step int64) int64 {
	rest := t % step
	if rest < 0 {
		rest += step
	}
	return t - rest
}

// Append writes t as RFC 3339 in UTC, with as many decimals as it needs.
func Append(dst []byte, t int64) []byte {
	if t < Earliest || t > Latest {
		return time.UnixMicro(t).UTC().AppendFormat(dst, time.RFC3339Nano)
	}
	// Every result has two times, and package time's formatting shows in profiles.
	seconds, micros := uint64(t-Earliest)/1e6, uint32(uint64(t-Earliest)%1e6)
	year, month, day := time.Unix(int64(seconds)+Earliest/1e6, 0).UTC().Date()
	clock := uint32(seconds % 86400)
	text := [...]byte{4: '-', 7: '-', 10: 'T', 13: ':', 16: ':', 19: '.', 26: 0}
	put := func(at int, value uint32) { text[at], text[at+1] = byte('0'+value/10), byte('0'+value%10) }
	put(0, uint32(year)/100)
	put(2, uint32(year)%100)
	put(5, uint32(month))
	put(8, uint32(day))
	put(11, clock/3600)
	put(14, clock/60%60)
	put(17, clock%60)
	end := 19
	if micros > 0 {
		put(20, micros/10000)
		put(22, micros/100%100)
		put(24, micros%100)
		for end = 26; text[end-1] == '0'; end-- {
		}
	}
	text[end] = 'Z'
	return append(dst, text[:end+1]...)
}

// Format renders a time or a watermark for people.
func Format(t int64) string {
	switch t {
	case None:
		return "none"
	case End:
		return "end of input"
	}
	return string(Append(nil, t))
}
