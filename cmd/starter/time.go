package starter

import (
	"math"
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
	abbreviatedZone = regexp.MustCompile(`\d{4}.*\d:\d\d.* [A-Z]{3,4}$|\d:\d\d [A-Z]{3,4} \d{4}$`)
	severalNumbers  = regexp.MustCompile(`\d\D+\d`)
	timeWords       = strings.Fields("time ts timestamp stamp datetime date day epoch unix unixtime at when t created dt ymd yymmdd yyyymmdd " +
		"datum zeit zeitstempel fecha jour horodatage дата 日期 日付 时间")
)

// timeField is a field that can be read as times.
type timeField struct {
	*field
	precision
	// as is the type to give it, unless it has layouts that only an expression can apply.
	as      string
	layouts []*trial
	// times is in seconds.
	times course
	// certain is set if it holds times whether or not it is the event time.
	certain bool
}

// isNamedTime is not misled by time_id or response_time.
func (f *field) isNamedTime() bool {
	words := wordsOf(f.label)
	return f.hasWord(timeWords) && !f.hasWord(spanWords) && !slices.Contains(codeWords, words[len(words)-1])
}

// asTime returns nil for a field that cannot hold times. With lenient, a few values may be bad.
func (f *field) asTime(lenient bool) *timeField {
	fits := f.fits
	if lenient {
		fits = f.nearlyFits
	}
	if f.stated == "timestamp" {
		return f.asDates()
	}
	if t := f.inLayout(lenient); t != nil {
		return t
	}
	if slices.ContainsFunc(dateReadings, fits) && (f.hasWord(timeWords) || f.hasTimeOfDay || !f.hasWord(codeWords)) {
		return f.asDates()
	}
	if (fits(asPointFloat) || fits(asCommaFloat)) && !f.shortened {
		return f.asEpochs()
	}
	return nil
}

func (f *field) asDates() *timeField {
	t := &timeField{field: f, precision: dayOnly, as: "timestamp", times: f.dates, certain: true}
	if f.hasTimeOfDay {
		t.precision = complete
	}
	return t
}

func (f *field) inLayout(lenient bool) *timeField {
	layouts := f.likelyLayouts(lenient)
	if len(layouts) == 0 {
		return nil
	}
	first, named := layouts[0], f.hasWord(timeWords) && !f.hasWord(spanWords)
	t := f.inLayouts(layouts, named || first.digits == 0)
	switch {
	case first.precision == clockOnly:
		if t.certain = false; !named {
			return nil
		}
	case first.digits == 0:
	// 2026030110 is also a time in 2034, as seconds.
	case first.digits == 10 && (t.times.isFarAhead() || t.times.lowest < earliestLikely):
		return nil
	case first.digits == 6 && (!named && !f.anonymous || f.hasWord(clockWords) && !f.hasWord([]string{"date", "day"})):
		return nil
	case !named && (f.hasWord(codeWords) || f.hasWord(amountWords) || t.times.lowest < earliestLikely || t.times.isFarAhead() || first.lostZeros):
		return nil
	}
	return t
}

func (f *field) inLayouts(layouts []*trial, certain bool) *timeField {
	first := layouts[0]
	t := &timeField{field: f, precision: first.precision, layouts: layouts, times: first.read, certain: certain}
	if len(layouts) == 1 && !first.lostZeros {
		t.as = layoutType(first.layout)
	}
	return t
}

// asEpochs wants more evidence than their size of numbers that are not called a time.
func (f *field) asEpochs() *timeField {
	for i, unit := range units {
		if f.inUnit[i].values < f.values && !f.isFew(f.values-f.inUnit[i].values) || f.values == 0 {
			continue
		}
		t := &timeField{field: f, precision: epoch, as: "timestamp(" + unit.name + ")", times: f.inUnit[i].per(unit.perSecond), certain: f.isNamedTime()}
		if stated := f.statedUnit(); stated != "" && stated != unit.name && unit.perSecond == 1 {
			return nil
		}
		counts := t.times.countsByOne() && t.times.values > 2 && !f.anonymous
		if !t.certain && (counts || f.hasWord(codeWords) || f.hasWord(amountWords) || f.hasWord(spanWords) ||
			t.times.isConstant() && t.times.values > 2 || t.times.isFarAhead() || t.times.span() > 10*secondsInYear) {
			return nil
		}
		return t
	}
	return nil
}

// statedUnit returns the unit with which a field's name ends, if any.
func (f *field) statedUnit() string {
	words := wordsOf(f.label)
	for _, unit := range units {
		if len(words) > 1 && unit.name == "unix_"+words[len(words)-1] {
			return unit.name
		}
	}
	return ""
}

func (t *timeField) isInSeconds() bool { return t.as == "timestamp(unix_s)" }

// isCounterBeside reports whether a rival shows that numbers of the size of a time are only counting rows.
// By themselves they could be the times of one row a second.
func (t *timeField) isCounterBeside(rival *timeField) bool {
	if t.precision != epoch || rival == t || rival.precision == clockOnly || rival.precision == epoch && rival.times.countsByOne() || t.times.keepsStep(rival.times) {
		return false
	}
	if rival.precision == dayOnly {
		return t.times.countsByOne() && len(t.label) == 1 && math.Abs(t.times.lowest-rival.times.lowest) > 2*secondsInDay
	}
	hardlyNamed := len(t.label) == 1 || !t.isNamedTime()
	credible := rival.precision != yearless && rival.times.isOrdered() && !rival.times.isConstant() && !rival.hasWord(aftermathWords)
	if t.times.countsByOne() {
		return credible || hardlyNamed && (!rival.times.isConstant() || strings.EqualFold(t.label, rival.label))
	}
	return credible && hardlyNamed && t.couldBeIDs() && !rival.couldBeIDs()
}

func (t *timeField) couldBeIDs() bool { return t.isInSeconds() && t.times.onlyRises() }

// timeFields lists the fields that may hold times.
func (d *draft) timeFields() (times []*timeField) {
	var all []*timeField
	for _, f := range d.fields {
		if d.format == "lines" && f.stated == "string" {
			continue
		}
		t := f.asTime(false)
		if t == nil {
			if t = f.asTime(true); t == nil {
				continue
			}
			// Its bad values would cost rows, which only the event time is worth.
			t.certain = false
		}
		all = append(all, t)
	}
	for _, t := range all {
		if at := slices.IndexFunc(all, t.isCounterBeside); at < 0 {
			times = append(times, t)
		} else if t.isNamedTime() {
			d.note("%s only counts up, and not in step with %s, so it is taken for a counter and not for a time.", t.name, all[at].name)
		}
	}
	return times
}
