package kernel

import (
	"errors"
	"math"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

var errDurationRange = errors.New("the duration is too long to hold; check the numbers and their units")

func durationFunctions() []*Entry {
	one := takes(Duration)
	in := func(unit string, micros float64) *Entry {
		return method(unit, "d."+unit+"()", "The length in "+strings.ToLower(unit)+", as a float.",
			one.gives(batch.Float, perRow(func(c *call, row int) { c.out.AppendFloat(float64(c.args[0].int(row)) / micros) })))
	}
	return []*Entry{
		function("duration", "duration(s)", "The duration in text such as `1h30m` or `2d`.", oneString.gives(Duration, perRow(func(c *call, row int) {
			if length, err := eventtime.ParseDuration(c.args[0].text(row)); c.check(row, err) {
				c.out.AppendInt(length.Microseconds())
			}
		}))).makingLiterals(),
		in("Hours", 3600e6), in("Minutes", 60e6), in("Seconds", 1e6),
		method("Milliseconds", "d.Milliseconds()", "The whole milliseconds, as an int.",
			one.gives(batch.Int, perRow(func(c *call, row int) { c.out.AppendInt(c.args[0].int(row) / 1000) }))),
		method("Microseconds", "d.Microseconds()", "The microseconds, as an int.", one.gives(batch.Int, identity)),
		method("Nanoseconds", "d.Nanoseconds()", "The nanoseconds, as an int.", one.gives(batch.Int, scaleInt(1000, multiply, errOverflow))),
		method("Abs", "d.Abs()", "The same as `abs(d)`.", one.gives(Duration, negate(isNegative))),
	}
}

func divideDurations(c *call, row int) {
	if divisor := c.args[1].int(row); divisor == 0 {
		c.setNull(row)
	} else {
		c.out.AppendFloat(float64(c.args[0].int(row)) / float64(divisor))
	}
}

// scaleDuration multiplies the arguments at these positions.
func scaleDuration(duration, factor int) kernel {
	return perRow(func(c *call, row int) {
		if micros, fits := truncate(math.Round(float64(c.args[duration].int(row)) * c.args[factor].float(row))); fits {
			c.out.AppendInt(micros)
		} else {
			c.fail(row, errDurationRange)
		}
	})
}
