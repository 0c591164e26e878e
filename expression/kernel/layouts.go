package kernel

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

var (
	errLayout       = errors.New("the text does not fit the layout; correct the layout, or test the text first with matches")
	errNoYear       = errors.New(`the layout has a day but no year; read the text as "timestamp(LAYOUT)" in the source's schema, which works the year out, or add one, as in date("2026 " + x, "%Y %b %e")`)
	errAbbreviation = errors.New("a zone's abbreviation can mean several places; cut it off, and name the zone as a third argument")
)

// withYear refuses a layout, the second argument, that gives a day but no year, since any year would be a guess.
func withYear(all ...signature) signatures {
	for i, s := range all {
		all[i].bind = func(args []Argument) (kernel, error) {
			if layout, known := args[1].text(); known && lacksYear(layout) {
				return nil, errNoYear
			}
			return s.bind(args)
		}
	}
	return all
}

func lacksYear(layout string) bool {
	show := func(year int, month time.Month, day int) string {
		return string(appendByLayout(nil, time.Date(year, month, day, 0, 0, 0, 0, time.UTC), layout))
	}
	// All three fall on one day of the week.
	return show(2001, 1, 1) == show(2029, 1, 1) && show(2001, 1, 1) != show(2001, 2, 5)
}

func isStrftime(layout string) bool { return strings.Contains(layout, "%") }

func appendByLayout(dst []byte, t time.Time, layout string) []byte {
	if isStrftime(layout) {
		return timefmt.AppendFormat(dst, t, layout)
	}
	return t.AppendFormat(dst, layout)
}

// parseByLayout reads the first argument as the second lays it out, or fails the row.
func parseByLayout(c *call, row int, zone *time.Location) (t time.Time, ok bool) {
	text, layout := strings.TrimSpace(c.args[0].text(row)), c.args[1].text(row)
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
	}
	return t, !c.isNull(row)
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
