package kernel

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/javatime"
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
				writeTimestamp(c, row, p, time.UTC)
			})),
			takes(instant, batch.String, batch.String).binds(batch.String, byTimePattern(javatime.DateTimeFormatter, writeTimestamp)),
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
