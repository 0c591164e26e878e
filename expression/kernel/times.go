package kernel

import (
	"errors"
	"math"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

var (
	errTimeRange = errors.New("the time is outside the years 1 to 9999; check the number and its unit")

	oneTime, twoTimes = takes(batch.Timestamp), takes(batch.Timestamp, batch.Timestamp)
	timeAndDuration   = takes(batch.Timestamp, Duration)

	later = checked(withinYears(add), errTimeRange)
)

// timeReadings read a time from text, by a layout or without one.
func timeReadings() signatures {
	parsed := zoned(twoStrings, batch.Timestamp, func(c *call, row int, zone *time.Location) {
		if t, ok := parseByLayout(c, row, zone); ok {
			appendTime(c, row, t.UnixMicro())
		}
	})
	return append(signatures{oneString.gives(batch.Timestamp, convertAll)}, withYear(parsed...)...)
}

func timeFunctions() []*Entry {
	return []*Entry{
		function("date", "timestamp(s); timestamp(s, layout, zone); timestamp(day, zone)",
			"The timestamp in text that a source's `timestamp` column reads, such as ISO 8601, or in text of a [layout](#time), or at which a date starts. `date` is another name for it, and also gives a timestamp.",
			timeReadings()...).or(zoned(takes(batch.Date), batch.Timestamp, startOfDay)...).alias("timestamp").makingLiterals(),
		fromUnix("unix_s", "seconds", 6), fromUnix("unix_ms", "milliseconds", 3), fromUnix("unix_us", "microseconds", 0), fromUnix("unix_ns", "nanoseconds", -3),
		function("timezone", "timezone(name)", "The name, for use in `ts.In(timezone(name)).Hour()`.", oneString.gives(batch.String, identity)),
	}
}

// fromUnix reads a number of units that are each ten to this power of microseconds.
func fromUnix(name, unit string, power int) *Entry {
	micros := math.Pow10(power)
	ofInt := scaleInt(int64(micros), withinYears(multiply), errTimeRange)
	if power < 0 {
		ofInt = perRow(func(c *call, row int) { c.out.AppendInt(time.Unix(0, c.args[0].int(row)).UnixMicro()) })
	}
	return function(name, name+"(n)", "The timestamp that many "+unit+" after 1970.",
		oneInt.gives(batch.Timestamp, ofInt),
		oneFloat.gives(batch.Timestamp, perRow(func(c *call, row int) {
			t, fits := truncate(math.Round(c.args[0].float(row) * micros))
			c.check(row, appendInt(&c.out, t, fits && inYears(t), errTimeRange))
		})),
		oneDecimal.gives(batch.Timestamp, perRow(func(c *call, row int) {
			digits, rescaled := c.args[0].decimal(row).Rescale(power)
			t, fits := digits.Int64()
			c.check(row, appendInt(&c.out, t, rescaled && fits && inYears(t), errTimeRange))
		})))
}

func timeMethods() []*Entry {
	field := func(name, doc string, of func(time.Time) int) *Entry {
		return method(name, "ts."+name+"(zone)", doc, zoned(oneTime, batch.Int, func(c *call, row int, zone *time.Location) {
			c.out.AppendInt(int64(of(time.UnixMicro(c.args[0].int(row)).In(zone))))
		})...)
	}
	toUnix := func(name, unit string, micros int64) *Entry {
		return method(name, "ts."+name+"()", "The whole "+unit+" since 1970.", oneTime.gives(batch.Int, perRow(func(c *call, row int) {
			c.out.AppendInt(eventtime.Floor(c.args[0].int(row), micros) / micros)
		})))
	}
	return []*Entry{
		field("Year", "The year.", time.Time.Year),
		field("Month", "The month. January is 1.", func(t time.Time) int { return int(t.Month()) }),
		field("Day", "The day of the month.", time.Time.Day),
		field("YearDay", "The day of the year, from 1.", time.Time.YearDay),
		field("Weekday", "The day of the week. Sunday is 0.", func(t time.Time) int { return int(t.Weekday()) }),
		field("Hour", "The hour, from 0 to 23.", time.Time.Hour),
		field("Minute", "The minute.", time.Time.Minute),
		field("Second", "The second.", time.Time.Second),
		field("Nanosecond", "The nanoseconds within the second.", time.Time.Nanosecond),
		method("Format", "ts.Format(layout, zone)", "A string of that [layout](#time).", zoned(takes(batch.Timestamp, batch.String), batch.String, formatTime)...),
		method("Add", "ts.Add(d)", "The same as `ts + d`.", timeAndDuration.gives(batch.Timestamp, later)),
		method("Sub", "a.Sub(b)", "The duration from `b` to `a`.", twoTimes.gives(Duration, checked(subtract, errDurationRange))),
		method("Before", "a.Before(b)", "The same as `a < b`.", twoTimes.gives(batch.Bool, compare(less))),
		method("Equal", "a.Equal(b)", "The same as `a == b`.", twoTimes.gives(batch.Bool, compare(equal))),
		method("After", "a.After(b)", "The same as `a > b`.", twoTimes.gives(batch.Bool, compare(greater))),
		method("Truncate", "ts.Truncate(d)", "The start of the span of length `d`, counted from 1970, that holds `ts`.",
			timeAndDuration.gives(batch.Timestamp, checked(withinYears(func(t, step int64) (int64, bool) { return eventtime.Floor(t, max(step, 1)), true }), errTimeRange))),
		method("UTC", "ts.UTC()", "`ts` itself, since a timestamp holds no zone.", oneTime.gives(batch.Timestamp, identity)),
		toUnix("Unix", "seconds", 1e6), toUnix("UnixMilli", "milliseconds", 1e3), toUnix("UnixMicro", "microseconds", 1),
		method("UnixNano", "ts.UnixNano()", "The nanoseconds since 1970.", oneTime.gives(batch.Int, scaleInt(1000, multiply, errOverflow))),
	}
}

func formatTime(c *call, row int, zone *time.Location) {
	c.out.Bytes = appendByLayout(c.out.Bytes, time.UnixMicro(c.args[0].int(row)).In(zone), c.args[1].text(row))
	c.out.AppendText(nil)
}

func inYears(t int64) bool { return t >= eventtime.Earliest && t <= eventtime.Latest }

func withinYears(f func(a, b int64) (int64, bool)) func(a, b int64) (int64, bool) {
	return func(a, b int64) (int64, bool) {
		t, fits := f(a, b)
		return t, fits && inYears(t)
	}
}

func appendTime(c *call, row int, t int64) {
	if inYears(t) {
		c.out.AppendInt(t)
	} else {
		c.fail(row, errTimeRange)
	}
}

func scaleInt(factor int64, times func(a, b int64) (int64, bool), reason error) kernel {
	return perRow(func(c *call, row int) {
		if scaled, fits := times(c.args[0].int(row), factor); fits {
			c.out.AppendInt(scaled)
		} else {
			c.fail(row, reason)
		}
	})
}
