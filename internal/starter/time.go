package starter

import (
	"regexp"
	"slices"
	"strings"
)

// A number that gives a time from 1990 to 2100 in some unit may be meant in it.
const earliestLikely, latestLikely = 6.3e8, 4.1e9

var units = [...]struct {
	name      string
	perSecond float64
}{{"unix_s", 1}, {"unix_ms", 1e3}, {"unix_us", 1e6}, {"unix_ns", 1e9}}

var (
	dateReadings    = []reading{asDate, asDMY, asMDY, asYMD}
	dayCount        = regexp.MustCompile(`^[34]\d{4}(\.|$)`)
	abbreviatedZone = regexp.MustCompile(`\d{4}.*\d:\d\d.* [A-Z]{3,4}$`)
	timeWords       = strings.Fields("time ts timestamp datetime date day epoch at when t created dt")
	// The time that counts is when a thing happened, not when it was heard of or changed.
	happeningWords = strings.Fields("event created occurred happened detected detection observed measured start started pickup")
	aftermathWords = strings.Fields("updated update modified received receive arrival arrived ingested ingestion processed loaded end ended last expires expiry due birth dob")
)

// timeType returns the type under which a field holds times, or "". With lenient, a few values may be bad.
func (f *field) timeType(lenient bool) string {
	fits := f.fits
	if lenient {
		fits = f.nearlyFits
	}
	named := f.hasWord(timeWords)
	switch {
	case f.layout != "":
		return "timestamp(" + f.layout + ")"
	case f.stated == "timestamp" || slices.ContainsFunc(dateReadings, fits) && (named || f.hasTimeOfDay || !f.hasWord(codeWords)):
		return "timestamp"
	case named && fits(asCompactTime):
		return readers[asCompactTime].typeName
	case named && fits(asCompactDate):
		return readers[asCompactDate].typeName
	case !fits(asPointFloat) && !fits(asCommaFloat) || !named && (!lenient || f.hasWord(codeWords)):
		return ""
	}
	for i, unit := range units {
		if f.isFew(f.values - f.inUnit[i]) {
			return "timestamp(" + unit.name + ")"
		}
	}
	return ""
}

func (f *field) timeScore() int {
	score := f.values
	for _, bonus := range []struct {
		earned bool
		worth  int
	}{
		{!f.hasWord(aftermathWords), 8}, {f.hasTimeOfDay || f.fits(asPointFloat) && !f.fits(asCompactDate), 4}, {f.hasWord(happeningWords), 2}, {f.hasWord(timeWords), 1},
	} {
		if bonus.earned {
			score += bonus.worth * f.values
		}
	}
	return score
}

// chooseTime types the fields that hold times, and picks the likeliest event time.
func (d *draft) chooseTime() {
	var times []*field
	for _, f := range d.fields {
		if f.typeName = f.timeType(false); f.typeName != "" {
			times = append(times, f)
		} else if abbreviatedZone.MatchString(f.example) {
			d.note("%s has times such as %q, whose zone is an abbreviation. To use it, make it a timestamp and set timezone to the place, such as America/New_York.", f.name, f.example)
		}
	}
	for _, f := range d.fields {
		// A few bad values, or a name that says nothing, must not hand the choice to a worse field.
		if lenient := f.timeType(true); f.typeName == "" && lenient != "" && (len(times) == 0 || f.hasWord(timeWords)) && f.outscores(times) {
			f.typeName, times = lenient, append(times, f)
			if !f.hasWord(timeWords) && lenient != "timestamp" {
				d.note("%s is taken for the time only because its numbers are the size of %s.", f.name, lenient)
			}
		}
	}
	for _, f := range times {
		if d.time == nil || f.timeScore() > d.time.timeScore() {
			d.time = f
		}
	}
	d.otherTimes = slices.DeleteFunc(times, func(f *field) bool { return f == d.time })
	switch {
	case d.time == nil:
		d.chooseCounter()
	case !d.time.hasTimeOfDay && !strings.Contains(d.time.typeName, "unix") && !d.time.fits(asCompactTime):
		if at := slices.IndexFunc(d.fields, func(f *field) bool { return f.values > 0 && !f.notTimeOfDay && !f.hasWord(spanWords) }); at >= 0 {
			d.clock = d.fields[at]
		}
	}
}

func (f *field) outscores(others []*field) bool {
	return !slices.ContainsFunc(others, func(other *field) bool { return other.timeScore() >= f.timeScore() })
}

// chooseCounter falls back on a field that is called a time, but whose numbers do not show their unit.
func (d *draft) chooseCounter() {
	for _, f := range d.fields {
		if f.hasWord(timeWords) && f.fits(asPointFloat) && dayCount.MatchString(f.example) {
			d.note("The numbers in %s, such as %q, may be a spreadsheet's count of days. If so, format the column as a date, save the file and start again.", f.name, f.example)
			continue
		}
		words := wordsOf(f.label)
		unit := "unix_s"
		if last := "unix_" + words[len(words)-1]; last == "unix_s" || last == "unix_ms" || last == "unix_us" || last == "unix_ns" {
			unit, words = last, words[:len(words)-1]
		}
		if f.fits(asPointFloat) && slices.Contains([]string{"t", "ts", "time", "timestamp", "eventtime"}, strings.Join(words, "")) {
			d.time, f.typeName = f, "timestamp("+unit+")"
			d.note("The numbers in %s, such as %q, do not show their unit, and are read as %s. Change its type if that is wrong.", f.name, f.example, unit)
			return
		}
	}
}

// chooseDateOrder settles the order of day and month from the dates that show it, or has the user settle it.
func (d *draft) chooseDateOrder() {
	if d.time == nil {
		return
	}
	orders, plain := dateReadings[1:], true
	var dates []*field
	for _, f := range append([]*field{d.time}, d.otherTimes...) {
		if f.typeName != "timestamp" || f.stated == "timestamp" {
			continue
		}
		fewest := min(f.misfits[asDMY], f.misfits[asMDY], f.misfits[asYMD])
		agreed := slices.DeleteFunc(slices.Clone(orders), func(r reading) bool { return f.misfits[r] > fewest })
		if len(agreed) == 0 {
			d.keepAsText(f, "dates in another order than the other columns'")
			continue
		}
		orders, dates = agreed, append(dates, f)
		plain = plain && (f != d.time || f.misfits[asDate] <= fewest)
	}
	switch {
	case len(orders) == 1:
		d.dateOrder = readers[orders[0]].dateOrder
	case !plain:
		for _, r := range orders {
			d.orders = append(d.orders, readers[r].dateOrder)
		}
		d.ask("%s has dates such as %q, and none shows which number is the day. Remove the # before the date_order line that is right.", d.time.name, d.time.example)
	default:
		for _, f := range dates {
			if f != d.time && !f.fits(asDate) {
				d.keepAsText(f, "dates that do not show which number is the day; set date_order to make it a timestamp")
			} else if f.misfits[asYMD] > 0 && strings.Contains(f.example[:min(3, len(f.example))], ".") {
				d.note("The dates in %s, such as %q, are read with the day first. If the month is first, add date_order: mdy.", f.name, f.example)
			}
		}
	}
}

func (d *draft) keepAsText(f *field, why string) {
	f.typeName, f.comment = "string", why
	d.otherTimes = slices.DeleteFunc(d.otherTimes, func(other *field) bool { return other == f })
}
