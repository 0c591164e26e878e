package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// timing is one way to give rows their event time.
type timing struct {
	// expression reads fields. With none, rows are timed as they are read.
	expression string
	fields     []*field
	// meaning tells it from the others that the user may choose.
	meaning string
	precision
}

var (
	midnightAtOffset = whole(`\d{4}-\d\d-\d\d[T ][0:.]+[+-]\d\d:\d\d`)
	midnightInUTC    = regexp.MustCompile(`:00(\.0+)? ?(Z|UTC|GMT|\+00(00)?)$|^/Date`)
)

var byIngestion = timing{expression: "ingestion", meaning: "when each row is read", precision: complete}

func (t timing) names() string { return namesOf(t.fields, " and ") }

func namesOf(fields []*field, separator string) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return strings.Join(names, separator)
}

// alone returns the ways to time rows by just this field.
func (t *timeField) alone(zone string) (ways []timing) {
	if t.as != "" {
		return []timing{{expression: t.name, fields: []*field{t.field}, precision: t.precision}}
	}
	for _, l := range t.layouts {
		text := t.name
		if l.lostZeros {
			text = fmt.Sprintf(`("0" + %s)[-%d:]`, text, l.digits)
		}
		ways = append(ways, timing{fmt.Sprintf("date(%s, %q%s)", text, l.layout, zoneArgument(zone)), []*field{t.field}, "read as " + l.layout, t.precision})
	}
	return ways
}

func zoneArgument(zone string) string {
	if zone == "" {
		return ""
	}
	return fmt.Sprintf(", %q", zone)
}

// clock is a field that may hold the time of a day, with the ways to read it.
type clock struct {
	*field
	ways []spelling
	sure bool
}

// clockOf finds the time of day that belongs to a day: by its name, and then by how near it stands.
func (d *draft) clockOf(day *field, oneDay bool) (best clock) {
	highest := 0
	for i, f := range d.fields {
		if f == day {
			continue
		}
		ways, sure := f.spellingsAsClock(day, oneDay)
		// A field that is called the time, and cannot be read, is not passed over in silence.
		if len(ways) == 0 && (!f.isClockOf(day) || !f.isUnreadableClock()) {
			continue
		}
		distance := i - slices.Index(d.fields, day)
		rank := 1 + points(f.isClockOf(day), 4) + points(sure, 8) + points(f.sharesWordWith(day), 4) + points(f.hasWord(aftermathWords) == day.hasWord(aftermathWords), 2)
		if rank = rank*4*mostFields - max(2*distance, 1-2*distance); rank > highest {
			best, highest = clock{f, ways, sure}, rank
		}
	}
	return best
}

// isUnreadableClock is for a field in no known spelling. Numbers, words and whole timestamps are something else.
func (f *field) isUnreadableClock() bool {
	t := f.asTime(true)
	return !f.fits(asPointFloat) && strings.ContainsAny(f.example, "0123456789") && (t == nil || t.precision == clockOnly)
}

func (f *field) sharesWordWith(other *field) bool {
	return f.hasWord(slices.DeleteFunc(wordsOf(other.label), func(word string) bool { return slices.Contains(timeWords, word) }))
}

func points(earned bool, worth int) int {
	if earned {
		return worth
	}
	return 0
}

// joined returns the ways to time rows by a day and a clock. The day's text ends in a space.
func (d *draft) joined(dayText, dayOffset string, day timing, c clock) (ways []timing) {
	for _, s := range c.ways {
		text, fields := strings.ReplaceAll(s.text, "@", c.name), append(slices.Clone(day.fields), c.field)
		if minute := d.part(60, "minute", "min", "minutes", "mi"); s.digits == 2 && minute != nil {
			text, fields = fmt.Sprintf(`%s + ":" + ("0" + %s)[-2:]`, c.name, minute.name), append(fields, minute)
			if second := d.part(61, "second", "sec", "seconds", "ss"); second != nil {
				text, fields = fmt.Sprintf(`%s + ":" + ("0" + %s)[-2:]`, text, second.name), append(fields, second)
			}
		}
		zoned := zonedClock.MatchString(c.example) && !strings.Contains(s.meaning, "-")
		if offset := d.offsetField(); offset != nil && !zoned {
			text, fields, zoned = text+" + "+offset.name, append(fields, offset), true
		} else if dayOffset != "" && !zoned {
			text, zoned = text+" + "+dayOffset, true
		}
		expression := fmt.Sprintf("date(%s + %s)", dayText, text)
		if !zoned {
			expression = d.inZone(expression)
		}
		meaning := day.meaning
		if s.meaning != "" {
			meaning = strings.TrimPrefix(meaning+", "+c.name+" as "+s.meaning, ", ")
		}
		ways = append(ways, timing{expression, fields, meaning, complete})
	}
	return ways
}

// inZone moves a time that date() has read as UTC to the zone that the user gave.
func (d *draft) inZone(expression string) string {
	if d.timezone == "" {
		return expression
	}
	return fmt.Sprintf(`date(%s.Format("%%F %%T.%%f"), "%%F %%T.%%f", %q)`, expression, d.timezone)
}

// offsetField finds one that gives each row's distance from UTC.
func (d *draft) offsetField() *field {
	return d.find(func(f *field) bool { return f.hasWord(zoneWords) && f.values > 0 && !f.notOffsets })
}

func (d *draft) find(wanted func(*field) bool) *field {
	if at := slices.IndexFunc(d.fields, wanted); at >= 0 {
		return d.fields[at]
	}
	return nil
}

// candidate is an event time. It has several timings if the input leaves open which is right.
type candidate struct {
	// timeField is nil for a day in three fields.
	*timeField
	timings []timing
	clock   clock
	// assumedYear is set if the fields give none.
	assumedYear int
	// offset is an expression for the zone that the day names, if any.
	offset string
}

func (d *draft) candidateOf(t *timeField) candidate {
	c := candidate{timeField: t, timings: t.alone(d.timezone)}
	offset := d.offsetField()
	switch {
	// As a timestamp, such a day could be another in UTC, and its offset would be lost.
	case t.precision == dayOnly && midnightAtOffset.MatchString(t.example):
		c.offset = t.name + "[-6:]"
		if c.addClock(d, t.field, t.times.span() == 0, func(timing) string { return t.name + `[:10] + " "` }); c.clock.sure {
			t.as = "string"
		} else if c.clock.field != nil {
			c.timings, c.clock.ways = t.alone(d.timezone), nil
		}
	case t.precision == dayOnly:
		c.addClock(d, t.field, t.times.span() == 0, func(day timing) string {
			if midnightInUTC.MatchString(t.example) {
				return day.expression + `.Format("%F ")`
			}
			return fmt.Sprintf(`%s.Format("%%F "%s)`, day.expression, zoneArgument(d.timezone))
		})
	case t.precision == complete && offset != nil && len(c.timings) == 1 && !zonedTime.MatchString(t.example):
		only := &c.timings[0]
		only.expression = fmt.Sprintf(`date(%s.Format("%%F %%T.%%f"%s) + %s)`, only.expression, zoneArgument(d.timezone), offset.name)
		only.fields = append(only.fields, offset)
	}
	return c
}

func (c *candidate) addClock(d *draft, day *field, oneDay bool, textOf func(day timing) string) {
	if c.clock = d.clockOf(day, oneDay); c.clock.field == nil {
		return
	}
	days := c.timings
	c.timings = nil
	for _, day := range days {
		c.timings = append(c.timings, d.joined(textOf(day), c.offset, day, c.clock)...)
	}
	if !c.clock.sure {
		for _, day := range days {
			day.meaning = cmp.Or(day.meaning, day.names()) + ", without " + c.clock.name
			c.timings = append(c.timings, day)
		}
	}
}
