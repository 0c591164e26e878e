package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/timetext"
)

// converter turns the text of a field into a column's value.
type converter struct {
	nulls []string
	// nullWords are those of them that JSON may hold outside quotes, such as Python's NaN.
	nullWords []string
	numbers
	timetext.Clock
	// year and now are the Format's.
	year int
	now  func() time.Time
	// usedTrails is set once a row was read in a way that the rows long before it could change.
	usedTrails bool
	// nullBytes is the memory that the nulls in a chunk's nested values take, and rowNullBytes those in a row's or a record's.
	nullBytes, rowNullBytes int
	strings                 jsonScanner
	compact                 bytes.Buffer

	// flink is the Format's, and nulled the first fault in the row whose value it has made null.
	flink  *flinkRules
	nulled error
	utc    timetext.Clock
	// timeText is a time of day with firstDay before it.
	timeText []byte
	firstDay timetext.LastDay

	// warnings holds those not yet passed on, by topic.
	warnings map[string]string
	warned   map[string]bool
}

func newConverter(f *Format) converter {
	nullWords := slices.DeleteFunc([]string{"NaN", "Infinity", "-Infinity"}, func(word string) bool { return !slices.Contains(f.nulls, word) })
	return converter{
		flink: f.flink, utc: timetext.Clock{Zone: time.UTC, Order: f.dateOrder}, nulls: f.nulls, nullWords: nullWords, numbers: numbers{decimal: f.decimal},
		Clock: timetext.Clock{Zone: f.zone, Order: f.dateOrder}, year: f.year, now: f.now, warned: map[string]bool{},
	}
}

// scanner reads JSON that is padded.
func (v *converter) scanner(text []byte) jsonScanner {
	return jsonScanner{text: text, bareNulls: v.nullWords, asFlink: v.flink != nil}
}

func (v *converter) warn(topic, format string, args ...any) {
	if v.warnings == nil {
		v.warnings = map[string]string{}
	}
	v.warnings[topic], v.warned[topic] = fmt.Sprintf(format, args...), true
}

func (v *converter) warnUnit(c *column, message string) {
	if !c.warnedUnit {
		c.warnedUnit = true
		v.warn("unit of "+c.Name, "column %q: %s", c.Name, message)
	}
}

func (v *converter) meansNull(text []byte) bool {
	for _, null := range v.nulls {
		if string(text) == null {
			return true
		}
	}
	return false
}

// setCell stores text in which an empty value means null. For a nested column, the text is JSON.
func (v *converter) setCell(c *column, row int, text []byte) (err error) {
	switch {
	case c.kind == kindNested:
		c.Truncate(row)
		err = v.appendHeld(&c.Column, c.whole, text)
	case len(text) == 0:
		c.setNull(row)
	default:
		err = v.setSingle(c, row, text, false)
	}
	if err != nil {
		return c.inColumn(err)
	}
	return nil
}

// setSingle stores a value or a null. A literal is a JSON number, whose point is never in doubt.
func (v *converter) setSingle(c *column, row int, text []byte, literal bool) (err error) {
	if c.kind != kindString {
		text = trimSpace(text)
	}
	if (v.meansNull(text) || len(text) == 0 && !c.kind.mayBeEmpty()) && !c.isKey {
		c.setNull(row)
		return nil
	}
	switch c.kind {
	case kindString:
		if c.setText(row, text); !utf8.Valid(text) {
			err = ErrNotText
		}
	case kindBytes:
		err = c.setBytes(row, text)
	case kindBool:
		c.Ints[row], err = parseBool(text)
	case kindTime, kindLayout:
		err = v.setTime(c, row, text)
	case kindDate:
		err = v.setDate(c, row, text)
	default:
		err = v.setNumber(c, row, text, literal)
	}
	if err == nil {
		return nil
	}
	if !utf8.Valid(text) {
		err = ErrNotText
	}
	return fmt.Errorf("%s %w", quote(text), err)
}

var formattedNumber = regexp.MustCompile(`^(-?\p{Sc} ?-?[\d.,]+|\(\p{Sc}?[\d.,]+\)|-?[\d.,]+\pZ?[-%\p{Sc}])$`)

// isShortened recognises a long number as a spreadsheet saves it, with fewer digits than it has: 1.54772E+12.
func isShortened(text []byte) bool {
	if !bytes.Contains(text, []byte("E+")) {
		return false
	}
	number, _ := splitNumber(text)
	return len(number.integer) == 1 && number.exponent >= 10 && len(number.fraction) < number.exponent
}

func (v *converter) setNumber(c *column, row int, text []byte, literal bool) (err error) {
	written := text
	if !literal {
		text, err = v.plain(text, c.kind == kindInt || c.kind.isDecimal() && c.field.Type.Scale() == 0)
	}
	switch {
	case err != nil:
	case c.kind == kindInt:
		c.Ints[row], err = parseInt(text)
	case c.kind == kindFloat:
		c.Floats[row], err = parseFloat(text)
	case c.kind.isDecimal():
		err = c.setDecimal(row, text)
	default:
		c.Ints[row], err = c.unit.parse(text)
		if errors.Is(err, timetext.ErrRange) {
			if message := c.unit.explain(string(text)); message != "" {
				v.warnUnit(c, message)
				return fmt.Errorf("is outside the years 1 to 9999: %s", message)
			}
		}
	}
	switch {
	case err == nil:
		if c.kind != kindFloat && !literal && isShortened(text) {
			return errShortened
		}
	case !errors.Is(err, errNotNumber):
	case formattedNumber.Match(written):
		return errNumberFormat
	case c.kind == kindUnix:
		return fmt.Errorf("is not a number of %s; for dates in text use the type timestamp, and if it stands for no value, list it under nulls", unitNames[c.unit])
	}
	return err
}

func (v *converter) setTime(c *column, row int, text []byte) (err error) {
	switch v.Change = (timetext.Change{}); {
	case c.kind == kindTime:
		c.Ints[row], err = v.ParseTime(text, &c.lastDay)
	case c.layout.lacksYear:
		c.Ints[row], err = v.parseYearless(c, row, func(year int) (int64, error) { return v.parseLayout(text, &c.layout, year) })
	default:
		if c.Ints[row], err = v.parseLayout(text, &c.layout, 0); err == nil && c.layout.lacksDate && !v.warned["date"] {
			v.warn("date", "column %q: the layout has no month or year, so its times fall in January 1900; add the date if the input has one", c.Name)
		}
	}
	if v.Change != (timetext.Change{}) && err == nil {
		v.settleClockChange(c, row, text)
	}
	return err
}

func (v *converter) settleClockChange(c *column, row int, text []byte) {
	how := "is read with the offset before the change"
	if shift := v.Change.RepeatedAfter; shift != 0 && c.placedByNearness {
		how, v.usedTrails = "is placed by the rows before it", true
		if isSecondShowing(c.Ints[row], shift, c.trail.timesBefore(&c.Column, row, make([]int64, 0, trailTimes))) {
			c.Ints[row] += shift
		}
	}
	if !v.warned["clock change"] {
		v.warn("clock change", "column %q: %s falls in a change of the clocks in %s, and %s; write times with their offset to be exact", c.Name, quote(text), v.Zone, how)
	}
}

var boolWords = [2][]string{{"false", "0", "f", "no", "n", "off", "0.0"}, {"true", "1", "t", "yes", "y", "on", "1.0"}}

func parseBool(text []byte) (int64, error) {
	for i := range boolWords[0] {
		for value, words := range boolWords {
			if len(text) == len(words[i]) && bytes.EqualFold(text, []byte(words[i])) {
				return int64(value), nil
			}
		}
	}
	return 0, errors.New("is not a bool; write true or false, yes or no, or 1 or 0, or list it under nulls")
}
