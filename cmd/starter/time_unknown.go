package starter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/advice"
)

// timeInUnknownUnit falls back on a field that is called a time, but whose numbers are too small for one since 1970.
func (d *draft) timeInUnknownUnit() *timeField {
	for _, f := range d.fields {
		words, unit := wordsOf(f.label), f.statedUnit()
		if unit != "" {
			words = words[:len(words)-1]
		}
		if !f.fits(asPointFloat) || dayCount.MatchString(f.example) || f.shortened ||
			!slices.Contains([]string{"t", "ts", "time", "timestamp", "eventtime"}, strings.Join(words, "")) {
			continue
		}
		mayBeClock := unit == "" && f.longest == 6 && slices.ContainsFunc(f.fittingSpellings(), func(s spelling) bool { return s.digits == 6 })
		if unit = cmp.Or(unit, "unix_s"); mayBeClock || len(f.likelyLayouts(false)) > 0 && f.shortest >= 6 {
			d.askTime("The numbers in %s, such as %q, may be a day or a time of day in digits, and as %s they are in 1970. If they are, %s, or with the layout %%H%%M%%S.",
				f.name, f.example, unit, d.say(advice.ReadByLayout, f.name, "%y%m%d"))
		} else {
			d.note("The numbers in %s, such as %q, do not show their unit, and are read as %s since 1970. Change its type if that is wrong.", f.name, f.example, unit)
		}
		return &timeField{field: f, precision: epoch, as: "timestamp(" + unit + ")", certain: true}
	}
	return nil
}

// askOfUnreadableTime keeps a time that cannot be read from being replaced by the wall clock.
func (d *draft) askOfUnreadableTime() bool {
	for _, f := range d.fields {
		switch {
		case f.typeName != "":
			continue
		case abbreviatedZone.MatchString(f.example):
			d.ask("%s has times such as %q, whose zone is an abbreviation. Start again with the place that it stands for, as in --timezone America/New_York.", f.name, f.example)
		case !f.isNamedTime() || f.values == 0:
			continue
		case f.fits(asPointFloat) && dayCount.MatchString(f.example):
			d.ask("The numbers in %s, such as %q, may be a spreadsheet's count of days. If so, format the column as a date, save the file and start again.", f.name, f.example)
		case f.shortened:
			d.ask("A spreadsheet has shortened the times in %s, as in %q. Format the column as text, save the file and start again.", f.name, f.example)
		case severalNumbers.MatchString(f.example) && !f.fits(asPointFloat) && !f.fits(asCommaFloat):
			d.ask(`%s has values such as %q, which are not all times in one known form. If they are times, %s%s.`,
				f.name, f.example, d.say(advice.ReadByLayout, f.name, "%d/%m/%Y %H:%M"), d.say(advice.AndNameTime))
		default:
			continue
		}
		return true
	}
	return false
}
