package starter

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/advice"
)

// The time that counts is when a thing happened, not when it was heard of or changed.
var (
	happeningWords = strings.Fields("event created occurred happened detected detection observed measured start started pickup")
	aftermathWords = strings.Fields("updated update modified received receive arrival arrived ingested ingestion processed loaded end ended last expires expiry due birth dob")
)

func (c candidate) score() int {
	main, exact := c.timings[0].fields[0], c.timings[0].precision >= yearless
	varies := c.timeField == nil || !c.times.isConstant() || c.clock.field != nil
	worth := 1 + points(!main.hasWord(aftermathWords), 8) + points(varies, 9) + points(exact, 4) + points(main.hasWord(happeningWords), 2) + points(main.hasWord(timeWords), 1)
	return main.values * worth * (1 + points(!c.isDoubtful(), 3) + points(!c.isDoubtful() && c.assumedYear == 0, 4))
}

// isDoubtful tells what must not beat a known time: a time with no day, or numbers that are not called one.
func (c candidate) isDoubtful() bool {
	return c.timeField != nil && (c.precision == clockOnly || !c.hasWord(timeWords) && c.as != "timestamp" && !c.certain)
}

// chooseTime picks the likeliest event time, or has the user pick, and types the fields that hold times.
func (d *draft) chooseTime() {
	times := d.timeFields()
	var candidates []candidate
	for _, t := range times {
		candidates = append(candidates, d.candidateOf(t))
	}
	if c, found := d.candidateOfParts(); found {
		candidates = append(candidates, c)
	}
	// A day's clock is no time of its own.
	clocks := map[*field]bool{}
	for _, c := range candidates {
		clocks[c.clock.field] = true
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.timeField != nil && clocks[c.field] && c.clock.field == nil })
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.score()-a.score(), points(a.countsByOne(), 1)-points(b.countsByOne(), 1))
	})
	if len(candidates) == 0 || candidates[0].isDoubtful() && candidates[0].precision == clockOnly {
		if c, found := d.candidateOfSixDigits(); found {
			d.adoptSixDigits(c)
			return
		}
	}
	if len(candidates) == 0 {
		d.chooseLastResort()
		return
	}
	d.adopt(candidates[0])
	d.weighRivals(candidates[0], candidates[1:])
	for _, c := range candidates[1:] {
		if c.timeField != nil && c.certain && c.typeName == "" && c.as != "" {
			c.typeName, d.otherTimes = c.as, append(d.otherTimes, c.field)
		}
	}
	// A rough or later time is no stand-in for one that cannot be read.
	if chosen := candidates[0]; !d.asksTime && (d.timings[0].precision < yearless || d.time.hasWord(aftermathWords) || chosen.isDoubtful()) {
		d.asksTime = d.askOfUnreadableTime()
	}
}

func (c candidate) countsByOne() bool { return c.timeField != nil && c.times.countsByOne() }

func (d *draft) chooseLastResort() {
	if t := d.timeInUnknownUnit(); t != nil {
		d.adopt(candidate{timeField: t, timings: t.alone(d.timezone)})
		return
	}
	d.timings = []timing{byIngestion}
	if d.asksTime = d.askOfUnreadableTime(); !d.asksTime {
		d.note("No column looks like a time, so rows are timed as they are read. If one is, %s.", d.say(advice.NameTime))
	}
}

// adopt makes a candidate the event time, and says what is uncertain about it.
func (d *draft) adopt(c candidate) {
	d.timings, d.time = c.timings, c.timings[0].fields[0]
	for _, t := range c.timings {
		for _, f := range t.fields {
			f.typeName, f.inTime = "string", true
		}
	}
	if c.timeField != nil {
		c.typeName = cmp.Or(c.as, "string")
		d.explain(c.timeField)
	}
	if d.assumedYear = c.assumedYear; c.assumedYear > 0 {
		d.note("The dates have no year, and are taken to be in %d, with the month first. Change %s if that is wrong.", c.assumedYear, d.say(advice.EventTime))
	}
	switch clock := c.clock; {
	case clock.field != nil && len(clock.ways) == 0:
		d.askTime("%s has values such as %q, which are not all times of day in one known form. Write an expression for %s, or take the day alone.", clock.name, clock.example, d.say(advice.EventTime))
	case clock.field != nil && !clock.sure:
		d.askTime("%s has values such as %q, which do not show whether or how they are the time of day.", clock.name, clock.example)
	case clock.field != nil && clock.ways[0].meaning != "":
		d.note("%s, such as %q, is read as %s.", clock.name, clock.example, clock.ways[0].meaning)
	case c.timings[0].precision == dayOnly:
		d.note("The times are whole days, since no column looks like a time of day.")
	}
	named := d.find(func(f *field) bool {
		return f.isCalled("timezone", "tz", "tzoffset", "utcoffset") && f.notOffsets
	})
	if named != nil && d.timezone == "" && c.timings[0].precision != dayOnly && d.isLocalTime() {
		d.askTime("%s names a zone, such as %q, and the times would be read as UTC. If all rows have one zone, start again with it, as in --timezone America/New_York.", named.name, named.example)
	}
}

func (d *draft) explain(t *timeField) {
	switch {
	case len(t.layouts) > 1:
		d.askTime("%s has dates such as %q, and none shows which digits are the day.", t.name, t.example)
	case t.precision == yearless:
		d.lacksYear = true
		d.note("The times have no year, and are read as %s. They start in the latest year that fits them and is not in the future; set year if that is wrong.", t.layouts[0].layout)
	case t.precision == clockOnly && t.times.falls > 0 && t.times.span() > secondsInDay/2:
		d.timings[0].meaning, d.timings = "as if all rows were of one day", append(d.timings, byIngestion)
		d.askTime("The times in %s, such as %q, have no date, and seem to be of several days.", t.name, t.example)
	case t.precision == clockOnly:
		d.note("The times have no date, so only the time of day in the results means anything.")
	case len(t.layouts) == 1 && strings.Contains(t.layouts[0].layout, "%y"):
		d.note("%s, such as %q, is read as %s. Change that layout if the digits are in another order.", t.name, t.example, t.layouts[0].layout)
	case t.precision != epoch:
	case t.isNamedTime():
		if t.times.countsByOne() && t.times.values > 2 {
			d.note("%s goes up by one with each row. It is taken for the time because of its name; if it is a counter, change %s.", t.name, d.say(advice.EventTime))
		}
	// Ids and amounts often have ten digits, but seldom thirteen.
	case t.times.countsByOne() && t.times.values > 2, t.isInSeconds() && !t.anonymous && len(t.label) > 1 && !t.hasWord(happeningWords) && !t.hasWord(aftermathWords):
		d.timings[0].meaning, d.timings = "if it is a time", append(d.timings, byIngestion)
		d.askTime("The numbers in %s, such as %q, are the size of a time, but nothing else shows that they are one.", t.name, t.example)
	default:
		d.note("%s is taken for the time only because its numbers are the size of %s.", t.name, t.as)
	}
}

// weighRivals speaks of the candidates that are as likely as the chosen one.
func (d *draft) weighRivals(chosen candidate, others []candidate) {
	var equals []*field
	for _, c := range others {
		switch {
		case c.score() < chosen.score() || c.timeField == nil || chosen.timeField == nil:
		// Of two numbers that are far apart, one may be no time at all.
		case c.precision == epoch && chosen.precision == epoch && math.Abs(c.times.lowest-chosen.times.lowest) > 30*secondsInDay:
			c.typeName, d.timings = c.as, append(d.timings, c.timings...)
			d.askTime("%s and %s could each be the time, and they are far apart.", chosen.name, c.name)
		default:
			equals = append(equals, c.field)
		}
	}
	if len(equals) > 0 {
		d.note("%s is taken for the time, but %s is as likely. Change %s if that is when things happened.", chosen.name, namesOf(equals, " or "), d.say(advice.EventTime))
	}
}

// checkTimes asks about a time that the whole input has shown to be doubtful.
func (d *draft) checkTimes() {
	switch s := &d.spread; {
	case d.asksTime:
	case s.mistimed > max(2, s.rows/10):
		d.askTime("In %s, %s do not make a time. Correct the expression.", counted(s.mistimed, "row"), d.timings[0].names())
	case d.assumedYear > 0 && s.disorders.lossless().lag > 180*day:
		d.askTime("The dates seem to run through New Year, so no one year is right for them. Draft a job for each year's rows, or add the year to the file.")
	}
}

func (d *draft) askTime(format string, args ...any) {
	d.asksTime = true
	d.ask(format+" Remove the %s before the %s line that is right.", append(args, d.mark(), d.say(advice.TimeLine))...)
}

// isLocalTime reports whether the event time is read from text that names no zone.
func (d *draft) isLocalTime() bool {
	fields := d.timings[0].fields
	return len(fields) > 0 && !strings.Contains(d.time.typeName, "unix") && !slices.ContainsFunc(fields, func(f *field) bool {
		return zonedTime.MatchString(f.example) && (f != d.time || f.hasTimeOfDay || midnightAtOffset.MatchString(f.example)) || f != d.time && (!f.notOffsets || zonedClock.MatchString(f.example))
	})
}
