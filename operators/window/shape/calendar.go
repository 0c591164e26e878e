package shape

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
)

const (
	day = 24 * time.Hour
	// firstMonday is 1970-01-05.
	firstMonday = int64(4 * day / time.Microsecond)
)

// calendar is a tumbling window whose bounds are readings of a zone's clocks. A
// reading is held as the time at which clocks in UTC show the same.
//
// A bound that the clocks skip falls at the jump. One that they show twice
// counts twice for windows shorter than a day, and otherwise only the first time.
type calendar struct {
	size   Size
	offset int64
	zone   *time.Location
}

func (c calendar) SliceAt(t int64) Slice {
	end := c.EndAfter(t)
	return Slice{From: c.Start(end), To: end, FirstEnd: end, LastEnd: end}
}

func (c calendar) EndAfter(t int64) int64 {
	repeats := c.size.nominal() < day
	ahead, from, until := zones.RuleAt(c.zone, t)
	shown := t + ahead
	if !repeats && from != eventtime.None {
		aheadBefore, _, _ := zones.RuleAt(c.zone, from-1)
		shown = max(shown, from-1+aheadBefore)
	}
	bound := c.boundAfter(shown)
	for bound-ahead >= until {
		t = until
		if ahead, _, until = zones.RuleAt(c.zone, t); repeats {
			bound = min(bound, c.boundAfter(t+ahead-1))
		}
	}
	return max(bound-ahead, t)
}

func (c calendar) Start(end int64) int64 {
	start := end
	for back := c.size.nominal().Microseconds() + 1; start >= end; back *= 2 {
		start = c.EndAfter(end - back)
	}
	for next := c.EndAfter(start); next < end; next = c.EndAfter(start) {
		start = next
	}
	return start
}

// boundAfter returns the first reading above shown at which a window starts.
func (c calendar) boundAfter(shown int64) int64 {
	size := c.size.nominal().Microseconds()
	switch {
	case c.size.Weeks > 0:
		return floor(shown, size, firstMonday+c.offset) + size
	case c.size.Months == 0:
		return floor(shown, size, c.offset) + size
	}
	year, month, _ := time.UnixMicro(shown - c.offset).UTC().Date()
	months := int64(c.size.Months)
	next := eventtime.Floor(int64(year-1970)*12+int64(month-1), months) + months
	return time.Date(1970, time.Month(next+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro() + c.offset
}

func (c calendar) Size() time.Duration { return c.size.nominal() }
func (c calendar) Step() time.Duration { return c.size.nominal() }

func (c calendar) String() string {
	return fmt.Sprintf("tumbling %s in %s, offset %s", c.size, c.zone, format(c.offset))
}
