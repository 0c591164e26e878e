package kernel

import (
	"errors"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/javatime"
)

var (
	errEpochPrecision = errors.New("the precision must be 0 for seconds or 3 for milliseconds; divide a count of finer units first")
	errNotPlainTime   = errors.New("the text is not a time such as 2026-01-31 23:59:00; give its pattern as a second argument")
)

func toTimestampLTZ() *Entry {
	entry := sqlFunction("TO_TIMESTAMP_LTZ", "TO_TIMESTAMP_LTZ(n); TO_TIMESTAMP_LTZ(n, precision); TO_TIMESTAMP_LTZ(s); TO_TIMESTAMP_LTZ(s, pattern); TO_TIMESTAMP_LTZ(s, pattern, zone)",
		"The instant `n` milliseconds after 1970, or `n` seconds for a precision of 0. A text is read as by `TO_TIMESTAMP`, in UTC unless a zone is given. "+
			"One that does not fit is an error if there is no pattern. An unknown zone gives null.",
		typeToTimestampLTZ)
	for _, number := range []pattern{batch.Int, anyDecimal, batch.Float} {
		entry.or(takes(number).binds(batch.Timestamp, bindEpoch), takes(number, batch.Int).binds(batch.Timestamp, bindEpoch))
	}
	return entry.or(
		oneString.gives(batch.Timestamp, readPlainTimestamp(func(c *call, row int) { c.fail(row, errNotPlainTime) })),
		twoStrings.binds(batch.Timestamp, byTimePattern(javatime.DateTimeFormatter, readTimestamp)),
		threeTexts.binds(batch.Timestamp, bindTimestampInZone))
}

func typeToTimestampLTZ(call SQLCall) (Typing, error) {
	types := call.Types()
	switch {
	case len(types) > 0 && types[0].IsNumber():
		return orNull(instantMillis, 1, types[0], sqltype.Of(sqltype.BigInt))(call)
	case len(types) == 2 && types[1].IsInteger():
		return orNull(instantMillis, 2, sqltype.Of(sqltype.BigInt), types[1])(call)
	}
	return orNull(instantMillis, 1, sqltype.String, sqltype.String, sqltype.String)(call)
}

func bindTimestampInZone(args []Argument) (kernel, error) {
	if name, known := args[2].text(); known {
		if _, err := loadZone(name); err == nil {
			return byTimePattern(javatime.DateTimeFormatter, readTimestamp)(args)
		}
	}
	return byTimePattern(javatime.DateTimeFormatter, func(c *call, row int, p *javatime.Pattern, _ *time.Location) {
		if zone, err := loadZone(c.args[2].text(row)); err == nil {
			readTimestamp(c, row, p, zone)
		} else {
			c.setNull(row)
		}
	})(args[:2])
}

// epochUnits has the microseconds in a unit, by its precision.
var epochUnits = map[int64]int64{0: 1e6, 3: 1e3}

func bindEpoch(args []Argument) (kernel, error) {
	precision, known := int64(3), true
	if len(args) > 1 {
		precision, known = args[1].int()
	}
	unit := epochUnits[precision]
	switch {
	case !known:
		return strict(perRow(func(c *call, row int) { appendEpoch(c, row, epochUnits[c.args[1].int(row)]) })), nil
	case unit == 0:
		return nil, errEpochPrecision
	case args[0].Type != batch.Int:
		return strict(perRow(func(c *call, row int) { appendEpoch(c, row, unit) })), nil
	}
	return strict(func(c *call) {
		out, counts, least, most := c.makeInts(), c.args[0], eventtime.Earliest/unit, eventtime.Latest/unit
		for row := range out {
			n := counts.int(row)
			if out[row] = n * unit; n < least || n > most {
				c.fail(row, errTimeRange)
			}
		}
	}), nil
}

// appendEpoch follows Flink, which keeps a float's milliseconds but only a decimal's whole units.
func appendEpoch(c *call, row int, unit int64) {
	var n int64
	var fits bool
	switch count := c.args[0]; {
	case unit == 0:
		c.fail(row, errEpochPrecision)
		return
	case count.Type == batch.Float:
		n, fits = truncate(count.float(row) * float64(unit/1e3))
		unit = 1e3
	default:
		whole, _ := count.decimal(row).Truncate(0)
		n, fits = whole.Int64()
	}
	t, isTime := withinYears(multiply)(n, unit)
	c.check(row, appendInt(&c.out, t, fits && isTime, errTimeRange))
}
