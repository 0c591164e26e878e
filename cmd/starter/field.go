package starter

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	mostDistinct = 1000
	// longestScalar is the length past which text is no number, bool or time.
	longestScalar = 400
)

var (
	// nullWords are what programs write for no value.
	nullWords       = []string{"NA", "N/A", "n/a", "NULL", "null", "(null)", "NaN", "nan", "NaT", "None", "<NA>", `\N`, "-", "--", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"}
	midnight        = regexp.MustCompile(`[T ](0?0:00(:00(\.0+)?)?|12:00(:00)? AM) ?([+-]\d\d(:?\d\d)?|Z|UTC|GMT)?$`)
	shortenedNumber = regexp.MustCompile(`^\d([.,]\d{1,5})?E\+(09|1\d)$`)

	hashSeed = maphash.MakeSeed()
)

// field is a field of the input, with what its values have shown.
type field struct {
	column
	// label is what the input calls it, and stated the type that the input's format gives it, if any.
	label, stated string
	// anonymous is set if the label is made up, and inTime if the event time is read from it.
	anonymous, inTime bool
	// nested is set for a JSON field that has arrays, or objects that are not flattened.
	nested *shapeFinder

	// values counts those that are neither empty nor among nullWords.
	values    int
	nullWords []string
	// distinct holds hashes, so that long values cost no memory.
	distinct  map[uint64]bool
	boolWords []string
	// misfits counts the values that each reading refused, and firstMisfit describes the first.
	misfits     [readings]int
	firstMisfit [readings]string
	// inUnit follows the numbers that would be a likely time in each of units, and dates is in seconds.
	numbers, dates course
	inUnit         [len(units)]course
	trials         []*trial
	clockEvidence
	// pointDigits and commaDigits describe the numbers under each decimal mark.
	pointDigits, commaDigits digits

	example                                        string
	commas, points, exponents, codelike, shortened bool
	// hasClock is set if a time of day is written, and hasTimeOfDay if it is not midnight.
	hasClock, hasTimeOfDay bool
}

func (f *field) add(j *judge, text []byte, line int64) {
	if len(text) == 0 {
		return
	}
	if f.nested != nil {
		f.nested.add(text)
	}
	if at := slices.IndexFunc(nullWords, func(word string) bool { return word == string(text) }); at >= 0 {
		f.nullWords = appendNew(f.nullWords, nullWords[at])
		return
	}
	if f.values++; len(f.distinct) <= mostDistinct {
		f.distinct[maphash.Bytes(hashSeed, text)] = true
	}
	if len(text) > longestScalar {
		text = append(text[:40:40], "..."...)
	}
	f.noteShape(text)
	f.tryReadings(j, text, line)
	f.tryLayouts(j, string(text))
	f.tryClocks(string(text))
}

// isHopeless tells a way of reading that so many values refuse that it is not worth trying further.
func isHopeless(misfits, values int) bool { return misfits > 100 && misfits*2 > values }

func (f *field) tryReadings(j *judge, text []byte, line int64) {
	followed := false
	for r := range readings {
		if isHopeless(f.misfits[r], f.values) {
			f.misfits[r]++
			continue
		}
		value, err := j.cells[r].Parse(0, text)
		if err == nil && r == asPointFloat {
			f.pointDigits.add(text, '.')
		} else if err == nil && r == asCommaFloat {
			f.commaDigits.add(text, ',')
		}
		switch {
		case err != nil:
			if f.misfits[r]++; f.firstMisfit[r] == "" {
				f.firstMisfit[r] = fmt.Sprintf("%.40q on line %d", text, line)
			}
		case r == asBool:
			f.boolWords = appendNew(f.boolWords, strings.ToLower(string(text)))
		case followed:
		case r >= asDate:
			followed, f.hasTimeOfDay = true, f.hasTimeOfDay || j.showsTimeOfDay(text, value.Ints[0])
			f.dates.add(float64(value.Ints[0]) / 1e6)
		case r == asPointInt || r == asCommaInt:
			followed = true
			f.followNumber(float64(value.Ints[0]), func(c *course) { c.addInt(value.Ints[0]) })
		default:
			followed = true
			f.followNumber(value.Floats[0], func(c *course) { c.add(value.Floats[0]) })
		}
	}
}

// showsTimeOfDay is false for a day that is written with the time 00:00:00, as exports do.
func (j *judge) showsTimeOfDay(text []byte, micros int64) bool {
	hour, minute, second := time.UnixMicro(micros).In(j.zone).Clock()
	return (hour+minute+second > 0 || micros%1e6 != 0) && !midnight.Match(text)
}

func (f *field) followNumber(value float64, add func(*course)) {
	add(&f.numbers)
	for i, unit := range units {
		if seconds := value / unit.perSecond; seconds >= earliestLikely && seconds <= latestLikely {
			add(&f.inUnit[i])
		}
	}
}

func (f *field) noteShape(text []byte) {
	comma, point, exponent := bytes.IndexByte(text, ',') >= 0, bytes.IndexByte(text, '.') >= 0, bytes.ContainsAny(text, "eE")
	if f.example == "" || (comma || point) && !f.commas && !f.points {
		f.example = string(text[:min(len(text), 40)])
	}
	if exponent && !f.shortened && len(text) < 12 && shortenedNumber.Match(text) {
		f.example, f.shortened = string(text), true
	}
	f.commas, f.points, f.exponents = f.commas || comma, f.points || point, f.exponents || exponent
	f.hasClock = f.hasClock || bytes.ContainsAny(text, ":(")
	// A number would lose the zeros of 007, and the plus of a telephone number.
	f.codelike = f.codelike || len(text) > 1 && text[0] == '0' && text[1]-'0' < 10 || len(text) > 8 && text[0] == '+' && !point && !comma
}

func (f *field) digitsAs(fractional reading) digits {
	if fractional == asCommaFloat {
		return f.commaDigits
	}
	return f.pointDigits
}

func (f *field) fits(r reading) bool { return f.values > 0 && f.misfits[r] == 0 }

// nearlyFits allows a few bad values among many good ones.
func (f *field) nearlyFits(r reading) bool { return f.isFew(f.misfits[r]) }

func (f *field) isFew(count int) bool { return f.values > 2*count && count <= max(1, f.values/20) }
