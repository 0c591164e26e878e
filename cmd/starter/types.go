package starter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
)

// chooseTypes gives each field the narrowest type that all its values have.
func (d *draft) chooseTypes() {
	d.chooseNested()
	d.chooseTime()
	d.chooseDateOrder()
	d.chooseDates()
	whole, fractional := d.chooseDecimal()
	for _, f := range d.fields {
		switch {
		case f.typeName != "":
		case f.stated == "int" && !f.fits(whole) && f.values > 0:
			f.typeName = "string"
		case f.stated != "":
			f.typeName = f.stated
		case f.isNumber(fractional) && f.fits(whole) && !f.hasFraction(fractional) && (!d.asksDecimal || !f.commas && !f.points):
			f.typeName = "int"
		case f.isNumber(fractional) && d.asksDecimal:
			f.typeName = "float"
		case (f.isNumber(fractional) || f.isLongInteger()) && f.digitsAs(fractional).fractionType(f) != batch.String:
			f.typeName = f.digitsAs(fractional).fractionType(f).String()
		case f.isBool():
			f.typeName = "bool"
		default:
			f.typeName, f.comment = "string", cmp.Or(f.comment, f.whyText(fractional))
			d.noteSpoiltNumbers(f, fractional)
		}
	}
	d.chooseNulls()
}

// chooseDates makes dates of the other times that are written as days alone.
func (d *draft) chooseDates() {
	d.otherTimes = slices.DeleteFunc(d.otherTimes, func(f *field) bool {
		t := f.asTime(false)
		if t == nil || t.precision != dayOnly || f.hasClock || f.inTime || f.stated == "timestamp" {
			return false
		}
		f.typeName = "date" + strings.TrimPrefix(f.typeName, "timestamp")
		return true
	})
}

// isLongInteger tells whole numbers of which some are too long for an int.
func (f *field) isLongInteger() bool {
	return f.stated == "" && f.fits(asPointFloat) && !f.codelike && !f.commas && !f.points && !f.exponents && f.pointDigits.whole > narrowDigits
}

// isNumber leaves out codes, which may look like numbers but would not survive as them.
func (f *field) isNumber(fractional reading) bool {
	plain := !f.commas && !f.points && !f.exponents
	if f.stated != "" || !f.fits(fractional) || f.codelike {
		return false
	}
	return plain && f.fits(asPointInt) || !plain && !f.hasWord(codeWords) || f.fits(asPointInt) && f.points && !f.exponents && !f.hasWord([]string{"version"})
}

func (f *field) hasFraction(fractional reading) bool {
	// pandas writes whole numbers as 7.0 in a column that has a null.
	if f.hasWord(codeWords) {
		return false
	}
	return f.exponents || fractional == asPointFloat && f.points || fractional == asCommaFloat && f.commas
}

// isBool wants both values or a whole word, since NO is a country and F a grade.
func (f *field) isBool() bool {
	if !f.fits(asBool) || f.misfits[asPointFloat] < f.values {
		return false
	}
	has := func(word string) bool { return slices.Contains(f.boolWords, word) }
	return has("true") || has("false") || len(f.boolWords) == 2 && (has("yes") && has("no") || has("t") && has("f"))
}

// numberWithUnit also matches digits of other scripts.
var numberWithUnit = whole(`-?\p{Sc}? ?-?\p{Nd}[\p{Nd}.,．]*(?: \pL{1,3}| ?[%°℃\p{Sc}]\pL?)?`)

// noteSpoiltNumbers speaks of text that its user would take for numbers.
func (d *draft) noteSpoiltNumbers(f *field, fractional reading) {
	switch {
	case f.stated != "" || f.values == 0:
	case f.shortened:
		d.note("A spreadsheet has cut the digits of values in %s, as in %q, so different ones may look the same. Format the column as text before saving.", f.name, f.example)
	case f.fits(fractional) || f.hasWord(codeWords) || strings.Count(f.example, ".") > 1:
	case f.nearlyFits(fractional):
		d.note("%s is text, and would be a number but for %s. Correct that value, or %s, and change the type.", f.name, f.firstMisfit[fractional], d.say(advice.ListAsNull))
	case numberWithUnit.MatchString(f.example):
		d.note("%s is text, since %s is not a plain number.", f.name, f.firstMisfit[fractional])
	}
}

func (f *field) whyText(fractional reading) string {
	switch {
	case f.values == 0:
		return "has no values to tell its type by"
	case f.shortened:
		return "a spreadsheet has cut the digits of some, as in " + f.example
	case f.fits(fractional):
		return "text, since as numbers its values could lose digits"
	case f.nearlyFits(fractional):
		return "would be a number but for " + f.firstMisfit[fractional]
	case f.nearlyFits(asDate) && !f.fits(asDate):
		return "would be a timestamp but for " + f.firstMisfit[asDate]
	}
	return ""
}

// chooseDecimal settles the decimal mark, or has the user settle it, and returns the readings of numbers.
func (d *draft) chooseDecimal() (whole, fractional reading) {
	var forPoint, forComma int
	var doubtful *field
	needed := false
	for _, f := range d.fields {
		point, comma := f.isNumber(asPointFloat), f.isNumber(asCommaFloat)
		switch {
		case point && comma && (f.commas || f.points && d.delimiter == ";"):
			doubtful = cmp.Or(doubtful, f)
		case point && !comma:
			forPoint++
		case comma && !point && f.commas:
			forComma++
		}
		needed = needed || point && (f.commas || f.points && d.delimiter == ";")
	}
	switch {
	case forComma > forPoint:
		d.decimal = "comma"
		return asCommaInt, asCommaFloat
	case forPoint == 0 && doubtful != nil:
		d.asksDecimal = true
		d.ask("%s has numbers such as %q, where the mark could start the decimals or separate thousands. Remove the %s before the decimal line that is right.",
			doubtful.name, doubtful.example, d.mark())
	case needed:
		d.decimal = "point"
	}
	return asPointInt, asPointFloat
}

// chooseNulls lists the words for no value that stand in columns of other types than text.
func (d *draft) chooseNulls() {
	for _, f := range d.fields {
		for _, word := range f.nullWords {
			if f.typeName != "string" && (f.stated == "" || f.stated == "string") {
				d.nulls = appendNew(d.nulls, word)
			}
		}
	}
	for _, f := range d.fields {
		if at := slices.IndexFunc(f.nullWords, func(word string) bool { return slices.Contains(d.nulls, word) }); at >= 0 && f.typeName == "string" && f.values > 0 {
			d.note("%q is listed under nulls, so it is null in the text column %s too.", f.nullWords[at], f.name)
		}
	}
}
