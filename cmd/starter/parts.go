package starter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/timetext"
	"github.com/tidemark/tidemark/operators/format"
)

var (
	monthName   = whole(monthShape + `[a-z]*`)
	monthAndDay = whole(`[01]\d[-/][0-3]\d`)
)

func (f *field) isCalled(names ...string) bool { return slices.Contains(names, format.Fold(f.label)) }

// part finds a field of whole numbers below a bound, such as the month.
func (d *draft) part(below float64, names ...string) *field {
	return d.find(func(f *field) bool {
		return f.isCalled(names...) && f.fits(asPointInt) && !f.points && f.numbers.lowest >= 0 && f.numbers.highest < below
	})
}

// dayInParts returns the fields that give the month and the day, if there are such.
func (d *draft) dayInParts() []*field {
	if both := d.find(func(f *field) bool { return f.isCalled("date", "day") && monthAndDay.MatchString(f.example) }); both != nil {
		return []*field{both}
	}
	month, day := d.part(13, "month", "mo", "mon"), d.part(32, "day", "dd", "dy", "dayofmonth", "date")
	if month == nil {
		month = d.find(func(f *field) bool { return f.isCalled("month", "mon") && monthName.MatchString(f.example) })
	}
	if month == nil || day == nil {
		return nil
	}
	return []*field{month, day}
}

// candidateOfParts joins fields called year, month and day.
func (d *draft) candidateOfParts() (c candidate, found bool) {
	fields := d.dayInParts()
	if fields == nil {
		return c, false
	}
	text, day := namesOf(fields, ` + "-" + `), fields[len(fields)-1]
	if year := d.part(2100, "year", "yr", "yyyy"); year != nil && year.numbers.lowest >= 1000 {
		text, fields = year.name+` + "-" + `+text, append([]*field{year}, fields...)
	} else {
		c.assumedYear = latestYearOf(fields)
		text = fmt.Sprintf(`"%d-" + %s`, c.assumedYear, text)
	}
	c.timings = []timing{{expression: d.inZone("date(" + text + ")"), fields: fields, precision: dayOnly}}
	c.addClock(d, day, len(day.distinct) == 1, func(timing) string { return text + ` + " "` })
	// A month and a day alone may be anyone's birthday.
	return c, c.assumedYear == 0 || c.clock.sure
}

// latestYearOf returns the latest year that does not put the first row in the future.
func latestYearOf(fields []*field) int {
	now := time.Now()
	parts := []string{strconv.Itoa(now.Year())}
	for _, f := range fields {
		parts = append(parts, f.example)
	}
	if first, err := timetext.Parse(strings.Join(parts, "-")); err == nil && first > now.UnixMicro() {
		return now.Year() - 1
	}
	return now.Year()
}
