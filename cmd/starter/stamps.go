package starter

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// precision is how much of a time a stamp gives.
type precision int

const (
	clockOnly precision = iota
	dayOnly
	yearless
	epoch
	complete
)

// stamp is one way to write a time.
type stamp struct {
	precision
	// shape is a regular expression, and start matches it at the start of a text.
	shape string
	start *regexp.Regexp
	// layouts are the ways to read it, the usual one first. With none, a column needs no layout for it.
	layouts []string
	// digits is its length if it is nothing but digits.
	digits int
}

const (
	monthShape   = `(?i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	weekdayShape = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?`
	isoDayShape  = `\d{4}[-/.]\d\d?[-/.]\d\d?`
	dayShape     = `\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)`
	clockShape   = `\d\d?:\d\d(?::\d\d(?:\.\d+|,\d{3,9})?)?(?: ?[AaPp][Mm]\b)?`
	offsetShape  = `(?:Z| ?[+-]\d\d:?(?:00|30|45)\b|[+-]\d\d\b| (?:UTC|GMT)(?:[+-][\d:]+)?)?`
	zoneNames    = `(?:[ECMP][SD]T|A[KECW]?[SD]T|NZ[SD]T|[CEWM]ES?T|[BHIJK]ST|MSK|HKT|SGT|BRT|SAST)`
	epochShape   = `[1-3]\d{9}(?:\.\d+|\d{9}|\d{6}|\d{3})?\b`
)

// layoutFamilies lists what a plain timestamp does not read. The layouts of a family look alike.
var layoutFamilies = map[precision][][]string{
	complete: {
		inEachOrder("y", " %H%M%S"), inEachOrder("y", "-%H%M%S"), inEachOrder("y", "_%H%M%S"), inEachOrder("y", "T%H%M%S"),
		inEachOrder("y", " %k:%M:%S"), inEachOrder("y", "-%H:%M:%S"), inEachOrder("y", "%H%M%S"), inEachOrder("Y", "%H%M%S"),
		{"%Y%m%d%H%M%S%L"}, {"%Y%m%d%H%M"}, {"%Y%m%d%H"}, {"%Y%m%d-%H%M%S"}, {"%Y%m%d-%H:%M:%S"},
		{"%Y-%m-%d-%H.%M.%S"}, {"%Y-%m-%d-%H:%M:%S"}, {"%Y-%m-%d-%H-%M-%S"}, {"%Y-%m-%d_%H-%M-%S"}, {"%Y-%m-%d %H-%M-%S"},
		{"%Y-%m-%dD%H:%M:%S"}, {"%Y/%m/%d-%H:%M:%S"}, {"%Y.%m.%d-%H:%M:%S"}, {"%Y.%m.%d-%H.%M.%S"}, {"%Y:%m:%d %H:%M:%S"},
		{"%Y-%m-%d %H:%M:%S:%L"}, {"%Y-%m-%dT%H:%M:%S:%L"}, {"%Y/%m/%d %H:%M:%S:%L"}, {"%Y%m%d %H:%M:%S:%L"},
	},
	yearless: {
		{"%b %e %H:%M:%S"}, {"%d %b %H:%M:%S"}, {"%m%d %H:%M:%S"}, {"%d.%m. %H:%M:%S"}, {"%m/%d-%H:%M:%S"},
		{"%m-%d %H:%M:%S", "%d-%m %H:%M:%S"}, {"%m/%d %H:%M:%S", "%d/%m %H:%M:%S"}, {"%m.%d %H:%M:%S", "%d.%m %H:%M:%S"},
	},
	dayOnly:   {inEachOrder("Y", ""), inEachOrder("y", "")},
	clockOnly: {{"%H:%M:%S"}},
}

func inEachOrder(year, clock string) []string {
	return []string{"%" + year + "%m%d" + clock, "%d%m%" + year + clock, "%m%d%" + year + clock}
}

// stamps lists every known way to write a time.
var stamps = sync.OnceValue(func() (all []*stamp) {
	add := func(p precision, shape string, layouts ...string) *stamp {
		all = append(all, &stamp{precision: p, shape: shape, start: regexp.MustCompile(`^(?:` + shape + `)`), layouts: layouts})
		return all[len(all)-1]
	}
	for _, day := range []string{
		isoDayShape, dayShape, `(?:19|20)\d{6}`,
		weekdayShape + `\d\d?[-/ ]` + monthShape + `[a-z]*[-/ ](?:\d{4}|\d\d)`, weekdayShape + monthShape + `[a-z]*\.? +\d\d?,? \d{4}`,
	} {
		timed := day + `(?:[T_:]|,? +(?:- )?)` + clockShape
		add(complete, timed+offsetShape)
		add(complete, timed+` `+zoneNames+`\b`)
	}
	add(complete, `(?:19|20)\d{6}[T_ ]\d{6}(?:\.\d+)?`+offsetShape)
	add(complete, isoDayShape+` \d\d\.\d\d\.\d\d(?:\.\d+)?`+offsetShape)
	add(complete, weekdayShape+monthShape+` +\d\d? `+clockShape+`(?: (?:[A-Z]{3,4}|[+-]\d{4}))? (?:19|20)\d\d\b`)
	add(epoch, epochShape)
	add(dayOnly, isoDayShape)
	add(dayOnly, `\d\d?[-/.]\d\d?[-/.]\d{4}`)
	for _, p := range []precision{complete, yearless, dayOnly, clockOnly} {
		for _, family := range layoutFamilies[p] {
			for _, fraction := range []string{"", ".%f", ",%f", ":%L"} {
				if fraction != "" && !strings.HasSuffix(family[0], "%S") {
					continue
				}
				layouts := slices.Clone(family)
				for i := range layouts {
					layouts[i] += fraction
				}
				add(p, shapeOf(layouts[0]), layouts...).digits = digitsIn(layouts[0])
			}
		}
	}
	return all
})

var (
	// Numbers between colons need no leading zeros.
	shapes = strings.NewReplacer(
		"%H:%M:%S", `\d\d?:\d\d?:\d\d?`, "%k:%M:%S", `[ \d]?\d:\d\d:\d\d`, ":%L", `:\d{1,3}`, ",%f", `,\d{3,9}`, "%f", `\d{1,9}`, "%L", `\d{3}`, ".", `\.`,
		"%Y", `\d{4}`, "%y", `\d\d`, "%m", `\d\d`, "%d", `\d\d`, "%e", `[ \d]?\d`, "%b", monthShape, "%H", `\d\d`, "%M", `\d\d`, "%S", `\d\d`)
	widths = strings.NewReplacer("%Y", "0000", "%y", "00", "%m", "00", "%d", "00", "%H", "00", "%M", "00", "%S", "00", "%L", "000")
)

func shapeOf(layout string) string {
	return strings.NewReplacer(`\d{4}\d\d\d\d`, `\d{8}`, `\d\d\d\d\d\d`, `\d{6}`).Replace(shapes.Replace(layout)) + `\b`
}

func digitsIn(layout string) int {
	if zeros := widths.Replace(layout); strings.Trim(zeros, "0") == "" {
		return len(zeros)
	}
	return 0
}

// lengthAt returns how much of the start of a text is such a stamp.
func (s *stamp) lengthAt(text string) int { return len(s.start.FindString(text)) }

// padded gives back the leading zero that a stamp of digits loses when it is stored as a number.
func (s *stamp) padded(text string) string {
	if len(text)+1 == s.digits && s.digits <= 8 {
		return "0" + text
	}
	return text
}
