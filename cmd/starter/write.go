package starter

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

var (
	notInJobName = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	extensions   = regexp.MustCompile(`(?i)(\.[a-z]\w{0,7})?(\.(gz|gzip|zst|zstd))?$`)
	zonedTime    = regexp.MustCompile(`:\d\d.*([Zz]|[+-]\d\d(:?\d\d)?|UTC|GMT)$|^/Date`)

	decimalExamples = map[string]string{"point": "1,234 is over a thousand, and 1.234 is just over one", "comma": "1,234 is just over one, and 1.234 is over a thousand"}
	dateExamples    = map[string]string{"dmy": "03/04/26 is 3 April 2026", "mdy": "03/04/26 is 4 March 2026", "ymd": "26/03/04 is 4 March 2026"}
)

// JobName returns a name for the job that reads a path, which is also safe as a file's name.
func JobName(path string) string {
	name := strings.Trim(notInJobName.ReplaceAllString(extensions.ReplaceAllString(filepath.Base(path), ""), "-"), "-")
	if name == "" {
		return "job"
	}
	return name[:min(len(name), 60)]
}

func (d *draft) columns() []column {
	columns := make([]column, len(d.fields))
	for i, f := range d.fields {
		columns[i] = f.column
	}
	return columns
}

// begin writes the comments at the top, and returns the job without its text.
func (d *draft) begin(p *page) *Job {
	job := &Job{Summary: d.summary(), Questions: d.questions}
	p.comment(0, "%s", job.Summary)
	for _, note := range d.notes {
		job.Notes = append(job.Notes, printable(note))
		p.comment(0, "%s", note)
	}
	for _, question := range d.questions {
		p.comment(0, "TO DO: %s", question)
	}
	return job
}

func (d *draft) write() *Job {
	var p page
	job := d.begin(&p)
	p.line("name: %s", scalar(JobName(d.path)))
	p.line("operators:")
	d.writeSource(&p)
	d.writeWatermark(&p)
	d.writeWindow(&p)
	d.writeSinks(&p)
	job.Text = p.String()
	return job
}

func (d *draft) summary() string {
	summary := fmt.Sprintf("Counts the %s of %s", counted(d.spread.timed(), "row"), printable(filepath.Base(d.path)))
	if d.key != nil {
		summary += " by " + d.key.name
	}
	if summary += ", in windows of " + eventtime.FormatDuration(d.window()); d.time != nil {
		summary += " on " + d.timings[0].names()
	}
	return summary + "."
}

func (d *draft) writeSource(p *page) {
	p.comment(2, "The types hold for the whole file. Columns that the job does not use can be removed.")
	p.source(d.source, d.columns())
	for _, order := range d.orders {
		p.line("    # date_order: %s  # %s", order, dateExamples[order])
	}
	if d.asksDecimal {
		p.line("    # decimal: point  # %s", decimalExamples["point"])
		p.line("    # decimal: comma  # %s", decimalExamples["comma"])
	}
	if d.lacksYear && d.year == 0 {
		p.line("    # year: %d  # of the first row", time.Now().Year())
	}
	if d.timezone == "" && d.isLocalTime() && d.timings[0].expression == d.time.name {
		p.line("    timezone: UTC  # of times that name none; Europe/Berlin, say")
	}
	switch {
	case d.spread.bad.count == 0:
	// It would hide the rows that an open question makes unreadable.
	case d.withholdsSkip():
		p.line("    # on_error: skip")
	default:
		p.line("    on_error: skip  # rows that cannot be read are kept in %s", d.folder(badRows))
	}
}

func (d *draft) writeWatermark(p *page) {
	input := sourceID
	if d.spread.untimed > 0 {
		input = "with_time"
		p.line("")
		p.comment(2, "A row needs a time to be in a window. The others are kept in %s.", d.folder(untimedRows))
		p.line("  - {id: %s, type: filter, input: %s, where: %s}", input, sourceID, scalar(d.timeCondition("!=", "and")))
		p.line("  - {id: without_time, type: filter, input: %s, where: %s}", sourceID, scalar(d.timeCondition("==", "or")))
	}
	p.line("")
	p.comment(2, "Gives each row its event time, and says how long to wait for rows that come out of order.")
	p.line("  - id: timed\n    type: watermark\n    input: %s", input)
	if len(d.otherTimes) > 0 {
		p.comment(4, "Also times: %s.", namesOf(d.otherTimes, ", "))
	}
	if d.timezone == "" && d.isLocalTime() && d.timings[0].expression != d.time.name {
		p.comment(4, "This reads the times as UTC. For another zone, draft the job again with --timezone.")
	}
	for _, t := range d.timings {
		if d.asksTime {
			p.line("    # time: %s", strings.TrimSuffix(scalar(t.expression)+"  # "+printable(t.meaning), "  # "))
		} else {
			p.setting("time", t.expression)
		}
	}
	if d.time != nil {
		d.writeDelay(p)
	}
	if d.spread.mistimed > 0 {
		p.line("    on_error: skip  # rows whose time cannot be read are kept in %s", d.folder(mistimedRows))
	}
}

func (d *draft) writeDelay(p *page) {
	found := d.spread.disorders.lossless()
	p.comment(4, "%s", found.describe())
	p.line("    delay: %s", found.setting())
	if found.lone > 0 {
		p.comment(4, "Far ahead of the next row: %s. Such a row counts at its own time, and makes no other late.", counted(found.lone, "row"))
		p.line("    # max_jump: %s  # to set them aside in timed.errors", eventtime.FormatDuration(found.delay+day))
	}
}

func (d *draft) writeWindow(p *page) {
	p.line("")
	p.comment(2, "Gives a row for each key and window, once the watermark has passed the window's end.")
	p.line("  - id: stats\n    type: window\n    input: timed")
	taken := map[string]bool{}
	if d.key != nil {
		taken[d.key.name] = true
		p.line("    key: [%s]  # %s", scalar(d.key.name), counted(len(d.key.distinct), "different value"))
	}
	p.line("    tumbling: %s", eventtime.FormatDuration(d.window()))
	p.line("    aggregate:\n      %s: count()", unusedName("count", taken))
	if d.value != nil {
		for _, function := range []string{"avg", "max"} {
			p.line("      %s: %s(%s)", unusedName(function+"_"+d.value.name, taken), function, d.value.name)
		}
	}
}
