package starter

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// searchedBytes is how far into a line a time is looked for.
	searchedBytes = 400
	// beforeStamp lists what a time may follow. After other marks, digits are part of a name or a number.
	beforeStamp = " \t[(<>{=\"'|,;:@"
	glogLevels  = "IWEF"
)

// sighting is a stamp in a line.
type sighting struct {
	line     string
	from, to int
}

func (s sighting) text() string { return s.line[s.from:s.to] }

// lead is what stands before the stamp in its word, such as [ or ts=.
func (s sighting) lead() string {
	return s.line[strings.LastIndexAny(s.line[:s.from], " \t")+1 : s.from]
}

// words returns those before the stamp's own.
func (s sighting) words() []string { return strings.Fields(s.line[:s.from-len(s.lead())]) }

// logTime is where the lines of a sample have one kind of stamp.
type logTime struct {
	*stamp
	// seen has a sighting for each line with one.
	seen []sighting
}

// findLogTimes lists the stamps in a sample, the likeliest time of its lines first.
func findLogTimes(sample []string) (found []*logTime) {
	for _, line := range sample {
		// Each number of the size of a time is a candidate of its own, as one may be an id.
		var epochs int
		for from := 0; from < min(len(line), searchedBytes); from++ {
			if !mayStartStamp(line, from) {
				continue
			}
			longest := 1
			for _, s := range stamps() {
				length := s.lengthAt(line[from:min(len(line), from+searchedBytes)])
				if length == 0 || !isLogTime(s, line[from:from+length]) {
					continue
				}
				passed := 0
				if s.precision == epoch {
					passed, epochs = epochs, epochs+1
				}
				found, longest = addSighting(found, s, passed, sighting{line, from, from + length}), max(longest, length)
			}
			from += longest - 1
		}
	}
	found = slices.DeleteFunc(found, func(t *logTime) bool { return t.precision == epoch && t.leadHas(codeWords, amountWords, spanWords) })
	slices.SortStableFunc(found, func(a, b *logTime) int {
		return cmp.Or(b.weight()-a.weight(), a.seen[0].from-b.seen[0].from, b.seen[0].to-a.seen[0].to)
	})
	// A number just before a date is likelier the line's id.
	if len(found) > 1 && found[0].precision == epoch && found[1].precision == complete && found[1].weight() == found[0].weight() &&
		len(found[1].seen[0].words()) <= len(found[0].seen[0].words())+1 {
		return found[1:]
	}
	return found
}

func mayStartStamp(line string, at int) bool {
	if c := line[at]; c-'0' > 9 && c-'A' > 25 {
		return false
	}
	return at == 0 || line[at-1] == 'm' && afterColour.MatchString(line[:at]) || strings.IndexByte(beforeStamp, line[at-1]) >= 0 || at == 1 && strings.IndexByte(glogLevels, line[0]) >= 0
}

// isLogTime leaves out the runs of digits that any id or size could be.
func isLogTime(s *stamp, text string) bool {
	switch {
	case s.digits > 0:
		return s.digits >= 14 && strings.HasPrefix(text, "20") || s.digits == 8 && recentDay.MatchString(text)
	case strings.HasPrefix(s.shape, `\d{6}`) && !strings.Contains(text, ":"):
		return compactClockAtEnd.MatchString(text)
	}
	return true
}

var (
	afterColour       = regexp.MustCompile(`\x1b\[[\d;]*m$`)
	recentDay         = whole(`20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d`)
	compactClockAtEnd = regexp.MustCompile(`^\d\d[0-3]\d\d\d.?` + hours + minutes + minutes)
)

// addSighting files a sighting under its stamp, passing over some of that stamp's entries.
func addSighting(found []*logTime, s *stamp, pass int, at sighting) []*logTime {
	for _, t := range found {
		if t.stamp != s {
			continue
		}
		if pass--; pass >= 0 {
			continue
		}
		if last := t.seen[len(t.seen)-1]; last.line != at.line || last.from == at.from {
			t.seen = append(t.seen, at)
		}
		return found
	}
	return append(found, &logTime{s, []sighting{at}})
}

// weight grows with the number of lines that have the stamp. A part of a time, or a counter, must be far commoner to win.
func (t *logTime) weight() int {
	switch {
	case t.precision < yearless || t.isCounter():
		return len(t.seen)
	case len(t.seen) > 2 && !slices.ContainsFunc(t.seen, func(at sighting) bool { return at.text() != t.seen[0].text() }) && len(t.seen[0].words()) > 0:
		return 3 * len(t.seen)
	}
	return 4 * len(t.seen)
}

func (t *logTime) isCounter() bool {
	var numbers course
	for _, at := range t.seen {
		if number, err := strconv.ParseInt(at.text(), 10, 64); err == nil && t.precision == epoch {
			numbers.addInt(number)
		}
	}
	return numbers.countsByOne()
}

func (t *logTime) leadHas(lists ...[]string) bool {
	return (&field{label: t.seen[0].lead()}).hasWord(slices.Concat(lists...))
}

// most reports whether something holds for more than half of the sightings.
func (t *logTime) most(holds func(sighting) bool) bool {
	count := 0
	for _, at := range t.seen {
		count += points(holds(at), 1)
	}
	return 2*count > len(t.seen)
}

// usual returns a sighting with the commonest number of words before it, and on a tie the fewest.
func (t *logTime) usual() sighting {
	counts := map[int]int{}
	for _, at := range t.seen {
		counts[len(at.words())]++
	}
	return slices.MinFunc(t.seen, func(a, b sighting) int {
		aWords, bWords := len(a.words()), len(b.words())
		return cmp.Or(counts[bWords]-counts[aWords], aWords-bWords)
	})
}

// timesLog tells the time of a log's lines from a date that some text happens to mention.
func (t *logTime) timesLog(sample []string) bool {
	unindented := 0
	for _, line := range sample {
		unindented += points(line != "" && line[0] != ' ' && line[0] != '\t', 1)
	}
	if t.precision < yearless || t.precision == epoch {
		return 2*len(t.seen) > unindented
	}
	return 10*len(t.seen) >= unindented || len(t.usual().words()) == 0
}
