// Package timetext reads dates and times in the spellings that have only one meaning.
// A time is in microseconds since 1970, and an error carries on from the text that it is about.
package timetext

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	dayMicros = 24 * 3600 * 1e6
	halfYear  = 184 * dayMicros
	// earliest and latest are the ends of the years 1 to 9999.
	earliest, latest = -719162 * dayMicros, 2932897*dayMicros - 1
)

// ErrRange is the error of InRange.
var ErrRange = errors.New("is outside the years 1 to 9999; check the value and the column's type")

// InRange returns a time if it is within the years 1 to 9999.
func InRange(micros int64) (int64, error) {
	if micros < earliest || micros > latest {
		return 0, ErrRange
	}
	return micros, nil
}

// Clock turns times on the wall of one zone into instants.
type Clock struct {
	Zone *time.Location
	// Order is the date_order setting.
	Order string
	// Change tells of the last time, if it fell in a change of the zone's clocks.
	Change Change
}

// Change says that a time fell in a change of the clocks, unless it is zero.
type Change struct {
	Skipped bool
	// RepeatedAfter is how much later the clocks showed the time again, or 0.
	RepeatedAfter int64
}

// Instant takes a wall time, counted as if in UTC. In a change of the clocks it
// uses the offset before the change.
func (c *Clock) Instant(wall int64) int64 {
	if c.Zone == time.UTC {
		return wall
	}
	before, after := c.OffsetAt(wall-dayMicros), c.OffsetAt(wall+dayMicros)
	if before == after {
		return wall - before
	}
	fitsBefore, fitsAfter := c.OffsetAt(wall-before) == before, c.OffsetAt(wall-after) == after
	switch {
	case fitsBefore && fitsAfter:
		c.Change.RepeatedAfter = before - after
	case fitsAfter:
		return wall - after
	case !fitsBefore:
		c.Change.Skipped = true
	}
	return wall - before
}

// OffsetAt returns how far the zone is ahead of UTC at an instant.
func (c *Clock) OffsetAt(micros int64) int64 {
	_, seconds := time.UnixMicro(micros).In(c.Zone).Zone()
	return int64(seconds) * 1e6
}

// InstantIn is Instant for a time with an abbreviation such as CET. Those are not
// unique, so only UTC's and the clock's own are known.
func (c *Clock) InstantIn(wall int64, abbreviation string) (int64, error) {
	if abbreviation == "UTC" || abbreviation == "GMT" {
		return wall, nil
	}
	for _, near := range [...]int64{wall, wall - halfYear, wall + halfYear} {
		if name, seconds := time.UnixMicro(near).In(c.Zone).Zone(); name == abbreviation {
			return wall - int64(seconds)*1e6, nil
		}
	}
	return 0, fmt.Errorf("is in the zone %s, an abbreviation that %s does not use; set timezone to the place that it stands for, such as America/New_York",
		strings.Clone(abbreviation), c.Zone)
}
