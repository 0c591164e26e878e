package format

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/tidemark/tidemark/internal/timetext"
)

// layout is a strftime layout, with what the library that parses it leaves to us.
type layout struct {
	text string
	// lacksYear is set if it has a date but no year, and lacksDate if it has neither.
	lacksYear, lacksDate bool
	// fraction is 'f', 'L' or 0, and gapped is the text with a gap in place of that directive.
	fraction byte
	gapped   string
	// runsOn is set if the fraction may come straight after other digits.
	runsOn bool
}

const (
	gap = "\x00"
	// longestTime bounds the search for a fraction.
	longestTime = 200
)

var (
	errNoFraction = errors.New("there is no fraction of a second")
	sampleTime    = time.Date(2026, 11, 25, 13, 45, 56, 0, time.UTC)
	directive     = regexp.MustCompile(`%.`)
	// unzoned is the location of a parsed time whose text names none.
	unzoned = time.FixedZone("unzoned", 0)
)

func compileLayout(text string) (layout, error) {
	l, letters, lastEnd := layout{text: text}, "", -1
	for _, at := range directive.FindAllStringIndex(text, -1) {
		letter := text[at[0]+1]
		if letter == 'f' || letter == 'L' {
			l.fraction, l.gapped = letter, text[:at[0]]+gap+text[at[1]:]
			l.runsOn = lastEnd == at[0] || at[0] > 0 && isDigit(text[at[0]-1])
		}
		letters, lastEnd = letters+string(letter), at[1]
	}
	if !strings.ContainsAny(letters, "YyGgCFDxvcs+") {
		l.lacksYear = strings.ContainsAny(letters, "mbBhjUW")
		l.lacksDate = !l.lacksYear
	}
	if _, err := l.parse(l.example(), sampleTime.Year()); err != nil {
		return l, fmt.Errorf("the layout cannot be read (%w); use strftime directives such as %%Y, %%m, %%d, %%H, %%M, %%S, %%f and %%z", err)
	}
	return l, nil
}

func (l *layout) example() string {
	if l.fraction == 'L' {
		return strings.Replace(timefmt.Format(sampleTime, l.gapped), gap, "789", 1)
	}
	return timefmt.Format(sampleTime, l.text)
}

// parse uses the year only if the layout lacks one.
func (l *layout) parse(text string, year int) (parsed time.Time, err error) {
	parseAs := func(text, format string) (time.Time, error) {
		if l.lacksYear {
			text, format = strconv.Itoa(year)+" "+text, "%Y "+format
		}
		parsed, err := timefmt.ParseInLocation(text, format, unzoned)
		if err == nil && parsed.Day() <= 3 && rolledOver(text, format, parsed) {
			err = timetext.ErrNoSuchDate
		}
		return parsed, err
	}
	if l.fraction != 'L' {
		if parsed, err = parseAs(text, l.text); l.fraction == 0 || fits(err) {
			return parsed, err
		}
	}
	// The library has no %L, and its %f ends at six digits. The fraction is the digits without which the rest fits.
	err = errNoFraction
	for from, to := range l.fractionsIn(text) {
		if parsed, err = parseAs(text[:from]+gap+text[to:], l.gapped); fits(err) {
			return parsed.Add(l.fractionOf(text[from:to])), err
		}
	}
	return parsed, err
}

// fractionsIn yields the digits that could be the fraction, the last and shortest first.
func (l *layout) fractionsIn(text string) iter.Seq2[int, int] {
	most := 9
	if l.fraction == 'L' {
		most = 3
	}
	return func(yield func(from, to int) bool) {
		for to := min(len(text), longestTime); to > 0; to-- {
			if to < len(text) && isDigit(text[to]) {
				continue
			}
			for from := to - 1; from >= max(0, to-most) && isDigit(text[from]); from-- {
				if (l.runsOn || from == 0 || !isDigit(text[from-1])) && !yield(from, to) {
					return
				}
			}
		}
	}
}

func (l *layout) fractionOf(digits string) time.Duration {
	count, _ := strconv.Atoi(digits) // They are nine digits at most.
	if l.fraction == 'L' {
		return time.Duration(count) * time.Millisecond
	}
	return time.Duration(count) * time.Duration(powersOfTen[9-len(digits)])
}

// fits reports whether a text had the layout's form, whether or not its date exists.
func fits(err error) bool { return err == nil || errors.Is(err, timetext.ErrNoSuchDate) }

// rolledOver detects a day past its month's end, such as 30 February, which the
// library carries into the next month.
func rolledOver(text, format string, parsed time.Time) bool {
	lastOfMonth := parsed.AddDate(0, 0, -parsed.Day())
	missingDay := strconv.Itoa(lastOfMonth.Day() + parsed.Day())
	for at := 0; at+2 <= len(text); at++ {
		if text[at:at+2] == missingDay {
			other, err := timefmt.ParseInLocation(text[:at]+strconv.Itoa(lastOfMonth.Day())+text[at+2:], format, unzoned)
			if err == nil && other.Equal(lastOfMonth) {
				return true
			}
		}
	}
	return false
}

// read is parse with messages for a row.
func (l *layout) read(text []byte, year int) (time.Time, error) {
	parsed, err := l.parse(string(text), year)
	switch {
	case !fits(err):
		err = fmt.Errorf("does not fit the layout %q, which reads times such as %q; correct one of them", l.text, l.example())
	case parsed.Year() < 0 || parsed.Year() > 10000:
		err = timetext.ErrRange
	case parsed.Year() < 100 && strings.Contains(l.text, "%Y") && !strings.Contains(string(text), fmt.Sprintf("%04d", parsed.Year())):
		err = fmt.Errorf("has a year of two digits where the layout %q has %%Y; write %%y there", l.text)
	}
	return parsed, err
}

func (l *layout) countsSeconds() bool { return strings.Contains(l.text, "%s") }

// wallTime returns the time as it is written, counted as if in UTC.
func (l *layout) wallTime(text []byte, year int) (int64, error) {
	parsed, err := l.read(text, year)
	if err != nil {
		return 0, err
	}
	if _, offset := parsed.Zone(); !l.countsSeconds() {
		parsed = parsed.Add(time.Duration(offset) * time.Second)
	}
	return timetext.InRange(parsed.UnixMicro())
}

func (v *converter) parseLayout(text []byte, l *layout, year int) (int64, error) {
	v.Change = timetext.Change{}
	parsed, err := l.read(text, year)
	if err != nil {
		return 0, err
	}
	micros := parsed.UnixMicro()
	switch name, offset := parsed.Zone(); {
	case l.countsSeconds():
	case parsed.Location() == unzoned:
		micros = v.Instant(micros)
	case strings.Contains(l.text, "%Z") && !strings.Contains(l.text, "%z") && !strings.Contains(l.text, ":z"):
		if micros, err = v.InstantIn(micros+int64(offset)*1e6, name); err != nil {
			return 0, err
		}
	}
	return timetext.InRange(micros)
}
