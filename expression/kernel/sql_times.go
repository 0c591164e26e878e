package kernel

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/timetext"
	"github.com/tidemark/tidemark/internal/zones"
)

// Here a wall time is what a zone's clocks show, counted as if in UTC. A function whose
// result depends on the script's zone gets it as a last argument, and works in UTC without one.

var wallMillis, instantMillis = sqltype.Sized(sqltype.Timestamp, 3), sqltype.Sized(sqltype.TimestampLTZ, 3)

func sqlTimeFunctions() []*Entry {
	return slices.Concat(sqlTimePartFunctions(), sqlTimeArithmeticFunctions(), sqlTimeTextFunctions(), sqlClockFunctions())
}

func sqlClockFunctions() []*Entry {
	clock := func(name, usage, doc string, result sqltype.Type, of func(wall int64) int64) *Entry {
		rule := func(call SQLCall) (Typing, error) {
			// As in Flink, a precision changes nothing.
			if len(call.Args) > 1 || len(call.Args) == 1 && (!call.Args[0].Type.IsInteger() || call.Args[0].Constant == nil) {
				return Typing{}, call.mismatch()
			}
			typing := Typing{Result: result.WithNotNull(true)}
			if result.Kind != sqltype.TimestampLTZ {
				typing.Settings = []string{call.Zone}
			}
			return typing, nil
		}
		bind := inZoneAt(0, func(zone *time.Location) kernel { return readClock(zone, of) })
		return sqlFunction(name, usage, doc, rule, takes().binds(result.Column(), bind), oneString.binds(result.Column(), bind)).volatile()
	}
	whole := func(wall int64) int64 { return wall }
	return []*Entry{
		clock("CURRENT_TIMESTAMP", "CURRENT_TIMESTAMP", "The instant at which the row is computed. A replay gives another.", instantMillis, whole),
		clock("NOW", "NOW()", "The same as `CURRENT_TIMESTAMP`.", instantMillis, whole),
		clock("CURRENT_ROW_TIMESTAMP", "CURRENT_ROW_TIMESTAMP()", "The same as `CURRENT_TIMESTAMP`.", instantMillis, whole),
		clock("PROCTIME", "PROCTIME()", "The same instant, as a processing time that windows and joins can go by.", instantMillis, whole),
		clock("LOCALTIMESTAMP", "LOCALTIMESTAMP", "The present `TIMESTAMP` in the script's zone.", wallMillis, whole),
		clock("CURRENT_DATE", "CURRENT_DATE", "The present `DATE` in the script's zone.", sqltype.Of(sqltype.Date), dayOf),
		clock("CURRENT_TIME", "CURRENT_TIME", "The present `TIME` in the script's zone.", sqltype.Of(sqltype.Time), sinceMidnight),
		clock("LOCALTIME", "LOCALTIME", "The same as `CURRENT_TIME`.", sqltype.Of(sqltype.Time), sinceMidnight),
	}
}

func readClock(zone *time.Location, of func(wall int64) int64) kernel {
	return func(c *call) {
		if c.frame.now == 0 {
			c.frame.now = toMillisecond(time.Now().UnixMicro())
		}
		out, value := c.makeInts(), of(c.wallTime(zone, c.frame.now))
		for row := range out {
			out[row] = value
		}
	}
}

func sinceMidnight(wall int64) int64 { return wall - eventtime.Floor(wall, eventtime.Day) }
func toMillisecond(t int64) int64    { return eventtime.Floor(t, 1e3) }

// zoneFor gives the setting that a function needs to see a value as a wall time.
func (c SQLCall) zoneFor(t sqltype.Type) []string {
	if t.Kind == sqltype.TimestampLTZ {
		return []string{c.Zone}
	}
	return nil
}

// zoneAt reads the zone that is the argument at a position, if there are so many.
func zoneAt(args []Argument, position int) (*time.Location, error) {
	if position >= len(args) {
		return time.UTC, nil
	}
	name, known := args[position].text()
	if !known {
		return nil, errors.New(`the zone must be in quotes, such as "Europe/Berlin"`)
	}
	return loadZone(name)
}

func inZoneAt(position int, run func(zone *time.Location) kernel) binder {
	return func(args []Argument) (kernel, error) {
		zone, err := zoneAt(args, position)
		return strict(run(zone)), err
	}
}

// wallTime gives what a zone's clocks show at an instant.
func (c *call) wallTime(zone *time.Location, t int64) int64 {
	if zone == time.UTC {
		return t
	}
	for _, clock := range c.clocks {
		if clock.Zone() == zone {
			return clock.Reading(t)
		}
	}
	c.clocks = append(c.clocks, zones.NewClock(zone))
	return c.wallTime(zone, t)
}

// instantsAt gives the first and the last instant at which a zone's clocks show a wall time.
// One that they skip is read with the offset before the change.
func (c *call) instantsAt(zone *time.Location, wall int64) (first, last int64) {
	before, after := wall-eventtime.Day, wall+eventtime.Day
	if ahead := c.wallTime(zone, before) - before; ahead == c.wallTime(zone, after)-after {
		return wall - ahead, wall - ahead
	}
	clock := timetext.Clock{Zone: zone}
	first = clock.Instant(wall)
	return first, first + clock.Change.RepeatedAfter
}

// timeUnit has a length in microseconds, or else in months.
type timeUnit struct{ micros, months int64 }

var timeUnits = map[string]timeUnit{
	"MICROSECOND": {micros: 1}, "MILLISECOND": {micros: 1e3}, "SECOND": {micros: 1e6}, "MINUTE": {micros: 60e6}, "HOUR": {micros: 3600e6},
	"DAY": {micros: eventtime.Day}, "WEEK": {micros: 7 * eventtime.Day},
	"MONTH": {months: 1}, "QUARTER": {months: 3}, "YEAR": {months: 12}, "DECADE": {months: 120}, "CENTURY": {months: 1200}, "MILLENNIUM": {months: 12000},
}

// UnitMicros returns the length of a unit such as HOUR, or 0 if it has none that is fixed.
func UnitMicros(name string) int64 { return timeUnits[name].micros }

func (u timeUnit) isUnderADay() bool { return u.months == 0 && u.micros < eventtime.Day }

var errUnitUnknown = errors.New(`the unit must be in quotes, such as "HOUR"`)

func unitOf(arg Argument) (timeUnit, error) {
	name, known := arg.text()
	unit, found := timeUnits[name]
	switch {
	case !known:
		return unit, errUnitUnknown
	case !found:
		return unit, fmt.Errorf("the unit %.40s is not supported here; use one from MICROSECOND to MILLENNIUM, such as SECOND, DAY or MONTH", name)
	}
	return unit, nil
}

// unitName reads a unit that the parser has put among the arguments.
func (o Operand) unitName() string {
	name, _ := Argument{Type: o.Type.Column(), Constant: o.Constant}.text()
	return name
}

// orTimestamp gives NULL a type.
func orTimestamp(t sqltype.Type) sqltype.Type {
	if t.Kind == sqltype.Null {
		return wallMillis
	}
	return t
}

// microsIn gives the length of what a column of times counts.
func microsIn(typ batch.Type) int64 {
	if typ == batch.Date {
		return eventtime.Day
	}
	return 1
}
