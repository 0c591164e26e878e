package starter

// shortDayWords name a day only beside a time of day, since they may be anything else.
var shortDayWords = []string{"d", "dy", "dte", "dat", "tag", "dia"}

// candidateOfSixDigits finds a day such as 260301 that is not called one, by the time of day beside it.
func (d *draft) candidateOfSixDigits() (best candidate, found bool) {
	for _, f := range d.fields {
		layouts := f.likelyLayouts(true)
		if len(layouts) == 0 || layouts[0].digits != 6 || f.hasWord(clockWords) || f.hasWord(codeWords) || f.hasWord(amountWords) || f.hasWord(spanWords) {
			continue
		}
		c := d.candidateOf(f.inLayouts(layouts, false))
		if len(c.clock.ways) > 0 && (!found || f.isCalled(shortDayWords...)) {
			best, found = c, true
		}
	}
	return best, found
}

// adoptSixDigits asks unless the field's name speaks for a day.
func (d *draft) adoptSixDigits(c candidate) {
	if d.adopt(c); !d.asksTime && !c.isCalled(shortDayWords...) {
		d.timings[0].meaning, d.timings = "if "+c.name+" is the day", append(d.timings, byIngestion)
		d.askTime("The numbers in %s, such as %q, could be the day of the times in %s, but nothing else shows that they are.", c.name, c.example, c.clock.name)
	}
}
