package format

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/timetext"
)

// unit is a position in unitNames. Each is a thousandth of the one before.
type unit uint8

var unitNames = []string{"unix_s", "unix_ms", "unix_us", "unix_ns"}

// unitScales turns whole numbers below a limit into microseconds.
var unitScales = [4]struct {
	micros int64
	limit  uint64
}{{1e6, uint64(eventtime.Latest / 1e6)}, {1e3, uint64(eventtime.Latest / 1e3)}, {1, uint64(eventtime.Latest)}, {}}

// A number that gives a time from 2001 to 2100 in some unit was probably meant in it.
const earliestLikely, latestLikely = 1e15, 4.1e15

func (u unit) shift() int { return 6 - 3*int(u) }

func (u unit) parse(text []byte) (int64, error) {
	number, ok := splitNumber(text)
	if !ok {
		return 0, errNotNumber
	}
	micros, _, fits := number.floor(u.shift())
	if !fits {
		return 0, timetext.ErrRange
	}
	return timetext.InRange(micros)
}

// suspect explains the first of these times that was probably meant in a larger unit.
func (u unit) suspect(times []int64) string {
	for _, micros := range times {
		if micros > latestLikely/1000 {
			continue
		}
		for larger, scale := u, int64(1000); larger > 0; larger, scale = larger-1, scale*1000 {
			if micros >= earliestLikely/scale && micros <= latestLikely/scale {
				return u.explain(strconv.FormatFloat(float64(micros*1000)/math.Pow10(u.shift()+3), 'f', -1, 64))
			}
		}
	}
	return ""
}

// explain names the unit that a number was probably meant in, if that is another.
func (u unit) explain(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	for other := range unit(len(unitNames)) {
		micros := value * math.Pow10(other.shift())
		if err != nil || other == u || micros < earliestLikely || micros > latestLikely {
			continue
		}
		gives := time.Unix(int64(value*math.Pow10(u.shift()-6)), 0).UTC().Format(time.RFC3339)
		return fmt.Sprintf("%s as %s is %s, but as %s it is %s; if that is what it means, use timestamp(%[4]s)",
			number, unitNames[u], gives, unitNames[other], time.Unix(int64(micros/1e6), 0).UTC().Format(time.RFC3339))
	}
	return ""
}
