package expression

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operators/format"
)

var (
	errTimeRange    = errors.New("the time is outside the years 1 to 9999; check the number and its unit")
	errNotTime      = errors.New(`that is not an ISO 8601 time; give its layout, as in date(x, "%d/%m/%Y %H:%M")`)
	errLayout       = errors.New("the text does not fit the layout; correct the layout, or test the text first with matches")
	errNoYear       = errors.New(`the layout has a day but no year; read the text as "timestamp(LAYOUT)" in the source's schema, which works the year out, or add one, as in date("2026 " + x, "%Y %b %e")`)
	errAbbreviation = errors.New("a zone's abbreviation can mean several places; cut it off, and name the zone as a third argument")

	oneTime, twoTimes = params{batch.Timestamp}, params{batch.Timestamp, batch.Timestamp}
	timeAndDuration   = params{batch.Timestamp, durationType}
)

var calendarFields = map[string]func(time.Time) int{
	"Year": time.Time.Year, "Day": time.Time.Day, "YearDay": time.Time.YearDay,
	"Hour": time.Time.Hour, "Minute": time.Time.Minute, "Second": time.Time.Second, "Nanosecond": time.Time.Nanosecond,
	"Month":   func(t time.Time) int { return int(t.Month()) },
	"Weekday": func(t time.Time) int { return int(t.Weekday()) },
}

func defineTimestamps() {
	later := checked(withinYears(add), errTimeRange)
	operators.add("+", timeAndDuration, batch.Timestamp, later)
	operators.add("+", params{durationType, batch.Timestamp}, batch.Timestamp, later)
	operators.add("-", timeAndDuration, batch.Timestamp, checked(withinYears(subtract), errTimeRange))
	operators.add("-", twoTimes, durationType, checked(subtract, errDurationRange))
	methods.add("Add", timeAndDuration, batch.Timestamp, later)
	methods.add("Sub", twoTimes, durationType, checked(subtract, errDurationRange))
	for name, accepted := range map[string]outcomes{"Before": less, "Equal": equal, "After": greater} {
		methods.add(name, twoTimes, batch.Bool, compare(accepted))
	}
	methods.add("Truncate", timeAndDuration, batch.Timestamp, checked(withinYears(func(t, step int64) (int64, bool) {
		return eventtime.Floor(t, max(step, 1)), true
	}), errTimeRange))
	methods.add("UTC", oneTime, batch.Timestamp, identity)

	for name, micros := range map[string]int64{"Unix": 1e6, "UnixMilli": 1e3, "UnixMicro": 1} {
		methods.add(name, oneTime, batch.Int, perRow(func(c *call, row int) {
			c.out.AppendInt(eventtime.Floor(c.args[0].int(row), micros) / micros)
		}))
	}
	methods.add("UnixNano", oneTime, batch.Int, scaleInt(1000, multiply, errOverflow))
	for name, field := range calendarFields {
		addZoned(methods, name, oneTime, batch.Int, func(zone *time.Location) kernel {
			return perRow(func(c *call, row int) { c.out.AppendInt(int64(field(time.UnixMicro(c.args[0].int(row)).In(zone)))) })
		})
	}
	addZoned(methods, "Format", params{batch.Timestamp, batch.String}, batch.String, formatTime)
	functions.add("timezone", oneString, batch.String, identity)
	defineTimeMakers()
}

func defineTimeMakers() {
	for name, micros := range map[string]int64{"unix_s": 1e6, "unix_ms": 1e3, "unix_us": 1} {
		functions.add(name, oneInt, batch.Timestamp, scaleInt(micros, withinYears(multiply), errTimeRange))
	}
	functions.add("unix_ns", oneInt, batch.Timestamp, perRow(func(c *call, row int) {
		c.out.AppendInt(time.Unix(0, c.args[0].int(row)).UnixMicro())
	}))
	for name, micros := range map[string]float64{"unix_s": 1e6, "unix_ms": 1e3, "unix_us": 1, "unix_ns": 1e-3} {
		functions.add(name, oneFloat, batch.Timestamp, perRow(func(c *call, row int) {
			if t, fits := truncate(math.Round(c.args[0].float(row) * micros)); fits {
				appendTime(c, row, t)
			} else {
				c.fail(row, errTimeRange)
			}
		}))
	}
	functions.add("date", oneString, batch.Timestamp, perRow(parseTime))
	addZoned(functions, "date", twoStrings, batch.Timestamp, parseByLayout)
	checkLiterals(functions["date"])
	checkYears(functions["date"])
	functions["timestamp"] = functions["date"]
}

// checkYears refuses a layout that gives a day but no year, since any year would be a guess.
func checkYears(overloads []overload) {
	for i, o := range overloads {
		overloads[i].bind = func(args []node) (kernel, error) {
			if len(args) > 1 {
				if layout, known := args[1].literalText(); known && lacksYear(layout) {
					return nil, errNoYear
				}
			}
			return o.bind(args)
		}
	}
}

func lacksYear(layout string) bool {
	show := func(year int, month time.Month, day int) string {
		return string(appendByLayout(nil, time.Date(year, month, day, 0, 0, 0, 0, time.UTC), layout))
	}
	// All three fall on one day of the week.
	return show(2001, 1, 1) == show(2029, 1, 1) && show(2001, 1, 1) != show(2001, 2, 5)
}

// checkLiterals makes a call on constants that fails an error of the job file, not of every row.
func checkLiterals(overloads []overload) {
	for i, o := range overloads {
		overloads[i].bind = func(args []node) (kernel, error) {
			run, err := o.bind(args)
			if err != nil || !allConstant(args) {
				return run, err
			}
			if failures := apply("", o.result, run, args...).evalConstant().failures; len(failures) > 0 {
				return nil, failures[0].reason
			}
			return run, nil
		}
	}
}

// addZoned defines an overload in UTC, and another whose extra, last argument names a zone.
func addZoned(t table, name string, takes params, result batch.Type, in func(*time.Location) kernel) {
	t.add(name, takes, result, in(time.UTC))
	t.addBound(name, slices.Concat(takes, oneString), result, func(args []node) (kernel, error) {
		zoneName, _ := args[len(takes)].literalText()
		zone, err := zones.Load(zoneName)
		if err != nil || zoneName == "" {
			return nil, fmt.Errorf("the last argument is not a known time zone; write its IANA name in quotes, such as %q", "Europe/Berlin")
		}
		return strict(in(zone)), nil
	})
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

func isStrftime(layout string) bool { return strings.Contains(layout, "%") }

func formatTime(zone *time.Location) kernel {
	return buildText(func(dst []byte, c *call, row int) []byte {
		return appendByLayout(dst, time.UnixMicro(c.args[0].int(row)).In(zone), c.args[1].text(row))
	})
}

func appendByLayout(dst []byte, t time.Time, layout string) []byte {
	if isStrftime(layout) {
		return timefmt.AppendFormat(dst, t, layout)
	}
	return t.AppendFormat(dst, layout)
}

// parseTime reads the spellings that sources do.
func parseTime(c *call, row int) {
	if t, err := format.ParseTimestamp(strings.TrimSpace(c.args[0].text(row))); err == nil {
		appendTime(c, row, t)
	} else {
		c.fail(row, errNotTime)
	}
}

func parseByLayout(zone *time.Location) kernel {
	return perRow(func(c *call, row int) {
		text, layout := strings.TrimSpace(c.args[0].text(row)), c.args[1].text(row)
		var t time.Time
		var err error
		if isStrftime(layout) {
			t, err = timefmt.ParseInLocation(text, layout, zone)
		} else {
			t, err = time.ParseInLocation(layout, text, zone)
		}
		abbreviation, _ := t.Zone()
		switch {
		case err != nil || isStrftime(layout) && overrunsMonth(text, layout, t):
			c.fail(row, errLayout)
		case (strings.Contains(layout, "%Z") || strings.Contains(layout, "MST")) && abbreviation != "UTC" && abbreviation != "GMT":
			c.fail(row, errAbbreviation)
		default:
			appendTime(c, row, t.UnixMicro())
		}
	})
}

// overrunsMonth catches 30 February, which timefmt reads as a day in March: the
// text then fits the layout with that day spelled out.
func overrunsMonth(text, layout string, parsed time.Time) bool {
	overrun := parsed.Day() + parsed.AddDate(0, 0, -parsed.Day()).Day()
	if overrun > 31 {
		return false
	}
	day := strconv.Itoa(overrun)
	spelled := strings.NewReplacer("%%", "%%", "%d", day, "%e", day, "%F", "%Y-%m-"+day, "%D", "%m/"+day+"/%y", "%x", "%m/"+day+"/%y").Replace(layout)
	_, err := timefmt.Parse(text, spelled)
	return spelled != layout && err == nil
}
