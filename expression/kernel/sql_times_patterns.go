package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/javatime"
	"github.com/tidemark/tidemark/internal/timetext"
)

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

// writeTimestamp copies the text of the row before where it can, since most rows are of the same day or minute as that.
func writeTimestamp(c *call, row int, p *javatime.Pattern, zone *time.Location) {
	times, grain := c.args[0], p.Grain()
	if grain > 1 && row > 0 && c.args[1].mask == constantMask && !c.isNull(row-1) && (zone == time.UTC || !p.NeedsZone()) {
		if uint64(c.wallTime(zone, times.int(row))-eventtime.Floor(c.wallTime(zone, times.int(row-1)), grain)) < uint64(grain) {
			c.out.AppendText(c.out.Text(row - 1))
			return
		}
	}
	writeTime(c, p, zone, times.int(row))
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
