package kernel

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// roundingTimes lets FLOOR or CEIL take a time and a unit.
func (e *Entry) roundingTimes(up bool) *Entry {
	ofNumbers := e.SQL
	e.Usage, e.Doc = e.Usage+"; "+e.Names[0]+"(time TO unit)", e.Doc+" A time is [rounded to a unit](#intervals-and-rounding)."
	e.SQL = func(call SQLCall) (Typing, error) {
		if len(call.Args) != 2 {
			return ofNumbers(call)
		}
		t, unit := orTimestamp(call.Args[0].Type), call.Args[1].unitName()
		switch {
		case !t.IsTime():
			return Typing{}, fmt.Errorf("%s ... TO cannot take a value of type %s; give it a date or a time, as from TO_TIMESTAMP or TO_TIMESTAMP_LTZ", call.Name, t.Name())
		case t.Kind == sqltype.Time && !timeUnits[unit].isUnderADay():
			return Typing{}, fmt.Errorf("a TIME has no %s; round it to HOUR, MINUTE or SECOND", unit)
		}
		return Typing{Params: []sqltype.Type{t, sqltype.String}, Settings: call.zoneFor(t), Result: t}, nil
	}
	bind := func(args []Argument) (kernel, error) {
		unit, err := unitOf(args[1])
		if err != nil {
			return nil, err
		}
		return inZoneAt(2, func(zone *time.Location) kernel { return roundTimes(args[0].Type, unit, up, zone) })(args)
	}
	for _, p := range []params{{batch.Timestamp, batch.String}, {instant, batch.String, batch.String}, {batch.Date, batch.String}, {batch.Int, batch.String}} {
		e.or(p.binds(likeFirst, bind))
	}
	return e
}

func roundTimes(typ batch.Type, unit timeUnit, up bool, zone *time.Location) kernel {
	round := roundWall(unit, up)
	return func(c *call) {
		out, times := c.makeInts(), c.args[0]
		for row := range out {
			t := times.int(row) * microsIn(typ)
			switch wall := c.wallTime(zone, t); {
			case typ == batch.Date && up && unit.micros == eventtime.Day:
				// To Flink a date is not the start of its day.
				t += eventtime.Day
			case unit.isUnderADay():
				// In an hour that the clocks repeat, this keeps to the same pass.
				t += round(wall) - wall
			default:
				t, _ = c.instantsAt(zone, round(wall))
			}
			if !inYears(t) {
				c.fail(row, errTimeRange)
			}
			switch out[row] = t; typ {
			case batch.Date:
				out[row] = dayOf(t)
			case batch.Int:
				out[row] = sinceMidnight(t)
			default:
			}
		}
	}
}

// roundWall follows Flink, whose weeks start on Sunday, and which rounds up to a week or more by the date alone.
func roundWall(unit timeUnit, up bool) func(wall int64) int64 {
	const toSunday = 4 * eventtime.Day
	switch {
	case unit.months > 0:
		return func(wall int64) int64 { return roundToMonths(wall, int(unit.months), up) }
	case unit.micros > eventtime.Day:
		return func(wall int64) int64 {
			return eventtime.Floor(wall+toSunday+bit(up)*6*eventtime.Day, unit.micros) - toSunday
		}
	}
	slack := bit(up) * (unit.micros - 1)
	return func(wall int64) int64 { return eventtime.Floor(wall+slack, unit.micros) }
}

func roundToMonths(wall int64, size int, up bool) int64 {
	year, month, day := time.UnixMicro(wall).UTC().Date()
	months := 12*year + int(month) - 1
	// Centuries and millennia count from the year 1, and decades from the year 0.
	if size > 120 {
		months -= (months - 12) % size
	} else {
		months -= months % size
	}
	// Flink leaves as they are only the first of a month, and for a quarter or a year only 1 January.
	if stays := day == 1 && (size == 1 || size <= 12 && month == time.January); up && !stays {
		months += size
	}
	return time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}
