package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/javatime"
	"github.com/tidemark/tidemark/internal/timetext"
)

const usualTimeText = "yyyy-MM-dd HH:mm:ss"

var (
	usualTimePattern, _ = javatime.Compile(usualTimeText, javatime.SimpleDateFormat)

	threeTexts = takes(batch.String, batch.String, batch.String)
)

func sqlTimeTextFunctions() []*Entry {
	text := sqltype.String
	fromUnix, toUnix := byTimePattern(javatime.SimpleDateFormat, writeUnixTime), byTimePattern(javatime.SimpleDateFormat, readUnixTime)
	return []*Entry{
		sqlFunction("DATE_FORMAT", "DATE_FORMAT(timestamp, pattern); DATE_FORMAT(s, pattern)",
			"A timestamp as text of a [pattern](#time-patterns). A text is first read as `"+usualTimeText+"`, and gives null if it does not fit.",
			typeDateFormat, takes(batch.Timestamp, batch.String).binds(batch.String, preparing(compileWallPattern, func(c *call, row int, p *javatime.Pattern) {
				writeTime(c, p, time.UTC, c.args[0].int(row))
			})),
			takes(instant, batch.String, batch.String).binds(batch.String, byTimePattern(javatime.DateTimeFormatter, func(c *call, row int, p *javatime.Pattern, zone *time.Location) {
				writeTime(c, p, zone, c.args[0].int(row))
			})),
			twoStrings.binds(batch.String, byTimePattern(javatime.SimpleDateFormat, func(c *call, row int, p *javatime.Pattern, zone *time.Location) {
				if t, ok := readLeniently(c, row, usualTimePattern, zone); ok {
					writeTime(c, p, zone, t)
				}
			}))),
		sqlFunction("FROM_UNIXTIME", "FROM_UNIXTIME(seconds); FROM_UNIXTIME(seconds, pattern)",
			"The time that many seconds after 1970, as text in the script's zone. The pattern is `"+usualTimeText+"` unless one is given.",
			inScriptsZone(orNull(text, 1, sqltype.Of(sqltype.BigInt), text)),
			oneInt.binds(batch.String, fromUnix), takes(batch.Int, batch.String).binds(batch.String, fromUnix), takes(batch.Int, batch.String, batch.String).binds(batch.String, fromUnix)),
		sqlFunction("UNIX_TIMESTAMP", "UNIX_TIMESTAMP(); UNIX_TIMESTAMP(s); UNIX_TIMESTAMP(s, pattern)",
			"The seconds from 1970 to now, or to the time in a text, which is in the script's zone unless it gives another. Null if the text does not fit.",
			inScriptsZone(orNull(sqltype.Of(sqltype.BigInt), 1, text, text)),
			oneString.binds(batch.Int, toUnix), twoStrings.binds(batch.Int, toUnix), threeTexts.binds(batch.Int, toUnix)),
		sqlFunction("TO_DATE", "TO_DATE(s); TO_DATE(s, pattern)", "The date in a text such as `2026-01-31`, or in one of a pattern. Null if the text does not fit.",
			orNull(sqltype.Of(sqltype.Date), 1, text, text),
			oneString.gives(batch.Date, perRow(func(c *call, row int) {
				if t, _, ok := parseSQLDate(c.args[0].text(row)); ok && inYears(t) {
					c.out.AppendInt(dayOf(t))
				} else {
					c.setNull(row)
				}
			})),
			twoStrings.binds(batch.Date, byTimePattern(javatime.SimpleDateFormat, func(c *call, row int, p *javatime.Pattern, zone *time.Location) {
				if t, ok := readLeniently(c, row, p, zone); ok {
					appendDate(c, row, midnight(dayOf(t)))
				}
			}))),
		sqlFunction("TO_TIMESTAMP", "TO_TIMESTAMP(s); TO_TIMESTAMP(s, pattern)",
			"The `TIMESTAMP(3)` in a text such as `2026-01-31 23:59:00.5`, or in one of a pattern. Null if the text does not fit.",
			orNull(wallMillis, 1, text, text),
			oneString.gives(batch.Timestamp, readPlainTimestamp((*call).setNull)), twoStrings.binds(batch.Timestamp, byTimePattern(javatime.DateTimeFormatter, readTimestamp))),
		toTimestampLTZ(),
		sqlFunction("CONVERT_TZ", "CONVERT_TZ(s, from, to)",
			"A time written as `"+usualTimeText+"` in one zone, as it is written in another. Null if the text does not fit.",
			orNull(text, 3, text, text, text), threeTexts.binds(batch.String, bindConvertZone)),
	}
}

// orNull is sqlTakes for a function that can give null for any arguments.
func orNull(result sqltype.Type, required int, params ...sqltype.Type) SQLRule {
	return func(call SQLCall) (Typing, error) {
		typing, err := sqlTakes(result, required, params...)(call)
		typing.Result.NotNull = false
		return typing, err
	}
}

// inScriptsZone adds the pattern, if it is left out, and the zone.
func inScriptsZone(rule SQLRule) SQLRule {
	return func(call SQLCall) (Typing, error) {
		typing, err := rule(call)
		if err == nil {
			typing.Settings = []string{usualTimeText, call.Zone}[len(call.Args)-1:]
		}
		return typing, err
	}
}

func typeDateFormat(call SQLCall) (Typing, error) {
	t := sqltype.String
	if len(call.Args) > 0 && call.Args[0].Type.IsTimestamp() {
		t = call.Args[0].Type
	} else if len(call.Args) > 0 && call.Args[0].Type.Kind == sqltype.Date {
		t = wallMillis
	}
	typing, err := orNull(sqltype.String, 2, t, sqltype.String)(call)
	typing.Settings = call.zoneFor(t)
	return typing, err
}

// byTimePattern binds a value, and then perhaps a pattern and a zone.
func byTimePattern(dialect javatime.Dialect, step func(c *call, row int, p *javatime.Pattern, zone *time.Location)) binder {
	compile := func(text string) (*javatime.Pattern, error) { return javatime.Compile(text, dialect) }
	return func(args []Argument) (kernel, error) {
		zone, err := zoneAt(args, 2)
		if err != nil || len(args) == 1 {
			return strict(perRow(func(c *call, row int) { step(c, row, usualTimePattern, zone) })), err
		}
		return preparing(compile, func(c *call, row int, p *javatime.Pattern) { step(c, row, p, zone) })(args)
	}
}

func compileWallPattern(text string) (*javatime.Pattern, error) {
	p, err := javatime.Compile(text, javatime.DateTimeFormatter)
	if err == nil && p.NeedsZone() {
		err = fmt.Errorf("the pattern %.100q has a zone, and a TIMESTAMP has none; CAST it to TIMESTAMP_LTZ, or put the letter in single quotes if it is text", text)
	}
	return p, err
}

func writeTime(c *call, p *javatime.Pattern, zone *time.Location, t int64) {
	wall := c.wallTime(zone, t)
	c.out.Bytes = p.Append(c.out.Bytes, javatime.Moment{Wall: wall, Ahead: wall - t, Zone: zone})
	c.out.AppendText(nil)
	// Most patterns give texts of one length, so the first tells how much room they all need.
	if size := len(c.out.Bytes); len(c.out.Offsets) == 2 && size < 64 {
		c.out.Bytes = append(make([]byte, 0, size*c.rows), c.out.Bytes...)
	}
}

func writeUnixTime(c *call, row int, p *javatime.Pattern, zone *time.Location) {
	if t, fits := withinYears(multiply)(c.args[0].int(row), 1e6); fits {
		writeTime(c, p, zone, t)
	} else {
		c.fail(row, errTimeRange)
	}
}

func readUnixTime(c *call, row int, p *javatime.Pattern, zone *time.Location) {
	if t, ok := readLeniently(c, row, p, zone); ok {
		c.out.AppendInt(t / 1e6)
	}
}

var errZoneInText = errors.New("the text's zone is not an abbreviation that is known; cut it off and set table.local-time-zone, or REPLACE it with an offset such as +0530")

// readLeniently gives the instant in the first argument, as SimpleDateFormat does, or leaves the row null or failed.
func readLeniently(c *call, row int, p *javatime.Pattern, zone *time.Location) (t int64, ok bool) {
	reading, ok := p.Read(c.args[0].text(row))
	switch {
	case !ok:
		c.setNull(row)
		return 0, false
	case reading.HasOffset:
		return reading.Wall - reading.Ahead, true
	case reading.Abbreviation == "":
		_, last := c.instantsAt(zone, reading.Wall)
		return last, true
	}
	hours, isCommon := javatime.HoursAhead[reading.Abbreviation]
	if !isCommon || zone != time.UTC {
		if t, err := (&timetext.Clock{Zone: zone}).InstantIn(reading.Wall, reading.Abbreviation); err == nil {
			return t, true
		}
	}
	if !isCommon {
		c.fail(row, errZoneInText)
	}
	return reading.Wall - hours*3600e6, isCommon
}

// readPlainTimestamp reads what CAST does.
func readPlainTimestamp(otherwise func(c *call, row int)) kernel {
	return perRow(func(c *call, row int) {
		if t, _, ok := parseSQLTimestamp(c.args[0].text(row)); ok {
			appendTime(c, row, toMillisecond(t))
		} else {
			otherwise(c, row)
		}
	})
}

// readTimestamp follows Flink, which ignores any zone in the text, and takes JDBC's form whatever the pattern.
func readTimestamp(c *call, row int, p *javatime.Pattern, zone *time.Location) {
	text := c.args[0].text(row)
	reading, ok := p.Read(text)
	if !ok {
		reading.Wall, ok = javatime.ReadJDBC(text)
	}
	if !ok {
		c.setNull(row)
		return
	}
	first, _ := c.instantsAt(zone, reading.Wall)
	appendTime(c, row, toMillisecond(first))
}

func loadJavaZone(name string) (*time.Location, error) {
	zone, err := loadZone(cmp.Or(javatime.ShortZones[name], name))
	if err != nil {
		err = fmt.Errorf("%.100q is not a time zone; give an IANA name such as Europe/Berlin, or an offset such as GMT+08:00", name)
	}
	return zone, err
}

func bindConvertZone(args []Argument) (kernel, error) {
	for _, arg := range args[1:] {
		if name, known := arg.text(); known {
			if _, err := loadJavaZone(name); err != nil {
				return nil, err
			}
		}
	}
	return strict(func(c *call) {
		load := remembering(loadJavaZone)
		perRow(func(c *call, row int) {
			from, fromErr := load(c.args[1].text(row))
			if to, toErr := load(c.args[2].text(row)); c.check(row, cmp.Or(fromErr, toErr)) {
				if t, ok := readLeniently(c, row, usualTimePattern, from); ok {
					writeTime(c, usualTimePattern, to, t)
				}
			}
		})(c)
	}), nil
}
