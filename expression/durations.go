package expression

import (
	"errors"
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

var errDurationRange = errors.New("the duration is too long to hold; check the numbers and their units")

func defineDurations() {
	one, two := params{durationType}, params{durationType, durationType}
	functions.add("duration", oneString, durationType, perRow(func(c *call, row int) {
		if length, err := eventtime.ParseDuration(c.args[0].text(row)); err == nil {
			c.out.AppendInt(length.Microseconds())
		} else {
			c.fail(row, err)
		}
	}))
	checkLiterals(functions["duration"])

	operators.add("+", two, durationType, checked(add, errDurationRange))
	operators.add("-", two, durationType, checked(subtract, errDurationRange))
	operators.add("-", one, durationType, negate(func(int64) bool { return true }))
	operators.add("*", params{durationType, batch.Int}, durationType, checked(multiply, errDurationRange))
	operators.add("*", params{batch.Int, durationType}, durationType, checked(multiply, errDurationRange))
	operators.add("*", params{durationType, batch.Float}, durationType, scaleDuration(0, 1))
	operators.add("*", params{batch.Float, durationType}, durationType, scaleDuration(1, 0))
	operators.add("/", two, batch.Float, perRow(func(c *call, row int) {
		if divisor := c.args[1].int(row); divisor == 0 {
			c.setNull(row)
		} else {
			c.out.AppendFloat(float64(c.args[0].int(row)) / float64(divisor))
		}
	}))
	absolute := negate(func(micros int64) bool { return micros < 0 })
	functions.add("abs", one, durationType, absolute)
	methods.add("Abs", one, durationType, absolute)

	for name, micros := range map[string]float64{"Hours": 3600e6, "Minutes": 60e6, "Seconds": 1e6} {
		methods.add(name, one, batch.Float, perRow(func(c *call, row int) { c.out.AppendFloat(float64(c.args[0].int(row)) / micros) }))
	}
	methods.add("Milliseconds", one, batch.Int, perRow(func(c *call, row int) { c.out.AppendInt(c.args[0].int(row) / 1000) }))
	methods.add("Microseconds", one, batch.Int, identity)
	methods.add("Nanoseconds", one, batch.Int, scaleInt(1000, multiply, errOverflow))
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
