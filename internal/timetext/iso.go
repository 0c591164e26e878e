package timetext

import "encoding/binary"

const isoDateLength, isoSecondsLength = len("2019-01-17"), len("2019-01-17T09:43:15")

// LastDay is a column's last date, which most rows repeat. It is zero before the first.
type LastDay struct {
	text     [isoDateLength]byte
	midnight int64
}

// isoTime reads 2019-01-17T09:43:15, with a T or a space and any fraction, and
// returns it as a wall time with the text after it. It leaves other days
// and forms to anyTime, which defines the format.
func (d *LastDay) isoTime(text []byte) (wall int64, rest []byte, ok bool) {
	const lowBits = 0x0101010101010101
	const colons, colonMask = ':'<<16 | ':'<<40, 0xff<<16 | 0xff<<40
	if len(text) < isoSecondsLength || [isoDateLength]byte(text) != d.text || d.text[0] == 0 || text[10] != 'T' && text[10] != ' ' {
		return 0, nil, false
	}
	word := binary.LittleEndian.Uint64(text[11:])
	digits := (word ^ lowBits*'0') &^ colonMask
	pairs := digits*10 + digits>>8
	hour, minute, second := int64(pairs&0xff), int64(pairs>>24&0xff), int64(pairs>>48&0xff)
	aboveNine := (digits + lowBits*(0x80-10) | digits) & (lowBits << 7)
	if word&colonMask != colons || aboveNine != 0 || hour > 23 || minute > 59 || second > 59 {
		return 0, nil, false
	}
	wall, rest = d.midnight+((hour*60+minute)*60+second)*1e6, text[isoSecondsLength:]
	if len(rest) > 0 && rest[0] == '.' {
		rest = rest[1:]
		for scale := int64(1e5); len(rest) > 0 && isDigit(rest[0]); scale, rest = scale/10, rest[1:] {
			wall += int64(rest[0]-'0') * scale
		}
	}
	return wall, rest, len(rest) == 0 || rest[0] == 'Z' || rest[0] == '+' || rest[0] == '-'
}
