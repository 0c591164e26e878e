package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"
)

// converter turns the text of a field into a column's value.
type converter struct {
	nulls []string
	numbers
	clock
	scratch []byte

	// warnings holds those not yet passed on, by topic.
	warnings map[string]string
	warned   map[string]bool
}

func newConverter(f *Format) converter {
	return converter{nulls: f.nulls, numbers: numbers{decimal: f.decimal}, clock: clock{zone: f.zone, order: f.dateOrder}, warned: map[string]bool{}}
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

// setCell stores text in which an empty value means null.
func (v *converter) setCell(c *column, row int, text []byte) error {
	if len(text) == 0 {
		c.setNull(row)
		return nil
	}
	return v.set(c, row, text, false)
}

// set stores text in a column. A literal is a JSON number, whose point is never in doubt.
func (v *converter) set(c *column, row int, text []byte, literal bool) error {
	if c.kind != kindString {
		text = trimSpace(text)
	}
	if v.meansNull(text) || len(text) == 0 && c.kind != kindString {
		c.setNull(row)
		return nil
	}
	var err error
	switch c.kind {
	case kindString:
		c.setText(row, v.repair(text))
	case kindBool:
		c.Ints[row], err = parseBool(text)
	case kindDate, kindLayout:
		err = v.setTime(c, row, text)
	default:
		err = v.setNumber(c, row, text, literal)
	}
	if err != nil {
		return fmt.Errorf("column %q: %s %w", c.Name, quote(text), err)
	}
	return nil
}

func (v *converter) repair(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	v.scratch = appendWindows1252(v.scratch[:0], text)
	if !v.warned["encoding"] {
		v.warn("encoding", "text that is not UTF-8 is read as Windows-1252, which gives %s; if that is wrong, save the input as UTF-8", quote(v.scratch))
	}
	return v.scratch
}

var (
	shortenedNumber = regexp.MustCompile(`^\d(\.\d{1,5})?E\+1\d$`)
	formattedNumber = regexp.MustCompile(`^(-?\p{Sc} ?-?[\d.,]+|\(\p{Sc}?[\d.,]+\)|-?[\d.,]+\pZ?[-%\p{Sc}])$`)
)

func (v *converter) setNumber(c *column, row int, text []byte, literal bool) (err error) {
	written := text
	if !literal {
		guessed := v.guessedPoint
		if text, err = v.plain(text, c.kind == kindInt); v.guessedPoint && !guessed && v.commaLikely {
			v.warn("decimal", "column %q: the point in %s is read as a decimal mark; set decimal: point to confirm that, or decimal: comma if it separates thousands", c.Name, text)
		}
	}
	switch {
	case err != nil:
	case c.kind == kindInt:
		c.Ints[row], err = parseInt(text)
	case c.kind == kindFloat:
		c.Floats[row], err = parseFloat(text)
	default:
		c.Ints[row], err = c.unit.parse(text)
		if errors.Is(err, errTimeRange) {
			if message := c.unit.explain(string(text)); message != "" {
				v.warnUnit(c, message)
				return fmt.Errorf("is outside the years 1 to 9999: %s", message)
			}
		}
	}
	switch {
	case err == nil:
		if c.kind != kindFloat && bytes.IndexByte(text, 'E') >= 0 && !v.warned["rounding"] && shortenedNumber.Match(text) {
			v.warn("rounding", "column %q: %s is how a spreadsheet shortens a long number, so its last digits may be lost; format the column as text before saving", c.Name, written)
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
	v.unclear = false
	if c.kind == kindDate {
		c.Ints[row], err = v.parseDate(text, &c.lastDay)
	} else {
		c.Ints[row], err = v.parseLayout(text, c.layout)
		if err == nil && yearOf(c.Ints[row]) <= 1900 && !hasYear(c.layout) && !v.warned["year"] {
			v.warn("year", "column %q: the layout has no year, so its times fall in 1900; add %%Y if the input has one", c.Name)
		}
	}
	if v.unclear && !v.warned["clock change"] {
		v.warn("clock change", "column %q: %s falls in a change of the clocks in %s, and is read with the offset before the change; write times with their offset to be exact",
			c.Name, quote(text), v.zone)
	}
	return err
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
