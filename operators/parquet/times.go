package parquet

import (
	"errors"
	"math"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
	wallLayout  = "2006-01-02T15:04:05.999999"
)

var errYears = errors.New("the time is outside the years 1 to 9999; check the unit that it was written in")

// A clock gives a value's time in microseconds, or one that is out of range.
type clock func(parquet.Value) int64

func scaled(count, micros int64) int64 {
	if count > math.MaxInt64/2/micros || count < math.MinInt64/2/micros {
		return math.MinInt64 / 2
	}
	return count * micros
}

func ticksOf(unit time.Duration) clock {
	if unit == time.Nanosecond {
		return func(value parquet.Value) int64 {
			nanos := value.Int64()
			return nanos/1000 + nanos%1000>>63
		}
	}
	return func(value parquet.Value) int64 { return scaled(value.Int64(), unit.Microseconds()) }
}

// int96Micros reads the nanoseconds of the day and the Julian day, as Spark and Impala write them.
func int96Micros(value parquet.Value) int64 {
	words := value.Int96()
	return scaled(int64(int32(words[2]))-julianEpoch, eventtime.Day) + (int64(words[1])<<32|int64(words[0]))/1000
}

func dayMicros(value parquet.Value) int64 { return scaled(int64(value.Int32()), eventtime.Day) }

func (t *target) fromDates() (conversion, error) {
	switch t.Type {
	case batch.Date, batch.Timestamp:
		return t.fromTimes(dayMicros, true)
	case batch.String:
		return t.fromRendered("dates", func(dst []byte, value parquet.Value) []byte {
			return time.Unix(int64(value.Int32())*24*3600, 0).UTC().AppendFormat(dst, time.DateOnly)
		})
	default:
		return nil, t.mismatch("dates", "date")
	}
}

// toDates takes only midnights, in UTC or in the source's zone, which is how some writers store a date.
func (t *target) toDates(micros clock, onWall bool) conversion {
	return func(to *batch.Column, value parquet.Value) error {
		at := micros(value)
		if !onWall && at%eventtime.Day != 0 {
			_, offset := time.UnixMicro(at).In(t.zone).Zone()
			at = eventtime.Add(at, int64(offset)*1e6)
		}
		switch {
		case at < eventtime.Earliest || at > eventtime.Latest:
			return t.errorf("%w", errYears)
		case at%eventtime.Day != 0:
			return t.errorf("%s has a time of day; give the column the type timestamp", time.UnixMicro(at).UTC().Format(wallLayout))
		}
		to.AppendInt(at / eventtime.Day)
		return nil
	}
}

func (t *target) fromTimesOfDay(unit time.Duration) (conversion, error) {
	return t.fromRendered("times of day", func(dst []byte, value parquet.Value) []byte {
		return time.Unix(0, value.Int64()*int64(unit)).UTC().AppendFormat(dst, "15:04:05.999999999")
	})
}

// fromTimes reads instants, or else times on the wall of the source's zone.
func (t *target) fromTimes(micros clock, onWall bool) (conversion, error) {
	if t.Type == batch.Date {
		return t.toDates(micros, onWall), nil
	}
	if t.Type != batch.Timestamp && t.Type != batch.String {
		return nil, t.mismatch("times", "timestamp")
	}
	// Wall times go by way of text, so that a change of the clocks is settled as it is in CSV.
	plain := format.Settings{Format: "csv", Timezone: t.zone.String(), Schema: operator.Named[format.Column]{{Name: t.Name, Value: format.Column{Type: t.Type.String()}}}}
	compiled, err := plain.Compile()
	if err != nil {
		return nil, err
	}
	asText := target{cells: compiled.NewCells()}
	return func(to *batch.Column, value parquet.Value) error {
		switch at := micros(value); {
		case at < eventtime.Earliest || at > eventtime.Latest:
			return t.errorf("%w", errYears)
		case t.Type == batch.Timestamp && (!onWall || t.zone == time.UTC):
			to.AppendInt(at)
			return nil
		case onWall:
			t.scratch = time.UnixMicro(at).UTC().AppendFormat(t.scratch[:0], wallLayout)
		default:
			t.scratch = eventtime.Append(t.scratch[:0], at)
		}
		return asText.parse(to, t.scratch)
	}, nil
}
