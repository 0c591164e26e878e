package explain

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/eventtime"
)

func isTime(t int64) bool { return eventtime.Earliest <= t && t <= eventtime.Latest }

// Timestamp returns a time or watermark as the API has it, or nil if it is none.
func Timestamp(t int64) *timestamppb.Timestamp {
	if !isTime(t) {
		return nil
	}
	return timestamppb.New(time.UnixMicro(t))
}

// moment leaves off the microsecond by which some operators wait beyond a round time.
func moment(t int64) string {
	t = min(max(t, eventtime.Earliest), eventtime.Latest)
	if eventtime.Floor(t-1, 1000) == t-1 {
		return "just after " + eventtime.Format(t-1)
	}
	return eventtime.Format(t)
}

func lasting(d time.Duration) string {
	switch {
	case d >= 10*time.Minute:
		d = d.Round(time.Minute)
	case d >= time.Second:
		d = d.Round(time.Second)
	default:
		d = d.Round(time.Millisecond)
	}
	return eventtime.FormatDuration(d)
}

// span takes microseconds of event time, which may be more than a time.Duration holds.
func span(micros int64) string {
	if day := (24 * time.Hour).Microseconds(); micros > 1000*day {
		return strconv.FormatInt(micros/day, 10) + "d"
	}
	return lasting(time.Duration(micros) * time.Microsecond)
}

func counted[N int | int64 | float64](number N, thing string) string {
	if number != 1 {
		thing += "s"
	}
	return humanize.Comma(int64(number)) + " " + thing
}

// quoted keeps a partition's name, which may be any bytes, to one line of text.
func quoted(name []byte) string {
	if text := string(name); utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	return strconv.Quote(string(name))
}

func sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }
