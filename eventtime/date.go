package eventtime

import "time"

// Day is 24 hours in microseconds. A date is a number of these since 1970.
const Day int64 = 86400_000000

// AppendDate writes a date as 2006-01-02.
func AppendDate(dst []byte, days int64) []byte {
	return time.Unix(days*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
}
