package render

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/cmd/profile"
)

const (
	textPartitions = 10
	textWidth      = 100
	barWidth       = 24
)

// Text writes a report for a terminal.
func Text(to io.Writer, r *profile.Report) error {
	var t text
	t.say("", "Profile of %s: %s.", r.Job, extent(r))
	for _, w := range r.Watermarks {
		t.watermark(r, w)
	}
	if len(r.Findings) > 0 {
		t.heading("Worth a look")
	}
	for _, finding := range r.Findings {
		t.say("  - ", "%s: %s", finding.Operator, finding.Message)
	}
	if r.Exact {
		t.heading(exactly)
	} else {
		t.heading("The counts are estimates")
	}
	for _, caveat := range r.Caveats {
		t.say("  - ", "%s", caveat)
	}
	_, err := t.WriteTo(to)
	return err
}

type text struct{ bytes.Buffer }

func (t *text) watermark(r *profile.Report, w profile.Watermark) {
	t.heading(fmt.Sprintf("Watermark %s: %s in %s", printable(title(w)), plural(w.Rows, "row"), plural(int64(len(w.Partitions)), "partition")))
	if w.Rows == 0 {
		t.say("  ", "No row got this far, so there is no delay to recommend.")
		return
	}
	t.say("  ", "%s", lags(w))
	for _, s := range w.Stragglers {
		t.say("    ", "%s:%d, at %s, is %s behind", s.Partition, s.Line, s.Time, s.Lag.Rough())
	}
	if len(w.Partitions) > 1 {
		t.say("  ", "The slowest partition is %s behind the fastest.", w.Skew.Rough())
	}
	partitions := partitionTable(w, textPartitions)
	t.table(partitions, nil)
	if partitions.More > 0 {
		t.say("  ", "and %s more with no larger lag; --json lists them all", count(partitions.More))
	}

	t.WriteByte('\n')
	t.say("  ", "%s", judges(w))
	chosen := choices(r, w)
	var chart []string
	for _, c := range w.Candidates {
		chart = append(chart, pad(bar(c.Late, mostLate(w)), barWidth, false)+" "+marked(c, chosen).Label)
	}
	t.table(delayTable(w), chart)
	if overlaps(w) {
		t.say("  ", partlyLate)
	}
	t.WriteByte('\n')
	var labels, delays int
	for _, c := range chosen {
		labels, delays = max(labels, len(c.Label)), max(delays, len(c.Setting))
	}
	for _, c := range chosen {
		fmt.Fprintf(t, "  %-*s  %-*s  %s\n", labels, c.Label, delays, c.Setting, c.Cost())
	}
}

// bar shows any loss at all as at least a sliver.
func bar(late int64, most float64) string {
	if late == 0 {
		return ""
	}
	eighths := max(int(8*barWidth*float64(late)/most), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func (t *text) heading(heading string) { fmt.Fprintf(t, "\n%s\n", heading) }

// say wraps a sentence, and indents the lines after the first as far as its prefix.
func (t *text) say(prefix, format string, args ...any) {
	line, indent := prefix, strings.Repeat(" ", len(prefix))
	for i, word := range strings.Split(printable(fmt.Sprintf(format, args...)), " ") {
		if i > 0 && utf8.RuneCountInString(line+word) >= textWidth {
			t.WriteString(line + "\n")
			line = indent
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	t.WriteString(line + "\n")
}

// table follows each row with its entry in notes, if there are any.
func (t *text) table(list table, notes []string) {
	rows := append([][]string{list.Header}, list.Rows...)
	widths := make([]int, len(list.Header))
	for _, row := range rows {
		for i := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(printable(row[i])))
		}
	}
	t.WriteByte('\n')
	for position, row := range rows {
		var line string
		for i, cell := range row {
			line += "  " + pad(printable(cell), widths[i], i > 0)
		}
		if position > 0 && notes != nil {
			line += "  " + notes[position-1]
		}
		t.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func pad(cell string, width int, right bool) string {
	if right {
		return fmt.Sprintf("%*s", width, cell)
	}
	return fmt.Sprintf("%-*s", width, cell)
}

// printable spells out the characters in users' text that a terminal would obey.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
