package format

import (
	"errors"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/internal/timetext"
)

// This file places times whose text leaves out the year or the offset, by the rows before them.

const (
	dayMicros = 24 * 3600 * 1e6
	// No other year is nearer than surelyNearest, and only a 29 February can be farther than halfYear.
	surelyNearest, halfYear = 180 * dayMicros, 184 * dayMicros
	// clockSkew is how far a log's clock may be ahead of ours before its first row is taken for last year's.
	clockSkew = 10 * time.Minute
	// longestLeapGap is the most years from one 29 February to the next.
	longestLeapGap = 8
)

func distance(a, b int64) int64 { return max(a-b, b-a) }

// micros returns a timestamp as it is, and a date's midnight.
func (f *field) micros(value int64) int64 {
	if f.kind == kindDate {
		return value * dayMicros
	}
	return value
}

// parseYearless chooses the year in which to read a time whose layout has none.
func (v *converter) parseYearless(c *column, row int, in func(year int) (int64, error)) (int64, error) {
	before := c.trail.timesBefore(&c.Column, row, make([]int64, 0, 1))
	switch {
	case len(before) > 0:
		return nearestYear(in, c.micros(before[0]))
	case v.year == 0:
		return latestYear(in, v.now().Add(clockSkew))
	}
	micros, err := in(v.year)
	if errors.Is(err, timetext.ErrNoSuchDate) {
		err = errNotInYear(v.year)
	}
	return micros, err
}

func errNotInYear(year int) error {
	return fmt.Errorf("is not a date that exists in %d; correct it, or set year to that of the first row", year)
}

func latestYear(in func(year int) (int64, error), limit time.Time) (micros int64, err error) {
	for year := limit.Year() + 1; year >= limit.Year()-longestLeapGap; year-- {
		if micros, err = in(year); err == nil && micros <= limit.UnixMicro() || err != nil && !errors.Is(err, timetext.ErrNoSuchDate) {
			break
		}
	}
	return micros, err
}

func nearestYear(in func(year int) (int64, error), before int64) (int64, error) {
	same, nearest, least := time.UnixMicro(before).UTC().Year(), 0, int64(halfYear)
	for _, year := range [...]int{same, same + 1, same - 1} {
		switch micros, err := in(year); {
		case errors.Is(err, timetext.ErrNoSuchDate):
		case err != nil && year == same, err == nil && distance(micros, before) <= surelyNearest:
			return micros, err
		case err == nil && distance(micros, before) < least:
			nearest, least = year, distance(micros, before)
		}
	}
	if nearest == 0 {
		return 0, errNotInYear(same)
	}
	return in(nearest)
}

// isSecondShowing reports whether a time that the clocks showed at first, and again
// shift later, is the later one. before holds the times of the rows before, the last first.
func isSecondShowing(first, shift int64, before []int64) bool {
	if len(before) == 0 {
		return false
	}
	// Rows mostly go forward, so a step back counts three times as far.
	if before[0] != first {
		return 3*(before[0]-first) >= first+shift-before[0]
	}
	// With one row for each hour, the same time again is the next hour.
	for i := 1; i < len(before); i++ {
		if before[i-1]-before[i] != shift {
			return false
		}
	}
	return len(before) > 1
}
