package eventtime

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads durations such as 500ms, 1h30m and 1d, a day being 24 hours.
func ParseDuration(text string) (time.Duration, error) {
	total, ok := parseWithDays(strings.TrimSpace(text))
	if !ok {
		return 0, fmt.Errorf("%q is not a duration; write a number and its unit, such as 500ms, 3s, 5m, 1h30m or 1d", text)
	}
	if total%time.Microsecond != 0 {
		return 0, fmt.Errorf("%q is finer than timestamps are; use a whole number of microseconds", text)
	}
	return total, nil
}

func parseWithDays(text string) (time.Duration, bool) {
	count, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		total, err := time.ParseDuration(text)
		return total, err == nil
	}
	if _, err := strconv.ParseFloat(count, 64); err != nil || strings.ContainsAny(rest, "+-") {
		return 0, false
	}
	hours, err := time.ParseDuration(count + "h")
	if err != nil || hours.Abs() > math.MaxInt64/24 {
		return 0, false
	}
	var remainder time.Duration
	if rest != "" {
		if remainder, err = time.ParseDuration(rest); err != nil {
			return 0, false
		}
	}
	total := hours.Abs()*24 + remainder
	if strings.HasPrefix(count, "-") {
		return -total, total >= 0
	}
	return total, total >= 0
}

// FormatDuration writes d in the shortest form that ParseDuration reads.
func FormatDuration(d time.Duration) string {
	if d < 0 && d != math.MinInt64 {
		return "-" + FormatDuration(-d)
	}
	if d < time.Minute {
		return d.String()
	}
	var text strings.Builder
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= unit.size {
			text.WriteString(strconv.FormatInt(int64(d/unit.size), 10) + unit.name)
			d %= unit.size
		}
	}
	if d > 0 {
		text.WriteString(d.String())
	}
	return text.String()
}
