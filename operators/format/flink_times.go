package format

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/timetext"
)

var (
	// ErrNanoseconds is the fault of a time that its type asks to keep more exactly than a column can.
	ErrNanoseconds = errors.New("has digits below a microsecond, which cannot be kept; declare the precision as 6 to drop them, or read the column as a STRING")
	errZoned       = errors.New("names another time zone than table.local-time-zone, and a TIMESTAMP has none; make the column a TIMESTAMP_LTZ")

	looseDate = regexp.MustCompile(`^\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])$`)
	timeOfDay = regexp.MustCompile(`^\d\d:\d\d(:[0-5]\d(\.\d{0,9})?)?$`)
	// elsewhere shows whether a time names its zone, since only then is it the same there as in UTC.
	elsewhere = time.FixedZone("elsewhere", 3600)
)

func (r *flinkRules) beforeTime() byte {
	if r.ISOTimestamps {
		return 'T'
	}
	return ' '
}

// isTimestamp reports whether text has the form that Flink reads. It leaves most digits to the parser.
func (r *flinkRules) isTimestamp(text []byte, isInstant bool) bool {
	const minutes, seconds = len("2026-01-31 09:30"), len("2026-01-31 09:30:00")
	if isInstant {
		if text[len(text)-1] != 'Z' {
			return false
		}
		text = text[:len(text)-1]
	}
	switch {
	case len(text) < minutes || text[4] != '-' || text[7] != '-' || text[10] != r.beforeTime() || text[13] != ':':
		return false
	case len(text) == minutes:
		return r.ISOTimestamps
	case len(text) < seconds || text[minutes] != ':' || text[minutes+1] > '5':
		return false
	}
	fraction := text[seconds:]
	return len(fraction) == 0 || fraction[0] == '.' && len(fraction) <= 10 && countDigits(fraction[1:]) == len(fraction)-1
}

func (v *converter) parseSQLTimestamp(c *column, text []byte) (micros int64, err error) {
	isInstant := c.sql.Kind == sqltype.TimestampLTZ
	switch {
	case v.flink.isTimestamp(text, isInstant):
		if micros, err = v.utc.ParseTime(text, &c.lastDay); err != nil && !v.flink.ISOTimestamps {
			micros, err = v.parseAtMonthEnd(c, text)
		}
	case v.flink.ignoresErrors:
		err = errUnreadable
	case isInstant:
		micros, err = v.ParseTime(text, &c.lastDay)
	default:
		if micros, err = v.parseWallTime(c, text); errors.Is(err, errZoned) {
			return 0, err
		}
	}
	if err != nil {
		return 0, errUnreadable
	}
	if c.sql.Precision > 6 {
		fraction := text[bytes.LastIndexAny(text, ".,")+1:]
		if len(fraction) < len(text) && len(bytes.TrimRight(fraction[:countDigits(fraction)], "0")) > 6 {
			return 0, ErrNanoseconds
		}
	}
	return micros, nil
}

// parseAtMonthEnd reads 30 February as the last day of that month.
func (v *converter) parseAtMonthEnd(c *column, written []byte) (int64, error) {
	text, days := bytes.Clone(written), []string{"31", "30", "29", "28"}
	if at := slices.Index(days, string(text[8:10])); at >= 0 {
		for _, day := range days[at+1:] {
			copy(text[8:], day)
			if micros, err := v.utc.ParseTime(text, &c.lastDay); err == nil {
				v.warnOnce("day "+c.Name, "column %q: there is no such day as %s, and as in Flink it is read as the last of its month", c.Name, quote(written))
				return micros, nil
			}
		}
	}
	return 0, errUnreadable
}

// parseWallTime reads any spelling. A zone in it must agree with the source's, or the time would have two meanings.
func (v *converter) parseWallTime(c *column, text []byte) (int64, error) {
	instant, err := v.utc.ParseTime(text, &c.lastDay)
	if err != nil || isDigit(text[len(text)-1]) && !bytes.ContainsAny(text[min(len(text), len(time.DateOnly)):], "+-") {
		return instant, err
	}
	if shifted, _ := (&timetext.Clock{Zone: elsewhere, Order: v.Order}).ParseTime(text, &c.lastDay); shifted != instant {
		return instant, nil
	}
	wall, isCount, err := v.utc.ParseWall(text, &c.lastDay)
	if local := instant + v.OffsetAt(instant); err == nil && (isCount || local == wall) {
		return timetext.InRange(local)
	}
	return 0, errZoned
}

func (v *converter) parseSQLDate(c *column, text []byte) (int64, error) {
	if isISO := len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-'; isISO || !v.flink.ignoresErrors {
		if wall, _, err := v.utc.ParseWall(text, &c.lastDay); err == nil && wall%eventtime.Day == 0 {
			return wall / eventtime.Day, nil
		}
	}
	if v.flink.format != "csv" || !looseDate.Match(text) {
		return 0, errUnreadable
	}
	var parts [3]int
	for i, digits := range bytes.Split(text, []byte("-")) {
		number, _ := parseInt(digits) // The pattern has checked them.
		parts[i] = int(number)
	}
	day := time.Date(parts[0], time.Month(parts[1]), parts[2], 0, 0, 0, 0, time.UTC)
	if _, err := timetext.InRange(day.UnixMicro()); err != nil {
		return 0, errOverflow
	}
	if day.Day() != parts[2] {
		v.warnOnce("day "+c.Name, "column %q: there is no such day as %s, and as in Flink it is read as %s", c.Name, quote(text), day.Format(time.DateOnly))
	}
	return day.UnixMicro() / eventtime.Day, nil
}

// parseSQLTime keeps whole seconds, as a TIME column does in Flink whatever its precision.
func (v *converter) parseSQLTime(text []byte) (int64, error) {
	if v.flink.ignoresErrors && (!timeOfDay.Match(text) || v.flink.format == "json" && len(text) < len(time.TimeOnly)) ||
		bytes.IndexByte(text, ':') < 0 || bytes.ContainsAny(text, "+-TZtz") {
		return 0, errUnreadable
	}
	v.timeText = append(append(v.timeText[:0], "1970-01-01 "...), text...)
	micros, err := v.utc.ParseTime(v.timeText, &v.firstDay)
	if err != nil || micros < 0 || micros >= eventtime.Day {
		return 0, errUnreadable
	}
	return micros / 1e6 * 1e6, nil
}
