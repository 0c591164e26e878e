package starter

import (
	"regexp"
	"slices"
	"strings"
)

// spelling is a way to write a time of day in a field of its own.
type spelling struct {
	// meaning is empty if the text says by itself that it is a time of day.
	meaning string
	shape   *regexp.Regexp
	// text is an expression of the field @ that gives the time of day as date() reads it.
	text string
	// digits is the length of a spelling in digits alone, with the leading zeros that it may have lost.
	digits int
	// below bounds a count of units since midnight, and unit lists the names for them.
	below float64
	unit  []string
}

const (
	hours   = `(?:[01]\d|2[0-3])`
	minutes = `[0-5]\d`
	zone    = `(?: ?(?:[Zz]|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT))?`
)

func whole(shape string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + shape + `)$`) }

// spellings has the narrower of two that can fit the same values first.
var spellings = [...]spelling{
	{shape: whole(`T?(?:(?:\d|` + hours + `|24)(?::` + minutes + `(?::[0-6]\d(?:[.,]\d+)?)?|\.` + minutes + `\.` + minutes + `)(?:\pZ?(?i:[ap]\.?m\.?))?|\d\d?\pZ?(?i:[ap]m))` + zone), text: `@`},
	{shape: whole(`\d\d:\d\d:\d\d:\d{3}`), text: `@[:8] + "." + @[9:]`},
	{shape: whole(`\d\d?:\d\d?:\d\d?`), text: `date(@, "%H:%M:%S").Format("%T")`},
	{shape: whole(`\d\d?h` + minutes), text: `replace(@, "h", ":")`},
	// Spreadsheets and databases put a time of day on the first day of their calendar.
	{shape: whole(`(?:1899-12-3[01]|1900-01-01|1970-01-01)[T ]\d\d:[\d:.]+Z?`), text: `@[11:]`},
	{meaning: "HH-MM-SS", shape: whole(hours + `-` + minutes + `-` + minutes), text: `replace(@, "-", ":")`},
	{meaning: "HH.MM", shape: whole(`(?:\d|` + hours + `)\.` + minutes), text: `replace(@, ".", ":")`},
	{meaning: "HHMM or HHMMSS with a zone", shape: whole(`T?` + hours + minutes + `(?:` + minutes + `(?:\.\d+)?)?` + strings.TrimSuffix(zone, "?")), text: `@`},
	{meaning: "the hour", digits: 2, shape: whole(`(?:` + hours + `|24)(?:\.0)?`), text: `trimSuffix(@, ".0") + ":00"`},
	{meaning: "HHMM", digits: 4, shape: whole(`(?:` + hours + minutes + `|2400)(?:\.0)?`), text: `("000" + trimSuffix(@, ".0"))[-4:]`},
	{meaning: "HHMMSS", digits: 6, shape: whole(`(?:` + hours + minutes + minutes + `|240000)(?:\.\d+)?`), text: `("000000" + @)[indexOf(@ + ".", "."):]`},
	{meaning: "HHMMSS and hundredths", digits: 8, shape: whole(hours + minutes + minutes + `\d\d`), text: `("0000000" + @)[-8:-2] + "." + ("0" + @)[-2:]`},
	{meaning: "HHMMSS and milliseconds", digits: 9, shape: whole(hours + minutes + minutes + `\d{3}`), text: `("00000000" + @)[-9:-3] + "." + ("00" + @)[-3:]`},
	{meaning: "a fraction of the day", below: 1, shape: whole(`0(?:\.\d+)?`), text: `unix_s(round(float(@) * 86400)).Format("%T")`},
	{meaning: "seconds since midnight", below: secondsInDay, unit: strings.Fields("s sec secs second seconds"), shape: whole(`\d+(?:\.\d+)?`), text: `unix_s(float(@)).Format("%T.%f")`},
	{meaning: "milliseconds since midnight", below: 1e3 * secondsInDay, unit: strings.Fields("ms millis msec"), shape: whole(`\d+`), text: `unix_ms(int(@)).Format("%T.%f")`},
}

var (
	hourWords  = strings.Fields("hour hr hh stunde")
	clockWords = slices.Concat(hourWords, strings.Fields("time t tm tod clock hhmm hhmmss hms zeit uhrzeit heure hora ora tijd tid czas время 时间 時間 時刻 midnight"))
	// clockQualifiers can stand beside a clock's name without making it something else.
	clockQualifiers = strings.Fields("of day local utc gmt event since s sec secs seconds ms")
	zoneWords       = strings.Fields("zone timezone tz offset")
	zonedClock      = regexp.MustCompile(`\d ?(?:[AaPp][Mm] ?)?(?:[Zz]|[+-]\d\d?(?::?\d\d)?|UTC|GMT)$`)
	offsetOnly      = whole(`[+-][01]\d:?(?:00|30|45)|Z|UTC|GMT`)
)

// clockEvidence is what a field's values show of being times of day.
type clockEvidence struct {
	misspelt [len(spellings)]int
	// shortest and longest are of the text before any point.
	shortest, longest int
	notOffsets        bool
}

func (f *field) tryClocks(text string) {
	length := strings.IndexByte(text+".", '.')
	if f.longest = max(f.longest, length); f.values == 1 || length < f.shortest {
		f.shortest = length
	}
	f.notOffsets = f.notOffsets || !offsetOnly.MatchString(text)
	for i, s := range spellings {
		if isHopeless(f.misspelt[i], f.values) || !s.shape.MatchString(strings.Repeat("0", max(0, s.digits-length))+text) {
			f.misspelt[i]++
		}
	}
}

// fittingSpellings leaves out those that would need more zeros than a time can have lost.
func (f *field) fittingSpellings() (fitting []spelling) {
	fewest := slices.Min(f.misspelt[:])
	for i, s := range spellings {
		fits := f.values > 0 && (f.misspelt[i] == 0 || f.isFew(f.misspelt[i]) && (s.below == 0 && f.values >= 20 || f.misspelt[i] == fewest))
		if fits && (s.below == 0 || f.numbers.highest < s.below && (f.numbers.highest > s.below/1000 || f.hasWord(s.unit))) && (s.digits <= 6 || f.longest > 6) {
			fitting = append(fitting, s)
		}
	}
	return fitting
}

// isClockOf reports whether a field is called nothing but the time of a day.
func (f *field) isClockOf(day *field) bool {
	own := slices.Concat(clockWords, clockQualifiers, wordsOf(day.label))
	return f.hasWord(clockWords) && !slices.ContainsFunc(wordsOf(f.label), func(word string) bool { return !slices.Contains(own, word) })
}

// spellingsAsClock returns the ways to read a field as the time of a day. If it is sure, there is one.
func (f *field) spellingsAsClock(day *field, oneDay bool) (ways []spelling, sure bool) {
	ways = f.fittingSpellings()
	if len(ways) == 0 || f.hasWord(spanWords) {
		return nil, false
	}
	first, exact := ways[0], f.isClockOf(day)
	counted := slices.IndexFunc(ways, func(s spelling) bool { return f.hasWord(s.unit) })
	// Among many other numbers, some would have more than 59 minutes.
	proven := exact || f.values >= 20 && f.numbers.span() >= 100
	switch {
	case first.meaning == "":
		sure = true
	case f.anonymous:
		if first.digits != 6 || f.longest < 5 || f.points || f.numbers.countsByOne() && !f.codelike && f.values < 3 {
			return nil, false
		}
		sure = f.shortest == 6 || proven
	case !f.hasWord(clockWords):
		if first.digits != 6 || f.shortest != 6 || !f.codelike && !proven || f.hasWord(codeWords) {
			return nil, false
		}
	case counted >= 0 && exact:
		return ways[counted : counted+1], f.hasWord([]string{"midnight", "day"})
	case counted >= 0, !exact && (first.below > 0 || first.digits == 2 && !f.hasWord(hourWords)):
		return nil, false
	case first.digits == 2:
		sure = f.hasWord(hourWords)
	case first.digits == 4:
		// The first minutes of a day in HHMMSS look the same.
		sure = proven && f.longest > 2 && (!oneDay || f.numbers.lowest >= 100 || f.numbers.highest >= 2300 || f.codelike)
	case first.digits == 6:
		sure = f.longest > 4 || exact && f.numbers.lowest < 100
	case first.digits == 8:
		sure = f.codelike || !slices.ContainsFunc(ways, func(s spelling) bool { return s.digits == 9 })
	default:
		sure = first.below == 0 && (exact || first.digits > 0)
	}
	if sure {
		return ways[:1], true
	}
	return ways, false
}
