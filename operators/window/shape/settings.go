package shape

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
)

// mostSteps is the most buckets that a row may be in. A week by the second fits.
const mostSteps = 999_999

// Settings is embedded in the settings of an operator that takes a window shape.
type Settings struct {
	Tumbling   *Tumbling   `setting:"tumbling" doc:"Back-to-back windows of one size."`
	Sliding    *Sliding    `setting:"sliding" doc:"Windows of one size that start at a fixed interval."`
	Cumulating *Cumulating `setting:"cumulating" doc:"Windows that share a start and grow by a step until they reach a size."`
}

// Tumbling windows put each row in one bucket.
type Tumbling struct {
	Size     Size          `setting:"size,required,shorthand" doc:"The length of a window: a duration, or calendar weeks, months or years such as 1w, 3mo and 1y."`
	Offset   time.Duration `setting:"offset" doc:"Shifts the start of every window."`
	Timezone string        `setting:"timezone" doc:"The zone, such as Europe/Berlin, whose clocks the windows follow. The default is UTC."`
}

// Sliding windows overlap, or leave gaps if the slide is above the size.
type Sliding struct {
	Size   time.Duration `setting:"size,required" doc:"The length of a window."`
	Slide  time.Duration `setting:"slide,required" doc:"The time from the start of one window to the start of the next."`
	Offset time.Duration `setting:"offset" doc:"Shifts the start of every window."`
}

// Cumulating windows give running totals that start again after each size.
type Cumulating struct {
	Size   time.Duration `setting:"size,required" doc:"The length of the longest window, after which the totals start again."`
	Step   time.Duration `setting:"step,required" doc:"How much longer each window is than the one before. It must divide the size."`
	Offset time.Duration `setting:"offset" doc:"Shifts the start of every window."`
}

// Given names the shapes that are set.
func (s Settings) Given() []string {
	var names []string
	if s.Tumbling != nil {
		names = append(names, "tumbling")
	}
	if s.Sliding != nil {
		names = append(names, "sliding")
	}
	if s.Cumulating != nil {
		names = append(names, "cumulating")
	}
	return names
}

// OnlyOne refuses a list of given shapes that has none, or several. An operator
// with a shape of its own adds that to Settings.Given.
func OnlyOne(given []string) error {
	switch len(given) {
	case 0:
		return errors.New("there is no window shape; add one, such as tumbling: 1m")
	case 1:
		return nil
	}
	return operator.At(given[1]).Errorf("%s and %s are both set, but windows have one shape; remove one of them", given[0], given[1])
}

// Shape checks the settings and returns the shape that they describe.
func (s Settings) Shape() (Shape, error) {
	switch err := OnlyOne(s.Given()); {
	case err != nil:
		return nil, err
	case s.Tumbling != nil:
		return s.Tumbling.shape()
	case s.Sliding != nil:
		return s.Sliding.shape()
	}
	return s.Cumulating.shape()
}

func (t *Tumbling) shape() (Shape, error) {
	if err := Positive(t.Size.nominal(), "tumbling", "size"); err != nil {
		return nil, err
	}
	zone, err := zones.Load(t.Timezone)
	if err != nil {
		return nil, operator.At("tumbling", "timezone").Wrap(err)
	}
	if zone == time.UTC && t.Size.Months == 0 && t.Size.Weeks == 0 {
		size := t.Size.Duration.Microseconds()
		return sliding{size, size, within(t.Offset, size)}, nil
	}
	return calendar{size: t.Size, offset: t.Offset.Microseconds(), zone: zone}, nil
}

func (s *Sliding) shape() (Shape, error) {
	if err := checkSteps("sliding", s.Size, "slide", s.Slide); err != nil {
		return nil, err
	}
	slide := s.Slide.Microseconds()
	return sliding{s.Size.Microseconds(), slide, within(s.Offset, slide)}, nil
}

func (c *Cumulating) shape() (Shape, error) {
	if err := checkSteps("cumulating", c.Size, "step", c.Step); err != nil {
		return nil, err
	}
	if c.Size%c.Step != 0 {
		return nil, operator.At("cumulating", "step").Errorf("steps of %s do not add up to the size, %s; choose a step that divides it",
			eventtime.FormatDuration(c.Step), eventtime.FormatDuration(c.Size))
	}
	size := c.Size.Microseconds()
	return cumulating{size, c.Step.Microseconds(), within(c.Offset, size)}, nil
}

func checkSteps(setting string, size time.Duration, stepName string, step time.Duration) error {
	if err := Positive(size, setting, "size"); err != nil {
		return err
	}
	if err := Positive(step, setting, stepName); err != nil {
		return err
	}
	if size/step > mostSteps {
		return operator.At(setting, stepName).Errorf("a size of %s and a %s of %s cut each window into %d slices, and the most is %d; use a longer %[2]s",
			eventtime.FormatDuration(size), stepName, eventtime.FormatDuration(step), int64(size/step), mostSteps)
	}
	return nil
}

// Positive refuses a length of event time that is zero or less, blaming the setting at path.
func Positive(length time.Duration, path ...string) error {
	if length < time.Microsecond {
		return operator.At(path...).Errorf("%s is not above zero; give a length of time such as 5s", strings.Join(path, " "))
	}
	return nil
}

// within gives the one offset in [0, period) that places buckets as offset does.
func within(offset time.Duration, period int64) int64 {
	return offset.Microseconds() - eventtime.Floor(offset.Microseconds(), period)
}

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
