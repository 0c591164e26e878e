package shape

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// Size is the length of a tumbling window. One of its fields is set.
type Size struct {
	Duration      time.Duration
	Weeks, Months int
}

// UnmarshalText reads a duration, or a whole number of w, mo or y.
func (s *Size) UnmarshalText(text []byte) error {
	const mostYears = 200
	written := strings.TrimSpace(string(text))
	number := strings.TrimRight(written, "wmoy")
	count, err := strconv.Atoi(number)
	var most int
	switch written[len(number):] {
	case "w":
		*s, most = Size{Weeks: count}, 52*mostYears
	case "mo":
		*s, most = Size{Months: count}, 12*mostYears
	case "y":
		*s, most = Size{Months: 12 * count}, mostYears
	default:
		length, err := eventtime.ParseDuration(written)
		if *s = (Size{Duration: length}); err != nil {
			return fmt.Errorf("%w, or a calendar size such as 1w, 3mo or 1y", err)
		}
		return nil
	}
	if err != nil || count < 1 || count > most {
		return fmt.Errorf("%q is not a calendar size; give a whole number from 1 to %d before the unit", written, most)
	}
	return nil
}

func (s Size) String() string {
	switch {
	case s.Months != 0:
		return strconv.Itoa(s.Months) + "mo"
	case s.Weeks != 0:
		return strconv.Itoa(s.Weeks) + "w"
	}
	return eventtime.FormatDuration(s.Duration)
}

func (s Size) nominal() time.Duration { return s.Duration + time.Duration(7*s.Weeks+31*s.Months)*day }
