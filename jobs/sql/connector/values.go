package connector

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var (
	durationPattern = regexp.MustCompile(`^\s*(\d+)\s*(\S*)\s*$`)
	isoDuration     = regexp.MustCompile(`^p(?:(\d+)d)?(?:t(.+))?$`)
	durationUnits   = map[time.Duration]string{
		24 * time.Hour: "d day days", time.Hour: "h hour hours", time.Minute: "m min mins minute minutes", time.Second: "s sec secs second seconds",
		time.Millisecond: "ms milli millis millisecond milliseconds", time.Microsecond: "µs us micro micros microsecond microseconds", time.Nanosecond: "ns nano nanos nanosecond nanoseconds",
	}
)

// Duration reads the value of an option or a setting as Flink does: 10 s, 1min, PT5M, or a number of milliseconds.
func Duration(value syntax.Name) time.Duration {
	text := strings.ToLower(value.Text)
	if parts := durationPattern.FindStringSubmatch(text); parts != nil {
		count, err := strconv.ParseInt(parts[1], 10, 64)
		for unit, names := range durationUnits {
			if named := slices.Contains(strings.Fields(names), parts[2]) || parts[2] == "" && unit == time.Millisecond; named && err == nil && count <= math.MaxInt64/int64(unit) {
				return time.Duration(count) * unit
			}
		}
	} else if parts := isoDuration.FindStringSubmatch(text); parts != nil && len(parts[1]) < 6 {
		days, _ := strconv.Atoi(parts[1]) // There may be none.
		if rest, err := time.ParseDuration("0s" + parts[2]); err == nil {
			return time.Duration(days)*24*time.Hour + rest
		}
	}
	syntax.Fail(value.At, "%q is not a length of time; write one such as '500 ms', '10 s', '5 min', '1 h' or '7 d'", value.Text)
	return 0
}
