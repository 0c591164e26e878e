package shape

import (
	"errors"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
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
	Size         Size          `setting:"size,required,shorthand" doc:"The length of a window: a duration, or calendar weeks, months or years such as 1w, 3mo and 1y."`
	Offset       time.Duration `setting:"offset" doc:"Shifts the start of every window."`
	Timezone     string        `setting:"timezone" doc:"The zone, such as Europe/Berlin, whose clocks the windows follow. The default is UTC."`
	TimezoneFrom string        `setting:"timezone_from" doc:"A string column of the key that names each row's zone, in place of timezone."`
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

// Shape checks the settings and returns the shape that they describe. The key's columns may
// go by several sets of names, as in a join.
func (s Settings) Shape(key ...batch.Schema) (Shape, error) {
	switch err := OnlyOne(s.Given()); {
	case err != nil:
		return nil, err
	case s.Tumbling != nil:
		return s.Tumbling.shape(key)
	case s.Sliding != nil:
		return s.Sliding.shape()
	}
	return s.Cumulating.shape()
}

func (t *Tumbling) shape(key []batch.Schema) (Shape, error) {
	if err := Positive(t.Size.nominal(), "tumbling", "size"); err != nil {
		return nil, err
	}
	if t.TimezoneFrom != "" {
		return t.zonedShape(key)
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

func (t *Tumbling) zonedShape(key []batch.Schema) (Shape, error) {
	at := operator.At("tumbling", "timezone_from")
	if t.Timezone != "" {
		return nil, at.Errorf("timezone and timezone_from are both set, but a window has one zone; remove one of them")
	}
	for _, columns := range key {
		position := columns.Index(t.TimezoneFrom)
		if position < 0 {
			continue
		}
		if typ := columns[position].Type; typ != batch.String {
			return nil, at.Errorf("%q is of type %s; name a string column that holds zones such as Europe/Berlin", t.TimezoneFrom, typ)
		}
		return zoned{calendar{t.Size, t.Offset.Microseconds(), time.UTC}, key[0][position].Name, position}, nil
	}
	return nil, at.Errorf("%q is not a column of the key, and all rows of a key must share their windows; add the column that holds the zone to key", t.TimezoneFrom)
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
