package advice

import (
	"fmt"
	"strconv"
	"strings"
)

// Interval writes microseconds as SQL's literal, rounded up to the milliseconds that Flink has.
func Interval(micros int64) string {
	millis := (micros + 999) / 1000
	count, fraction, unit := millis/1000, "", "SECOND"
	if millis%1000 != 0 {
		fraction = strings.TrimRight(fmt.Sprintf(".%03d", millis%1000), "0")
	}
	for _, larger := range []struct {
		size int64
		unit string
	}{{60, "MINUTE"}, {60, "HOUR"}, {24, "DAY"}} {
		if fraction != "" || count == 0 || count%larger.size != 0 {
			break
		}
		count, unit = count/larger.size, larger.unit
	}
	digits := strconv.FormatInt(count, 10)
	// A unit takes two digits unless it says otherwise.
	if len(digits) > 2 {
		unit += "(" + strconv.Itoa(len(digits)) + ")"
	}
	return "INTERVAL '" + digits + fraction + "' " + unit
}
