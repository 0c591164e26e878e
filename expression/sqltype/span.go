package sqltype

import (
	"errors"
	"slices"
	"strings"
)

// Span is the units of an interval, such as DAY TO SECOND. To equals From if there is one.
type Span struct{ From, To string }

// spanUnits go from the longest to the shortest.
var spanUnits = []string{"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND"}

// IsSpanUnit reports whether a word is a unit of intervals, or its plural.
func IsSpanUnit(word string) bool { return slices.Contains(spanUnits, singular(word)) }

func singular(word string) string { return strings.TrimSuffix(strings.ToUpper(word), "S") }

// Type returns the type of such intervals.
func (s Span) Type() Type {
	if slices.Index(spanUnits, s.From) <= slices.Index(spanUnits, "MONTH") {
		return Of(MonthInterval)
	}
	return Of(DayInterval)
}

// ReadSpan takes the units of an interval, and passes over their precisions.
func ReadSpan(in Tokens) (Span, error) {
	var s Span
	s.From = readUnit(in)
	if s.To = s.From; in.Take("TO") {
		s.To = readUnit(in)
	}
	from, to := slices.Index(spanUnits, s.From), slices.Index(spanUnits, s.To)
	if from < 0 || to < from || s.Type().Kind != (Span{From: s.To}).Type().Kind {
		return s, errors.New("the interval's unit cannot be read; write SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER or YEAR, or a span such as DAY TO SECOND")
	}
	return s, nil
}

func readUnit(in Tokens) string {
	word := in.Word()
	if !IsSpanUnit(word) || !in.Take(strings.ToUpper(word)) {
		return ""
	}
	if in.Take("(") {
		for more := true; more; more = in.Take(",") {
			in.TakeInt()
		}
		if !in.Take(")") {
			return ""
		}
	}
	return singular(word)
}
